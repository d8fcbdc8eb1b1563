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

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/pkg/contract"
)

const (
	protocolVersion = 1
	maxMessage      = 64 << 20
)

// method is a method's name, with the types of its params and its result.
type method[Params, Result any] string

var (
	initialize       method[hello, welcome]                                  = "initialize"
	skillsLoad       method[contract.LoadRequest, contract.LoadResult]       = "skills/load"
	skillsResource   method[contract.ResourceRequest, contract.ResourceData] = "skills/resource"
	skillsList       method[contract.Sources, contract.Inventory]            = "skills/list"
	skillsValidate   method[contract.ValidateRequest, contract.Validation]   = "skills/validate"
	skillsCatalogue  method[contract.Sources, contract.Catalogue]            = "skills/catalogue"
	skillsActivate   method[contract.ActivateRequest, contract.Activation]   = "skills/activate"
	configParse      method[contract.ConfigRequest, contract.ConfigResult]   = "config/parse"
	packageLoad      method[contract.PackageRequest, contract.PackageResult] = "package/load"
	packageCatalogue method[contract.LoadRequest, contract.PackageCatalogue] = "package/catalogue"
	refreshOpen      method[none, handle]                                    = "refresh/open"

	// The params of these also hold the handle that refresh/open gave.
	refreshTools     method[contract.ToolNames, none]                        = "refresh/tools"
	refreshRegister  method[contract.RefreshSkill, none]                     = "refresh/register"
	refreshRun       method[contract.RefreshRequest, contract.RefreshResult] = "refresh/run"
	refreshSummarize method[contract.RefreshCounts, contract.RefreshResult]  = "refresh/summarize"
	refreshListen    method[none, none]                                      = "refresh/listen"
	refreshDispatch  method[contract.Notification, none]                     = "refresh/dispatch"
	refreshCalls     method[none, contract.ListenerCalls]                    = "refresh/calls"
	refreshHook      method[contract.Hook, none]                             = "refresh/hook"
	refreshCancel    method[none, none]                                      = "refresh/cancel"
	refreshCount     method[none, contract.RefreshCount]                     = "refresh/count"
	refreshClose     method[none, none]                                      = "refresh/close"
)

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
