package runner

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/reply"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/ask"
	"github.com/skilltck/conformance/judge/world"
	"github.com/skilltck/conformance/llm"
)

// Agent is the runner that gives a model tools, a workspace and skills to choose
// from, in a sandbox.
type Agent struct {
	Driver  Driver
	Sandbox *sandbox.Sandbox
	Library *Library
	Persona ask.Model // plays the user, after the world's replies
}

// A Driver holds the conversation: it is [Builtin] or [Program].
type Driver interface {
	// preset says where the skills go, and what the tools are called.
	preset() *agent.Preset
	// needs returns what its box must be able to read.
	needs() []string
	// drive runs until the agent ends or meets a limit. With an error it still
	// returns the session so far.
	drive(context.Context, *site, Task) (llm.Session, error)
}

// A site is a box that is set up for a task.
type site struct {
	*sandbox.Box
	workspace, home *os.Root
	paths           *strings.Replacer // for shown
	skillDir        string            // the absolute path of the folder of skills
	plugins         []string          // the path of each inside the box
	env             []string
	// placed has the paths of the workspace that installing has made. Those with true
	// are ours with all below them, and the others are only folders that lead there.
	placed map[string]bool

	start              time.Time
	before, homeBefore snapshot
	timeline           timeline
	translated         atomic.Bool
	activations
	surroundings
}

// Run plays one episode in a box of its own, and removes the box.
func (a Agent) Run(ctx context.Context, task Task) (episode.Episode, error) {
	fetched, err := a.Library.Packages.Get(ctx, task.Declared.Packages)
	if err != nil {
		return episode.Episode{}, err
	}
	box, err := a.Sandbox.FixedBox(slices.Concat(a.Driver.needs(), fetched.Read)...)
	if err != nil {
		return episode.Episode{}, err
	}
	defer box.Close()
	s := &site{Box: box, paths: shownPaths(box), placed: map[string]bool{}}
	s.activations = activations{upFront: task.Activate, prompt: task.Prompt, at: map[int][]string{}}
	s.surroundings = surroundings{packages: fetched, user: task.user(a.Persona), cleanUp: func() {}}
	defer func() { s.cleanUp() }()
	s.fakes.World, s.fakes.WatchHTTP = task.Declared, task.Requests
	s.fakes.Cause = func(call *world.Call, args []string) bool { return s.cause(a.Driver.preset(), call, args) }
	if s.workspace, err = os.OpenRoot(box.Workspace); err != nil {
		return episode.Episode{}, err
	}
	defer s.workspace.Close()
	if s.home, err = os.OpenRoot(box.Home); err != nil {
		return episode.Episode{}, err
	}
	defer s.home.Close()
	if err := a.prepare(ctx, s, task.World); err != nil {
		return episode.Episode{}, err
	}
	session, err := a.Driver.drive(ctx, s, task)
	s.Halt()
	ep := s.episode(session, a.Driver.preset(), task)
	calls, tooMany := s.fakes.Calls()
	ep.Fakes, err = s.placeFakes(calls, ep.Transcript), cmp.Or(err, tooMany)
	switch {
	case s.sawAny(task.Until) && ctx.Err() == nil:
		ep.Stop = llm.StopActivated
	case err != nil:
		return ep, err
	case session.Turns == 0:
		return ep, errors.New("the model gave no reply before the episode reached its limit (--timeout)")
	case session.Stop == llm.StopEnd && session.Turns == 1 && ep.Answer == "":
		return ep, errors.New("the model's answer: it is empty")
	}
	if ep.Workspace, err = a.keep(s, task); err != nil {
		return ep, err
	}
	ep.Checked, err = a.check(ctx, s, "", task.Checkers, task.CheckFiles)
	if err == nil && ep.Early != nil {
		ep.Early.Checked, err = a.check(ctx, s, s.earlyCopy, task.Early.Checkers, task.CheckFiles)
	}
	return ep, err
}

// prepare fills the workspace. The set-up runs before any skill is there, so
// that it makes the same workspace in both arms.
func (a Agent) prepare(ctx context.Context, s *site, setup episode.World) error {
	if err := a.Library.placeInputs(s.workspace, setup.Files); err != nil {
		return err
	}
	if err := s.setUp(ctx, setup); err != nil {
		return err
	}
	if err := a.install(s, setup); err != nil {
		return err
	}
	s.before, s.homeBefore, s.start = takeSnapshot(s.workspace), takeSnapshot(s.home), time.Now()
	s.Witness()
	return nil
}

func (s *site) episode(t llm.Session, preset *agent.Preset, task Task) episode.Episode {
	s.follow(t.Conversation.Messages)
	answer := ""
	if t.Stop == llm.StopEnd {
		answer = t.Last.Text
	}
	var asked []string // a section that the skill or the prompt asks for is no reasoning
	for _, m := range t.Conversation.Messages {
		if m.Role != llm.Assistant {
			asked = append(asked, m.Text)
		}
	}
	ep := episode.Episode{
		Answer: s.shown(strings.ToValidUTF8(reply.WithoutThinking(answer, asked...), "\ufffd")),
		Stop:   t.Stop, Turns: t.Turns, Activated: s.activated, Translated: s.translated.Load(),
		Cost: episode.Cost{Calls: t.Calls, Usage: t.Usage},
	}
	ep.Answer = strings.TrimSpace(ep.Answer)
	ep.Early, ep.Packages, ep.Persona = s.early, s.packages.Versions, s.user.Model.Cost.Usage
	ep.Cost.Add(s.user.Model.Cost)
	ep.Files, ep.Aside = s.files(task.Needs)
	for _, skill := range s.skills {
		if !skill.Bare {
			ep.SkillDirs = append(ep.SkillDirs, short(skill.shown))
		}
	}
	n := transcriber{site: s, preset: preset, Conversation: t.Conversation, files: ep.Files, windowOf: map[int]window{}}
	ep.Transcript, ep.Tools = n.transcript(task.Prompt), n.tools()
	log, complete := s.Log.Events()
	if ep.Inferred = !complete; ep.Inferred {
		return ep
	}
	ep.Events, ep.Opened = n.observe(log)
	// HOME is also where an agent keeps its own files.
	written := map[string]bool{}
	for _, e := range ep.Events {
		for name := e.Path; e.Kind != episode.Read && strings.HasPrefix(name, "~/"); name = path.Dir(name) {
			written[name] = true
		}
	}
	agentsOwn := func(f episode.File) bool { return strings.HasPrefix(f.Path, "~/") && !written[f.Path] }
	ep.Aside = slices.DeleteFunc(ep.Aside, agentsOwn)
	if ep.Early != nil {
		ep.Early.Aside = slices.DeleteFunc(ep.Early.Aside, agentsOwn)
	}
	return ep
}

// errorOf gives the error of a reply that did not end by itself, or nil.
func errorOf(stop llm.Stop) error {
	switch stop {
	case llm.StopTruncated:
		return errors.New("the model's reply was cut off at a limit on tokens")
	case llm.StopRefused:
		return errors.New("the model's reply was refused")
	}
	return nil
}
