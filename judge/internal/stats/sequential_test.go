package stats

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
)

// An end is a way in which a rule can end, and its chance.
type end struct {
	lead, steps int
	chance      float64
}

// ends sums over every order of results.
func ends(r Rule, rate float64) (all []end) {
	chances := map[int]float64{0: 1}
	for steps := 0; len(chances) > 0; steps++ {
		next := map[int]float64{}
		for lead, chance := range chances {
			if r.Due(lead, steps) == 0 {
				all = append(all, end{lead, steps, chance})
				continue
			}
			next[lead+1] += chance * rate
			next[lead-1] += chance * (1 - rate)
		}
		chances = next
	}
	return all
}

func single(r Rule, rate float64) (unmet, trials float64) {
	for _, e := range ends(r, rate) {
		trials += e.chance * float64(e.steps)
		if e.lead < r.Up {
			unmet += e.chance
		}
	}
	return unmet, trials
}

func paired(r Rule, before, after float64) (met, trials float64) {
	chances := map[Pairs]float64{{}: 1}
	for len(chances) > 0 {
		next := map[Pairs]float64{}
		for p, chance := range chances {
			if p.Meet(r) {
				met += chance
			}
			if p.Due(r) == 0 {
				continue
			}
			trials += 2 * chance
			next[Pairs{p.Count + 1, p.Old + 1, p.New + 1}] += chance * before * after
			next[Pairs{p.Count + 1, p.Old + 1, p.New}] += chance * before * (1 - after)
			next[Pairs{p.Count + 1, p.Old, p.New + 1}] += chance * (1 - before) * after
			next[Pairs{p.Count + 1, p.Old, p.New}] += chance * (1 - before) * (1 - after)
		}
		chances = next
	}
	return met, trials
}

// A population gives the weight of each pass rate.
type population map[float64]float64

func (pop population) mean(of func(rate float64) float64) float64 {
	sum, weights := 0.0, 0.0
	for rate, weight := range pop {
		sum, weights = sum+weight*of(rate), weights+weight
	}
	return sum / weights
}

// beta cuts Beta(a, b) into slices. Writing 1-rate as u^(1/b) removes the pole at 1.
func beta(a, b float64) population {
	const slices = 60
	pop := population{}
	for i := range slices {
		rate := 1 - math.Pow((float64(i)+0.5)/slices, 1/b)
		pop[rate] += math.Pow(rate, a-1)
	}
	return pop
}

var (
	// Terminal-Bench's rates, given that a task passed 3 of 3 when it was written.
	terminalBench = beta(3.19, 0.26)
	// The seven Supabase evals that have 26 nights, with skills.
	supabase = population{1: 4, 25.0 / 26: 2, 24.0 / 26: 1}
)

// tauBench is a Beta fitted by moments to gpt-4o's 50 airline tasks, of which 14,
// 12, 10, 4 and 10 passed 0 to 4 of 4 trials, again given 3 passes of 3.
func tauBench() population {
	mean, both := (12+2*10+3*4+4*10)/200.0, (10+3*4+6*10)/(6*50.0)
	size := (mean - both) / (both - mean*mean)
	return beta(mean*size+3, (1-mean)*size)
}

func against(pop population, scenarios int) (red, episodes float64, miss func(fall float64) float64) {
	rule := Regression(scenarios)
	one := func(before, after float64) (red, episodes float64) {
		suspect, trials := single(Clears, after)
		met, more := paired(rule, before, after)
		return suspect * met, trials + suspect*more
	}
	red = pop.mean(func(rate float64) float64 { red, _ := one(rate, rate); return red })
	episodes = pop.mean(func(rate float64) float64 { _, episodes := one(rate, rate); return episodes })
	return 1 - math.Pow(1-red, float64(scenarios)), episodes, func(fall float64) float64 {
		return pop.mean(func(rate float64) float64 { red, _ := one(rate, fall); return 1 - red })
	}
}

func TestAgainstKeepsItsRates(t *testing.T) {
	for scenarios, allowed := range map[int]float64{20: 3, 50: 4, 200: 4} {
		red, episodes, miss := against(terminalBench, scenarios)
		t.Logf("%d scenarios, %+v: red %.2f%%, %.2f episodes, misses a fall to 10%% in %.2f%%, to 50%% in %.1f%%",
			scenarios, Regression(scenarios), 100*red, episodes, 100*miss(0.1), 100*miss(0.5))
		assert.LessOrEqual(t, red, 0.05)
		assert.LessOrEqual(t, miss(0.1), 0.05)
		assert.LessOrEqual(t, episodes, allowed)
	}
	for name, pop := range map[string]population{"tau-bench": tauBench(), "Supabase": supabase} {
		red, episodes, miss := against(pop, 20)
		t.Logf("%s: red %.2f%%, %.2f episodes, misses a fall to 10%% in %.2f%%, to 50%% in %.1f%%",
			name, 100*red, episodes, 100*miss(0.1), 100*miss(0.5))
	}
}

