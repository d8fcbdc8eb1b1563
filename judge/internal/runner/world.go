package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/base/scratch"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/fake"
	"github.com/skilltck/conformance/judge/internal/packages"
	"github.com/skilltck/conformance/judge/world"
	"github.com/skilltck/conformance/llm"
)

// surroundings are the parts of a site that come from its world.
type surroundings struct {
	packages packages.Set
	path     []string // folders that come first on PATH
	fakes    fake.Fakes
	user     fake.User
	// soFar returns the conversation while the episode runs. The driver sets it.
	soFar func() llm.Conversation

	early     *episode.Episode // the files when the user first replied, if a check needs them
	earlyCopy string           // a copy of the workspace at that time, for checkers
	cleanUp   func()
}

const gitIdentity = "[user]\n\tname = User\n\temail = user@example.com\n"

// furnish gives a fresh HOME what the world's programs look for there.
func (s *site) furnish() error {
	err := os.WriteFile(filepath.Join(s.Home, ".gitconfig"), []byte(gitIdentity), 0o600)
	if modules := s.packages.NodeModules; modules != "" {
		err = cmp.Or(err, s.LinkNodeModules(modules))
	}
	return err
}

// setUp checks what a world requires, and runs its scripts.
func (s *site) setUp(ctx context.Context, w episode.World) error {
	s.env, s.path = slices.Clone(s.packages.Env), s.packages.Path
	for _, env := range []map[string]string{w.Declared.Env, w.Env} {
		for _, name := range slices.Sorted(maps.Keys(env)) {
			s.env = append(s.env, name+"="+s.packages.Keeping(name, env[name]))
		}
	}
	if err := cmp.Or(s.furnish(), s.require(ctx, w.Declared)); err != nil {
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
	result, err := s.Run(ctx, sandbox.Command{Args: args, Env: s.env, Path: s.path, Stdin: text})
	if err == nil && result.ExitCode != 0 {
		return errors.New("it " + result.Describe())
	}
	return err
}

// require looks for the programs that a world requires and does not fake.
func (s *site) require(ctx context.Context, w world.World) error {
	wanted := slices.DeleteFunc(slices.Clone(w.Requires), func(name string) bool {
		return slices.ContainsFunc(w.Commands, func(c world.Command) bool { return strings.Fields(c.When)[0] == name })
	})
	if len(wanted) == 0 {
		return nil
	}
	args := append([]string{"bash", "-c", `for p; do type -P "$p" > /dev/null || echo "$p"; done`, "requires"}, wanted...)
	result, err := s.Run(ctx, sandbox.Command{Args: args, Path: s.path})
	if missing := strings.Join(strings.Fields(result.Stdout), ", "); err == nil && missing != "" {
		detail := "the world requires " + missing + ", which the sandbox lacks: install it on this machine"
		return &episode.Unfit{Detail: detail, Program: true}
	}
	return err
}

// serve lets the box reach the fakes, and behind them the gateway.
func (s *site) serve(gateway http.Handler) (served agent.Served, err error) {
	if s.fakes.Any() {
		gateway = s.fakes.Handler(gateway)
	}
	served.URL, err = s.Serve(gateway)
	if err == nil && s.fakes.Any() {
		served.Env, served.Path, err = s.fakes.Install(s.home, s.Inside(s.Home), served.URL)
		served.Servers, s.homeBefore = s.fakes.Servers(served.URL), takeSnapshot(s.home)
	}
	served.Env, served.Path = slices.Concat(s.env, served.Env), slices.Concat(served.Path, s.path)
	return served, err
}

// userFor returns what answers the model when it ends its turn, or nil if nobody does.
func (s *site) userFor(task Task) func(context.Context, llm.Conversation) (string, error) {
	if s.user.Replies == nil && s.user.Persona == "" {
		return nil
	}
	return func(ctx context.Context, c llm.Conversation) (string, error) {
		text, err := s.user.Reply(ctx, c)
		if err == nil && text != "" && task.Early != nil && s.early == nil {
			err = s.keepEarly(*task.Early)
		}
		return text, err
	}
}

// keepEarly notes the files as they are when the user first replies.
func (s *site) keepEarly(needs episode.Needs) (err error) {
	s.early = new(episode.Episode)
	s.early.Files, s.early.Aside = s.files(needs)
	if needs.Checkers == nil {
		return nil
	}
	dir, remove, err := scratch.Dir("skilltck-")
	if err != nil {
		return err
	}
	s.earlyCopy, s.cleanUp = dir, remove
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return s.copyWorkspace(s.Workspace, root)
}
