package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/shell"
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
		err = cmp.Or(s.furnish(), workspace.writeTo(s.Workspace), s.library.place(s.WorkspaceRoot, s.task.CheckFiles...))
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
	return result, s.missingProgram(ctx, command, result.Stdout)
}

// missingProgram returns an [*episode.Unfit] if a checker failed for want of a program.
// One named by a path is not the machine's to have, but the agent's to make.
func (s *site) missingProgram(ctx context.Context, command, output string) error {
	var mentioned []string
	for _, c := range shell.Commands(command) {
		if !strings.ContainsAny(c[0], "/$`") && strings.Contains(output, c[0]) {
			mentioned = append(mentioned, c[0])
		}
	}
	missing, err := s.missing(ctx, "command -v", mentioned)
	if err != nil || len(missing) == 0 {
		return err
	}
	detail := "the sandbox has no program " + missing[0] + ": install it on this machine"
	return &episode.Unfit{Detail: detail, Program: true}
}
