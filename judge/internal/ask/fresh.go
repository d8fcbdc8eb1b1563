package ask

import (
	"context"
	"sync"
)

type freshKey struct{}

// NewRun returns a context that remembers which recordings are made under it. If
// ctx already does, it is returned as it is.
func NewRun(ctx context.Context) context.Context {
	if ctx.Value(freshKey{}) != nil {
		return ctx
	}
	return context.WithValue(ctx, freshKey{}, new(sync.Map))
}

// MadeInRun returns the keys of the recordings that the run has made. A reply
// from one of those is shared between equal requests, and is no replay.
func MadeInRun(ctx context.Context) *sync.Map {
	if keys, ok := ctx.Value(freshKey{}).(*sync.Map); ok {
		return keys
	}
	return new(sync.Map)
}
