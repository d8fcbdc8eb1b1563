package judge

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/load"
	"github.com/skilltck/conformance/judge/internal/stats"
	"github.com/skilltck/conformance/judge/internal/wording"
	"github.com/skilltck/conformance/judge/scenario"
)

// Calibration says how well a judge agrees with labels. As JSON it is what
// "skilltck calibrate --json" prints.
type Calibration struct {
	Version int    `json:"version"`
	Judge   string `json:"judge"`
	Method  Method `json:"method"`            // how the judge was asked, for these figures and this cost
	Stopped string `json:"stopped,omitempty"` // why it ended early; the figures are of what finished
	episode.Cost

	Responses int     `json:"responses"`
	Items     int     `json:"items"`
	Errors    int     `json:"errors"`     // responses that the judge could not grade
	ErrorRate float64 `json:"error_rate"` // Errors over Responses

	// Agreement is the judge's, on the items of the responses that it graded.
	Agreement Agreement `json:"agreement"`
	// Overlap is that of a grader with no model, on the same items: it calls
	// an item present if the response has 70% of its words. A judge that does
	// not beat it is not worth its price.
	Overlap Agreement `json:"word_overlap"`
	// OverlapOnAll also counts the responses that the judge could not grade.
	OverlapOnAll Agreement `json:"word_overlap_on_all"`

	Categories []Category `json:"categories"`
	Misses     []Miss     `json:"misses"`

	// Methods has the calibration of each method that [CompareMethods] tried.
	Methods []Calibration `json:"methods,omitempty"`
	// Best is the one of them that did best. It is empty unless all finished.
	Best Method `json:"best_method,omitempty"`
}

// Agreement compares a grader with the labels. A figure is nil if the items
// cannot give it, as when all have the same label.
type Agreement struct {
	Items            int      `json:"items"`
	BalancedAccuracy *float64 `json:"balanced_accuracy"`
	Kappa            *float64 `json:"kappa"`
	// FalsePassRate is the share of unmet items that the grader called met: a
	// MUST found that is not there, or a MUST NOT overlooked.
	FalsePassRate *float64 `json:"false_pass_rate"`
}

// Category counts the items of one kind of labelled response.
type Category struct {
	Name         string `json:"name"`
	Items        int    `json:"items"`
	Graded       int    `json:"graded"`
	JudgeRight   int    `json:"judge_right"`   // of Graded
	OverlapRight int    `json:"overlap_right"` // of Graded
}

// Miss is an item on which the judge and the label disagree, or a response
// that the judge could not grade.
type Miss struct {
	ID      string            `json:"id"`
	Finding *scenario.Finding `json:"finding,omitempty"`
	Error   string            `json:"error,omitempty"`

	notRecorded bool
}

// Calibrate has opts.Judge grade labelled responses, with the prompt and the
// checks of [Run]. It ends early as Run does, with a result and the cause.
func Calibrate(ctx context.Context, set []Labelled, opts Options) (*Calibration, error) {
	s, err := newSession(opts, opts.Judge)
	if err != nil {
		return nil, err
	}
	type grading struct {
		labels   []Label
		findings []scenario.Finding
		cost     episode.Cost
		err      error
	}
	gradings := make([]grading, len(set))
	finished, stopped := s.each(ctx, len(set), func(ctx context.Context, i int) error {
		g := &gradings[i]
		var items []scenario.Item
		for _, kind := range []scenario.Kind{scenario.Must, scenario.MustNot} {
			for _, label := range set[i].Items {
				if item := label.item(); item.Kind == kind {
					g.labels, items = append(g.labels, label), append(items, item)
				}
			}
		}
		g.findings, g.err = s.grade(ctx, set[i].Prompt, episode.OfAnswer(set[i].Prompt, set[i].Response), items, 1, &g.cost)
		return g.err
	})

	c := &Calibration{Version: 1, Judge: s.Judge.label(), Method: s.method(), Categories: []Category{}, Misses: []Miss{}}
	c.Add(s.readings.Cost())
	if stopped != nil {
		c.Stopped = describeStop(stopped)
	}
	var judged, overlap, overlapOnAll score
	for i, g := range gradings {
		if c.Add(g.cost); !finished[i] {
			continue
		}
		c.Responses, c.Items = c.Responses+1, c.Items+len(g.labels)
		if g.err != nil {
			c.Errors++
			c.Misses = append(c.Misses, Miss{ID: set[i].ID, Error: g.err.Error(), notRecorded: errors.Is(g.err, ErrNotRecorded)})
		}
		c.ErrorRate = round(float64(c.Errors) / float64(c.Responses))
		category, words := c.category(set[i].Category), wording.Words(set[i].Response)
		for j, label := range g.labels {
			guess := overlaps(label.Text, words)
			overlapOnAll.add(label, guess)
			if category.Items++; g.err != nil {
				continue
			}
			category.Graded++
			category.OverlapRight += overlap.add(label, guess)
			// A MUST that is worded as a prohibition is present when the rule is kept.
			present := g.findings[j].Met() == (label.Kind != scenario.MustNot)
			category.JudgeRight += judged.add(label, present)
			if present != label.Present {
				c.Misses = append(c.Misses, Miss{ID: set[i].ID, Finding: &g.findings[j]})
			}
		}
	}
	c.Agreement, c.Overlap, c.OverlapOnAll = judged.agreement(), overlap.agreement(), overlapOnAll.agreement()
	return c, stopped
}

