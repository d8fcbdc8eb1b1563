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
	"fmt"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
)

// DefaultMaxTurns is how many turns a model gets unless the options say otherwise.
const DefaultMaxTurns = 30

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
	// KnownAs gives, for a folder, the path by which the model and the shell know
	// it, if that is another.
	KnownAs map[string]string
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
	// MaxTurns limits the model's turns. Zero means DefaultMaxTurns. The calls
	// of the last turn are still carried out.
	MaxTurns int
	// Done, if set, is asked after each turn's calls were carried out, and ends
	// the episode with [llm.StopActivated] by returning true.
	Done func(llm.Conversation) bool
}

// Tool is a further tool. Run is given the arguments of a call as a JSON object.
type Tool struct {
	llm.Tool
	Run func(arguments string) (result string, failed bool)
}

// Run runs one episode. With an error, such as the model's or the end of ctx,
// it still returns the session as far as it got.
//
// The system prompt is the first message. A result is Failed only if its call was
// not carried out, so not for a nonzero exit code.
func Run(ctx context.Context, o Options) (llm.Session, error) {
	s, err := open(o)
	if err != nil {
		return llm.Session{}, err
	}
	defer s.close()
	for s.Stop == "" && err == nil {
		err = s.turn(ctx)
	}
	return s.Session, err
}

// session is an episode while it runs.
type session struct {
	llm.Session
	activated []string // the skills whose instructions were loaded
	options   Options
	shelf     shelf
	files     files
	tools     []tool
}

func open(o Options) (*session, error) {
	s := &session{options: o, shelf: newShelf(o.SkillDirs)}
	s.files.knownAs = o.KnownAs
	err := s.files.open(o.Workspace, s.shelf.folders())
	if err != nil {
		return nil, err
	}
	system, err := s.systemPrompt()
	if err != nil {
		s.close()
		return nil, err
	}
	s.tools = s.offer()
	for _, t := range s.tools {
		s.Conversation.Tools = append(s.Conversation.Tools, t.describe())
	}
	for _, t := range o.Tools {
		s.Conversation.Tools = append(s.Conversation.Tools, t.Tool)
	}
	s.Conversation.Messages = []llm.Message{{Role: llm.System, Text: s.files.known(system)}, {Role: llm.User, Text: o.Prompt}}
	return s, nil
}

func (s *session) close() { s.files.close() }

func (s *session) systemPrompt() (string, error) {
	parts := []string{
		"You are an agent. Use your tools to do what the user asks, then give your final answer as text.\n" +
			"Your working folder is " + s.options.Workspace + ".",
	}
	if len(s.shelf.listed) > 0 {
		parts = append(parts, s.shelf.catalogue)
	}
	for _, name := range s.options.Activate {
		result := s.shelf.source.Tool.Execute(map[string]any{"name": name})
		if result.IsError {
			return "", fmt.Errorf("cannot activate the skill %q, because no skill of that name loads", name)
		}
		if s.activate(result.Skill.Name) {
			parts = append(parts, "The user has loaded this skill for the task:\n"+result.Output)
		}
	}
	return strings.TrimSpace(strings.Join(append(parts, s.options.System), "\n\n")), nil
}

// turn asks the model once and carries out its calls.
func (s *session) turn(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	sent := s.Conversation
	sent.Messages = slices.Concat(sent.Messages[:1], s.options.History, sent.Messages[1:])
	reply, err := s.options.Model.Reply(ctx, sent, s.options.Call)
	s.Calls, s.Usage = s.Calls+1, s.Usage.Add(reply.Usage)
	if err != nil {
		return err
	}
	reply = wire.WithIDs(reply, s.Turns)
	s.Conversation.Messages = append(s.Conversation.Messages, reply.Message())
	s.Turns, s.Last = s.Turns+1, reply
	s.Stop = stopOf(reply)
	if s.Stop == llm.StopEnd && s.options.User != nil {
		err = s.askUser(ctx)
	}
	if s.Stop != "" || err != nil {
		return err
	}
	for _, call := range reply.Calls {
		if s.options.Calling != nil {
			s.options.Calling(s.Conversation)
		}
		result, err := s.carryOut(ctx, call)
		if err != nil {
			return err
		}
		result.Text = s.files.known(result.Text)
		result.Role, result.CallID, result.Tool = llm.Result, call.ID, call.Name
		s.Conversation.Messages = append(s.Conversation.Messages, result)
	}
	switch {
	case s.options.Done != nil && s.options.Done(s.Conversation):
		s.Stop = llm.StopActivated
	case s.Turns >= cmp.Or(s.options.MaxTurns, DefaultMaxTurns):
		s.Stop = llm.StopTurns
	}
	return nil
}

// askUser lets the episode go on, if the user has more to say.
func (s *session) askUser(ctx context.Context) error {
	text, err := s.options.User(ctx, s.Conversation)
	if err != nil {
		s.Stop = ""
		return fmt.Errorf("the user's turn: %w", err)
	}
	if text != "" {
		s.Stop = ""
		s.Conversation.Messages = append(s.Conversation.Messages, llm.Message{Role: llm.User, Text: text, FromUser: true})
	}
	return nil
}

// stopOf returns how a reply ends the episode, or "" if it does not. The calls of
// a reply that was cut off or refused are not carried out.
func stopOf(reply llm.Reply) llm.Stop {
	switch {
	case reply.Stop == llm.StopTruncated, reply.Stop == llm.StopRefused:
		return reply.Stop
	case len(reply.Calls) == 0:
		return llm.StopEnd
	}
	return ""
}
