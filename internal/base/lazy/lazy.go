// Package lazy keeps work out of the start-up of commands that never need it.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp compiles a valid pattern when it is first used.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
