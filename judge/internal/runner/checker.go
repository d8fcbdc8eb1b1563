package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skilltck/conformance/internal/base/scratch"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/bundle"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/shell"
	"github.com/skilltck/conformance/llm"
)

// finish keeps the workspace with its episode, and runs the checkers on it.
func (s *site) finish(ctx context.Context, ep *episode.Episode) error {
	workspace := s.treeAt(s.Workspace)
	ep.Workspace = s.withContent(workspace.files)
	if err := workspace.keepAt(s.task.Keep); err != nil || len(s.task.Checkers) == 0 {
		return err
	}
	moved, err := s.Renew()
	if err == nil {
		ep.Checked, err = s.check(ctx, s.task.Checkers, s.treeAt(moved))
	}
	if err == nil && s.earlyCopy != "" {
		ep.Early.Checked, err = s.check(ctx, s.task.Early.Checkers, s.treeAt(s.earlyCopy))
	}
	return err
}

// Check runs a task's checkers on the workspace that an episode kept. It calls no model.
func (a Agent) Check(ctx context.Context, task Task, files []episode.Kept) (map[string]episode.Checked, error) {
	s, err := a.open(ctx, task)
	if err != nil {
		return nil, err
	}
	defer s.close()
	return s.check(ctx, task.Checkers, a.Library.recordedTree(task, files))
}

// check runs each checker on its own copy of a workspace, at the workspace's path.
func (s *site) check(ctx context.Context, checkers []string, workspace tree) (map[string]episode.Checked, error) {
	checked := map[string]episode.Checked{}
	for _, command := range slices.Compact(slices.Sorted(slices.Values(checkers))) {
		result, err := s.runChecker(ctx, command, workspace)
		if err != nil {
			return nil, fmt.Errorf("the checker %q: %w", command, err)
		}
		checked[command] = episode.Checked{Passed: result.ExitCode == 0, Said: s.shown(result.Describe())}
	}
	return checked, nil
}

func (s *site) runChecker(ctx context.Context, command string, workspace tree) (result sandbox.Result, err error) {
	if _, err = s.Renew(); err == nil {
		err = cmp.Or(s.furnish(), workspace.writeTo(s.Workspace),
			s.library.place(s.WorkspaceRoot, s.task.CheckFiles...))
	}
	if err == nil {
		result, err = s.bash(ctx, command, sandbox.Command{Env: s.env, Path: s.packages.Path})
	}
	switch {
	case err != nil || result.ExitCode == 0:
		return result, err
	case result.Stop != "":
		return result, errors.New("it " + result.Describe())
	}
	// It may have failed for want of a program. One named by a path is the agent's to make.
	programs := slice.Map(shell.Commands(command), func(c shell.Command) string { return c[0] })
	mentioned := slice.Filter(programs, func(name string) bool {
		return !strings.ContainsAny(name, "/$`") && strings.Contains(result.Stdout, name)
	})
	return result, s.require(ctx, "the checker", "command -v", slices.Compact(mentioned))
}

// A tree is a workspace that can be written out again.
type tree struct {
	files []episode.Kept
	// source gives the file on disk that has one's content, or "" if that is in its Data.
	source func(episode.Kept) string
}

// treeAt lists all of a workspace but the skills, which only one arm has. It reads no content.
func (s *site) treeAt(dir string) tree {
	files := []episode.Kept{{Path: ".", Mode: fs.ModeDir | 0o700, Time: s.start.UTC()}}
	walk(os.DirFS(dir), s.placed, func(name string, entry fs.DirEntry) {
		info, err := entry.Info()
		if err != nil || s.installedAt(name) {
			return
		}
		file := episode.Kept{Path: name, Mode: info.Mode(), Time: info.ModTime().UTC()}
		file.Link, _ = os.Readlink(filepath.Join(dir, name)) // any other file has none
		if file.Link != "" || file.Mode.IsDir() || file.Mode.IsRegular() && file.Mode&0o400 != 0 {
			files = append(files, file)
		}
	})
	return tree{files, func(file episode.Kept) string { return filepath.Join(dir, file.Path) }}
}

