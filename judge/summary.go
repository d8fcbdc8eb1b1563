package judge

import (
	"math"

	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/judge/internal/stats"
	"github.com/skilltck/conformance/judge/scenario"
)

// Summary is a report in figures.
type Summary struct {
	Outcomes map[Outcome]int         `json:"outcomes"`
	NotRun   map[scenario.Reason]int `json:"not_run"`
	// Comparison is over all scenarios but trigger queries, each of which counts once.
	Comparison
	Skills []SkillSummary `json:"skills"`
}

// SkillSummary is the comparison over the scenarios of one skill.
type SkillSummary struct {
	Skill     string `json:"skill"`
	Scenarios int    `json:"scenarios"`
	Comparison
}

// Comparison sets the arms side by side. A part is nil if nothing measured it.
type Comparison struct {
	Baseline *Rate `json:"baseline,omitempty"`
	Green    *Rate `json:"green,omitempty"`
	Lift     *Lift `json:"lift,omitempty"`
	// AddedTokens is how many more tokens the model was sent in a GREEN run than in
	// a baseline run, on average.
	AddedTokens *int `json:"added_tokens,omitempty"`
}

// Rate returns the figures of one arm, or nil.
func (c Comparison) Rate(arm scenario.Arm) *Rate {
	if arm == scenario.Green {
		return c.Green
	}
	return c.Baseline
}

// Rate says how often an arm passed. An ERROR counts neither for nor against.
type Rate struct {
	Verdict Verdict `json:"verdict,omitempty"` // of one scenario
	Flaky   []int   `json:"flaky,omitempty"`   // of one scenario: items, from 1, that only some trials met
	Passed  int     `json:"passed"`
	Graded  int     `json:"graded"`
	Errors  int     `json:"errors"`
	// Scenarios counts those that a summary's rate is the mean of.
	Scenarios int `json:"scenarios,omitempty"`
	// Estimate allows for trials that stopped early, so its value need not be
	// Passed over Graded. It is 0, between 0 and 1, if nothing was graded.
	Estimate

	share float64 // of one scenario: the value before it was rounded
}

// Lift is GREEN's pass rate less the baseline's, on the items that count in both.
type Lift struct {
	Estimate
	Established bool `json:"established"`         // the interval leaves out 0
	Scenarios   int  `json:"scenarios,omitempty"` // those that a summary's lift is the mean of
}

// Estimate is a measured value and its 95% interval.
type Estimate struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// rounded keeps reports free of digits that depend on the processor.
func rounded(e stats.Estimate) Estimate { return Estimate{round(e.Value), round(e.Low), round(e.High)} }

func round(x float64) float64 { return math.Round(x*1e4)/1e4 + 0 } // + 0 turns -0 into 0

func newLift(e stats.Estimate) *Lift {
	return &Lift{Estimate: rounded(e), Established: e.Low > 0 || e.High < 0}
}

// summarise computes all that follows from the runs.
func (r *Report) summarise() {
	r.Summary = Summary{Outcomes: map[Outcome]int{}, NotRun: map[scenario.Reason]int{}, Skills: []SkillSummary{}}
	var rated []*Result
	for _, result := range r.Results() {
		if r.DryRun && result.NotRun == nil {
			continue
		}
		result.design = r.design()
		result.summarise()
		r.Summary.Outcomes[result.Outcome]++
		if result.NotRun != nil {
			r.Summary.NotRun[result.NotRun.Reason]++
		} else if result.Trigger == nil {
			rated = append(rated, result)
		}
	}
	r.Triggers, r.Summary.Comparison = r.summariseTriggers(), compare(rated)
	for _, of := range slice.GroupBy(rated, func(r *Result) string { return r.Name }) {
		r.Summary.Skills = append(r.Summary.Skills, SkillSummary{of[0].Name, len(of), compare(of)})
	}
}

func (r *Result) summarise() {
	r.settle()
	r.Comparison = Comparison{
		Baseline: r.measure(scenario.Baseline, scenario.Baseline),
		Green:    r.measure(scenario.Green, scenario.Green),
	}
	r.shared = r.measure(scenario.Green, scenario.Baseline)
	if r.Baseline.measured() && r.shared.measured() && r.hasFairBaseline() {
		lift := stats.Difference(r.Baseline.Passed, r.Baseline.Graded, r.shared.Passed, r.shared.Graded)
		r.Lift, r.AddedTokens = newLift(lift.At(r.shared.share-r.Baseline.share)), r.addedTokens()
	}
	r.Change = r.change()
	r.Outcome = r.outcome()
}

