package cli

import "github.com/spf13/cobra"

func behaviourCommands() []*cobra.Command {
	return []*cobra.Command{newTestCommand(), newMergeCommand(), newInitCommand(), newDraftCommand(), newCalibrateCommand()}
}
