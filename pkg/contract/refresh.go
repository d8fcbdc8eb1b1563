package contract

import "context"

// Refresher is the refresh profile: registries, and the hook that refreshes
// them on an MCP notification.
type Refresher interface {
	// OpenRefresh returns an empty skill registry that has no tool registry,
	// and an MCP tool adapter with no listeners. The session outlives ctx.
	OpenRefresh(ctx context.Context) (RefreshSession, error)
}

// RefreshSession is the state of one scenario. Its methods are called one at a
// time.
type RefreshSession interface {
	// SetTools gives the skill registry a tool registry that holds just these
	// tools. Skills that are registered stay so.
	SetTools(ctx context.Context, tools ToolNames) error
	// Register adds a skill without checking its references.
	Register(ctx context.Context, skill RefreshSkill) error
	Refresh(ctx context.Context, req RefreshRequest) (RefreshResult, error)
	// Summarize builds a refresh result with these counts and reads it back.
	Summarize(ctx context.Context, counts RefreshCounts) (RefreshResult, error)

	// Listen adds a listener to the MCP adapter.
	Listen(ctx context.Context) error
	Dispatch(ctx context.Context, n Notification) error
	Calls(ctx context.Context) (ListenerCalls, error)

	// StartHook wires the MCP adapter to a refresh of all skills.
	StartHook(ctx context.Context, hook Hook) error
	CancelHook(ctx context.Context) error
	Count(ctx context.Context) (RefreshCount, error)

	Close(ctx context.Context) error
}

// ToolNames is the content of a tool registry.
type ToolNames struct {
	Tools []string `json:"tools"`
}

// RefreshSkill is a skill that refers to tools, and perhaps to other skills.
type RefreshSkill struct {
	Name     string   `json:"name"`
	Tools    []string `json:"tools"`
	Includes []string `json:"includes,omitempty"`
}

// RefreshRequest names the skill to refresh.
type RefreshRequest struct {
	Name string `json:"name,omitempty"` // empty for all skills
}

// RefreshCounts is how many skills ended in each way.
type RefreshCounts struct {
	Refreshed int `json:"refreshed"`
	Failed    int `json:"failed"`
	Skipped   int `json:"skipped"`
}

// RefreshResult is the outcome of a refresh. With Error set, the rest is unused.
type RefreshResult struct {
	RefreshCounts
	Summary   string            `json:"summary"`
	Failures  map[string]string `json:"failures,omitempty"` // the error of each failed skill, by name
	Warnings  []string          `json:"warnings,omitempty"` // what was logged as a warning meanwhile
	Error     string            `json:"error,omitempty"`
	ErrorKind string            `json:"error_kind,omitempty"` // such as "SkillExecutionError"
}

// Notification is an MCP notification.
type Notification struct {
	Method string `json:"method"`
}

// ListenerCalls holds, for each listener in the order added, the methods that
// it was called with.
type ListenerCalls struct {
	Calls [][]string `json:"calls"`
}

// Hook configures the refresh hook.
type Hook struct {
	DebounceSeconds float64 `json:"debounce_seconds"`
}

// RefreshCount is how many refreshes the hook has run.
type RefreshCount struct {
	Count int `json:"count"`
}
