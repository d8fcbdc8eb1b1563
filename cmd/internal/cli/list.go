package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/pkg/skills"
)

func newListCommand() *cobra.Command {
	var lenient, asJSON bool
	var skip func(path string) bool
	cmd := &cobra.Command{
		Use:   "list DIR...",
		Short: "List the skills that load, and say why the others do not",
		Long: `List searches each DIR for SKILL.md files. It prints the skills that load, and
every file that was skipped with its reason: missing-name, malformed-frontmatter,
duplicate-name or unreadable. Of two skills with one name, the first wins.

Exit codes: 0 nothing was skipped, 1 something was, 2 a DIR is missing.`,
		Example: "  skilltck list .agents/skills ~/.agents/skills\n  skilltck list --lenient --json skills",
		PreRunE: applyDefaults(&skip),
		RunE: func(cmd *cobra.Command, dirs []string) error {
			if len(dirs) == 0 {
				return errors.New("name a folder to search, as in: skilltck list skills")
			}
			inventory := skills.ListSkills(skills.LoadSkillsOptions{
				Dirs: dirs, Skip: skip, Lenient: lenient, NoContent: true, Logger: slog.New(slog.DiscardHandler),
			})
			var err error
			missing := inventory.Warnings.Of(diag.Error)
			if asJSON {
				useSlashesInList(inventory, filepath.ToSlash)
				err = printJSON(cmd.OutOrStdout(), struct {
					Version int `json:"version"`
					*skills.SkillInventory
				}{1, inventory})
				logFaults(cmd, missing) // the document has the other warnings
			} else {
				err = printInventory(cmd.OutOrStdout(), inventory)
				logFaults(cmd, inventory.Warnings)
			}
			switch {
			case missing != nil:
				return cmp.Or[error](err, errNoResult)
			case len(inventory.Skipped) > 0:
				return cmp.Or[error](err, errFindings)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&lenient, "lenient", false, "load a file whose faults have one right repair, and warn")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON document")
	return cmd
}

// useSlashesInList is [useSlashes] for an inventory.
func useSlashesInList(inventory *skills.SkillInventory, toSlash func(string) string) {
	for i := range inventory.Skills {
		inventory.Skills[i].Location = toSlash(inventory.Skills[i].Location)
	}
	for i := range inventory.Skipped {
		skip := &inventory.Skipped[i]
		skip.Location, skip.Winner = toSlash(skip.Location), toSlash(skip.Winner)
	}
	for i := range inventory.Warnings {
		inventory.Warnings[i].Location = toSlash(inventory.Warnings[i].Location)
	}
}

func printInventory(stdout io.Writer, inventory *skills.SkillInventory) error {
	const widestName = 32
	style, width, w := term.For(stdout), term.Width(stdout), bufio.NewWriterSize(stdout, 64<<10)
	column := 0
	for _, skill := range inventory.Skills {
		column = max(column, min(plain.Width(skill.Name), widestName))
	}
	for _, skill := range inventory.Skills {
		name := plain.Line(skill.Name)
		nameWidth := plain.Width(name)
		fmt.Fprint(w, style.Bold(name))
		if skill.Description != "" {
			fmt.Fprint(w, strings.Repeat(" ", max(column-nameWidth, 0)+2))
			fmt.Fprint(w, cutToCells(skill.Description, max(width-max(column, nameWidth)-2, 20)))
		}
		fmt.Fprintln(w)
	}
	for i, skip := range inventory.Skipped {
		if i == 0 && len(inventory.Skills) > 0 {
			fmt.Fprintln(w)
		}
		place := skip.Location
		if skip.Line > 0 {
			place += fmt.Sprintf(":%d:%d", skip.Line, skip.Column)
		}
		fmt.Fprintf(w, "%s: %s: %s\n", plain.Line(place), style.Bad(string(skip.Reason)), plain.Line(skip.Detail))
	}
	if len(inventory.Skills)+len(inventory.Skipped) > 0 {
		fmt.Fprintln(w)
	}
	fmt.Fprintf(w, "%s, %d skipped", plain.Count(len(inventory.Skills), "skill"), len(inventory.Skipped))
	if len(inventory.Skipped) > 0 {
		fmt.Fprint(w, " (skilltck doctor shows the fixes)")
	}
	fmt.Fprintln(w)
	return w.Flush()
}

// cutToCells returns text on one line of at most n terminal cells.
func cutToCells(text string, n int) string {
	text = plain.Cut(plain.Line(plain.Cut(text, n)), n)
	for chars := n; plain.Width(text) > n; {
		chars -= (plain.Width(text) - n + 1) / 2
		text = plain.Cut(text, chars)
	}
	return text
}
