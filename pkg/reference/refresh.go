package reference

import (
	"context"
	"errors"
	"time"

	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/pkg/mcp"
	"github.com/skilltck/conformance/pkg/registry"
	"github.com/skilltck/conformance/pkg/skillconfig"
)

// OpenRefresh implements [contract.Refresher].
func (Implementation) OpenRefresh(context.Context) (contract.RefreshSession, error) {
	return &refreshSession{skills: registry.NewSkills(registry.Options{}), adapter: mcp.NewAdapter(mcp.Options{})}, nil
}

type refreshSession struct {
	skills  *registry.Skills
	adapter *mcp.Adapter
	hook    *mcp.Hook
	calls   [][]string // by listener
}

var errNoHook = errors.New("no hook has been started")

func (s *refreshSession) SetTools(_ context.Context, names contract.ToolNames) error {
	tools := new(registry.Tools)
	for _, name := range names.Tools {
		tools.Register(registry.Tool{Name: name})
	}
	s.skills.SetTools(tools)
	return nil
}

func (s *refreshSession) Register(_ context.Context, skill contract.RefreshSkill) error {
	s.skills.Register(&skillconfig.Config{
		Name:     skill.Name,
		Tools:    slice.Map(skill.Tools, func(name string) skillconfig.ToolRef { return skillconfig.ToolRef{Name: name} }),
		Includes: slice.Map(skill.Includes, func(name string) skillconfig.Include { return skillconfig.Include{Name: name} }),
	})
	return nil
}

func (s *refreshSession) Refresh(_ context.Context, req contract.RefreshRequest) (contract.RefreshResult, error) {
	if req.Name == "" {
		return refreshResult(s.skills.RefreshAll()), nil
	}
	result, err := s.skills.Refresh(req.Name)
	if raised, ok := errors.AsType[*registry.SkillExecutionError](err); ok {
		return contract.RefreshResult{Error: raised.Error(), ErrorKind: "SkillExecutionError"}, nil
	}
	return refreshResult(result), err
}

func (s *refreshSession) Summarize(_ context.Context, counts contract.RefreshCounts) (contract.RefreshResult, error) {
	return refreshResult(registry.Result{Counts: registry.Counts(counts)}), nil
}

func refreshResult(result registry.Result) contract.RefreshResult {
	out := contract.RefreshResult{Summary: result.Summary(), Failures: map[string]string{}}
	out.RefreshCounts = contract.RefreshCounts(result.Counts)
	for _, failure := range result.Failures {
		out.Failures[failure.Skill] = failure.Error()
	}
	for _, set := range result.Sets {
		out.Warnings = append(out.Warnings, set.Warnings...)
	}
	return out
}

func (s *refreshSession) Listen(context.Context) error {
	listener := len(s.calls)
	s.calls = append(s.calls, []string{})
	s.adapter.Listen(func(method string) { s.calls[listener] = append(s.calls[listener], method) })
	return nil
}

func (s *refreshSession) Dispatch(_ context.Context, n contract.Notification) error {
	s.adapter.Dispatch(n.Method)
	return nil
}

func (s *refreshSession) Calls(context.Context) (contract.ListenerCalls, error) {
	return contract.ListenerCalls{Calls: append([][]string{}, s.calls...)}, nil
}

func (s *refreshSession) StartHook(_ context.Context, hook contract.Hook) error {
	if s.hook != nil {
		return errors.New("the session already has a hook")
	}
	debounce := time.Duration(hook.DebounceSeconds * float64(time.Second))
	s.hook = mcp.NewHook(s.adapter, s.skills, mcp.HookOptions{Debounce: debounce})
	return nil
}

func (s *refreshSession) CancelHook(context.Context) error {
	if s.hook == nil {
		return errNoHook
	}
	s.hook.Cancel()
	return nil
}

func (s *refreshSession) Count(context.Context) (contract.RefreshCount, error) {
	if s.hook == nil {
		return contract.RefreshCount{}, errNoHook
	}
	return contract.RefreshCount{Count: s.hook.Count()}, nil
}

func (s *refreshSession) Close(context.Context) error {
	if s.hook != nil {
		s.hook.Cancel()
	}
	s.adapter.Close()
	return nil
}
