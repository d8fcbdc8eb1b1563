package adapter

import (
	"bytes"
	"context"
	"fmt"
	"runtime"
	"sync/atomic"
)

const (
	// largeLine is the size from which a line is read by one process at a time.
	largeLine = 1 << 20
	// maxValues bounds a result, each of whose values takes far more memory than text.
	maxValues = 500_000
)

// largeTurn is one process's access to the single turn, shared by all those of a
// client, at holding a large reply. It keeps the turn until its user is done.
type largeTurn struct {
	turn chan struct{}
	held atomic.Bool
}

func (t *largeTurn) take(ctx context.Context) error {
	if t.held.Load() {
		return nil
	}
	select {
	case t.turn <- struct{}{}:
		t.held.Store(true)
		runtime.GC() // or the last large reply would stay until the heap has doubled
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (t *largeTurn) giveBack() {
	if t.held.Swap(false) {
		<-t.turn
	}
}

// borrowed is a JSON value that shares the memory of the line that it came in.
type borrowed []byte

func (b borrowed) MarshalJSON() ([]byte, error) { return b, nil }

func (b *borrowed) UnmarshalJSON(data []byte) error {
	*b = data
	return nil
}

// outline returns valid JSON with "…" for each long string, which is all that the
// schema needs of it, and refuses too many values.
func outline(data []byte) ([]byte, error) {
	const longString = 64
	if len(data) < largeLine {
		return data, nil
	}
	var short []byte
	for at, values := 0, 0; at < len(data); at++ {
		start := at
		switch data[at] {
		case ',', '[', '{':
			values++
		case '"':
			for at++; data[at] != '"'; at++ {
				if data[at] == '\\' {
					at++
				}
			}
		}
		switch {
		case values > maxValues:
			return nil, fmt.Errorf("it holds more than %d values, which is the limit", maxValues)
		case at-start > longString:
			short = append(short, `"…"`...)
		default:
			short = append(short, bytes.TrimSpace(data[start:at+1])...)
		}
	}
	return short, nil
}
