// Package judge tests what a skill does to a model's answers.
//
// A [scenario.Scenario] is a prompt and a checklist. [Run] puts the prompt to a model
// twice: without the skill (the baseline) and with the whole skill as the
// system prompt (GREEN). A separate call to a judge, which sees neither the
// skill nor which arm it grades, marks each item present or absent.
//
// # What a verdict rests on
//
// The judge gives no verdict. An item counts as present only with a quote that
// this package finds in the response, and the [Verdict] is computed from the
// items. A judge's reply that lacks an item, repeats one or invents a quote is
// asked for once more, with the reason; after that the run is ERROR. So is an
// answer that is empty, cut off, refused or late. ERROR is never PASS or FAIL.
//
// Code cannot check that a true quote bears on its item, or that an item marked
// absent is absent. [Calibrate] measures how often a judge gets those right.
//
// # Scenarios
//
// [Load] reads evals.json files, and Markdown files of this form:
//
//	# Test: Undo a deploy
//
//	## Prompt
//	"How do I undo my last deploy?"
//
//	## MUST Contain
//	- The command `ferry recall`
//
//	## MUST NOT Contain
//	- Deleting the release recommended as correct
//
// [Init] lays out a tree for them, [Draft] proposes MUST NOT items, and [Plan]
// checks them without a call. [Test] runs them as Go subtests.
//
// # Agents
//
// With [Options.Agent], each arm is an [episode.Episode]: a model with tools works in a
// sandbox, in the built-in loop or in a real agent's program, and the arms
// differ only in whether the skill's folder is installed. Items under "## MUST
// Do" are about what it did, and most are decided in code. Queries under "## MUST
// Trigger" ask only whether the skill gets chosen, and give a [TriggerSummary].
//
// # Results
//
// [Report.Check] holds a [Report] against a [Gate]. [Merge] joins the reports of
// shards, and [NewMatrix] sets those of several models or agents side by side.
// With [Options.Ablate], a report says which scenarios need each [Section].
//
// # Clients
//
// An [llm.Provider] reaches a model, and a [Client] is its short form for one
// question. The packages anthropic, openai and command hold
// real ones, replay records their replies, and judgetest has scripted ones.
// This package imports none of them.
//
// # Limits
//
// A scenario file, a skill with its included files and a prompt with its input
// files may each have 4 MiB, a checklist 200 items, and a reply 1 MiB.
package judge
