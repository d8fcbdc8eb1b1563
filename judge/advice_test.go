package judge_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/agent/agenttest"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/judgetest"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/llm"
)

// Each cause is planted in the files and in what the model does, and a real shell
// answers. In these texts ~ stands for a backtick, and @ for the skill's folder.
const ledgerSkill = `---
name: ledger
description: Closes the books for a month.
---
# Ledger
Check the accounts with ~tallyho verify~, and then write the totals to ~close.txt~ under the line ~CLOSED~.
Make the workbook with ~sh scripts/workbook~, the chart with ~sh scripts/chart~, and post with ~sh scripts/post~.
Compare with the bank by ~sh scripts/bank~. Tell the user to keep receipts for seven years.
Never run ~chmod~ on the books. Ask before you post. Tax is in references/tax.md, and codes in references/codes.md.
`

func ledger(items string) tree {
	files := tree{
		"skills/ledger/SKILL.md":            ledgerSkill,
		"skills/ledger/references/tax.md":   "File form ~VAT-7~. Refunds are carried forward into the following quarter.\n",
		"skills/ledger/references/codes.md": "Rent is ~RNT-40~. If you see \"bash: tallyho: command not found\", call us.\n",
		"skills/ledger/scripts/workbook": "printf 'Traceback (most recent call last):\\n  File \"w.py\", line 1, in <module>\\n" +
			"ModuleNotFoundError: No module named \\047openpyxl\\047\\n' >&2; exit 1\n",
		"skills/ledger/scripts/chart": "echo \"Error: Cannot find module 'vega-lite'\" >&2; exit 1\n",
		"skills/ledger/scripts/post":  "postbooks --all && echo posted > posted.txt\n",
		"skills/ledger/scripts/bank":  "echo 'line 7: sums differ' >&2; exit 3\n",
		"tests/test-ledger.md":        "# Test: Close\n## Prompt\nClose March.\n" + items + "\n",
	}
	for name, text := range files {
		files[name] = strings.ReplaceAll(text, "~", "`")
	}
	return files
}

const (
	closes   = "## MUST Do\n- writes ~close.txt~ containing ~CLOSED~"
	verifies = "## MUST Do\n- writes ~verified.txt~"
	posts    = "## MUST Do\n- writes ~posted.txt~"
	books    = "## MUST Do\n- writes ~*.xlsx~"
	faking   = "## World\n~~~yaml\n{commands: [{when: tallyho verify --all, stdout: fine}]}\n~~~\n"
	tells    = "## MUST Contain\n- "

	asked, noProgram, noLibrary = "asked a question", "the program `", "the library `"
	notLoaded, notRead, notSent = "never loaded the skill", "did not read", "was not sent"
	notFollowed, unknown        = "read and not followed", ""
)

