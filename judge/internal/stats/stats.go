// Package stats holds the statistics of behaviour reports. Every interval is
// two-sided, at 95%.
package stats

import "math"

const z = 1.959964

// Estimate is a measured value and its interval.
type Estimate struct{ Value, Low, High float64 }

// At returns the estimate with another value, and an interval that holds it.
func (e Estimate) At(value float64) Estimate {
	return Estimate{value, min(e.Low, value), max(e.High, value)}
}

// Rate is the share of n independent trials that passed, with Wilson's interval.
func Rate(passed, n int) Estimate {
	p, size := float64(passed)/float64(n), float64(n)
	scale := 1 + z*z/size
	centre := (p + z*z/(2*size)) / scale
	return around(p, centre, z*math.Sqrt(p*(1-p)/size+z*z/(4*size*size))/scale, 0, 1)
}

// Difference is rate b less rate a, for independent trials, with the interval
// of Agresti and Caffo.
func Difference(passedA, nA, passedB, nB int) Estimate {
	a, b := float64(passedA+1)/float64(nA+2), float64(passedB+1)/float64(nB+2)
	margin := z * math.Sqrt(a*(1-a)/float64(nA+2)+b*(1-b)/float64(nB+2))
	return around(float64(passedB)/float64(nB)-float64(passedA)/float64(nA), b-a, margin, -1, 1)
}

// Mean is the mean of one value for each scenario, all between low and high.
// The scenario is the unit, so more trials of the same few prompts cannot pass
// for more evidence about others.
//
// The interval is Student's, after half an observation is added at each end of
// the range. Without them a handful of scenarios that happen to agree would
// give an interval of no width.
func Mean(values []float64, low, high float64) Estimate { return OneOfSeveral(values, low, high, 1) }

// OneOfSeveral is [Mean] for one of several means that are read together. Its
// interval is widened by Bonferroni's rule, so that all of them hold at 95%.
func OneOfSeveral(values []float64, low, high float64, several int) Estimate {
	n, sum := float64(len(values)), 0.0
	for _, v := range values {
		sum += v
	}
	if len(values) == 1 {
		return Estimate{sum, low, high}
	}
	centre := (sum + (low+high)/2) / (n + 1)
	squares := (square(low-centre) + square(high-centre)) / 2
	for _, v := range values {
		squares += square(v - centre)
	}
	t := studentWithin(1-0.05/float64(several), len(values)-1)
	return around(sum/n, centre, t*math.Sqrt(squares/n/(n+1)), low, high)
}

func square(x float64) float64 { return x * x }

// around makes an interval that stays in range and holds the value.
func around(value, centre, margin, low, high float64) Estimate {
	return Estimate{value, min(max(centre-margin, low), value), max(min(centre+margin, high), value)}
}

// Confusion counts a grader's yes and no against the labels.
type Confusion struct{ TrueYes, FalseYes, TrueNo, FalseNo int }

// Add counts one item.
func (c *Confusion) Add(label, said bool) {
	switch {
	case label && said:
		c.TrueYes++
	case label:
		c.FalseNo++
	case said:
		c.FalseYes++
	default:
		c.TrueNo++
	}
}

// Total is the number of items.
func (c Confusion) Total() int { return c.TrueYes + c.FalseYes + c.TrueNo + c.FalseNo }

// BalancedAccuracy is the mean of the shares of yes and of no labels that the
// grader matched. It is NaN unless there are labels of both kinds.
func (c Confusion) BalancedAccuracy() float64 {
	return (share(c.TrueYes, c.TrueYes+c.FalseNo) + share(c.TrueNo, c.TrueNo+c.FalseYes)) / 2
}

// Kappa is Cohen's agreement beyond chance. It is NaN where chance explains all.
func (c Confusion) Kappa() float64 {
	return share(2*(c.TrueYes*c.TrueNo-c.FalseYes*c.FalseNo),
		(c.TrueYes+c.FalseYes)*(c.FalseYes+c.TrueNo)+(c.TrueYes+c.FalseNo)*(c.FalseNo+c.TrueNo))
}

func share(part, whole int) float64 { return float64(part) / float64(whole) }

// studentWithin is the t that holds this share of Student's distribution between
// -t and t. It halves the range of the angle whose tangent is t over √df.
func studentWithin(share float64, df int) float64 {
	low, high := 0.0, math.Pi/2
	for range 50 {
		angle := (low + high) / 2
		if within(angle, df) < share {
			low = angle
		} else {
			high = angle
		}
	}
	return math.Sqrt(float64(df)) * math.Tan(low)
}

// within is that share for an angle, by the finite series for whole degrees of freedom.
func within(angle float64, df int) float64 {
	sin, cos := math.Sincos(angle)
	sum, term := 0.0, math.Pow(cos, float64(df%2))
	for power := df % 2; power <= df-2; power += 2 {
		sum += term
		term *= cos * cos * float64(power+1) / float64(power+2)
	}
	if df%2 == 0 {
		return sin * sum
	}
	return (angle + sin*sum) * 2 / math.Pi
}
