package run

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/judge/internal/ask"
	"github.com/skilltck/conformance/judge/internal/reply"
)

// Agent is the runner that gives a model tools, a workspace and skills to choose
// from, in a sandbox.
type Agent struct {
	Driver  Driver
	Sandbox *sandbox.Sandbox
	Library *Library
}

// A Driver holds the conversation: it is [Builtin] or [Program].
type Driver interface {
	// preset says where the skills go, and what the tools are called.
	preset() *agent.Preset
	box(*sandbox.Sandbox) (*sandbox.Box, error)
	// drive runs until the agent ends or meets a limit. With an error it still
	// returns the talk so far.
	drive(context.Context, *stage, Task) (talk, error)
}

// A talk is a conversation, and how it ended.
type talk struct {
	wire.Conversation
	answer, stop string
	turns, calls int
	usage        wire.Usage
}

// A stage is a box that is set up for a task.
type stage struct {
	*sandbox.Box
	workspace *os.Root
	skillDir  string   // the absolute path of the folder of skills
	skillsAt  string   // the same from the workspace, or "" if it lies below HOME
	plugins   []string // the absolute path of each
	env       []string
	before    snapshot
	lookout
}

// Run plays one episode in a box of its own, and removes the box.
func (a Agent) Run(ctx context.Context, task Task) (Episode, error) {
	box, err := a.Driver.box(a.Sandbox)
	if err != nil {
		return Episode{}, err
	}
	defer box.Close()
	workspace, err := os.OpenRoot(box.Workspace)
	if err != nil {
		return Episode{}, err
	}
	defer workspace.Close()
	s := &stage{Box: box, workspace: workspace, lookout: lookout{upFront: task.Activate, prompt: task.Prompt, at: map[int][]string{}}}
	if err := a.prepare(ctx, s, task.Setup); err != nil {
		return Episode{}, err
	}
	talk, err := a.Driver.drive(ctx, s, task)
	episode := s.episode(talk, a.Driver.preset(), task)
	switch {
	case s.sawAny(task.Until) && ctx.Err() == nil:
		episode.Stop = StopActivated
	case err != nil:
		return episode, err
	case talk.turns == 0:
		return episode, errors.New("the model gave no reply before the episode reached its limit (--timeout)")
	case talk.stop == StopEnd && talk.turns == 1 && episode.Answer == "":
		return episode, errors.New("the model's answer: it is empty")
	}
	episode.Checked, err = a.check(ctx, s, task.After)
	return episode, err
}

// prepare fills the workspace. The scaffold runs before any skill is there, so
// that it makes the same workspace in both arms.
func (a Agent) prepare(ctx context.Context, s *stage, setup Setup) error {
	for _, name := range slices.Sorted(maps.Keys(setup.Env)) {
		s.env = append(s.env, name+"="+setup.Env[name])
	}
	if err := a.Library.placeFiles(s.workspace, setup.Files); err != nil {
		return err
	}
	if setup.Scaffold != "" {
		if err := s.scaffold(ctx, setup.Scaffold); err != nil {
			return fmt.Errorf("the scaffold %s: %w", filepath.Base(setup.Scaffold), err)
		}
	}
	if err := a.install(s, setup); err != nil {
		return err
	}
	s.before = takeSnapshot(s.workspace, s.skillsAt)
	return nil
}

func (s *stage) scaffold(ctx context.Context, file string) error {
	script, err := textfile.ReadText(file, MaxWatched)
	if err != nil {
		return textfile.Cause(err)
	}
	// Bash reads the whole script first, so that no command of it reads the rest.
	result, err := s.Run(ctx, sandbox.Command{
		Args: []string{"bash", "-c", `eval "$(cat)"`, filepath.Base(file)}, Env: s.env, Stdin: strings.ReplaceAll(script, "\r\n", "\n"),
	})
	if err == nil && result.ExitCode != 0 {
		return errors.New("it " + result.Describe())
	}
	return err
}

// Where an episode says that the box was. Its real place differs from run to
// run, and would keep a judge's recorded replies from being used again.
const (
	shownWorkspace = "/workspace"
	shownHome      = "/home/user"
)

func (s *stage) shown(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, s.Workspace, shownWorkspace), s.Home, shownHome)
}

func (s *stage) episode(t talk, preset *agent.Preset, task Task) Episode {
	s.follow(t.Messages)
	var asked []string // a section that the skill or the prompt asks for is no reasoning
	for _, m := range t.Messages {
		if m.Role != wire.Assistant {
			asked = append(asked, m.Text)
		}
	}
	episode := Episode{
		Answer: s.shown(strings.ToValidUTF8(reply.WithoutThinking(t.answer, asked...), "\ufffd")),
		Stop:   t.stop, Turns: t.turns, Activated: s.activated,
		Files: s.before.entries(s.workspace, s.skillsAt, task.Watch),
		Cost:  ask.Cost{Calls: t.calls, Usage: ask.Usage{InputTokens: t.usage.Input, OutputTokens: t.usage.Output}},
	}
	episode.Answer = strings.TrimSpace(episode.Answer)
	for i := range episode.Files {
		episode.Files[i].Text = s.shown(episode.Files[i].Text)
	}
	n := narrator{stage: s, preset: preset, Conversation: t.Conversation, files: episode.Files}
	episode.Transcript, episode.Tools = n.transcript(task.Prompt), n.tools()
	return episode
}

// errorOf gives the error of a reply that did not end by itself, or nil.
func errorOf(stop wire.Stop) error {
	switch stop {
	case wire.StopLength:
		return errors.New("the model's reply was cut off at a limit on tokens")
	case wire.StopRefused:
		return errors.New("the model's reply was refused")
	}
	return nil
}
