package reply

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type entry struct {
	ID    int    `json:"id"`
	Quote string `json:"quote"`
}

const good, draft = `{"items":[{"id":1,"quote":"</think> {"}]}`, `{"items":[{"id":2}]}`

func TestItemsAmidOtherText(t *testing.T) {
	for why, text := range map[string]string{
		"alone":                  good,
		"a lead-in and a fence":  "Here {it} is:\n```json\n" + good + "\n```\nDone.",
		"reasoning":              " <think>" + draft + "</think>" + good,
		"reasoning opened early": "hmm " + draft + "</think>\n" + good,
		"other keys first":       `{"why":"x",` + good[1:],
		"another object":         `{"a":1} ` + good,
		"said twice":             good + strings.Replace(good, ":[", ": [", 1),
	} {
		items, err := Items[entry](text)
		require.NoError(t, err, why)
		assert.Equal(t, []entry{{1, "</think> {"}}, items, why)
	}
}

func TestItemsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"PASS":                       "no JSON object",
		"{}":                         "no JSON object",
		"<think>" + draft:            "no JSON object",
		good[:20]:                    "no JSON object",
		good + draft:                 "several JSON objects",
		`{"items":null}`:             "not a list",
		`{"items":{"id":1}}`:         "not a list",
		`{"items":[{"id":true}]}`:    `"id" cannot be a JSON bool`,
		strings.Repeat(`{"a":`, 2e5): "too much that is not JSON",
	} {
		_, err := Items[entry](text)
		assert.ErrorContains(t, err, want, "%.40s", text)
	}
}

func FuzzItems(f *testing.F) {
	f.Add("<think>" + draft + "</think>```" + good)
	f.Fuzz(func(t *testing.T, text string) {
		items, err := Items[entry](text)
		require.NotEqual(t, items == nil, err == nil)
	})
}
