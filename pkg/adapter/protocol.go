// Package adapter carries the [contract] between processes: JSON-RPC 2.0, one
// message a line, on the stdin and stdout of a long-lived child.
//
// [Start] is the kit's end: it runs a command and returns an implementation for
// conformance.Run. [Serve] is the other end, for an implementation in Go.
// [Schema] describes every message.
//
// A child has one request in flight. If it exits, does not answer in time, or
// sends anything but a reply that fits the schema, the call is an error, the
// child is killed with all that it started, and another takes its place. A
// message may hold 64 MiB, and a result 500,000 values.
package adapter

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/pkg/contract"
)

const (
	protocolVersion = 1
	maxMessage      = 64 << 20
)

// method is a method of the protocol, and the Go method that answers it. That takes
// a receiver, a context and any params, and returns any result and an error.
type method struct {
	name   string
	answer any
}

// methods is the whole protocol, in the order that the schema gives it.
var methods = []method{
	{"initialize", (*server).initialize},
	{"skills/load", contract.Loader.Load},
	{"skills/resource", contract.ResourceReader.ReadResource},
	{"skills/list", contract.Lister.List},
	{"skills/validate", contract.Validator.Validate},
	{"skills/catalogue", contract.Activator.Catalogue},
	{"skills/activate", contract.Activator.Activate},
	{"config/parse", contract.ConfigParser.ParseConfig},
	{"package/load", contract.PackageLoader.LoadPackage},
	{"package/catalogue", contract.PackageLoader.PackageCatalogue},
	{"refresh/open", (*server).open},

	// The params of these also hold the handle that refresh/open gave.
	{"refresh/tools", contract.RefreshSession.SetTools},
	{"refresh/register", contract.RefreshSession.Register},
	{"refresh/run", contract.RefreshSession.Refresh},
	{"refresh/summarize", contract.RefreshSession.Summarize},
	{"refresh/listen", contract.RefreshSession.Listen},
	{"refresh/dispatch", contract.RefreshSession.Dispatch},
	{"refresh/calls", contract.RefreshSession.Calls},
	{"refresh/hook", contract.RefreshSession.StartHook},
	{"refresh/cancel", contract.RefreshSession.CancelHook},
	{"refresh/count", contract.RefreshSession.Count},
	{"refresh/close", contract.RefreshSession.Close},
}

// types gives none for params or a result that the method does not have.
func (m method) types() (receiver, params, result reflect.Type) {
	t := reflect.TypeOf(m.answer)
	params, result = reflect.TypeFor[none](), reflect.TypeFor[none]()
	if t.NumIn() == 3 {
		params = t.In(2)
	}
	if t.NumOut() == 2 {
		result = t.Out(0)
	}
	return t.In(0), params, result
}

type none struct{}

type hello struct {
	Protocol int `json:"protocol"`
}

type welcome struct {
	Protocol int `json:"protocol"`
	contract.Info
	// ReadsResources says that the adapter has skills/resource. An older one may
	// break on a method that it does not know, so the kit does not just try.
	ReadsResources bool `json:"reads_resources,omitempty"`
}

type handle struct {
	Handle string `json:"handle"`
}

// message is a request or a reply.
type message struct {
	JSONRPC string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  borrowed        `json:"result,omitempty"`
	Error   *rpcError       `json:"error,omitempty"`
}

type rpcError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

// The error codes of JSON-RPC.
const (
	codeParse    = -32700
	codeMethod   = -32601
	codeParams   = -32602
	codeInternal = -32603
)

func (e *rpcError) Error() string {
	return fmt.Sprintf("%s (code %d)", plain.Cut(e.Message, 4<<10), e.Code)
}

var errTooLong = errors.New("a line of more than " + textfile.Size(maxMessage))

// readLine returns the next line that is not blank, trimmed and without a byte
// order mark. It stops early in a long line that cannot be a message. Before
// it takes the memory for a large one it calls mayGrow, if that is not nil.
func readLine(r *bufio.Reader, mayGrow func() error) ([]byte, error) {
	var line []byte
	for {
		part, err := r.ReadSlice('\n')
		if len(line)+len(part) > maxMessage {
			return nil, errTooLong
		}
		if len(line) <= largeLine && len(line)+len(part) > largeLine && mayGrow != nil {
			if err := mayGrow(); err != nil {
				return nil, err
			}
			// Growing it by steps would leave several times its size behind.
			line = append(make([]byte, 0, maxMessage), line...)
		}
		line = bytes.TrimLeft(append(line, part...), " \t\r\n\ufeff")
		switch {
		case errors.Is(err, bufio.ErrBufferFull) && (len(line) == 0 || line[0] == '{'):
		case len(line) > 0:
			return bytes.TrimSpace(line), nil
		case err != nil:
			return nil, err
		}
	}
}
