package adapter

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"

	"github.com/skilltck/conformance/internal/base/guard"
	"github.com/skilltck/conformance/pkg/contract"
)

type server struct {
	impl     contract.Implementation
	sessions map[string]contract.RefreshSession
	opened   int
}

// Serve answers the requests read from in until it ends. An error or a panic of
// impl becomes a JSON-RPC error, and serving goes on. Nothing else may write to
// out, so an implementation that prints must print to stderr.
func Serve(ctx context.Context, impl contract.Implementation, in io.Reader, out io.Writer) error {
	s := &server{impl: impl, sessions: map[string]contract.RefreshSession{}}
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
	// With a context that never ends, guard never abandons a call that is using s.
	result, err := guard.Call(context.WithoutCancel(ctx), func(context.Context) (any, error) {
		return s.answer(ctx, request)
	})
	if err == nil {
		reply.Result, err = json.Marshal(result)
	}
	if err != nil && !errors.As(err, &reply.Error) {
		reply.Error = &rpcError{codeInternal, err.Error()}
	}
	return reply
}

func (s *server) answer(ctx context.Context, request message) (any, error) {
	i := slices.IndexFunc(methods, func(m method) bool { return m.name == request.Method })
	if i < 0 {
		return nil, &rpcError{codeMethod, fmt.Sprintf("unknown method %q", request.Method)}
	}
	receiverType, paramsType, _ := methods[i].types()
	params := reflect.New(paramsType)
	if err := json.Unmarshal(request.Params, params.Interface()); err != nil {
		return nil, &rpcError{codeParams, err.Error()}
	}
	receiver, err := s.receiver(receiverType, request)
	if err != nil {
		return nil, err
	}
	answer := reflect.ValueOf(methods[i].answer)
	args := []reflect.Value{reflect.ValueOf(receiver), reflect.ValueOf(ctx), params.Elem()}
	results := answer.Call(args[:answer.Type().NumIn()])
	err, _ = results[len(results)-1].Interface().(error)
	if len(results) == 1 {
		return none{}, err
	}
	return results[0].Interface(), err
}

// receiver finds what a request is for: the server, a session, or the implementation.
func (s *server) receiver(t reflect.Type, request message) (any, error) {
	switch {
	case t == reflect.TypeOf(s):
		return s, nil
	case t == reflect.TypeFor[contract.RefreshSession]():
		var h handle
		_ = json.Unmarshal(request.Params, &h) // a handle that is no string is not open either
		session, ok := s.sessions[h.Handle]
		if !ok {
			return nil, &rpcError{codeParams, fmt.Sprintf("the handle %q is not open", h.Handle)}
		}
		if request.Method == "refresh/close" {
			delete(s.sessions, h.Handle)
		}
		return session, nil
	case !reflect.TypeOf(s.impl).Implements(t):
		return nil, &rpcError{codeMethod, fmt.Sprintf("the implementation is not a %v", t)}
	}
	return s.impl, nil
}

func (s *server) initialize(ctx context.Context, _ hello) (welcome, error) {
	info, err := s.impl.Info(ctx)
	_, readsResources := s.impl.(contract.ResourceReader)
	return welcome{protocolVersion, info, readsResources}, err
}

func (s *server) open(ctx context.Context) (handle, error) {
	refresher, err := s.receiver(reflect.TypeFor[contract.Refresher](), message{})
	if err != nil {
		return handle{}, err
	}
	session, err := refresher.(contract.Refresher).OpenRefresh(ctx)
	if err != nil {
		return handle{}, err
	}
	s.opened++
	s.sessions[strconv.Itoa(s.opened)] = session
	return handle{strconv.Itoa(s.opened)}, nil
}
