package judge

import (
	"context"

	"github.com/skilltck/conformance/judge/internal/conceal"
)

// concealing tells the clients under ctx what must survive when they take keys out of an answer.
func concealing(ctx context.Context, checklist []Item) context.Context {
	var texts, patterns []string
	for _, item := range checklist {
		texts, patterns = append(texts, item.Text), append(patterns, item.Pattern)
		if item.rule != nil {
			texts, patterns = append(texts, item.rule.Target), append(patterns, item.rule.Pattern)
		}
	}
	return conceal.For(ctx, texts, patterns)
}
