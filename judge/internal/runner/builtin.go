package runner

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/judge/internal/ask"
	"github.com/skilltck/conformance/judge/internal/fake"
	"github.com/skilltck/conformance/judge/world"
	"github.com/skilltck/conformance/llm"
	"github.com/skilltck/conformance/pkg/loop"
)

// Builtin drives the built-in loop.
type Builtin struct {
	Provider llm.Provider
	llm.Options
}

var _ Driver = Builtin{}

func (Builtin) needs() (*agent.Preset, []string) { return agent.Builtin(), nil }

func (b Builtin) drive(parent context.Context, s *site) (llm.Session, error) {
	task := s.task
	ctx, cancel := context.WithTimeout(parent, task.Time)
	defer cancel()
	b.Redact, b.Trial = task.Redact, task.Trial
	var latest atomic.Pointer[llm.Conversation]
	latest.Store(new(llm.Conversation))
	s.soFar = func() llm.Conversation { return *latest.Load() }
	shell := sandbox.Command{Env: s.env, Path: s.packages.Path, Linger: true}
	shell.Limits.Output = loop.MaxResultBytes / 2
	if s.fakes.Any() {
		served, err := s.serve(http.NotFoundHandler())
		if err != nil {
			return llm.Session{}, err
		}
		shell.Env, shell.Path = served.Env, served.Path
	}
	prepared := func() {}
	if task.Until == nil { // a trigger query seldom runs a command
		prepared = s.Prepare(ctx) // while the model takes its first turn
	}
	defer prepared()
	model := llm.ProviderFunc(func(ctx context.Context, c llm.Conversation, opts llm.Options) (llm.Reply, error) {
		reply, err := b.Provider.Reply(ctx, c, opts)
		prepared()
		if err == nil {
			task.replied()
		}
		return reply, err
	})
	options := loop.Options{
		Model: model, Call: b.Options, Prompt: task.Prompt, System: task.Instructions, MaxTurns: task.Turns,
		Workspace: s.Workspace, KnownAs: s.Inside(s.Workspace), SkillDirs: []string{s.skillDir},
		Tools: slice.Map(s.fakes.Tools(), s.fakeTool), History: fake.History(task.Declared), User: s.userTurn(),
		Shell:   func(ctx context.Context, command string) (string, int, error) { return s.shell(ctx, command, shell) },
		Calling: func(c llm.Conversation) { latest.Store(&c) },
		Done: func(c llm.Conversation) bool {
			s.timeline.note(s.Log, c, true)
			return task.Until != nil && s.ends(s.activationsIn(c.Messages).names)
		},
	}
	if task.Activate != "" {
		options.Activate = []string{task.Activate}
	}
	session, err := loop.Run(ctx, options)
	switch {
	case errors.Is(err, ask.ErrBudget):
		session.Calls-- // that one was never made
	case errors.As(err, new(*wire.StatusError)): // even if the time ran out while the provider refused
	case errors.Is(err, context.DeadlineExceeded) && ctx.Err() != nil && parent.Err() == nil:
		session.Stop, err = llm.StopTime, nil
	}
	return session, err
}

func (s *site) fakeTool(tool world.Tool) loop.Tool {
	run := func(_ context.Context, input string) (string, error) {
		result, failed := s.fakes.CallTool(tool.When, input)
		if failed {
			return "", loop.Failure(result)
		}
		return result, nil
	}
	offered := llm.Tool{Name: world.ToolName(tool.When), Description: tool.Description, Schema: tool.Input}
	return loop.Tool{Tool: offered, Run: run}
}

// A command that is too long for an argument, of which Linux takes 128 KiB, goes
// to a shell's input.
const (
	longestArgument = 120 << 10
	evalInput       = `eval "$(</dev/stdin)"`
)

// shell runs a command that the model chose. A limit ends the command, and the
// model is told so.
func (s *site) shell(ctx context.Context, command string, run sandbox.Command) (output string, code int, err error) {
	if len(command) > longestArgument {
		command, run.Stdin = evalInput, command
	}
	result, err := s.bash(ctx, command, run)
	output = result.Stdout + result.Stderr
	if result.Stop != "" {
		output += "\n[the command was stopped at its limit on " + string(result.Stop) + "]"
	}
	return output, result.ExitCode, err
}

// bash runs a shell line. That there is no Bash is the machine's fault, and not the line's.
func (s *site) bash(ctx context.Context, line string, run sandbox.Command) (sandbox.Result, error) {
	const notFound = 127
	run.Args, run.MergeOutput = []string{"bash", "-c", line}, true
	result, err := s.Run(ctx, run)
	if err != nil || result.ExitCode != notFound {
		return result, err
	}
	run.Args = []string{"bash", "-c", ""}
	probe, err := s.Run(ctx, run)
	if err == nil && probe.ExitCode != 0 {
		err = errors.New("the sandbox has no bash: install it, and put it on PATH (on Windows it comes with Git)")
	}
	return result, err
}
