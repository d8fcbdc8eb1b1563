package cli

import "github.com/spf13/cobra"

func kitCommands() []*cobra.Command {
	return []*cobra.Command{certifyCommand(), adapterCommand(), matrixCommand()}
}
