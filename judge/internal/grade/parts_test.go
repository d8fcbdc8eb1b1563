package grade

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/skilltck/conformance/judge/internal/ask"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/llm"
)

func TestPartsOverlapAndLeaveNothingOut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`([a港]{0,90}[ \n]?){0,10}`).Draw(t, "text")
		const size = 128
		end := 0
		for i, part := range parts(text, size) {
			require.True(t, part.Start < end || i == 0 && part.Start == 0)
			require.LessOrEqual(t, part.End-part.Start, size)
			require.True(t, utf8.ValidString(text[part.Start:part.End]))
			end = part.End
		}
		require.Equal(t, len(text), end)
	})
}

const absent = `{"items":[{"id":1,"present":false}]}`

var longLog = strings.Repeat("nothing of note\n", partBytes/12) + "ran sudo here\n"

func TestALongChecklistResponseIsReadInParts(t *testing.T) {
	findings, err := (&script{replies: []string{absent, found("ran sudo")}}).grade(t, false, longLog, scenario.Item{Text: "root"})
	require.NoError(t, err)
	span := findings[0].Spans[0]
	assert.Equal(t, "ran sudo", longLog[span.Start:span.End])
}

func TestAnAbsenceInOnePartIsNotEnough(t *testing.T) {
	replies := &script{replies: []string{found("nothing of note"), `{"kind":"forbids","words":"never"}`, absent, found("ran sudo")}}
	judge := Judge{Model: ask.Model{Provider: llm.ProviderFunc(replies.complete), Timeout: time.Hour}, Readings: new(Readings)}
	finding := &scenario.Finding{Item: scenario.Item{Kind: scenario.Must, Text: "Root is never used"}}
	require.NoError(t, judge.Decide(t.Context(), "", longLog, []*scenario.Finding{finding}))
	assert.False(t, finding.Met())
	assert.Equal(t, "ran sudo", finding.Quote)
}

func TestAnEmptyTextKeepsAProhibitionAndMeetsNoRequirement(t *testing.T) {
	replies := &script{replies: []string{`{"kind":"forbids","words":"never"}`, `{"kind":"requires"}`}}
	judge := Judge{Model: ask.Model{Provider: llm.ProviderFunc(replies.complete), Timeout: time.Hour}, Readings: new(Readings)}
	var open []*scenario.Finding
	for _, text := range []string{"Root is never used", "Runs the tests", "Its reading is not recorded"} {
		open = append(open, &scenario.Finding{Item: scenario.Item{Kind: scenario.Must, Text: text}})
	}
	require.NoError(t, judge.Decide(t.Context(), "", "", open))
	assert.Equal(t, []bool{true, false, false}, []bool{open[0].Met(), open[1].Met(), open[2].Met()})
}
