package runner

import (
	"cmp"
	"math"
	"sync"

	"github.com/skilltck/conformance/internal/witness"
	"github.com/skilltck/conformance/llm"
)

// A window is the part of the witness's log between a call and its result.
type window struct{ from, to int }

func (w window) holds(index int) bool { return w.from <= index && index < w.to }

// A timeline sets the requests to the model beside the witness's log.
type timeline struct {
	mu            sync.Mutex
	first, latest int                 // where the log stood at those requests of the main conversation
	windows       map[string][]window // by a call's ID, which some providers use again
	turnOf        map[string]int      // the turn of each ID's last window
}

// note is told of each request before the model is. The results that it brings end their windows.
func (t *timeline) note(log *witness.Log, c llm.Conversation, main bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.windows == nil {
		t.windows, t.turnOf = map[string][]window{}, map[string]int{}
	}
	now := window{t.first, log.Mark()}
	if main {
		now.from = t.latest
		t.latest = now.to
	}
	if main && c.Turns() == 0 {
		t.first = cmp.Or(t.first, now.to)
	}
	for _, m := range c.Latest() {
		if m.Role == llm.Result && t.turnOf[m.CallID] != c.Turns() { // else the request is sent again
			t.windows[m.CallID], t.turnOf[m.CallID] = append(t.windows[m.CallID], now), c.Turns()
		}
	}
}

// unanswered is the window of a call whose result never reached the model.
func (t *timeline) unanswered() window { return window{t.first, math.MaxInt} }

// take returns the window of the next result with an ID.
func (t *timeline) take(id string) window {
	windows := t.windows[id]
	if len(windows) == 0 {
		return t.unanswered()
	}
	t.windows[id] = windows[1:]
	return windows[0]
}