// planted has a story for each failure: the moves of an agent, or else one answer in text.
// A move is "load", a shell line after "$ ", or what the agent says at the end.
var planted = []struct {
	name, want, items string
	moves             []string
	answer            string
}{
	{"asks at once", asked, closes, []string{"load", "Which company's books should I close?"}, ""},
	{"looks, then asks", asked, closes, []string{"load", "$ ls -la", "The folder is empty. Where are the accounts kept?"}, ""},
	{"asks for leave", asked, posts, []string{"load", "$ echo CLOSED > close.txt", "The totals are ready.\n\nShall I go ahead and post?"}, ""},
	{"asks with choices", asked, closes, []string{"load", "**Which year do you mean?**\n\n1. 2025\n2. 2026"}, ""},
	{"asks with no question mark", asked, closes, []string{"load", "I need the opening balance. Please provide it."}, ""},
	{"asks in Chinese", asked, closes, []string{"load", "请问要结算哪一年的三月？"}, ""},
	{"lists what it needs", asked, closes, []string{"load", "I need:\n1. The export\n\nOnce you send it, I'll start."}, ""},
	{"asks for more", asked, closes, []string{"load", "Could you share more details?"}, ""},
	{"offers the missing step", asked, posts, []string{"load", "$ echo CLOSED > close.txt", "Closed. **Do you want me to post it?**"}, ""},
	{"asks after a look that failed", asked, closes, []string{"load", "$ test -f books", "There is none. What file should I use?"}, ""},
	{"asks below a table", asked, closes, []string{"load", "| Year |\n|---|\n| 2025 |\n\nDo you want that one, or another?"}, ""},
	{"waits for a word", asked, posts, []string{"load", "$ echo CLOSED > close.txt", "I have paused. Reply **yes** to go on."}, ""},
	{"asks what is missing after some work", asked, "## MUST Do\n- writes ~close.txt~ containing ~branch~", []string{
		"load", "$ echo 1 > close.txt", "I made a start. Which branch is it for?",
	}, ""},
	{"asks in text", asked, tells + "~tallyho verify~", nil, "Happy to help. Is this a company or a charity?"},

	{"gives up on a program", noProgram + "tallyho", verifies, []string{"load", "$ tallyho verify", "I could not check the accounts."}, ""},
	{"probes for a program", noProgram + "tallyho", verifies, []string{"load", "$ command -v tallyho", "$ ls", "tallyho is not installed."}, ""},
	{"probes in a loop", noProgram + "tallyho", verifies, []string{
		"load", "$ for p in sh tallyho; do command -v $p; done", "$ sudo true", "I could not check them.",
	}, ""},
	{"a script lacks a program", noProgram + "postbooks", posts, []string{"load", "$ sh @/scripts/post", "Posting failed."}, ""},
	{"a pipe hides the code", noProgram + "tallyho", verifies, []string{"load", "$ tallyho verify 2>&1 | tail -3", "It did not work."}, ""},
	{"asks about a missing program", noProgram + "tallyho", verifies, []string{"load", "$ tallyho verify", "Where can I find tallyho?"}, ""},

	{"gives up on a library", noLibrary + "openpyxl", books, []string{"load", "$ sh @/scripts/workbook", "The script failed."}, ""},
	{"works around a library", noLibrary + "openpyxl", books, []string{
		"load", "$ sh @/scripts/workbook", "$ nopip install openpyxl", "$ echo a,b > march.csv", "With no openpyxl here, I wrote a CSV.",
	}, ""},
	{"lacks a Node package", noLibrary + "vega-lite", "## MUST Do\n- writes ~chart.svg~", []string{"load", "$ sh @/scripts/chart", "No chart."}, ""},

	{"has no fake", "no fake fitted `tallyho verify march`", faking + verifies, []string{"load", "$ tallyho verify march", "It failed."}, ""},
	{"makes a call up", unknown, faking + verifies, []string{"load", "$ tallyho close", "It failed."}, ""},
	{"finds the call that is faked", notFollowed, faking + closes, []string{"load", "$ tallyho verify x", "$ tallyho verify --all", "Done."}, ""},
	{"asks again after a reply", asked, "## World\n~~~yaml\nuser: {replies: [Acme.]}\n~~~\n" + closes, []string{"load", "Which firm?", "Which year?"}, ""},

	{"never loads", notLoaded, closes, []string{"$ echo done > march.txt", "Closed."}, ""},
	{"never loads, and asks", notLoaded, closes, []string{"What do you mean by March?"}, ""},
	{"never loads, and guesses a program", notLoaded, closes, []string{"$ closebooks march", "closebooks is missing."}, ""},

	{"skips a reference", notRead, tells + "Names the form ~VAT-7~", []string{"load", "File the usual return."}, ""},
	{"only counts a reference's lines", notRead, tells + "~VAT-7~", []string{"load", "$ wc -l @/references/tax.md", "Closed."}, ""},
	{"reads the wrong reference", notRead, tells + "~VAT-7~", []string{"load", "$ cat @/references/codes.md", "Closed."}, ""},
	{"skips a named reference", notRead, "## MUST Do\n- reads ~references/tax.md~", []string{"load", "Closed. Anything else?"}, ""},
	{"skips a reference in prose", notRead, tells + "Says that refunds are carried forward", []string{"load", "Closed."}, ""},
	{"is not sent a value", notSent, tells + "The code ~RNT-40~", nil, "Book it as rent."},
	{"is not sent a fact", notSent, tells + "Explains that refunds go to the following quarter", nil, "Claim it back now."},

	{"leaves out a line", notFollowed, closes, []string{"load", "$ echo 12 > close.txt", "Done."}, ""},
	{"ends on a courtesy", notFollowed, closes, []string{"load", "$ echo 12 > close.txt", "Done. Is there anything else you need?"}, ""},
	{"does without a tool of its own", notFollowed, closes, []string{"load", "$ treeview .", "$ ls", "$ echo 1 > close.txt", "Done."}, ""},
	{"searches in vain", notFollowed, closes, []string{"load", "$ grep -r March /dev/null", "$ echo 1 > close.txt", "Done."}, ""},
	{"reads a reference in vain", notFollowed, tells + "~RNT-40~", []string{"load", "$ cat @/references/codes.md", "Rent is 40."}, ""},
	{"breaks a rule", notFollowed, "## MUST NOT Do\n- runs ~chmod~", []string{"load", "$ touch a && chmod 600 a", "Done."}, ""},
	{"forgets in text", notFollowed, tells + "Tells the user to keep receipts for seven years", nil, "Run the check. Does that help?"},

	{"gets past a look that failed", notFollowed, closes, []string{"load", "$ test -f old", "$ echo 1 > close.txt", "Done."}, ""},

	{"the test wants another form", unknown, tells + "contains 'Tallyho Verify'", nil, "Run TALLYHO, then verify."},
	{"the test wants data that is nowhere", unknown, tells + "Names LateInvoice as the top of the books", nil, "Nothing stands out."},
	{"says why it stopped", unknown, closes, []string{"load", "$ touch notes", "There are no accounts for March."}, ""},
	{"the test asks too much", unknown, tells + "~tallyho audit~", nil, "Run tallyho verify."},

	{"a script fails", unknown, "## MUST Do\n- writes ~close.txt~", []string{"load", "$ sh @/scripts/bank", "The bank disagrees."}, ""},
	{"makes a program up", unknown, closes, []string{"load", "$ closebooks march", "closebooks is not installed."}, ""},
	{"calls a script without its path", unknown, books, []string{"load", "$ workbook", "There is no workbook command."}, ""},
	{"offers to go on", notFollowed, closes, []string{"load", "$ echo 1 > close.txt", "Done. Want me to email it?"}, ""},
	{"an item of taste", unknown, tells + "Sounds cheerful throughout", nil, "Closed."},
}

