// Package loop is the built-in agent: a small loop that lists skills to a
// model as the Agent Skills client guide describes, and runs the tools that the
// model calls.
//
// The tools are skill{name}, read{path}, write{path,content} and bash{command}.
// The file tools cannot leave the workspace and the skills' folders, even
// through a link. The loop starts no process: commands go to [Options.Shell].
package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
	"github.com/skilltck/conformance/pkg/skills"
)

const defaultTurns = 30

// Options describe one episode.
type Options struct {
	// Model is asked for each turn.
	Model llm.Provider
	// Call goes with each call to the model.
	Call llm.Options
	// Prompt is the user's message.
	Prompt string
	// System is added to the end of the system prompt.
	System string
	// Workspace is the absolute path of the folder that the model works in.
	Workspace string
	// KnownAs is the path by which the model and the shell know the workspace, if that is another.
	KnownAs string
	// SkillDirs are the folders that hold skills. Of two skills with one name,
	// the one in the earlier folder wins. A missing folder is passed over.
	SkillDirs []string
	// Activate names skills whose instructions the model has from the start, in
	// the system prompt.
	Activate []string
	// Shell runs a command line in the workspace, and returns what it printed
	// and its exit code. An error ends the episode. If Shell is nil, the model
	// can only look: it gets neither bash nor write.
	Shell func(ctx context.Context, command string) (output string, exitCode int, err error)
	// Tools are offered beside the loop's own.
	Tools []Tool
	// History goes before the prompt in each call, and is no part of the session.
	History []llm.Message
	// User, if set, is asked when the model ends its turn. The episode goes on
	// with what it returns, unless that is "".
	User func(context.Context, llm.Conversation) (string, error)
	// Calling, if set, is told the conversation before each call is carried out.
	Calling func(llm.Conversation)
	// MaxTurns limits the model's turns. Zero means 30. The calls
	// of the last turn are still carried out.
	MaxTurns int
	// Done, if set, is asked after each turn's calls were carried out, and ends
	// the episode with [llm.StopActivated] by returning true.
	Done func(llm.Conversation) bool
}

// Run runs one episode. With an error, such as the model's or the end of ctx,
// it still returns the session as far as it got.
//
// The system prompt is the first message. A result is Failed only if its call was
// not carried out, so not for a nonzero exit code.
func Run(ctx context.Context, o Options) (llm.Session, error) {
	o.KnownAs = cmp.Or(o.KnownAs, o.Workspace)
	s := &session{Options: o}
	catalogue := s.loadSkills()
	err := cmp.Or(s.openFolders(), s.begin(catalogue))
	for _, root := range s.roots {
		defer root.Close()
	}
	for s.Stop == "" && err == nil {
		err = s.turn(ctx)
	}
	return s.Session, err
}

// session is an episode while it runs.
type session struct {
	llm.Session
	Options
	skills    *skills.SkillSource
	listed    []string   // the skills that the model is offered
	activated []string   // those whose instructions were loaded
	roots     []*os.Root // the skills' folders outside the workspace, and last the workspace
}

// begin writes the first messages, and offers the tools.
func (s *session) begin(catalogue string) error {
	parts := []string{
		"You are an agent. Use your tools to do what the user asks, then give your final answer as text.\n" +
			"Your working folder is " + s.Workspace + ".",
	}
	if len(s.listed) > 0 {
		parts = append(parts, catalogue)
	}
	for _, name := range s.Activate {
		result := s.skills.Tool.Execute(map[string]any{"name": name})
		if result.IsError {
			return fmt.Errorf("cannot activate the skill %q, because no skill of that name loads", name)
		}
		if s.activate(result.Skill.Name) {
			parts = append(parts, "The user has loaded this skill for the task:\n"+result.Output)
		}
	}
	system := strings.TrimSpace(strings.Join(append(parts, s.System), "\n\n"))
	s.Conversation.Messages = []llm.Message{{Role: llm.System, Text: s.known(system)}, {Role: llm.User, Text: s.Prompt}}
	s.Tools = append(s.ownTools(), s.Tools...)
	s.Conversation.Tools = slice.Map(s.Tools, func(tool Tool) llm.Tool { return tool.Tool })
	return nil
}

// turn asks the model once and carries out its calls.
func (s *session) turn(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	sent := s.Conversation
	sent.Messages = slices.Concat(sent.Messages[:1], s.History, sent.Messages[1:])
	reply, err := s.Model.Reply(ctx, sent, s.Call)
	s.Calls, s.Usage = s.Calls+1, s.Usage.Add(reply.Usage)
	if err != nil {
		return err
	}
	reply = wire.WithIDs(reply, s.Turns)
	s.add(reply.Message())
	s.Turns, s.Last = s.Turns+1, reply
	switch stop := wire.StopOf(reply); stop {
	case llm.StopEnd:
		err = s.askUser(ctx)
	case llm.StopCalls:
		err = s.carryOut(ctx, reply.Calls)
	default:
		s.Stop = stop // and its calls are not carried out
	}
	switch {
	case s.Stop != "" || err != nil:
	case s.Done != nil && s.Done(s.Conversation):
		s.Stop = llm.StopActivated
	case s.Turns >= cmp.Or(s.MaxTurns, defaultTurns):
		s.Stop = llm.StopTurns
	}
	return err
}

func (s *session) add(m llm.Message) { s.Conversation.Messages = append(s.Conversation.Messages, m) }

// askUser ends the episode, unless the user has more to say.
func (s *session) askUser(ctx context.Context) (err error) {
	var text string
	if s.User != nil {
		text, err = s.User(ctx, s.Conversation)
	}
	switch {
	case err != nil:
		return fmt.Errorf("the user's turn: %w", err)
	case text == "":
		s.Stop = llm.StopEnd
	default:
		s.add(llm.Message{Role: llm.User, Text: text, FromUser: true})
	}
	return nil
}

func (s *session) carryOut(ctx context.Context, calls []llm.Call) error {
	for _, call := range calls {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if s.Calling != nil {
			s.Calling(s.Conversation)
		}
		text, err := s.result(ctx, call)
		failure, failed := errors.AsType[Failure](err)
		if failed {
			text = "Error: " + string(failure) // some formats cannot mark a result as an error
		} else if err != nil {
			return err
		}
		s.add(llm.Message{Role: llm.Result, CallID: call.ID, Tool: call.Name, Text: s.known(text), Failed: failed})
	}
	return nil
}