// hasFairBaseline is false where the old skill ran only for the scenarios that stood out.
func (r *Result) hasFairBaseline() bool { return !r.design.against || !r.design.sequential }

// addedTokens is nil if the service does not count tokens.
func (r *Result) addedTokens() *int {
	sent := map[scenario.Arm]int{}
	for _, t := range r.GradedRuns(bothArms...) {
		sent[t.Arm] += t.ModelUsage.InputTokens
	}
	if sent[scenario.Baseline] == 0 || sent[scenario.Green] == 0 {
		return nil
	}
	return new(sent[scenario.Green]/r.Green.Graded - sent[scenario.Baseline]/r.Baseline.Graded)
}

// measure rates an arm's runs on the items that count in some arm.
func (r *Result) measure(arm, itemsOf scenario.Arm) *Rate {
	counts := map[Verdict]int{}
	for _, run := range r.Runs {
		if run.Arm == arm {
			counts[r.verdictOn(&run, itemsOf)]++
		}
	}
	if len(counts) == 0 {
		return nil
	}
	rate := &Rate{
		Verdict: r.verdictOver(arm, counts), Estimate: Estimate{High: 1},
		Passed: counts[Pass], Graded: counts[Pass] + counts[Partial] + counts[Fail], Errors: counts[Error],
	}
	if rate.measured() {
		rate.share = r.share(arm, itemsOf)
		rate.Estimate = rounded(stats.Rate(rate.Passed, rate.Graded).At(rate.share))
	}
	for i := range r.Checklist {
		if met, graded := r.Tally(arm, i); 0 < met && met < graded {
			rate.Flaky = append(rate.Flaky, i+1)
		}
	}
	return rate
}

func (r *Rate) measured() bool { return r != nil && r.Graded > 0 }

// share estimates how often an arm passes, without the bias of stopping early: the trials
// that run whatever their results are a fair sample.
func (r *Result) share(arm, itemsOf scenario.Arm) float64 {
	passed := r.passes(arm, itemsOf)
	switch {
	case !r.design.sequential:
	case arm == scenario.Baseline:
		passed = passed[:1]
	case len(r.ItemsFor(itemsOf)) == len(r.Checklist):
		return r.rule().Share(r.screen()) // closer, but it holds only for the results that the rule followed
	default:
		passed = passed[:min(r.rule().Due(0, 0), len(passed))]
	}
	return float64(count(passed, func(pass bool) bool { return pass })) / float64(len(passed))
}

// compare takes the scenario as the unit, since its trials share a prompt and
// are not independent.
func compare(results []*Result) Comparison {
	c := Comparison{Baseline: meanRate(results, scenario.Baseline), Green: meanRate(results, scenario.Green)}
	var lifts []float64
	added, counted := 0, 0
	for _, r := range results {
		if r.Lift != nil {
			lifts = append(lifts, r.shared.share-r.Baseline.share)
		}
		if r.AddedTokens != nil {
			added, counted = added+*r.AddedTokens, counted+1
			c.AddedTokens = new(added / counted)
		}
	}
	if lifts != nil {
		c.Lift = newLift(stats.Mean(lifts, -1, 1))
		c.Lift.Scenarios = len(lifts)
	}
	return c
}

func meanRate(results []*Result, arm scenario.Arm) *Rate {
	total := &Rate{Estimate: Estimate{High: 1}}
	var shares []float64
	for _, r := range results {
		rate := r.Rate(arm)
		if rate == nil || arm == scenario.Baseline && !r.hasFairBaseline() {
			continue
		}
		total.Passed += rate.Passed
		total.Graded += rate.Graded
		total.Errors += rate.Errors
		if rate.measured() {
			shares = append(shares, rate.share)
		}
	}
	switch {
	case shares != nil:
		total.Estimate, total.Scenarios = rounded(stats.Mean(shares, 0, 1)), len(shares)
	case total.Errors == 0:
		return nil
	}
	return total
}
