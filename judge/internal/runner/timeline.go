package runner

import (
	"cmp"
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

// window returns that of the nth result with an ID, from 0, if the model was sent it.
func (t *timeline) window(id string, n int, otherwise window) window {
	t.mu.Lock()
	defer t.mu.Unlock()
	if n < len(t.windows[id]) {
		return t.windows[id][n]
	}
	return otherwise
}

// now returns where the log stood at the latest request of the main conversation.
func (t *timeline) now() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.latest
}
