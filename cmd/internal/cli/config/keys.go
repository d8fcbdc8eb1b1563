package config

// kind is what a key's value must be.
type kind int

const (
	boolean kind = iota
	count
	share
	amount // of dollars
	duration
	word    // one text
	words   // one text, or a list of them
	inner   // like words, but each is a path that does not lead upwards
	place   // a path inside the configuration file's folder
	model   // a model that is not a command
	preset  // the name of a built-in agent, and not a preset file
	targets // like words, but each is a name
)

// key is a flag that the file may set.
type key struct {
	name    string
	kind    kind
	summary string
}

// sections holds the keys of each command. It is an allow-list, so a flag that is
// added to a command is out of a cloned repository's reach until it is given a row here.
var sections = map[string][]key{
	"doctor": {
		{"target", targets, "The agents that the skills are for, claude-api, or all."},
		{"ignore", words, "The ids of the rules to switch off."},
		{"strict", boolean, "Fail on warnings too."},
		{"known-failures", place, "The file of findings that are known, and not reported."},
		{"summary", boolean, "Print only the count for each rule."},
		{"tokens", boolean, "List what each skill costs in tokens."},
		{"sarif", place, "Also write the findings to this file as SARIF."},
	},
	"test": {
		{"model", model, "The model that answers, such as anthropic:claude-sonnet-5-5."},
		{"judge", model, "The model that grades."},
		{"judge-method", word, "How the judge is asked."},
		{"agent", preset, "The agent that runs each arm: builtin, or the name of a built-in preset."},
		{"max-turns", count, "The most turns of one episode."},
		{"activate", boolean, "Load the skill before the first turn."},
		{"trials", count, "How often each arm runs. Without it, as often as each verdict needs."},
		{"concurrency", count, "How many calls run at once."},
		{"timeout", duration, "The time limit, such as 90s or 5m."},
		{"max-tokens", count, "The limit for one reply."},
		{"max-calls", count, "The most calls that a run makes."},
		{"max-cost", amount, "The dollars after which a run makes no more calls."},
		{"against", word, "Test what changed since the merge base with this git ref, and fail only on what that broke."},
		{"cache", place, "The folder of recordings."},
		{"replay", boolean, "Use only the recordings."},
		{"arm", word, "Run only this arm: baseline or green."},
		{"skill", place, "The skill to test in every scenario."},
		{"baseline-skill", place, "An earlier version of the skill, for the baseline arm."},
		{"include", inner, "The files of the skill's folder to send with it."},
		{"run", words, "Run only the scenarios that match one of these regular expressions."},
		{"exclude", words, "Leave out the scenarios that match one of these regular expressions."},
		{"min-pass-rate", share, "Pass if GREEN's pass rate is at least this, from 0 to 1."},
		{"known-failures", place, "The file of scenarios that may fail."},
		{"record", boolean, "Append the results to test-results.md."},
		{"junit", place, "Write JUnit XML to this file."},
		{"markdown", place, "Write a short summary to this file."},
		{"html", place, "Write a page with every response to this file."},
	},
}

// reserved are the flags that choose where a key is sent and what a program may
// reach. Their keys get a message that says why they are refused.
var reserved = []string{"base-url", "judge-base-url", "header", "judge-header", "sandbox", "allow-network"}

// The forms of values, which the schema states too.
const (
	namePattern  = `^[A-Za-z0-9][A-Za-z0-9_-]*$`
	modelPattern = `^((anthropic|openai):[^ ]+|(claude|codex)(:[A-Za-z0-9][^ ]*)?)$`
)
