package stats

import "math"

// Rule is the one rule for how many trials to run. It follows a lead, which each
// step moves by at most 1: passes less failures, or for pairs of trials the old
// version's passes less the new one's. The rule is met when the lead reaches Up.
// It ends unmet when the lead falls to -Down, or can no longer reach Up in Max steps.
type Rule struct{ Up, Down, Max int }

// The rules of a fixed size. docs/evidence.md has their rates of error.
var (
	// Passes says whether a scenario passes. Max is even, so that the rule is met
	// just when most trials passed.
	Passes = Rule{Up: 2, Down: 3, Max: 12}
	// Clears says whether a scenario that existed before an edit is free of
	// suspicion. It gives up sooner than Passes, since pairs have the last word.
	Clears = Rule{Up: 2, Down: 2, Max: 12}
	// Worse confirms that a skill does worse than the baseline, where that changes
	// no exit code.
	Worse = Rule{Up: 4, Down: 2, Max: 6}
)

// Regression is the rule for pairs that confirms that an edit broke a scenario. Each
// scenario of a suite is a chance of a false alarm, so the lead grows with their number.
func Regression(scenarios int) Rule {
	lead := max(5, int(math.Ceil(5*math.Log10(float64(max(scenarios, 1))/2)-1e-9)))
	return Rule{Up: lead, Down: 2, Max: min(4*lead-8, 3*lead)}
}

// Strict is the cheapest rule for pairs that two equal versions meet with at most
// this chance, whatever their pass rate. Three of its pairs may be ties.
func Strict(chance float64) Rule {
	rule := Rule{Up: 2, Down: 2, Max: 5}
	for rule.byChance() > chance {
		rule.Up++
		rule.Max++
	}
	return rule
}

// byChance is how often two versions that both pass half of the time meet the rule.
// At any other rate their pairs differ less often.
func (r Rule) byChance() (met float64) {
	chances := map[int]float64{0: 1}
	for steps := range r.Max {
		chances = r.advance(chances, steps, 0.5)
		met += chances[r.Up]
	}
	return met
}

// advance takes the chance of each lead one step further, where the rule has not ended.
// The step is a tie with this chance, and otherwise as likely won as lost.
func (r Rule) advance(chances map[int]float64, steps int, tie float64) map[int]float64 {
	next := map[int]float64{}
	for lead := -r.Down; lead <= r.Up; lead++ {
		if r.Due(lead, steps) > 0 {
			next[lead-1] += chances[lead] * (1 - tie) / 2
			next[lead] += chances[lead] * tie
			next[lead+1] += chances[lead] * (1 - tie) / 2
		}
	}
	return next
}

// Due is the number of steps that are needed whatever their results, and so can
// run side by side. It is 0 once the rule has ended.
func (r Rule) Due(lead, steps int) int {
	spare := lead + r.Max - steps - r.Up // a lost step uses up 2
	if spare < 0 {
		return 0
	}
	return max(min(r.Up-lead, r.Down+lead, spare/2+1), 0)
}

// Follow returns the lead and the number of steps at which the rule ends on these
// results, or those at their end.
func (r Rule) Follow(passed []bool) (lead, steps int) {
	for ; steps < len(passed) && r.Due(lead, steps) > 0; steps++ {
		if passed[steps] {
			lead++
		} else {
			lead--
		}
	}
	return lead, steps
}

// Share estimates a pass rate from where [Rule.Follow] ended. The plain share of
// passes would be biased, since a run of luck ends the trials. This is the
// unbiased estimate of Girshick, Mosteller and Savage (1946): of all orders of
// the results that lead to the same end, the share that start with a pass.
func (r Rule) Share(lead, steps int) float64 {
	afterPass, afterFailure := map[int]float64{1: 1}, map[int]float64{-1: 1}
	for step := 1; step < steps; step++ {
		afterPass, afterFailure = r.advance(afterPass, step, 0), r.advance(afterFailure, step, 0)
	}
	return afterPass[lead] / (afterPass[lead] + afterFailure[lead])
}

// Pairs counts pairs of trials, and the passes of the two versions in them.
type Pairs struct{ Count, Old, New int }

// hopeless is the lead of failures at which the old version has shown that it
// fails too. Without it, what was failing already would cost the most pairs.
const hopeless = 3

// Add counts one pair.
func (p *Pairs) Add(oldPassed, newPassed bool) {
	p.Count++
	if oldPassed {
		p.Old++
	}
	if newPassed {
		p.New++
	}
}

// Due is [Rule.Due] for pairs.
func (p Pairs) Due(r Rule) int {
	oldLead := 2*p.Old - p.Count
	return max(min(r.Due(p.Old-p.New, p.Count), hopeless+oldLead), 0)
}

// Meet reports whether the old version is confirmed to pass more often.
func (p Pairs) Meet(r Rule) bool { return p.Old-p.New >= r.Up }
