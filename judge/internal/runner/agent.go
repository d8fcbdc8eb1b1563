package runner

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/reply"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/ask"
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
	// needs says where the skills go and what the tools are called, and what its box must be able to read.
	needs() (preset *agent.Preset, read []string)
	// drive runs until the agent ends or meets a limit. With an error it still returns the session so far.
	drive(context.Context, *site) (llm.Session, error)
}

// Run plays one episode in a box of its own, and removes the box.
func (a Agent) Run(ctx context.Context, task Task) (episode.Episode, error) {
	s, err := a.open(ctx, task)
	if err != nil {
		return episode.Episode{}, err
	}
	defer s.close()
	session, err := a.Driver.drive(ctx, s)
	s.Halt()
	ep, tooMany := s.episode(session)
	switch err = cmp.Or(err, tooMany); {
	case s.ends(ep.Activated) && ctx.Err() == nil:
		ep.Stop = llm.StopActivated
	case err != nil:
		return ep, err
	case ep.Stop == llm.StopTruncated:
		ep.Stop = ""
		return ep, errors.New("the model's reply was cut off at a limit on tokens")
	case ep.Stop == llm.StopRefused:
		ep.Stop = ""
		return ep, errors.New("the model's reply was refused")
	case session.Turns == 0:
		return ep, errors.New("the model gave no reply before the episode reached its limit (--timeout)")
	case session.Stop == llm.StopEnd && session.Turns == 1 && ep.Answer == "":
		return ep, errors.New("the model's answer: it is empty")
	}
	return ep, s.finish(ctx, &ep)
}

// episode tells what happened in a session. The error is for too many calls to the fakes.
func (s *site) episode(session llm.Session) (ep episode.Episode, err error) {
	activations := s.activationsIn(session.Conversation.Messages)
	ep = episode.Episode{
		Stop: session.Stop, Turns: session.Turns, Activated: activations.names,
		Cost: episode.Cost{Calls: session.Calls, Usage: session.Usage}, Translated: s.translated.Load(),
		Early: s.early, Packages: s.packages.Versions, Persona: s.user.Model.Cost.Usage,
	}
	ep.Cost.Add(s.user.Model.Cost)
	if session.Stop == llm.StopEnd {
		// A section that the skill or the prompt asks for is no reasoning.
		asked := session.Conversation.Texts(llm.System, llm.User, llm.Result)
		answer := reply.WithoutThinking(session.Last.Text, asked...)
		ep.Answer = strings.TrimSpace(s.shown(strings.ToValidUTF8(answer, "\ufffd")))
	}
	ep.Files, ep.Aside = s.files(s.task.Needs)
	for _, skill := range s.skills {
		if !skill.Bare {
			ep.SkillDirs = append(ep.SkillDirs, short(skill.shown))
		}
	}
	t := s.transcribe(session.Conversation, activations.at, s.timeline.first)
	t.inferReads(ep.Files)
	ep.Transcript, ep.Tools = t.steps, t.tools()
	log, complete := s.Log.Events()
	if ep.Inferred = !complete; complete {
		ep.Events, ep.Opened = t.observe(log)
		dropAgentsOwn(&ep)
	}
	ep.Fakes, err = t.fakeCalls()
	return ep, err
}

// dropAgentsOwn leaves out the files below HOME that the model did not write. An agent keeps its own there.
func dropAgentsOwn(ep *episode.Episode) {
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
}
