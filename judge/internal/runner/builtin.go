package runner

import (
	"context"
	"errors"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/judge/internal/ask"
	"github.com/skilltck/conformance/llm"
	"github.com/skilltck/conformance/pkg/loop"
)

// Builtin drives the built-in loop.
type Builtin struct {
	Provider llm.Provider
	llm.Options
}

func (Builtin) preset() *agent.Preset { return agent.Builtin() }

func (Builtin) box(sb *sandbox.Sandbox) (*sandbox.Box, error) { return sb.Box() }

func (b Builtin) drive(parent context.Context, s *site, task Task) (llm.Session, error) {
	ctx, cancel := context.WithTimeout(parent, task.Time)
	defer cancel()
	b.Redact, b.Trial = task.Redact, task.Trial
	options := loop.Options{
		Model: b.Provider, Call: b.Options,
		Prompt: task.Prompt, System: task.Instructions, MaxTurns: task.Turns,
		Workspace: s.Workspace, SkillDirs: []string{s.skillDir}, Shell: s.shell,
		Done: func(c llm.Conversation) bool {
			s.follow(c.Messages)
			return s.sawAny(task.Until)
		},
	}
	if task.Activate != "" {
		options.Activate = []string{task.Activate}
	}
	session, err := loop.Run(ctx, options)
	switch {
	case errors.Is(err, ask.ErrBudget):
		session.Calls-- // that one was never made
	case err != nil && ctx.Err() != nil && parent.Err() == nil:
		session.Stop, err = llm.StopTime, nil
	case errorOf(session.Stop) != nil:
		session.Stop, err = "", errorOf(session.Stop)
	}
	return session, err
}

// shell runs a command that the model chose. A limit ends the command, and the
// model is told so.
func (s *site) shell(ctx context.Context, command string) (output string, code int, err error) {
	const longest = 120 << 10 // Linux takes 128 KiB in one argument
	run := sandbox.Command{Args: []string{"bash", "-c", command}, Env: s.env, MergeOutput: true, Limits: sandbox.Limits{Output: loop.MaxResultBytes / 2}}
	if len(command) > longest {
		run.Args[2], run.Stdin = `eval "$(cat)"`, command
	}
	result, err := s.Run(ctx, run)
	output = result.Stdout + result.Stderr
	if result.Stop != "" {
		output += "\n[" + "the command was stopped at its limit on " + string(result.Stop) + "]"
	}
	return output, result.ExitCode, err
}
