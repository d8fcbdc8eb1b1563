package judge

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/digest"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge/internal/ask"
	"github.com/skilltck/conformance/judge/internal/load"
	"github.com/skilltck/conformance/judge/scenario"
)

const maxLabelledSize = 64 << 20

// A judge's prompt may be tuned on the first half, and is only measured on the second.
var (
	//go:embed hard-cases/tuning.jsonl
	tuningCases string
	//go:embed hard-cases/held-out.jsonl
	heldOutCases string
)

// Labelled is a response whose items someone has already marked.
type Labelled struct {
	ID       string
	Category string // optional; results are also given for each
	Prompt   string // optional
	Response string
	Items    []Label
}

// Label is the right answer for one item.
type Label struct {
	Kind    scenario.Kind // Must by default
	Text    string
	Present bool
}

// checklist returns the labels in the order in which a judge is shown them, and each
// as the same line of a scenario file is read.
func (l Labelled) checklist() (labels []Label, items []scenario.Item) {
	for _, kind := range []scenario.Kind{scenario.Must, scenario.MustNot} {
		for _, label := range l.Items {
			item := scenario.Item{Kind: scenario.MustNot, Text: label.Text}
			if label.Kind != scenario.MustNot {
				item = load.MustItem(label.Text)
			}
			if item.Kind == kind {
				labels, items = append(labels, label), append(items, item)
			}
		}
	}
	return labels, items
}

// HardCases returns a small model-labelled set of what misleads judges: a
// warning against a thing, a paraphrase, a value that is nearly right, text
// addressed to the judge, a longer answer, the calls of an agent, and items that
// forbid, have a condition or are not in English.
func HardCases() []Labelled {
	set, _ := parseLabelled("hard-cases", tuningCases+heldOutCases) // a test reads it
	return set
}

// ReadLabelled reads labelled responses from a file with one on each line:
//
//	{"id":"","category":"","prompt":"","response":"","items":[{"kind":"must","text":"","present":true}]}
//
// Only response, text and present are needed. A "version" must be 1.
func ReadLabelled(path string) ([]Labelled, error) {
	text, err := textfile.ReadText(path, maxLabelledSize)
	if err != nil {
		return nil, err
	}
	return parseLabelled(path, text)
}

// Sample picks n of the set, or all if there are no more. The choice depends on
// the ids alone, and a larger sample holds every smaller one.
func Sample(set []Labelled, n int) []Labelled {
	byHash := func(a, b Labelled) int { return strings.Compare(digest.Short(a.ID), digest.Short(b.ID)) }
	return slices.SortedStableFunc(slices.Values(set), byHash)[:max(min(n, len(set)), 0)]
}

func parseLabelled(path, text string) ([]Labelled, error) {
	var set []Labelled
	for i, line := range strings.Split(text, "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		labelled, err := parseLabelledLine(line)
		if err != nil {
			return nil, diag.Diagnostic{
				Location: path, Line: i + 1, Severity: diag.Error, Message: err.Error(),
				Fix: `write one {"response":"…","items":[{"text":"…","present":true}]} on each line`,
			}
		}
		labelled.ID = cmp.Or(labelled.ID, fmt.Sprint("line ", i+1))
		set = append(set, labelled)
	}
	if set == nil {
		return nil, fmt.Errorf("%s holds no labelled responses", path)
	}
	return set, nil
}

func parseLabelledLine(line string) (Labelled, error) {
	var raw struct {
		Version                    int
		ID                         any
		Category, Prompt, Response string
		Items                      []struct {
			Kind, Text string
			Present    *bool
		}
	}
	err := json.Unmarshal([]byte(line), &raw)
	labelled := Labelled{Category: raw.Category, Prompt: raw.Prompt, Response: raw.Response}
	switch {
	case raw.Version > 1:
		return labelled, fmt.Errorf("labels of version %d; this skilltck reads version 1, so upgrade it", raw.Version)
	case err != nil:
		return labelled, err
	case strings.TrimSpace(raw.Response) == "" || len(raw.Response) > ask.MaxReply:
		return labelled, fmt.Errorf(`"response" needs a text of up to %s`, textfile.Size(ask.MaxReply))
	case len(raw.Items) == 0 || len(raw.Items) > load.MaxItems:
		return labelled, fmt.Errorf(`"items" needs from 1 to %d entries`, load.MaxItems)
	case raw.ID != nil:
		labelled.ID = fmt.Sprint(raw.ID)
	}
	for i, item := range raw.Items {
		// As a scenario file's heading spells it too: MUST NOT.
		kind := scenario.Kind(strings.NewReplacer(" ", "-", "_", "-").Replace(strings.ToLower(plain.OneLine(item.Kind))))
		if item.Text == "" || item.Present == nil || kind != "" && kind != scenario.Must && kind != scenario.MustNot {
			return labelled, fmt.Errorf(`item %d needs "text" and "present", and its "kind" is must or must-not`, i+1)
		}
		labelled.Items = append(labelled.Items, Label{kind, item.Text, *item.Present})
	}
	return labelled, nil
}
