package judge

import (
	"context"

	"github.com/skilltck/conformance/judge/internal/store"
	"github.com/skilltck/conformance/llm"
)

// A connection is a [Model] as one run reaches it.
type connection struct {
	live       Client       // nil if the run only replays
	recordings Recordings   // the zero value if nothing is recorded
	store      *store.Store // nil too
	budget     *Budget      // may be nil
}

func connect(m Model, budget *Budget) connection {
	c := connection{live: m.Client, budget: budget}
	if m.Provider != nil {
		c.live = ProviderClient{m.Provider}
	}
	if recordings, ok := c.live.(Recordings); ok {
		c.live, c.recordings, c.store = recordings.Live, recordings, &store.Store{Dir: recordings.Dir}
	}
	return c
}

// offline returns a connection that replays what c would, and makes no call.
func (c connection) offline() connection {
	if c.live != nil || c.store == nil {
		c.live = ClientFunc(func(context.Context, Request) (Response, error) { return Response{}, ErrNotRecorded })
	}
	c.budget = nil
	return c
}

// questions returns the provider for single questions: the recordings, over the
// budget, over the live client.
func (c connection) questions() llm.Provider {
	var live llm.Provider
	if c.live != nil {
		live = c.budget.limit(clientProvider{Client: c.live})
	}
	if c.store == nil {
		return live
	}
	return store.Replies{Store: c.store, Name: c.recordings.Name, Endpoint: c.recordings.Endpoint, Live: live}
}

// turns returns the live provider for an agent's turns.
func (c connection) turns() llm.Provider {
	if whole, ok := c.live.(ProviderClient); ok {
		return whole.Provider
	}
	return clientProvider{Client: c.live, agent: true}
}
