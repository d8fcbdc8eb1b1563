package adapter

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/skilltck/conformance/internal/base/guard"
	"github.com/skilltck/conformance/pkg/contract"
)

type server struct {
	impl     contract.Implementation
	routes   map[string]route
	sessions map[string]contract.RefreshSession
	opened   int
}

// Serve answers the requests read from in until it ends. An error or a panic of
// impl becomes a JSON-RPC error, and serving goes on. Nothing else may write to
// out, so an implementation that prints must print to stderr.
func Serve(ctx context.Context, impl contract.Implementation, in io.Reader, out io.Writer) error {
	s := &server{impl: impl, routes: map[string]route{}, sessions: map[string]contract.RefreshSession{}}
	for _, r := range routes() {
		s.routes[r.name] = r
	}
	defer func() {
		for _, session := range s.sessions {
			_ = session.Close(ctx) // no one is left to tell
		}
	}()
	reader, encoder := bufio.NewReader(in), json.NewEncoder(out)
	for ctx.Err() == nil {
		line, err := readLine(reader, nil)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("cannot read a request: %w", err)
		}
		if reply := s.reply(ctx, line); reply.ID != nil {
			if err := encoder.Encode(reply); err != nil {
				return fmt.Errorf("cannot write a reply: %w", err)
			}
		}
	}
	return context.Cause(ctx)
}

// reply has no ID if the request was a notification.
func (s *server) reply(ctx context.Context, line []byte) message {
	request := message{Params: json.RawMessage("{}")}
	if err := json.Unmarshal(line, &request); err != nil {
		return message{JSONRPC: "2.0", ID: json.RawMessage("null"), Error: &rpcError{codeParse, err.Error()}}
	}
	reply := message{JSONRPC: "2.0", ID: request.ID}
	r, ok := s.routes[request.Method]
	if !ok {
		reply.Error = &rpcError{codeMethod, fmt.Sprintf("unknown method %q", request.Method)}
		return reply
	}
	// With a context that never ends, guard never abandons a call that is using s.
	result, err := guard.Call(context.WithoutCancel(ctx), func(context.Context) (any, error) {
		return r.answer(ctx, s, request.Params)
	})
	if err == nil {
		reply.Result, err = json.Marshal(result)
	}
	if err != nil && !errors.As(err, &reply.Error) {
		reply.Error = &rpcError{codeInternal, err.Error()}
	}
	return reply
}
