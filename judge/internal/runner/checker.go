package runner

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/skilltck/conformance/internal/bundle"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/shell"
)

// check runs each checker on its own copy of the workspace.
func (a Agent) check(ctx context.Context, s *site, after episode.Needs) (map[string]episode.Checked, error) {
	checked := map[string]episode.Checked{}
	for _, command := range after.Checkers {
		if _, done := checked[command]; done {
			continue
		}
		outcome, err := a.runChecker(ctx, s, command, after.CheckFiles)
		if err != nil {
			return nil, fmt.Errorf("the checker %q: %w", command, err)
		}
		checked[command] = outcome
	}
	return checked, nil
}

func (a Agent) runChecker(ctx context.Context, s *site, command string, files []episode.Input) (episode.Checked, error) {
	box, err := a.Sandbox.Box()
	if err != nil {
		return episode.Checked{}, err
	}
	defer box.Close()
	root, err := os.OpenRoot(box.Workspace)
	if err != nil {
		return episode.Checked{}, err
	}
	defer root.Close()
	if err := cmp.Or(s.copyWorkspace(root), a.Library.placeFiles(root, files)); err != nil {
		return episode.Checked{}, err
	}
	result, err := box.Run(ctx, sandbox.Command{Args: []string{"bash", "-c", command}, Env: s.env, MergeOutput: true})
	if err == nil && result.ExitCode != 0 {
		err = missingProgram(ctx, box, command, result.Stdout)
	}
	said := strings.ReplaceAll(result.Describe(), box.Workspace, shownWorkspace)
	return episode.Checked{Passed: result.ExitCode == 0, Said: said}, err
}

// copyWorkspace copies all but the skills, which only one arm has.
func (s *site) copyWorkspace(to *os.Root) (err error) {
	walk(s.workspace, s.skillsAt, func(name string, entry fs.DirEntry) {
		m := bundle.Member{From: filepath.Join(s.Workspace, name), Mode: entry.Type()}
		info, infoErr := entry.Info()
		switch {
		case infoErr != nil:
			return
		case m.Mode&fs.ModeSymlink != 0:
			m.Link, _ = s.workspace.Readlink(name)
			if rel, ok := strings.CutPrefix(m.Link, s.Workspace+"/"); ok {
				m.Link = filepath.Join(to.Name(), rel)
			}
		case m.Mode.IsRegular() && info.Mode().Perm()&0o400 != 0:
			m.Mode = info.Mode()
		case !m.Mode.IsDir():
			return
		}
		err = cmp.Or(err, m.Place(to, name))
	})
	return err
}

// missingProgram returns an [*Unfit] if a checker failed for want of a program.
// One named by a path is not the machine's to have, but the agent's to make.
func missingProgram(ctx context.Context, box *sandbox.Box, command, output string) error {
	commands, _ := shell.Parse(command) // a line that cannot be parsed was refused on loading
	for _, c := range commands {
		if strings.ContainsAny(c[0], "/$`") || !strings.Contains(output, c[0]) {
			continue
		}
		result, err := box.Run(ctx, sandbox.Command{Args: []string{"bash", "-c", `command -v -- "$0"`, c[0]}})
		if err != nil {
			return err
		}
		if result.ExitCode != 0 {
			return &episode.Unfit{Detail: fmt.Sprintf("the sandbox has no program %s: install it on this machine", c[0]), Program: true}
		}
	}
	return nil
}
