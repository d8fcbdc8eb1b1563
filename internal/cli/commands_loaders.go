package cli

import "github.com/spf13/cobra"

func loadersCommands() []*cobra.Command { return []*cobra.Command{compareCommand()} }
