package models

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/skilltck/conformance/judge"
)

func TestPrice(t *testing.T) {
	own := map[string]judge.Price{"qwen3": {Input: 1}, "openai:gpt-5": {Input: 2}}
	haiku := &judge.Price{Input: 1, Cached: 0.1, CacheWrite: 1.25, Output: 5}
	for model, want := range map[string]*judge.Price{
		"anthropic:claude-haiku-4-5":          haiku,
		"Anthropic:claude-haiku-4-5-20251001": haiku,
		"openai:gpt-4o-2024-08-06":            {Input: 2.5, Cached: 1.25, CacheWrite: 2.5, Output: 10},
		"openai:gpt-5.4":                      {Input: 2.5, Cached: 0.25, CacheWrite: 2.5, Output: 15},
		"openai:Qwen3":                        {Input: 1},
		"openai:gpt-5":                        {Input: 2},
		"anthropic:claude-haiku-4":            nil,
		"claude:claude-haiku-4-5":             nil, // a subscription has no price by the token
		"":                                    nil,
	} {
		assert.Equal(t, want, Price(model, own), model)
	}
}
