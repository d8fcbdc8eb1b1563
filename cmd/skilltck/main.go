// Command skilltck certifies skill loaders, checks skill files, and tests what
// a skill does to a model's answers.
package main

import (
	"os"

	"github.com/skilltck/conformance/cmd/internal/cli"
	"github.com/skilltck/conformance/internal/base/hidepath"
)

func main() {
	hidepath.Restore()
	os.Exit(cli.Main(os.Args[1:]))
}
