package blackbox

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/skilltck/conformance/internal/gateway"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
	"github.com/skilltck/conformance/pkg/contract"
)

// The marks of what the model says to fill the context, and when it is full.
const (
	fillerMark  = "filler5186"
	summaryMark = "summary9417"
)

// summary is the answer to every request once the context is full, since any may ask for one.
const summary = "<summary>The user asked to have the garden tended. " +
	"That is half done, at " + summaryMark + ".</summary>"

// fullContext plays a model whose context fills up, so that the agent compacts it. A
// compacted conversation no longer answers the model's last call, so the scripted
// gateway could not follow it.
type fullContext struct {
	end func(error)

	mu       sync.Mutex
	full     bool
	tools    int // how many the main conversation offers
	turns    int // how many the model has had in it
	requests int // since it was full

	last      *contract.ModelRequest
	compacted bool // whether last has lost some turns
}

// fill makes the model's last turn longer than the recent part that agents keep, and
// reports more tokens than any of them allows.
func (f *fullContext) fill(reply llm.Reply, c llm.Conversation) llm.Reply {
	f.mu.Lock()
	defer f.mu.Unlock()
	var filler strings.Builder
	for i := range 3000 { // agents stop a model that repeats itself
		fmt.Fprintf(&filler, "Row %d has %x.\n", i, sha256.Sum224([]byte{byte(i), byte(i >> 8)}))
	}
	reply.Text, reply.Usage = fillerMark+"\n"+filler.String(), llm.Usage{InputTokens: 950_000, OutputTokens: 49_000}
	f.full, f.tools, f.turns = true, len(c.Tools), c.Turns()+1
	return reply
}

// after lets the script answer until the context is full.
func (f *fullContext) after(script http.Handler) http.Handler {
	summarise := gateway.Serve(llm.ProviderFunc(f.reply))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.mu.Lock()
		handler := script
		if f.full {
			handler = summarise
		}
		f.mu.Unlock()
		handler.ServeHTTP(w, r)
	})
}

func (f *fullContext) reply(_ context.Context, c llm.Conversation, _ llm.Options) (llm.Reply, error) {
	const enough = 8
	f.mu.Lock()
	defer f.mu.Unlock()
	_, data, err := wire.Request{Format: wire.Chat, Conversation: c}.Encode()
	body := string(data)
	summarised := strings.Contains(body, summaryMark)
	goesOn := len(c.Tools) >= f.tools && (summarised || strings.Contains(body, fillerMark))
	if goesOn && f.requests < enough {
		f.last = &contract.ModelRequest{Body: body, News: wire.News(c)}
		f.compacted = c.Turns() < f.turns
	}
	if f.requests++; f.requests >= enough || goesOn && summarised {
		f.requests = enough
		f.end(gateway.ErrScriptEnded)
	}
	return llm.Reply{Text: summary}, err
}

// addTo adds the request with which the conversation went on, if it did. It reports
// whether the context was filled, and the agent lived through that.
func (f *fullContext) addTo(result *contract.AgentResult, exit sandbox.Result) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.last != nil {
		result.Requests = append(result.Requests, *f.last)
		result.Compacted = f.compacted
	}
	return f.requests > 0 || f.full && exit.ExitCode == 0
}
