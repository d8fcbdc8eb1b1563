package cli

import "github.com/spf13/cobra"

func behaviourCommands() []*cobra.Command { return nil }
