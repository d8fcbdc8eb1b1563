package gateway

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/redact"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
)

// DefaultMaxProxied is how many calls a [Proxy] forwards unless told otherwise.
const DefaultMaxProxied = 1000

// Upstream describes a real provider, in one wire format. Only URL is required.
type Upstream struct {
	// URL is the whole address of the inference path, with any query.
	URL *url.URL
	// Header is added to each call, and holds the credential. Its
	// Anthropic-Beta is added to the agent's; any other field replaces the agent's.
	Header http.Header
	// Transport makes the calls. Nil means [http.DefaultTransport].
	Transport http.RoundTripper
	// Keys are hidden wherever the provider repeats them.
	Keys *redact.Secrets
	// Refusal explains a status other than 200, or a reply that holds an error.
	// A fatal error is one that every retry would meet, and ends the proxy. By
	// default the error is a [wire.StatusError], and 401, 403 and 404 are fatal.
	Refusal func(status int, header http.Header, body []byte) (err error, fatal bool)
	// Check is shown each whole reply of the main conversation. An error, such as
	// that the server cut the prompt in silence, ends the proxy.
	Check func(ctx context.Context, model string, c llm.Conversation, r wire.Response, body []byte) error
}

// Route says what a [Proxy] forwards, and where.
type Route struct {
	// Format is the one format that is forwarded. It cannot be Gemini.
	Format wire.Format
	// Upstream is the server that the calls are passed on to.
	Upstream Upstream
	// Provider, if set, answers the calls in its place, in whatever format they
	// come. Options go with each call to it.
	Provider llm.Provider
	Options  llm.Options
	// Model replaces the model that the agent asks for.
	Model string
	// Prompt helps to find the main conversation, as in [Script]. Leave it empty
	// if the agent may rewrite the user's message.
	Prompt string
	// AllowNetwork lets a call keep the tools that the provider runs itself,
	// such as web search, and name files by URL.
	AllowNetwork bool
	// First, if set, may answer the first request of the main conversation in the
	// provider's place. That reply is in the transcript, but is no turn and no call.
	First func(llm.Conversation) (reply llm.Reply, played bool)
	// Allow, if set, is asked before each call is forwarded, one call at a time,
	// with the number of turns that the main conversation has had. An error
	// refuses the call and ends the proxy, whose Err then returns it. The refused
	// request is in the transcript. Allow must not call Session or Close.
	Allow func(call Call, turns int) error
	// MaxRequests limits the calls, side calls included. Zero means DefaultMaxProxied.
	MaxRequests int
}

// The header fields that pass the proxy. The others could name another account
// on the way out, and the user's account on the way back.
var (
	requestFields  = []string{"Accept", "Anthropic-Beta", "Anthropic-Version", "Openai-Beta", "Originator", "User-Agent", "X-App"}
	responseFields = []string{"Content-Type", "Retry-After", "Retry-After-Ms", "X-Should-Retry"}
)

func only(fields []string, header http.Header) http.Header {
	kept := http.Header{}
	for _, field := range fields {
		for _, value := range header.Values(field) {
			kept.Add(field, value)
		}
	}
	return kept
}

// rewrite addresses a call to the provider.
func (u Upstream) rewrite(r *httputil.ProxyRequest, body []byte) {
	out, target := r.Out, *u.URL
	// Of the agent's query only this passes, which Anthropic's clients send with beta features.
	if r.In.URL.Query().Get("beta") == "true" {
		target.RawQuery = strings.TrimPrefix(target.RawQuery+"&beta=true", "&")
	}
	out.URL, out.Host = &target, ""
	out.Header = only(requestFields, r.In.Header)
	out.Header.Set("Content-Type", "application/json")
	for field, values := range u.Header {
		if http.CanonicalHeaderKey(field) == "Anthropic-Beta" {
			values = slices.Concat(out.Header.Values(field), values)
		}
		out.Header.Set(field, strings.Join(values, ","))
	}
	out.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	out.Body, _ = out.GetBody()
	out.ContentLength, out.TransferEncoding = int64(len(body)), nil
}