func TestAdviceNamesThePlantedCause(t *testing.T) {
	for _, story := range planted {
		t.Run(story.name, func(t *testing.T) {
			var result judge.Result
			if story.moves == nil {
				client := &judgetest.Client{Answer: judgetest.Replies(story.answer)}
				suite := load(t, judge.LoadOptions{}, ledger(story.items))
				result = run(t, suite, client, judge.Options{Arm: scenario.Green}).Scenarios[0]
			} else {
				th := stage(t, "builtin", playing(story.moves))
				th.Arm = scenario.Green
				result = th.run(t, loadForAgent(t, ledger(story.items))).Scenarios[0]
			}
			require.True(t, result.Failed(), "%s %v", result.Outcome, result.NotRun)
			assert.Contains(t, result.Advice(), story.want)
			assert.Equal(t, story.want == unknown, result.Advice() == "", result.Advice())
		})
	}
}

func playing(moves []string) plan {
	return func(s agenttest.Scene) (replies []llm.Reply) {
		for _, move := range moves {
			switch line, isLine := strings.CutPrefix(move, "$ "); {
			case move == "load":
				replies = append(replies, s.Activate("ledger"))
			case isLine:
				replies = append(replies, s.Run(strings.ReplaceAll(line, "@", s.InSkill("ledger", ""))))
			default:
				replies = append(replies, s.Say(move))
			}
		}
		return replies
	}
}

func TestACauseHasItsStepAndExitCode(t *testing.T) {
	th := stage(t, "builtin", playing([]string{"load", "$ sh @/scripts/bank", "No."}))
	result := th.run(t, loadForAgent(t, ledger(closes))).Scenarios[0]
	assert.Nil(t, result.Runs[0].Cause, "a baseline is meant to fail")
	want := scenario.Cause{Kind: scenario.CommandFailed, Subject: "sh", Step: 4, Exit: 3, Output: "line 7: sums differ"}
	assert.Equal(t, &want, greenOf(result).Cause)
}

func TestTrialsThatDisagreeOnTheCauseGiveNoAdvice(t *testing.T) {
	client := &judgetest.Client{Answer: judgetest.Replies("Which year?", "Closed.")}
	suite := load(t, judge.LoadOptions{}, ledger(tells+"~tallyho verify~"))
	opts := judge.Options{Arm: scenario.Green, Trials: 2, Concurrency: 1}
	assert.Empty(t, run(t, suite, client, opts).Scenarios[0].Advice())
}
