package judge

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/judge/scenario"
)

func TestLabelsOfVersion1(t *testing.T) {
	set, err := ReadLabelled("testdata/v1/labels.jsonl")
	require.NoError(t, err)
	assert.Equal(t, []Labelled{
		{ID: "7", Category: "c", Prompt: "How?", Response: "Use dock.", Items: []Label{{scenario.MustNot, "sticky", false}, {scenario.Must, "dock", true}}},
		{ID: "line 3", Response: "No.", Items: []Label{{"", "dock", false}}},
	}, set)
	_, err = ReadLabelled("gone.jsonl")
	assert.ErrorContains(t, err, "gone.jsonl")
}

func TestLabelsThatAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"\n":               "holds no labelled responses",
		"\n[":              "f:2: unexpected end",
		`{"version":2}`:    "version 2",
		`{"items":[]}`:     `"response" needs`,
		`{"response":"x"}`: `"items" needs`,
		`{"response":"x","items":[{"text":"a"}]}`:                             `item 1 needs "text" and "present"`,
		`{"response":"x","items":[{"kind":"may","text":"a","present":true}]}`: `its "kind" is must or must-not`,
	} {
		_, err := parseLabelled("f", text)
		assert.ErrorContains(t, err, want)
	}
}

func TestAKindIsReadHoweverItIsTyped(t *testing.T) {
	for typed, want := range map[string]scenario.Kind{" Must ": scenario.Must, "MUST NOT": scenario.MustNot, "must_not": scenario.MustNot} {
		set, err := parseLabelled("f", `{"response":"x","items":[{"kind":"`+typed+`","text":"a","present":true}]}`)
		require.NoError(t, err)
		assert.Equal(t, want, set[0].Items[0].Kind, typed)
	}
}

func TestSamplesNest(t *testing.T) {
	set := HardCases()
	require.Len(t, set, 98)
	assert.Equal(t, Sample(set, 5), Sample(set, 10)[:5])
	assert.NotEqual(t, set[:5], Sample(set, 5))
	assert.ElementsMatch(t, set, Sample(set, 100))
}

func FuzzParseLabelled(f *testing.F) {
	f.Add(`{"id":1,"response":"x","items":[{"kind":"must","text":"a","present":true}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		set, err := parseLabelled("f", text)
		require.NotEqual(t, set == nil, err == nil)
	})
}

func TestTheHalvesOfTheHardCasesShareNothing(t *testing.T) {
	seen := map[string]bool{}
	for _, half := range []string{tuningCases, heldOutCases} {
		set, err := parseLabelled("f", half)
		require.NoError(t, err)
		items := 0
		for _, labelled := range set {
			assert.False(t, seen[labelled.ID] || seen[labelled.Response], labelled.ID)
			seen[labelled.ID], seen[labelled.Response] = true, true
			items += len(labelled.Items)
		}
		assert.GreaterOrEqual(t, items, 60)
	}
}
