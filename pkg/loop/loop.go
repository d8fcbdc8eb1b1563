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
	"strings"

	"github.com/skilltck/conformance/internal/wire"
)

// DefaultMaxTurns is how many turns a model gets unless the options say otherwise.
const DefaultMaxTurns = 30

// Options describe one episode.
type Options struct {
	// Model is asked for each turn.
	Model wire.Model
	// Prompt is the user's message.
	Prompt string
	// System is added to the end of the system prompt.
	System string
	// Workspace is the absolute path of the folder that the model works in.
	Workspace string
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
	// MaxTurns limits the model's turns. Zero means DefaultMaxTurns. The calls
	// of the last turn are still carried out.
	MaxTurns int
	// Done, if set, is asked after each turn's calls were carried out, and ends
	// the episode by returning true.
	Done func(Episode) bool
}

// Stop says why an episode ended.
type Stop string

// The ways in which an episode ends without an error.
const (
	// StopEnd means that the model gave its final answer.
	StopEnd Stop = "end"
	// StopTurns means that the model used all its turns.
	StopTurns Stop = "turns"
	// StopDone means that [Options.Done] ended the episode.
	StopDone Stop = "done"
	// StopLength means that the model's last reply was cut short. Its calls were not carried out.
	StopLength Stop = "length"
	// StopRefused means that the model declined to answer.
	StopRefused Stop = "refused"
)

// Episode is what happened.
type Episode struct {
	// Conversation holds every message, the system prompt first. A result is
	// Failed only if its call was not carried out, so not for a nonzero exit code.
	Conversation wire.Conversation
	// Answer is the text of the model's last turn.
	Answer string
	// Activated names the skills whose instructions were loaded, in order.
	Activated []string
	// Turns counts the model's turns.
	Turns int
	// Usage is the sum over those turns.
	Usage wire.Usage
	// Stop is empty if the episode ended in an error.
	Stop Stop
}

// Run runs one episode. With an error, such as the model's or the end of ctx,
// it still returns the episode as far as it got.
func Run(ctx context.Context, o Options) (Episode, error) {
	s, err := open(o)
	if err != nil {
		return Episode{}, err
	}
	defer s.close()
	for s.Stop == "" && err == nil {
		err = s.turn(ctx)
	}
	return s.Episode, err
}

// session is an episode while it runs.
type session struct {
	Episode
	options Options
	shelf   shelf
	files   files
	tools   []tool
}

func open(o Options) (*session, error) {
	s := &session{options: o, shelf: newShelf(o.SkillDirs)}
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
	s.Conversation.Messages = []wire.Message{{Role: wire.System, Text: system}, {Role: wire.User, Text: o.Prompt}}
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
	reply, err := s.options.Model.Reply(ctx, s.Conversation)
	if err != nil {
		return err
	}
	reply = reply.WithIDs(s.Turns)
	s.Conversation.Messages = append(s.Conversation.Messages, reply.Message())
	s.Turns, s.Answer, s.Usage = s.Turns+1, reply.Text, s.Usage.Add(reply.Usage)
	s.Stop = stopOf(reply)
	if s.Stop != "" {
		return nil
	}
	for _, call := range reply.Calls {
		result, err := s.carryOut(ctx, call)
		if err != nil {
			return err
		}
		result.Role, result.CallID, result.Tool = wire.Result, call.ID, call.Name
		s.Conversation.Messages = append(s.Conversation.Messages, result)
	}
	switch {
	case s.options.Done != nil && s.options.Done(s.Episode):
		s.Stop = StopDone
	case s.Turns >= cmp.Or(s.options.MaxTurns, DefaultMaxTurns):
		s.Stop = StopTurns
	}
	return nil
}

// stopOf returns how a reply ends the episode, or "" if it does not.
func stopOf(reply wire.Reply) Stop {
	switch {
	case reply.Stop == wire.StopLength:
		return StopLength
	case reply.Stop == wire.StopRefused:
		return StopRefused
	case len(reply.Calls) == 0:
		return StopEnd
	}
	return ""
}
