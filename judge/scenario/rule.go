package scenario

// Rule says what an item asks of an agent's episode.
type Rule struct {
	Kind   string   // how it is decided: "judged", or a check in code such as "runs"
	Target string   // a path, a command or a tool, as the kind has it
	Skills []string // for "activates"
	Source Source   // for "matches" and "judged"

	Pattern, Flags string   // a regular expression in JavaScript's dialect
	Count          *Range   // how many files, matches or calls; nil for one or more
	Then           *Rule    // for "calls": its first call has to come after this rule's first
	Commands       bool     // for "calls" of Bash: each command that has Pattern counts, and not each call
	Attempts       bool     // for "calls": one that failed counts too, unless it is to Skill
	OrLast         bool     // for FromAnswer: if there is none, what the model said last
	Or             []string // for "runs": commands that will do in place of Target
}

// MarshalText gives the kind, which is all that a report has of a rule.
func (r *Rule) MarshalText() ([]byte, error) { return []byte(r.Kind), nil }

// UnmarshalText reads the kind.
func (r *Rule) UnmarshalText(kind []byte) error {
	r.Kind = string(kind)
	return nil
}

// Range holds the numbers from Min to Max. A negative Max sets no upper end.
type Range struct{ Min, Max int }

// Allows reports whether Count holds a number.
func (r *Rule) Allows(n int) bool {
	if r.Count == nil {
		return n > 0
	}
	return n >= r.Count.Min && (r.Count.Max < 0 || n <= r.Count.Max)
}

// Source is a part of an episode, as a text.
type Source string

// The sources.
const (
	FromAnswer  Source = "answer"  // the final answer
	FromActions Source = "deeds"   // the calls, their results and the changed files, and nothing that the model only said
	FromTrace   Source = "trace"   // all of the conversation
	FromCreated Source = "created" // the paths of the new files, one a line
	FromMocks   Source = "mocks"   // the calls to fake MCP tools, with their answers
	FromFile    Source = "file"    // the file at Target
)