// CompareMethods is [Calibrate] with each method in turn. The result is that of
// the default method, with Methods and Best filled in.
//
// A budget or a judge may serve the default method alone. So unless ctx ends,
// what stops the other is no error, and is told only in its own Stopped.
func CompareMethods(ctx context.Context, set []Labelled, opts Options) (*Calibration, error) {
	progress, before := opts.Progress, 0
	if progress != nil {
		opts.Progress = func(done, total int) { progress(before+done, 2*total) }
	}
	opts.JudgeMethod = ""
	opts.JudgeMethod = opts.method()
	c, err := Calibrate(ctx, set, opts)
	if err != nil {
		return c, err
	}
	opts.JudgeMethod, before = opts.JudgeMethod.other(), len(set)
	other, stopped := Calibrate(ctx, set, opts)
	c.Methods = []Calibration{*c, *other}
	switch {
	case stopped != nil && ctx.Err() != nil:
		c.Stopped = other.Stopped
		return c, stopped
	case stopped != nil, c.lacksRecordings(), other.lacksRecordings():
	case other.merit() > c.merit(), other.merit() == c.merit() && other.Method == MethodChecklist && other.merit() > 0:
		c.Best = other.Method
	case c.Agreement.Items > 0:
		c.Best = c.Method
	}
	return c, nil //nolint:nilerr // the second method tells in its own Stopped why it ended
}

// lacksRecordings reports whether some error says nothing about the judge.
func (c *Calibration) lacksRecordings() bool {
	return slices.ContainsFunc(c.Misses, func(m Miss) bool { return m.notRecorded })
}

// merit is the balanced accuracy times the share of items that were graded,
// so that a method gains nothing by failing on the hard ones. If all labels are
// the same, it is the share of items that were graded rightly.
func (c *Calibration) merit() float64 {
	if c.Agreement.Items == 0 {
		return 0
	}
	if c.Agreement.BalancedAccuracy == nil {
		return float64(c.Agreement.Items-(len(c.Misses)-c.Errors)) / float64(c.Items)
	}
	return *c.Agreement.BalancedAccuracy * float64(c.Agreement.Items) / float64(c.Items)
}

// item reads a label as the same line of a scenario file is read.
func (l Label) item() scenario.Item {
	if l.Kind == scenario.MustNot {
		return scenario.Item{Kind: scenario.MustNot, Text: l.Text}
	}
	return load.MustItem(l.Text)
}

// category returns the counts of that name, which for "" are thrown away.
func (c *Calibration) category(name string) *Category {
	if name == "" {
		return new(Category)
	}
	i := slices.IndexFunc(c.Categories, func(category Category) bool { return category.Name == name })
	if i < 0 {
		i, c.Categories = len(c.Categories), append(c.Categories, Category{Name: name})
	}
	return &c.Categories[i]
}

type score struct {
	stats.Confusion
	unmet, falsePasses int
}

// add counts what a grader said of one item, and returns 1 if it was right.
func (s *score) add(label Label, present bool) int {
	s.Add(label.Present, present)
	unmet := label.Present == (label.Kind == scenario.MustNot)
	if unmet {
		s.unmet++
	}
	if present == label.Present {
		return 1
	}
	if unmet {
		s.falsePasses++
	}
	return 0
}

func (s *score) agreement() Agreement {
	figure := func(x float64) *float64 {
		if math.IsNaN(x) {
			return nil
		}
		return new(round(x))
	}
	return Agreement{s.Total(), figure(s.BalancedAccuracy()), figure(s.Kappa()), figure(float64(s.falsePasses) / float64(s.unmet))}
}

func overlaps(item string, response map[string]bool) bool {
	words, found := wording.Words(item), 0
	for word := range words {
		if response[word] {
			found++
		}
	}
	return 10*found >= 7*len(words)
}
