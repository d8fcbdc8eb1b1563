package provider

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
)

// checkEnding fails for a reason that is not known to mean a whole reply, so that
// part of one is never graded.
func (p *HTTP) checkEnding(reason wire.Reason, body []byte) error {
	switch {
	case reason.Stop() == "":
		return fmt.Errorf("the server ended the reply for the reason %q, so it may not be whole", p.shown(reason))
	case reason.ContextFull():
		return errors.New("it was cut off because the model's context is full; give the model a larger context, or send it less")
	case reason == "" && bytes.Contains(body, ollamaMark):
		return errors.New("the server gave up on the reply, as Ollama does when a model repeats itself")
	}
	return nil
}

// checkProxied is checkEnding for a Chat reply that went to a real agent. Agents
// know only OpenAI's own reasons, and take any other for the end of a whole reply.
func (p *HTTP) checkProxied(format wire.Format, r wire.Response) error {
	if format != wire.Chat {
		return nil
	}
	if err := p.checkEnding(r.Reason, nil); err != nil {
		return err
	}
	known := r.Reason == "length" || r.Reason == "content_filter" || r.Reason == "refusal"
	if !known && (r.Stop == llm.StopTruncated || r.Stop == llm.StopRefused) {
		return fmt.Errorf("the server ended the reply early, for the reason %q", p.shown(r.Reason))
	}
	return nil
}

func (p *HTTP) shown(reason wire.Reason) string {
	return plain.Cut(p.inErrors.Hide(string(reason)), 60)
}
