package gateway

import (
	"context"

	"github.com/skilltck/conformance/internal/provider"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
)

// Route says what a [Proxy] forwards, and where. Only Provider is required.
type Route struct {
	Format wire.Format
	// Upstream is the server that calls in its format are passed on to.
	Upstream *provider.Upstream
	// Provider answers through translation every call that is not passed on, or
	// that Upstream does not take. Options go with each call to it.
	Provider llm.Provider
	Options  llm.Options
	// Translated is told of each call that Provider has answered.
	Translated func()
	// Paid is told of the tokens that each call took.
	Paid func(llm.Usage)
	// Key must come with each call. See [NewKey].
	Key string
	// User is shown the session each time that the model ends its turn, and gives the
	// user's next message, or "" if there is none. The agent sees only the turn that
	// goes on from the last of them. Ends knows the calls that end a turn too. History
	// comes before the prompt, and is no part of the session. With User or History,
	// every call is translated.
	User    func(context.Context, llm.Conversation) (string, error)
	Ends    func(llm.Call) bool
	History []llm.Message
	// Model replaces the model that the agent asks for.
	Model string
	// AllowNetwork lets a call keep the tools that the provider runs itself,
	// such as web search, and name files by URL.
	AllowNetwork bool
	// First may answer the first request of the main conversation in the
	// provider's place. That reply is in the transcript, but is no turn and no call.
	First func(llm.Conversation) (reply llm.Reply, played bool)
	// Allow is asked before each call is forwarded, one call at a time, with the
	// number of turns that the main conversation has had. An error refuses the call
	// and ends the proxy, whose Err then returns it. The refused request is in the
	// transcript. Allow must not call Session or Close.
	Allow func(call Call, turns int) error
}