// recordedTree gives the workspace that an episode kept.
func (l *Library) recordedTree(task Task, files []episode.Kept) tree {
	inputs := l.byDigest(task.Files)
	return tree{files, func(file episode.Kept) string { return inputs[file.Input] }}
}

// byDigest gives where each file of some inputs is.
func (l *Library) byDigest(inputs []episode.Input) map[string]string {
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

// writeTo writes the files into a folder, with their modes and times.
func (t tree) writeTo(dir string) error {
	made := os.MkdirAll(dir, 0o777)
	root, err := os.OpenRoot(dir)
	if err != nil {
		return cmp.Or(made, err)
	}
	defer root.Close()
	for _, file := range t.files {
		m := bundle.Member{From: t.source(file), Mode: file.Mode, Link: file.Link}
		if m.Mode.IsRegular() && m.From == "" {
			err = cmp.Or(err, bundle.WriteFile(root, file.Path, string(file.Data)))
		} else {
			err = cmp.Or(err, m.Place(root, file.Path))
		}
	}
	for _, file := range slices.Backward(t.files) { // a folder comes after what is in it
		if file.Link == "" {
			err = cmp.Or(err, root.Chtimes(file.Path, file.Time, file.Time), root.Chmod(file.Path, file.Mode.Perm()))
		}
	}
	return err
}

// keepAt replaces the folder of --keep, if there is one.
func (t tree) keepAt(dir string) error {
	if dir == "" {
		return nil
	}
	scratch.RemoveAll(dir)
	ignore := filepath.Join(dir, "../.gitignore") // or a skill at the top of its repository would get these files
	if err := cmp.Or(t.writeTo(dir), os.WriteFile(ignore, []byte("*\n"), 0o644)); err != nil {
		return &llm.FatalError{Err: fmt.Errorf("cannot keep a workspace: %w", err)}
	}
	return nil
}

// WriteOut writes a recorded episode's workspace to the task's Keep, if that is set.
func (l *Library) WriteOut(task Task, files []episode.Kept) error {
	if files == nil {
		note := "The recording does not hold this workspace. Run without --cache to get it.\n"
		files = []episode.Kept{{Path: "NOT-KEPT.txt", Mode: 0o644, Data: []byte(note)}}
	}
	return l.recordedTree(task, files).keepAt(task.Keep)
}

// maxKeptBytes limits the workspace that an episode keeps. Inputs that are unchanged take none.
const maxKeptBytes = 4 << 20

// withContent gives the workspace's files for a recording, or nil if they cannot all be kept.
func (s *site) withContent(files []episode.Kept) []episode.Kept {
	inputs, room := s.library.byDigest(s.task.Files), int64(maxKeptBytes)
	for i := range files {
		file, size := &files[i], int64(0)
		if file.Mode.IsRegular() {
			if sum := fileDigest(s.WorkspaceRoot, file.Path, file.Mode); inputs[sum] != "" {
				file.Input = sum
				continue
			}
			file.Data, size = s.readStart(path.Join(shownWorkspace, file.Path), int(room))
		}
		// Without bubblewrap the next workspace may be elsewhere.
		namesBox := strings.Contains(file.Link+string(file.Data), s.Workspace)
		if room -= size; size != int64(len(file.Data)) || namesBox || !utf8.ValidString(file.Path+file.Link) {
			return nil
		}
	}
	return files
}

// keepEarly notes the files as they are when the user first replies.
func (s *site) keepEarly() (err error) {
	s.early = new(episode.Episode)
	s.early.Files, s.early.Aside = s.files(*s.task.Early)
	if s.task.Early.Checkers == nil {
		return nil
	}
	if s.earlyCopy, s.removeEarly, err = scratch.Dir("skilltck-"); err != nil {
		return err
	}
	return s.treeAt(s.Workspace).writeTo(s.earlyCopy)
}
