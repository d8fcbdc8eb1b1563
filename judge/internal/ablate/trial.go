package ablate

import "math"

// risk is the highest chance, over a whole run, of calling any section needed
// when no section makes a difference.
const risk = 0.05

// Plan says how a run tests its pairs of a scenario and a section.
//
// Each pair is first screened with the run's own number of trials. One that fails
// there is only a suspect, since some will fail by chance. It is then tried
// afresh, with and without the section, and Fisher's exact test decides, with the
// risk shared among all the pairs.
type Plan struct {
	Screen, Confirm int // the trials of each step
	level           float64
}

// NewPlan takes enough trials to confirm that one of them may go the other way.
func NewPlan(pairs, trials int) Plan {
	p := Plan{Screen: trials, Confirm: max(trials, 2), level: risk / float64(max(pairs, 1))}
	for fisher(p.Confirm, 1, p.Confirm) > p.level {
		p.Confirm++
	}
	return p
}

// Finding is what a pair shows.
type Finding int

// The findings.
const (
	NotNeeded Finding = iota // the scenario passed every trial without the section
	Unsure                   // it failed some, but chance could explain that
	Needed
)

// Try runs one trial, whose number counts from 1, and reports whether it passed.
type Try func(trial int) (passed bool, err error)

// Control counts the passes of the whole skill in the trials that confirm. One
// count serves all of a scenario's pairs.
func (p Plan) Control(whole Try) (passes int, err error) {
	for i := 1; i <= p.Confirm; i++ {
		passed, err := whole(p.Screen + i)
		if err != nil {
			return 0, err
		}
		if passed {
			passes++
		}
	}
	return passes, nil
}

// Test decides one pair. It stops as soon as no further trial could show a need.
func (p Plan) Test(without Try, control func() (int, error)) (Finding, error) {
	suspect := false
	for trial := 1; trial <= p.Screen && !suspect; trial++ {
		passed, err := without(trial)
		if err != nil {
			return Unsure, err
		}
		suspect = !passed
	}
	if !suspect {
		return NotNeeded, nil
	}
	with, err := control()
	if err != nil {
		return Unsure, err
	}
	passes := 0
	for i := 1; fisher(with, passes, p.Confirm) <= p.level; i++ {
		if i > p.Confirm {
			return Needed, nil
		}
		passed, err := without(p.Screen + i)
		if err != nil {
			return Unsure, err
		}
		if passed {
			passes++
		}
	}
	return Unsure, nil
}

// fisher is the chance that the first of two equal arms of n trials gets so many
// of their passes or more, if both pass equally often.
func fisher(first, second, n int) (chance float64) {
	total := first + second
	for k := first; k <= min(total, n); k++ {
		chance += math.Exp(logChoose(n, k) + logChoose(n, total-k) - logChoose(2*n, total))
	}
	return chance
}

func logChoose(n, k int) float64 {
	factorial := func(n int) float64 {
		log, _ := math.Lgamma(float64(n + 1))
		return log
	}
	return factorial(n) - factorial(k) - factorial(n-k)
}
