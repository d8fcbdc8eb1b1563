package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/bundle"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/shell"
)

// check runs each checker on its own copy of a folder, or with "" of the workspace, at the workspace's path.
func (a Agent) check(
	ctx context.Context, s *site, from string, checkers []string, files []episode.Input,
) (map[string]episode.Checked, error) {
	checked := map[string]episode.Checked{}
	for _, command := range checkers {
		if _, done := checked[command]; done {
			continue
		}
		outcome, err := a.runChecker(ctx, s, from, command, files)
		if err != nil {
			return nil, fmt.Errorf("the checker %q: %w", command, err)
		}
		checked[command] = outcome
	}
	return checked, nil
}

func (a Agent) runChecker(ctx context.Context, s *site, from, command string, files []episode.Input) (episode.Checked, error) {
	// Windows cannot move a folder that is open.
	s.workspace.Close()
	s.home.Close()
	first, err := s.Renew()
	if err != nil {
		return episode.Checked{}, err
	}
	root, err := os.OpenRoot(s.Workspace)
	if err != nil {
		return episode.Checked{}, err
	}
	defer root.Close()
	if err := cmp.Or(s.furnish(), s.copyWorkspace(cmp.Or(from, first), root), a.Library.placeFiles(root, files)); err != nil {
		return episode.Checked{}, err
	}
	result, err := s.bash(ctx, command, sandbox.Command{Env: s.env, Path: s.path})
	switch {
	case err != nil:
	case result.Stop != "":
		err = errors.New("it " + result.Describe())
	case result.ExitCode != 0:
		err = s.missingProgram(ctx, command, result.Stdout)
	}
	return episode.Checked{Passed: result.ExitCode == 0, Said: s.shown(result.Describe())}, err
}

// copyWorkspace copies all but the skills, which only one arm has. Modes and times are kept.
func (s *site) copyWorkspace(from string, to *os.Root) error {
	source, err := os.OpenRoot(from)
	if err != nil {
		return err
	}
	defer source.Close()
	var finish []func() error
	walk(source, func(name string, entry fs.DirEntry) {
		info, infoErr := entry.Info()
		if infoErr != nil || s.installedAt(name) {
			return
		}
		m := bundle.Member{From: filepath.Join(from, name), Mode: info.Mode()}
		switch {
		case m.Mode&fs.ModeSymlink != 0:
			m.Link, _ = source.Readlink(name)
		case m.Mode.IsDir(), m.Mode.IsRegular() && m.Mode.Perm()&0o400 != 0:
			finish = append(finish, func() error {
				return cmp.Or(to.Chtimes(name, info.ModTime(), info.ModTime()), to.Chmod(name, info.Mode().Perm()))
			})
		default:
			return
		}
		err = cmp.Or(err, m.Place(to, name))
	})
	for _, step := range slices.Backward(finish) { // a folder comes after what is in it
		err = cmp.Or(err, step())
	}
	return err
}

// missingProgram returns an [*Unfit] if a checker failed for want of a program.
// One named by a path is not the machine's to have, but the agent's to make.
func (s *site) missingProgram(ctx context.Context, command, output string) error {
	commands, _ := shell.Parse(command) // a line that cannot be parsed was refused on loading
	for _, c := range commands {
		if strings.ContainsAny(c[0], "/$`") || !strings.Contains(output, c[0]) {
			continue
		}
		result, err := s.Run(ctx, sandbox.Command{Args: []string{"bash", "-c", `command -v -- "$0"`, c[0]}, Path: s.path})
		if err != nil {
			return err
		}
		if result.ExitCode != 0 {
			return &episode.Unfit{Detail: fmt.Sprintf("the sandbox has no program %s: install it on this machine", c[0]), Program: true}
		}
	}
	return nil
}
