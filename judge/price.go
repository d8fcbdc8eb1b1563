package judge

import (
	"cmp"
	"fmt"
	"math"

	"github.com/skilltck/conformance/llm"
)

// Price is what a million tokens of a model cost, in dollars.
type Price struct {
	Input      float64 `json:"input"`
	Cached     float64 `json:"cached,omitempty"`      // input that is read from the provider's cache; Input by default
	CacheWrite float64 `json:"cache_write,omitempty"` // input that is written to it; Input by default
	Output     float64 `json:"output"`
}

func (p Price) of(u llm.Usage) float64 {
	dollars := p.Input * float64(u.InputTokens-u.CachedTokens-u.CacheWriteTokens)
	dollars += cmp.Or(p.Cached, p.Input) * float64(u.CachedTokens)
	dollars += cmp.Or(p.CacheWrite, p.Input) * float64(u.CacheWriteTokens)
	dollars += p.Output * float64(u.OutputTokens)
	return dollars / 1e6
}

// Prices are those of a run's two models. One that is not known is nil.
type Prices struct {
	Model *Price `json:"model,omitempty"`
	Judge *Price `json:"judge,omitempty"`
}

// of prices some tokens, of which a part are the model's and the rest the judge's.
// It returns nil if there are none, or if a price that it needs is unknown.
func (p Prices) of(all, model llm.Usage) *float64 {
	judge, none := all.Sub(model), llm.Usage{}
	if all == none || p.Model == nil && model != none || p.Judge == nil && judge != none {
		return nil
	}
	return new(roundDollars(cmp.Or(p.Model, &Price{}).of(model) + cmp.Or(p.Judge, &Price{}).of(judge)))
}

func roundDollars(dollars float64) float64 { return math.Round(dollars*1e6) / 1e6 }

// runBudget returns the budget of one run. A limit on cost needs every price.
func (o Options) runBudget() (*Budget, error) {
	b := NewBudget(math.MaxInt)
	b.parent, b.prices = o.Budget, map[string]Price{}
	add := func(m Model, price *Price) error {
		switch {
		case price != nil:
			b.prices[m.Name] = *price
		case (m.Client != nil || m.Provider != nil) && o.Budget != nil && !math.IsInf(o.Budget.ceiling, 1):
			return fmt.Errorf("a limit on cost needs the price of %s, which is unknown: give it under \"prices\" in skilltck.yaml",
				m.label())
		}
		return nil
	}
	return b, cmp.Or(add(o.Judge, o.Prices.Judge), add(o.Model, o.Prices.Model))
}
