package cli

import "github.com/spf13/cobra"

func kitCommands() []*cobra.Command { return nil }
