package behaviour

import (
	"encoding/xml"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/judgetest"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/llm"
)

const hostile = "<script>x</script> ]]> {{.}} \x1b[31m\x00 | dock"

// hostileReport has the same text in every place that takes a user's.
func hostileReport(t *testing.T) *judge.Report {
	model := judge.Model{Client: &judgetest.Client{}, Label: hostile}
	sc := scenario.Scenario{
		ID: hostile, Title: hostile, File: hostile, Prompt: hostile, Checklist: []scenario.Item{{Kind: scenario.MustNot, Text: hostile}},
		Skill: scenario.Skill{Name: hostile, Text: hostile, Digest: hostile, Included: []string{hostile}, NotSent: []string{hostile}},
	}
	skipped := sc
	skipped.NotRun = &scenario.NotRun{Reason: scenario.AgentAction, Detail: hostile}
	report, err := judge.Run(t.Context(), &judge.Suite{Scenarios: []scenario.Scenario{sc, skipped}}, judge.Options{Model: model, Judge: model, Trials: 2})
	require.NoError(t, err)
	return report
}

func TestUsersTextStaysText(t *testing.T) {
	report := hostileReport(t)
	decision := report.Check(judge.Gate{KnownFailures: []string{hostile + "2"}})

	var text strings.Builder
	Text(&text, report, decision)
	assert.Contains(t, text.String(), `\x1b[31m`)
	assert.NotRegexp(t, "[\x00\x1b]", text.String())

	page, err := HTML(report, decision)
	require.NoError(t, err)
	assert.Contains(t, string(page), "&lt;script&gt;")
	assert.NotRegexp(t, "<script|ZgotmplZ", string(page))

	data, err := JUnit(report, judge.Gate{}, decision)
	require.NoError(t, err)
	var totals struct {
		Tests    int        `xml:"tests,attr"`
		Failures int        `xml:"failures,attr"`
		Skipped  []struct{} `xml:"testsuite>testcase>skipped"`
	}
	require.NoError(t, xml.Unmarshal(data, &totals))
	assert.Equal(t, []int{3, 2, 1}, []int{totals.Tests, totals.Failures, len(totals.Skipped)}, "two scenarios, and the stale entry")
}

func TestOverlappingQuotesAreAllMarked(t *testing.T) {
	assert.Equal(t, []passage{
		{Text: "a"},
		{Text: "b", Items: []int{1}},
		{Text: "c", Items: []int{1, 2}, Ends: []int{1}, Forbidden: true},
		{Text: "d", Items: []int{2}, Ends: []int{2}, Forbidden: true},
	}, passages(judge.Trial{Response: "abcd", Items: []scenario.Finding{
		{Spans: []scenario.Span{{Start: 1, End: 3}}},
		{Item: scenario.Item{Kind: scenario.MustNot}, Spans: []scenario.Span{{Start: 2, End: 4}}},
	}}))
}

func TestWrappedTextHangsUnderItself(t *testing.T) {
	var text strings.Builder
	printer{w: &text, width: 40}.labelled(2, term.Dim, "next:", strings.Repeat("word ", 8))
	assert.Equal(t, "  next: word word word word word word\n        word word\n", text.String())
}

func TestADraftThatFailedClaimsNoResult(t *testing.T) {
	var out strings.Builder
	Drafts(&out, &judge.Drafts{Scenarios: []judge.Drafted{{Responses: []string{"Use sticky."}, Errors: []string{"no usable reply"}}}}, nil)
	assert.Contains(t, out.String(), "The baseline said: “Use sticky.”")
	assert.NotContains(t, out.String(), "Nothing new")
}

func TestEveryBillGivesCachedTokensAndDollars(t *testing.T) {
	cost := episode.Cost{Calls: 1, Usage: llm.Usage{InputTokens: 3e6, CachedTokens: 1e6}}
	bill := judge.Bill{Prices: judge.Prices{Judge: &judge.Price{Input: 1}}}.Plus(judge.Bill{Cost: cost})
	var out strings.Builder
	Drafts(&out, &judge.Drafts{Bill: bill}, nil)
	assert.Equal(t, "1 call; 2000000 new tokens in, 1000000 cached, 0 out; $3.00\n", out.String())
	Calibration(&out, &judge.Calibration{Bill: bill, Methods: []judge.Calibration{{Bill: bill}, {Bill: bill}}}, "a set")
	assert.Contains(t, out.String(), "2 calls; 4000000 new tokens in, 2000000 cached, 0 out; $6.00\n")
}

func TestASectionThatIsNeededStillShowsItsError(t *testing.T) {
	assert.Equal(t, "needed by a; ERROR in b: down", needCell(judge.Section{NeededBy: []string{"a"}, Errors: []string{"b: down"}}).Text)
}
