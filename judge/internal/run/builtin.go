package run

import (
	"cmp"
	"context"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/pkg/loop"
)

// Builtin drives the built-in loop.
type Builtin struct {
	Model wire.Model
	Spend func() error // is asked before each call to the model
}

func (Builtin) preset() *agent.Preset { return agent.Builtin() }

func (Builtin) box(sb *sandbox.Sandbox) (*sandbox.Box, error) { return sb.Box() }

func (b Builtin) drive(parent context.Context, s *stage, task Task) (t talk, err error) {
	ctx, cancel := context.WithTimeout(parent, task.Time)
	defer cancel()
	options := loop.Options{
		Prompt: task.Prompt, System: task.Instructions, MaxTurns: task.Turns,
		Workspace: s.Workspace, SkillDirs: []string{s.skillDir}, Shell: s.shell,
		Model: wire.ModelFunc(func(ctx context.Context, c wire.Conversation) (wire.Reply, error) {
			if err := b.Spend(); err != nil {
				return wire.Reply{}, err
			}
			t.calls++
			return b.Model.Reply(ctx, c)
		}),
		Done: func(e loop.Episode) bool {
			s.follow(e.Conversation.Messages)
			return s.sawAny(task.Until)
		},
	}
	if task.Activate != "" {
		options.Activate = []string{task.Activate}
	}
	e, err := loop.Run(ctx, options)
	t.Conversation, t.turns, t.usage = e.Conversation, e.Turns, e.Usage
	switch {
	case err != nil && ctx.Err() != nil && parent.Err() == nil:
		t.stop, err = StopTime, nil
	case e.Stop == loop.StopTurns:
		t.stop = StopTurns
	case e.Stop == loop.StopEnd:
		t.stop, t.answer = StopEnd, e.Answer
	}
	return t, cmp.Or(err, errorOf(wire.Stop(e.Stop)))
}

// shell runs a command that the model chose. A limit ends the command, and the
// model is told so.
func (s *stage) shell(ctx context.Context, command string) (output string, code int, err error) {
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
