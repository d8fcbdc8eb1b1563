package behaviour

import (
	"fmt"
	"math"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/llm"
)

// leastForRate is the number of scenarios below which a mean over them says so
// little that only counts are given.
const leastForRate = 5

func tooFew(scenarios int) bool { return 0 < scenarios && scenarios < leastForRate }

func percent(x float64) string { return fmt.Sprintf("%.0f%%", 100*x) }

func points(x float64) string { return fmt.Sprintf("%+d", int(math.Round(100*x))) }

// countText gives "2 of 3".
func countText(r *judge.Rate) string {
	if r == nil || r.Graded == 0 {
		return "not run"
	}
	return fmt.Sprintf("%d of %d", r.Passed, r.Graded)
}

func intervalText(e judge.Estimate) string {
	return fmt.Sprintf("%s (%s to %s)", percent(e.Value), percent(e.Low), percent(e.High))
}

// shareText gives "9 of 10, 90% (60% to 98%)".
func shareText(some, all int, e *judge.Estimate) string {
	switch {
	case e == nil:
		return "no query"
	case all < leastForRate:
		return fmt.Sprintf("%d of %d", some, all)
	}
	return fmt.Sprintf("%d of %d, %s", some, all, intervalText(*e))
}

func rateText(r *judge.Rate) string {
	if r == nil || r.Graded == 0 {
		return "nothing graded"
	}
	if tooFew(r.Scenarios) {
		return fmt.Sprintf("%d of %s", r.Passed, plain.Count(r.Graded, "run"))
	}
	switch text := intervalText(r.Estimate); {
	case percent(r.Value) == percent(float64(r.Passed)/float64(r.Graded)):
		return text + ", " + countText(r)
	case r.Scenarios > 0: // some had more trials than others
		return text + ", the mean of " + plain.Count(r.Scenarios, "scenario")
	}
	return countText(r)
}

func liftText(l *judge.Lift) string {
	switch {
	case l == nil:
		return "not measured"
	case tooFew(l.Scenarios):
		return "too few scenarios to measure; that takes five"
	}
	text := fmt.Sprintf("%s points (%s to %s)", points(l.Value), points(l.Low), points(l.High))
	if l.Established {
		return text + ", established"
	}
	return text + ", not established"
}

// liftBeside is liftText for a lift that stands beside its two rates, and says so
// if it is not their difference.
func liftBeside(c judge.Comparison) string {
	if c.Lift != nil && !tooFew(c.Lift.Scenarios) && math.Abs(c.Green.Value-c.Baseline.Value-c.Lift.Value) > 0.005 {
		return liftText(c.Lift) + ", on only the items that both arms were graded on"
	}
	return liftText(c.Lift)
}

// tokensText gives "800 new tokens in, 400 cached, 80 out".
func tokensText(u llm.Usage) string {
	return fmt.Sprintf("%d new tokens in, %d cached, %d out", u.InputTokens-u.CachedTokens, u.CachedTokens, u.OutputTokens)
}

// Dollars gives an amount, with more digits if it is small.
func Dollars(amount float64) string {
	if amount > 0 && amount < 0.1 {
		return fmt.Sprintf("$%.4f", max(amount, 0.0001))
	}
	return fmt.Sprintf("$%.2f", amount)
}

// billText gives "3 calls; 800 new tokens in, 400 cached, 80 out; $0.02".
func billText(b judge.Bill) string {
	text := plain.Count(b.Calls, "call")
	switch b.Replayed {
	case 0:
	case b.Calls:
		text += ", all replayed from recordings"
	default:
		text += fmt.Sprintf(", %d of them replayed from recordings", b.Replayed)
	}
	if b.Usage == (llm.Usage{}) {
		return text + "; no token use was reported"
	}
	text += "; " + tokensText(b.Usage)
	switch {
	case b.Dollars == nil:
		return text + "; price unknown"
	case b.Replayed > 0:
		return fmt.Sprintf("%s; %s now, %s without recordings", text, Dollars(b.Paid), Dollars(*b.Dollars))
	}
	return text + "; " + Dollars(*b.Dollars)
}

// addedText gives "340 more tokens sent in a GREEN run".
func addedText(tokens int) string {
	if tokens < 0 {
		return fmt.Sprintf("%d fewer tokens sent in a GREEN run", -tokens)
	}
	return fmt.Sprintf("%d more tokens sent in a GREEN run", tokens)
}
