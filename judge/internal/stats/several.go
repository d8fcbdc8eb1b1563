package stats

import "math"

// OneOfSeveral is [Mean] for one of several means that are read together. Its
// interval is widened by Bonferroni's rule, so that all of them hold at 95%.
func OneOfSeveral(values []float64, low, high float64, several int) Estimate {
	return mean(values, low, high, func(df int) float64 { return studentWithin(1-0.05/float64(several), df) })
}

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
