package conformance

import (
	"math"
	"strings"

	"github.com/skilltck/conformance/internal/reach"
)

// reach needs a result for every scenario of loading.
func (r *Report) reach() *Reach {
	passed := map[string]bool{}
	for _, s := range r.Scenarios {
		passed[s.ID] = s.Status == Passed
	}
	counts := reach.Published()
	result := &Reach{Skills: counts.Total(), Gains: []Gain{}}
	result.Share = math.Round(1e4*float64(counts.Loaded(passed))/float64(result.Skills)) / 1e4
	for _, gain := range counts.Gains(passed) {
		result.Gains = append(result.Gains, Gain(gain))
	}
	for _, s := range r.Scenarios {
		// A loader that loads nothing anyway has nothing to hide.
		if passed[reach.Plain] && s.lostNeighbour() {
			result.Contagious, result.HiddenBy = true, append(result.HiddenBy, s.ID)
		}
	}
	return result
}

// lostNeighbour reports whether a good skill went missing beside a bad file.
func (s ScenarioResult) lostNeighbour() bool {
	return strings.HasPrefix(s.ID, "loading.neighbour.") && s.Status != Passed
}
