package check

// Rule says what an item asks of an agent's episode.
type Rule struct {
	Kind   Kind
	Target string   // what each kind says
	Skills []string // for Activates
	Source Source   // for Matches and Judged

	Pattern, Flags string // a regular expression in JavaScript's dialect
	Count          *Range // how many files, matches or calls; nil for one or more
	Then           *Rule  // for Calls: its first call has to come after this rule's first
}

// Range holds the numbers from Min to Max. A negative Max sets no upper end.
type Range struct{ Min, Max int }

// Kind names a row of the table of checks.
type Kind string

// The kinds of rule. A path is a glob in which ** stands for any folders.
const (
	Activates Kind = "activates" // the body of one of Skills reached the model
	Reads     Kind = "reads"     // a file whose path ends in Target was read
	Runs      Kind = "runs"      // a command had Target's program and then its arguments
	Writes    Kind = "writes"    // a file at Target, with Pattern if set, is new or changed
	Creates   Kind = "creates"   // the same, but only new
	Exists    Kind = "exists"    // the same, or a folder, whoever made it
	Passes    Kind = "passes"    // the shell command Target exits 0 afterwards
	Matches   Kind = "matches"   // Pattern is found in Source
	Calls     Kind = "calls"     // the tool Target, as Claude Code names it, was called with JSON that has Pattern
	Judged    Kind = "judged"    // the judge finds the item's text in Source
)

// Source is a part of an episode, as a text.
type Source string

// The sources.
const (
	Answer  Source = "answer"  // the final answer
	Deeds   Source = "deeds"   // the calls, their results and the changed files, and nothing that the model only said
	Trace   Source = "trace"   // all of the conversation
	Created Source = "created" // the paths of the new files, one a line
	File    Source = "file"    // the file at Target
)
