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
	"unicode/utf8"

	"github.com/skilltck/conformance/internal/base/scratch"
	"github.com/skilltck/conformance/internal/bundle"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/shell"
	"github.com/skilltck/conformance/llm"
)

// check runs each checker on its own copy of a folder, or with "" of the workspace, at the workspace's path.
func (a Agent) check(
	ctx context.Context, s *site, from string, checkers []string, files []episode.Input,
) (map[string]episode.Checked, error) {
	checked := map[string]episode.Checked{}
	for _, command := range slices.Compact(slices.Sorted(slices.Values(checkers))) {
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

// maxKeptBytes limits the workspace that an episode keeps. Inputs that are unchanged take none.
const maxKeptBytes = 4 << 20

// listWorkspace lists all of a workspace but the skills, which only one arm has. It reads no content.
func (s *site) listWorkspace(dir string) []episode.Kept {
	files := []episode.Kept{{Path: ".", Mode: fs.ModeDir | 0o700, Time: s.start.UTC()}}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, _ error) error {
		info, _ := os.Lstat(filepath.Join(dir, name)) // a folder that a command made unreadable counts as empty
		if info == nil || name == "." || s.installedAt(name) || name == files[len(files)-1].Path {
			return nil
		}
		file := episode.Kept{Path: name, Mode: info.Mode(), Time: info.ModTime().UTC()}
		file.Link, _ = os.Readlink(filepath.Join(dir, name)) // any other file has none
		if file.Link != "" || file.Mode.IsDir() || file.Mode.IsRegular() && file.Mode&0o400 != 0 {
			files = append(files, file)
		}
		return nil
	})
	return files
}

// copyWorkspace copies what listWorkspace lists.
func (s *site) copyWorkspace(from string, to *os.Root) error {
	return restore(to, s.listWorkspace(from), from, nil)
}

// keep writes out the workspace, and returns it for a recording, or nil if it cannot all be kept.
func (a Agent) keep(s *site, task Task) ([]episode.Kept, error) {
	files, inputs, room := s.listWorkspace(s.Workspace), a.Library.inputFiles(task.Files), int64(maxKeptBytes)
	if err := writeOut(task.Keep, files, s.Workspace, nil); err != nil {
		return nil, err
	}
	for i := range files {
		file, size := &files[i], int64(0)
		if info, err := s.workspace.Lstat(file.Path); err == nil && file.Mode.IsRegular() {
			sum := fmt.Sprintf("%.16x", fileDigest(s.workspace, file.Path, fs.FileInfoToDirEntry(info)))
			if inputs[sum] != "" {
				file.Input = sum
				continue
			}
			file.Data, size = readStart(s.workspace, file.Path, int(room))
		}
		// Without bubblewrap the next workspace may be elsewhere.
		namesBox := strings.Contains(file.Link+string(file.Data), s.Workspace)
		if room -= size; size != int64(len(file.Data)) || namesBox || !utf8.ValidString(file.Path+file.Link) {
			return nil, nil
		}
	}
	return files, nil
}

// inputFiles gives where each file of some inputs is, by its digest.
func (l *Library) inputFiles(inputs []episode.Input) map[string]string {
	files := map[string]string{}
	for _, file := range inputs {
		b, _ := l.input(file) // placing or describing it has reported the error
		for _, m := range b.Members {
			files[m.Digest] = m.From
		}
	}
	delete(files, "")
	return files
}

// restore writes files below a root, with their modes and times. Their content is in
// the folder from, or with none it is kept, or among the inputs.
func restore(to *os.Root, files []episode.Kept, from string, inputs map[string]string) (err error) {
	for _, file := range files {
		input := inputs[file.Input]
		m := bundle.Member{From: cmp.Or(input, filepath.Join(from, file.Path)), Mode: file.Mode, Link: file.Link}
		if m.Mode.IsRegular() && from == "" && input == "" {
			err = cmp.Or(err, bundle.WriteFile(to, file.Path, string(file.Data)))
		} else {
			err = cmp.Or(err, m.Place(to, file.Path))
		}
	}
	for _, file := range slices.Backward(files) { // a folder comes after what is in it
		if file.Link == "" {
			err = cmp.Or(err, to.Chtimes(file.Path, file.Time, file.Time), to.Chmod(file.Path, file.Mode.Perm()))
		}
	}
	return err
}

// WriteOut writes a recorded episode's workspace to the task's Keep, if that is set.
func (l *Library) WriteOut(task Task, files []episode.Kept) error {
	if files == nil {
		note := "The recording does not hold this workspace. Run without --cache to get it.\n"
		files = []episode.Kept{{Path: "NOT-KEPT.txt", Mode: 0o644, Data: []byte(note)}}
	}
	return writeOut(task.Keep, files, "", l.inputFiles(task.Files))
}

func writeOut(dir string, files []episode.Kept, from string, inputs map[string]string) error {
	if dir == "" {
		return nil
	}
	scratch.RemoveAll(dir)
	made := os.MkdirAll(dir, 0o777)
	root, err := os.OpenRoot(dir)
	if err == nil {
		defer root.Close()
		ignore := filepath.Join(dir, "../.gitignore") // or a skill at the top of its repository would get these files
		err = cmp.Or(restore(root, files, from, inputs), os.WriteFile(ignore, []byte("*\n"), 0o644))
	}
	if err != nil {
		return &llm.FatalError{Err: fmt.Errorf("cannot keep a workspace: %w", cmp.Or(made, err))}
	}
	return nil
}

// Check runs a task's checkers on the workspace that an episode kept. It calls no model.
func (a Agent) Check(ctx context.Context, task Task, files []episode.Kept) (map[string]episode.Checked, error) {
	a.Driver, task.Keep = restorer{a.Driver, files, a.Library.inputFiles(task.Files)}, ""
	ep, err := a.Run(ctx, task)
	return ep.Checked, err
}

// A restorer stands in for an agent, and leaves the workspace as that once did.
type restorer struct {
	Driver
	files  []episode.Kept
	inputs map[string]string
}

func (r restorer) drive(_ context.Context, s *site, _ Task) (llm.Session, error) {
	entries, err := os.ReadDir(s.Workspace)
	for _, entry := range entries {
		scratch.RemoveAll(filepath.Join(s.Workspace, entry.Name()))
	}
	return llm.Session{Turns: 1, Stop: llm.StopTurns}, cmp.Or(err, restore(s.workspace, r.files, "", r.inputs))
}
