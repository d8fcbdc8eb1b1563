package cli

import "github.com/spf13/cobra"

func authorCommands() []*cobra.Command { return []*cobra.Command{listCommand(), doctorCommand()} }
