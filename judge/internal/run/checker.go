package run

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/judge/internal/shell"
)

// check runs each checker on its own copy of the workspace.
func (a Agent) check(ctx context.Context, s *stage, after After) (map[string]Checked, error) {
	checked := map[string]Checked{}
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

func (a Agent) runChecker(ctx context.Context, s *stage, command string, files []File) (Checked, error) {
	box, err := a.Sandbox.Box()
	if err != nil {
		return Checked{}, err
	}
	defer box.Close()
	root, err := os.OpenRoot(box.Workspace)
	if err != nil {
		return Checked{}, err
	}
	defer root.Close()
	if err := cmp.Or(s.copyWorkspace(root), a.Library.placeFiles(root, files)); err != nil {
		return Checked{}, err
	}
	result, err := box.Run(ctx, sandbox.Command{Args: []string{"bash", "-c", command}, Env: s.env, MergeOutput: true})
	if err == nil && result.ExitCode != 0 {
		err = missingProgram(ctx, box, command, result.Stdout)
	}
	said := strings.ReplaceAll(result.Describe(), box.Workspace, shownWorkspace)
	return Checked{Passed: result.ExitCode == 0, Said: said}, err
}

// copyWorkspace copies all but the skills, which only one arm has.
func (s *stage) copyWorkspace(to *os.Root) (err error) {
	walk(s.workspace, s.skillsAt, func(name string, entry fs.DirEntry) {
		m := member{from: filepath.Join(s.Workspace, name), mode: entry.Type()}
		info, infoErr := entry.Info()
		switch {
		case infoErr != nil:
			return
		case m.mode&fs.ModeSymlink != 0:
			m.link, _ = s.workspace.Readlink(name)
			if rel, ok := strings.CutPrefix(m.link, s.Workspace+"/"); ok {
				m.link = filepath.Join(to.Name(), rel)
			}
		case m.mode.IsRegular() && info.Mode().Perm()&0o400 != 0:
			m.mode = info.Mode()
		case !m.mode.IsDir():
			return
		}
		err = cmp.Or(err, m.place(to, name))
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
			return &Unfit{Detail: fmt.Sprintf("the sandbox has no program %s: install it on this machine", c[0]), Program: true}
		}
	}
	return nil
}
