// Package prices knows what models cost, from the catalog of charm.land/catwalk.
package prices

import (
	"cmp"
	"strings"
	"sync"

	"charm.land/catwalk/pkg/catwalk"
	"charm.land/catwalk/pkg/embedded"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/judge"
)

// Of returns the price of a model such as "openai:gpt-5", or nil if it is unknown.
// The user's own prices come first, by that name or by the part after the colon.
func Of(model string, own map[string]judge.Price) *judge.Price {
	provider, name, _ := strings.Cut(strings.ToLower(model), ":")
	for _, key := range []string{strings.ToLower(model), name} {
		if price, ok := own[key]; ok {
			return &price
		}
	}
	if provider != "anthropic" && provider != "openai" || name == "" {
		return nil
	}
	for _, key := range []string{name, dated().ReplaceAllString(name, "")} {
		if price, ok := listed()[provider+":"+key]; ok {
			return &price
		}
	}
	return nil
}

var dated = lazy.Regexp(`-\d{4}-?\d\d-?\d\d$`)

var listed = sync.OnceValue(func() map[string]judge.Price {
	prices := map[string]judge.Price{}
	for _, provider := range embedded.GetAll() {
		for _, model := range provider.Models {
			prices[string(provider.ID)+":"+dated().ReplaceAllString(model.ID, "")] = priceOf(model)
		}
	}
	return prices
})

// priceOf reads the two prices for the cache by their size, since the catalog has
// that of reading now in one field and now in the other.
func priceOf(m catwalk.Model) judge.Price {
	one, other := m.CostPer1MInCached, m.CostPer1MOutCached
	return judge.Price{
		Input:      m.CostPer1MIn,
		Cached:     min(cmp.Or(one, m.CostPer1MIn), cmp.Or(other, m.CostPer1MIn), m.CostPer1MIn),
		CacheWrite: max(one, other, m.CostPer1MIn),
		Output:     m.CostPer1MOut,
	}
}
