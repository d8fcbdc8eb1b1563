package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/fake"
	"github.com/skilltck/conformance/judge/internal/packages"
	"github.com/skilltck/conformance/llm"
)

// A site is a box that is set up for a task.
type site struct {
	*sandbox.Box
	task     Task
	preset   *agent.Preset
	library  *Library
	packages packages.Set
	env      []string
	paths    *strings.Replacer // for shown

	skillDir string // the absolute path of the folder of skills
	skills   []installed
	plugins  []string // the path of each inside the box
	// placed has the paths of the workspace that installing has made. Those with true
	// are ours with all below them, and the others are only folders that lead there.
	placed map[string]bool
	// unwatched is placed for a trigger query, which has no check on files and may have thousands of skills.
	unwatched map[string]bool

	start              time.Time
	before, homeBefore snapshot
	timeline           timeline
	translated         atomic.Bool
	fakes              fake.Fakes
	user               fake.User
	soFar              func() llm.Conversation // while the episode runs; the driver sets it

	early       *episode.Episode // the files when the user first replied, if a check needs them
	earlyCopy   string           // a copy of the workspace at that time, for checkers
	removeEarly func()
}

// open makes a box for a task, and fills it. The set-up runs before any skill is
// there, so that it makes the same workspace in both arms.
func (a Agent) open(ctx context.Context, task Task) (*site, error) {
	fetched, err := a.Library.Packages.Get(ctx, task.Declared.Packages)
	if err != nil {
		return nil, err
	}
	preset, read := a.Driver.needs()
	box, err := a.Sandbox.FixedBox(slices.Concat(read, fetched.Read)...)
	if err != nil {
		return nil, err
	}
	s := &site{
		Box: box, task: task, preset: preset, library: a.Library, packages: fetched,
		paths: shownPaths(box), placed: map[string]bool{}, user: task.user(a.Persona), removeEarly: func() {},
	}
	s.fakes = fake.Fakes{World: task.Declared, WatchHTTP: task.Requests, Cause: s.cause}
	if err = s.setUp(ctx); err == nil {
		err = s.install()
	}
	if err != nil {
		s.close()
		return nil, err
	}
	if task.Until != nil {
		s.unwatched = s.placed
	}
	s.before, s.homeBefore, s.start = s.snapshot(s.WorkspaceRoot), s.snapshot(s.HomeRoot), time.Now()
	s.Witness()
	return s, nil
}

func (s *site) close() {
	s.Close()
	s.removeEarly()
}

// furnish gives a fresh HOME what the world's programs look for there.
func (s *site) furnish() error {
	err := s.HomeRoot.WriteFile(".gitconfig", []byte("[user]\n\tname = User\n\temail = user@example.com\n"), 0o600)
	if modules := s.packages.NodeModules; modules != "" {
		err = cmp.Or(err, s.LinkNodeModules(modules))
	}
	return err
}

// setUp places a world's files, checks what it requires, and runs its scripts.
func (s *site) setUp(ctx context.Context) error {
	w := s.task.World
	s.env = slices.Clone(s.packages.Env)
	for _, env := range []map[string]string{w.Declared.Env, w.Env} {
		for _, name := range slices.Sorted(maps.Keys(env)) {
			s.env = append(s.env, name+"="+s.packages.Keeping(name, env[name]))
		}
	}
	unfaked := slices.Clone(w.Declared.Requires)
	for _, faked := range w.Declared.Commands {
		unfaked = slices.DeleteFunc(unfaked, func(name string) bool { return name == strings.Fields(faked.When)[0] })
	}
	placed := s.library.placeInputs(s.WorkspaceRoot, w.Files)
	if err := cmp.Or(placed, s.furnish(), s.require(ctx, "the world", "type -P", unfaked)); err != nil {
		return err
	}
	for _, script := range w.Declared.Setup {
		if err := s.script(ctx, "-ec", "setup", script); err != nil {
			return fmt.Errorf("the world's setup: %w", err)
		}
	}
	if w.Scaffold == "" {
		return nil
	}
	script, err := textfile.ReadText(w.Scaffold, episode.MaxWatched)
	if err == nil {
		err = s.script(ctx, "-c", filepath.Base(w.Scaffold), script)
	}
	if err != nil {
		return fmt.Errorf("the scaffold %s: %w", filepath.Base(w.Scaffold), textfile.Cause(err))
	}
	return nil
}

func (s *site) script(ctx context.Context, flags, name, text string) error {
	// Bash reads the whole script first, so that no command of it reads the rest.
	args := []string{"bash", flags, evalInput, name}
	result, err := s.Run(ctx, sandbox.Command{Args: args, Env: s.env, Path: s.packages.Path, Stdin: text})
	if err == nil && result.ExitCode != 0 {
		return errors.New("it " + result.Describe())
	}
	return err
}

// require returns an [*episode.Unfit] if a builtin of Bash does not find the programs in the box.
func (s *site) require(ctx context.Context, who, builtin string, programs []string) error {
	if len(programs) == 0 {
		return nil
	}
	args := append([]string{"bash", "-c", `for p; do $0 -- "$p" > /dev/null || echo "$p"; done`, builtin}, programs...)
	result, err := s.Run(ctx, sandbox.Command{Args: args, Path: s.packages.Path})
	missing := strings.ReplaceAll(strings.TrimSpace(result.Stdout), "\n", ", ")
	if err != nil || missing == "" {
		return err
	}
	detail := who + " requires " + missing + ", which the sandbox lacks: install it on this machine"
	return &episode.Unfit{Detail: detail, Program: true}
}
