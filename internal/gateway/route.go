package gateway

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"path"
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
	// MarkCache asks for the prompt cache on behalf of an agent that does not.
	MarkCache func(model string) bool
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
	// Format is the format that Upstream speaks. It cannot be Gemini.
	Format wire.Format
	// Upstream is the server that calls in that format are passed on to, if it has a URL.
	Upstream Upstream
	// Provider, if set, answers through translation every call that is not passed
	// on, or that Upstream does not take. Options go with each call to it.
	Provider llm.Provider
	Options  llm.Options
	// Translated, if set, is told of each call that Provider has answered.
	Translated func()
	// Paid, if set, is told of the tokens that each call took.
	Paid func(llm.Usage)
	// Key, if set, must come with each call. See [NewKey].
	Key string
	// User, if set, is shown the session each time that the model ends its turn, and
	// gives the user's next message, or "" if there is none. The agent sees only the
	// turn that goes on from the last of them. Ends, if set, knows the calls that end
	// a turn too. History comes before the prompt, and is no part of the session.
	// User and History need Provider, since every call is then translated.
	User    func(context.Context, llm.Conversation) (string, error)
	Ends    func(llm.Call) bool
	History []llm.Message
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

// NewKey returns a key for one launch. Without a private network, the gateway is
// on an address that any program of the machine can reach.
func NewKey() string { return "skilltck-" + rand.Text() }

// admits reports whether a request has the route's key, in the place of any format.
func (r Route) admits(header http.Header) bool {
	return r.Key == "" || slices.ContainsFunc(keyFields, func(field string) bool {
		given := strings.TrimPrefix(header.Get(field), "Bearer ")
		return subtle.ConstantTimeCompare([]byte(given), []byte(r.Key)) == 1
	})
}

var keyFields = []string{"Authorization", "X-Api-Key", "X-Goog-Api-Key", "Api-Key"}

// The header fields that pass the proxy. The others could name another account
// on the way out, and the user's account on the way back.
var (
	requestFields  = []string{"Accept", "Anthropic-*", "Openai-Beta", "Originator", "User-Agent", "X-App"}
	responseFields = []string{"Content-Type", "Retry-After", "Retry-After-Ms", "X-Should-Retry"}
)

func only(patterns []string, header http.Header) http.Header {
	kept := http.Header{}
	for field, values := range header {
		for _, pattern := range patterns {
			if ok, _ := path.Match(pattern, field); ok {
				kept[field] = slices.Clone(values)
			}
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
