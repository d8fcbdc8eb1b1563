package gateway

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
)

// ownIDs is where the gateway starts to number calls: above any turn that a provider counts.
const ownIDs = 2 * DefaultMaxProxied

// translate has the route's provider answer a call, and writes its reply in the
// agent's format.
func (p *Proxy) translate(ctx context.Context, w http.ResponseWriter, f *openCall) {
	defer p.busy.Done()
	opts := p.route.Options
	opts.Model, opts.MaxTokens, opts.Schema = p.route.Model, f.call.MaxTokens, f.call.Schema
	reply, err := p.route.Provider.Reply(ctx, p.withOpaque(f.call.Conversation), opts)
	if err != nil {
		if ctx.Err() == nil {
			p.fail(f, err)
		}
		if errors.As(err, new(*llm.FatalError)) && f.call.Main {
			p.end(err)
		}
		wire.WriteError(w, errors.New("the model's provider failed")) // its own words may hold a key
		return
	}
	p.mu.Lock()
	// A provider numbers calls by the turns that it is sent, and a sub-agent or a
	// summary starts that count again.
	reply.Calls = slices.Clone(reply.Calls)
	for i := range reply.Calls {
		if _, used := p.opaque[reply.Calls[i].ID]; used {
			reply.Calls[i].ID = ""
		}
	}
	reply = wire.WithIDs(reply, ownIDs+len(p.opaque))
	for _, call := range reply.Calls {
		p.opaque[call.ID] = reply.Opaque
	}
	reply.Opaque = nil // it is not in the agent's format
	p.take(f, wire.Response{Reply: reply})
	p.mu.Unlock()
	_ = wire.WriteReply(w, f.call.Request, reply)
}

// withOpaque gives each turn back what its provider needs, which no agent keeps.
func (p *Proxy) withOpaque(c llm.Conversation) llm.Conversation {
	p.mu.Lock()
	defer p.mu.Unlock()
	c.Messages = slices.Clone(c.Messages)
	for i, m := range c.Messages {
		if len(m.Calls) > 0 {
			c.Messages[i].Opaque = p.opaque[m.Calls[0].ID]
		}
	}
	return c
}
