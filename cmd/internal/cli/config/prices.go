package config

import (
	"math"
	"strconv"
	"strings"

	"github.com/skilltck/conformance/internal/base/yamldoc"
	"github.com/skilltck/conformance/judge"
)

// Prices returns the file's prices, by the model's name in lower case.
func (f *File) Prices() map[string]judge.Price { return f.prices }

func (r *reader) priceList(node *yamldoc.Node) {
	var models []string
	for _, pair := range node.Pairs {
		models = append(models, pair.Key.Text)
	}
	r.prices = map[string]judge.Price{}
	for _, pair := range r.Known(node, "prices", models...) {
		r.prices[strings.ToLower(pair.Key.Text)] = r.price(pair)
	}
}

func (r *reader) price(model yamldoc.Pair) judge.Price {
	const fix = "write dollars for a million tokens, such as {input: 3, cached: 0.3, output: 15}"
	given := map[string]float64{}
	for _, pair := range r.Known(model.Value, "a price", "input", "cached", "cache-write", "output") {
		dollars, ok := amountOf(pair.Value.Text)
		if !ok {
			r.Fail(pair.Value, pair.Key.Text+" is not an amount of 0 or more", fix)
		}
		given[pair.Key.Text] = dollars
	}
	for _, needed := range []string{"input", "output"} {
		if _, ok := given[needed]; !ok {
			r.Fail(model.Key, "this price has no "+needed, fix)
		}
	}
	return judge.Price{Input: given["input"], Cached: given["cached"], CacheWrite: given["cache-write"], Output: given["output"]}
}

func amountOf(text string) (dollars float64, ok bool) {
	dollars, err := strconv.ParseFloat(text, 64)
	return dollars, err == nil && dollars >= 0 && !math.IsInf(dollars, 1)
}
