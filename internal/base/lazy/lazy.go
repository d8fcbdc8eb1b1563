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

// Map computes the value for each key once. The zero Map is ready to use, by one
// goroutine at a time.
type Map[V any] map[string]result[V]

type result[V any] struct {
	value V
	err   error
}

// Try returns what compute returned when it was first given with this key.
func (m *Map[V]) Try(key string, compute func() (V, error)) (V, error) {
	if *m == nil {
		*m = Map[V]{}
	}
	r, known := (*m)[key]
	if !known {
		r.value, r.err = compute()
		(*m)[key] = r
	}
	return r.value, r.err
}

// Get is Try for a function that cannot fail.
func (m *Map[V]) Get(key string, compute func() V) V {
	value, _ := m.Try(key, func() (V, error) { return compute(), nil })
	return value
}
