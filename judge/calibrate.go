package judge

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/skilltck/conformance/judge/episode"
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
	Bill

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

	lacksRecordings bool // some error says nothing about the judge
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
}

// Calibrate has opts.Judge grade labelled responses, with the prompt and the
// checks of [Run]. It ends early as Run does, with a result and the cause.
func Calibrate(ctx context.Context, set []Labelled, opts Options) (*Calibration, error) {
	s, err := newSession(opts, opts.Judge)
	if err != nil {
		return nil, err
	}
	findings := make([][]scenario.Finding, len(set))
	errs, stopped := s.each(ctx, len(set), func(ctx context.Context, i int) (err error) {
		_, items := set[i].checklist()
		findings[i], _, err = s.grade(ctx, set[i].Prompt, episode.OfAnswer(set[i].Prompt, set[i].Response), items, 1)
		return err
	})
	method, _ := s.methods()
	c := &Calibration{
		Version: 1, Judge: s.Judge.label(), Method: method, Stopped: describeStop(stopped), Bill: s.bill(),
		Categories: []Category{}, Misses: []Miss{},
	}
	var judged, overlap, overlapOnAll score
	for i, err := range errs {
		if errors.Is(err, errNotFinished) {
			continue
		}
		labels, _ := set[i].checklist()
		c.Responses, c.Items = c.Responses+1, c.Items+len(labels)
		if err != nil {
			c.Errors++
			c.Misses = append(c.Misses, Miss{ID: set[i].ID, Error: err.Error()})
			c.lacksRecordings = c.lacksRecordings || errors.Is(err, ErrNotRecorded)
		}
		c.ErrorRate = round(float64(c.Errors) / float64(c.Responses))
		category, words := c.category(set[i].Category), wording.Words(set[i].Response)
		for j, label := range labels {
			guess := overlaps(label.Text, words)
			overlapOnAll.add(label, guess)
			if category.Items++; err != nil {
				continue
			}
			category.Graded++
			category.OverlapRight += overlap.add(label, guess)
			// A MUST that is worded as a prohibition is present when the rule is kept.
			present := findings[i][j].Met() == (label.Kind != scenario.MustNot)
			category.JudgeRight += judged.add(label, present)
			if present != label.Present {
				c.Misses = append(c.Misses, Miss{ID: set[i].ID, Finding: &findings[i][j]})
			}
		}
	}
	c.Categories = slices.DeleteFunc(c.Categories, func(category Category) bool { return category.Name == "" })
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
	first, second := Options{SmallJudge: opts.SmallJudge}.methods()
	opts.JudgeMethod = first
	c, err := Calibrate(ctx, set, opts)
	if err != nil {
		return c, err
	}
	opts.JudgeMethod, before = second, len(set)
	other, stopped := Calibrate(ctx, set, opts)
	c.Methods = []Calibration{*c, *other}
	switch {
	case stopped != nil && ctx.Err() != nil:
		c.Stopped = other.Stopped
		return c, stopped
	case stopped != nil, c.lacksRecordings, other.lacksRecordings:
	case other.merit() > c.merit(), other.merit() == c.merit() && other.Method == MethodChecklist && other.merit() > 0:
		c.Best = other.Method
	case c.Agreement.Items > 0:
		c.Best = c.Method
	}
	return c, nil //nolint:nilerr // the second method tells in its own Stopped why it ended
}

// merit is the balanced accuracy times the share of items that were graded,
// so that a method gains nothing by failing on the hard ones. If all labels are
// the same, it is the share of items that were graded rightly.
func (c *Calibration) merit() float64 {
	if c.Agreement.BalancedAccuracy == nil {
		return float64(c.Agreement.Items-(len(c.Misses)-c.Errors)) / float64(max(c.Items, 1))
	}
	return *c.Agreement.BalancedAccuracy * float64(c.Agreement.Items) / float64(c.Items)
}

// category returns the counts of that name.
func (c *Calibration) category(name string) *Category {
	i := slices.IndexFunc(c.Categories, func(category Category) bool { return category.Name == name })
	if i < 0 {
		i, c.Categories = len(c.Categories), append(c.Categories, Category{Name: name})
	}
	return &c.Categories[i]
}

// A score counts a grader's answers by whether an item is present, and by whether it is met.
type score struct{ present, met stats.Confusion }

// add counts what a grader said of one item, and returns 1 if it was right.
func (s *score) add(label Label, present bool) int {
	forbidden := label.Kind == scenario.MustNot
	s.present.Add(label.Present, present)
	s.met.Add(label.Present != forbidden, present != forbidden)
	if present == label.Present {
		return 1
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
	falsePasses := float64(s.met.FalseYes) / float64(s.met.FalseYes+s.met.TrueNo)
	return Agreement{s.met.Total(), figure(s.present.BalancedAccuracy()), figure(s.present.Kappa()), figure(falsePasses)}
}

func overlaps(item string, response map[string]bool) bool {
	words := slices.Collect(maps.Keys(wording.Words(item)))
	return 10*count(words, func(word string) bool { return response[word] }) >= 7*len(words)
}