func TestTheDefaultKeepsItsRates(t *testing.T) {
	rates := func(pop population) (red, episodes float64) {
		red = pop.mean(func(rate float64) float64 { red, _ := single(Passes, rate); return red })
		// At most: the baseline is taken to pass always, so that each failure gets its pairs.
		episodes = pop.mean(func(rate float64) float64 {
			red, trials := single(Passes, rate)
			_, more := paired(Worse, 1, rate)
			return 1 + trials + red*more
		})
		return 1 - math.Pow(1-red, 20), episodes
	}
	for name, pop := range map[string]population{"Supabase": supabase, "Terminal-Bench": terminalBench, "tau-bench": tauBench()} {
		red, episodes := rates(pop)
		t.Logf("%s: red %.2f%%, %.2f episodes", name, 100*red, episodes)
	}
	red, episodes := rates(supabase)
	assert.LessOrEqual(t, red, 0.02)
	assert.LessOrEqual(t, episodes, 3.3)
	caught, _ := single(Passes, 0.1)
	t.Logf("a scenario at 10%% fails in %.2f%%", 100*caught)
	assert.GreaterOrEqual(t, caught, 0.97)
}

func TestAnEqualSkillIsSeldomCalledWorse(t *testing.T) {
	worst := 0.0
	for rate := 0.02; rate < 1; rate += 0.02 {
		failed, _ := single(Passes, rate)
		met, _ := paired(Worse, rate, rate)
		worst = max(worst, failed*rate*met)
	}
	t.Logf("at the worst rate, in %.2f%% of scenarios", 100*worst)
	assert.Less(t, worst, 0.01)
}

func TestTheIntervalOfTheLiftHoldsTheTrueOne(t *testing.T) {
	const runs = 5000
	random := rand.New(rand.NewPCG(5, 6))
	for name, arms := range map[string][][2]float64{ // the baseline's rate and GREEN's
		"Supabase":     {{25. / 26, 24. / 26}, {1, 1}, {1, 1}, {24. / 26, 25. / 26}, {1, 1}, {15. / 26, 25. / 26}, {1, 1}},
		"a large lift": {{0, 1}, {0.1, 0.9}, {0.3, 0.8}, {0.5, 0.6}},
		"no lift":      {{0.3, 0.3}, {0.5, 0.5}, {0.7, 0.7}},
	} {
		truth, held := 0.0, 0
		for _, rates := range arms {
			truth += (rates[1] - rates[0]) / float64(len(arms))
		}
		shares := map[[2]int]float64{}
		for range runs {
			lifts := make([]float64, 20)
			for i := range lifts {
				rates := arms[random.IntN(len(arms))]
				results := make([]bool, Passes.Max)
				for k := range results {
					results[k] = random.Float64() < rates[1]
				}
				lead, steps := Passes.Follow(results)
				if _, known := shares[[2]int{lead, steps}]; !known {
					shares[[2]int{lead, steps}] = Passes.Share(lead, steps)
				}
				lifts[i] = shares[[2]int{lead, steps}]
				if random.Float64() < rates[0] {
					lifts[i]--
				}
			}
			if e := Mean(lifts, -1, 1); e.Low <= truth && truth <= e.High {
				held++
			}
		}
		t.Logf("%s: in %.1f%% of runs", name, 100*float64(held)/runs)
		assert.GreaterOrEqual(t, float64(held)/runs, 0.94, name)
	}
}

func TestShareIsUnbiased(t *testing.T) {
	for _, rule := range []Rule{Passes, Clears} {
		for _, rate := range []float64{0.1, 0.4, 0.5, 0.7, 0.95} {
			mean := 0.0
			for _, e := range ends(rule, rate) {
				mean += e.chance * rule.Share(e.lead, e.steps)
				assert.Equal(t, e.lead == rule.Up, e.lead > 0, "the rule is met just when most trials passed")
			}
			assert.InDelta(t, rate, mean, 1e-9)
		}
	}
}

func TestStepsThatAreDueTogetherNeverPassAnEnd(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var results []bool
		for due := Passes.Due(0, 0); due > 0; due = Passes.Due(Passes.Follow(results)) {
			for range due {
				results = append(results, random.IntN(2) == 0)
			}
		}
		_, steps := Passes.Follow(results)
		assert.Len(t, results, steps)

		var pairs Pairs
		for rule := Regression(20); pairs.Due(rule) > 0; {
			for range pairs.Due(rule) {
				assert.Positive(t, pairs.Due(rule))
				pairs.Add(random.IntN(4) > 0, random.IntN(2) == 0)
			}
		}
	}
}

func TestStrictHoldsAtEveryRate(t *testing.T) {
	for _, chance := range []float64{0.05, 0.005, 0.0001} {
		for rate := 0.1; rate < 1; rate += 0.1 {
			met, _ := paired(Strict(chance), rate, rate)
			assert.LessOrEqual(t, met, chance)
		}
		t.Logf("%v: %+v", chance, Strict(chance))
	}
}
