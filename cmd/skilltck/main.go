// Command skilltck certifies skill loaders, checks skill files, and tests what
// a skill does to a model's answers.
package main

import (
	"os"

	"github.com/skilltck/conformance/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
