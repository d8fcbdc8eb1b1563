package judge

import (
	"cmp"
	"math"
	"sync"

	"github.com/skilltck/conformance/judge/episode"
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

// Bill is what a run took, in calls, tokens and dollars.
type Bill struct {
	episode.Cost
	ModelUsage llm.Usage `json:"model_usage,omitzero"` // the part of Usage that is not the judge's
	Prices     Prices    `json:"prices,omitzero"`
	Dollars    *float64  `json:"dollars,omitempty"`      // the price of Usage, if it is known
	Paid       float64   `json:"dollars_paid,omitempty"` // the part of it that was not replayed
}

// Plus returns the sum of two bills, at the prices of b.
func (b Bill) Plus(other Bill) Bill {
	b.Add(other.Cost)
	b.ModelUsage = b.ModelUsage.Add(other.ModelUsage)
	b.Dollars = b.Prices.of(b.Usage, b.ModelUsage)
	b.Paid = roundDollars(b.Paid + other.Paid)
	if b.Dollars == nil {
		b.Paid = 0
	}
	return b
}

// Budget limits what the model and the judge spend together, in one run or several.
// Each call that an agent makes counts, and a replay does not. Once it is spent,
// calls fail with [ErrBudget].
type Budget struct {
	mu               sync.Mutex
	calls            int // those that are left
	dollars, ceiling float64
	usage            llm.Usage
}

// NewBudget allows so many calls.
func NewBudget(calls int) *Budget { return &Budget{calls: calls, ceiling: math.Inf(1)} }

// LimitCost also ends the budget once calls have cost so many dollars, by
// [Options.Prices]. Calls that are under way then still finish. It returns b.
func (b *Budget) LimitCost(dollars float64) *Budget {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.ceiling = dollars
	return b
}

// Spent returns the tokens of the calls so far, and the dollars of those whose price is known.
func (b *Budget) Spent() (llm.Usage, float64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.usage, b.dollars
}

// spend takes one call from the budget.
func (b *Budget) spend() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.calls <= 0 || b.dollars >= b.ceiling {
		return ErrBudget
	}
	b.calls--
	return nil
}

// charge adds a call that was paid for.
func (b *Budget) charge(usage llm.Usage, dollars float64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.usage, b.dollars = b.usage.Add(usage), b.dollars+dollars
}
