package adapter

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"

	"github.com/skilltck/conformance/pkg/contract"
)

// route is how a server answers one method.
type route struct {
	name           string
	params, result reflect.Type
	onSession      bool
	answer         func(ctx context.Context, s *server, params json.RawMessage) (any, error)
}

// routes is the whole protocol, in the order that the schema gives it.
func routes() []route {
	type session = contract.RefreshSession
	return []route{
		onServer(initialize, (*server).initialize),
		onProfile(skillsLoad, contract.Loader.Load),
		onProfile(skillsResource, contract.ResourceReader.ReadResource),
		onProfile(skillsList, contract.Lister.List),
		onProfile(skillsValidate, contract.Validator.Validate),
		onProfile(skillsCatalogue, contract.Activator.Catalogue),
		onProfile(skillsActivate, contract.Activator.Activate),
		onProfile(configParse, contract.ConfigParser.ParseConfig),
		onProfile(packageLoad, contract.PackageLoader.LoadPackage),
		onProfile(packageCatalogue, contract.PackageLoader.PackageCatalogue),
		onServer(refreshOpen, (*server).open),
		onSession(refreshTools, noResult(session.SetTools)),
		onSession(refreshRegister, noResult(session.Register)),
		onSession(refreshRun, session.Refresh),
		onSession(refreshSummarize, session.Summarize),
		onSession(refreshListen, neither(session.Listen)),
		onSession(refreshDispatch, noResult(session.Dispatch)),
		onSession(refreshCalls, noParams(session.Calls)),
		onSession(refreshHook, noResult(session.StartHook)),
		onSession(refreshCancel, neither(session.CancelHook)),
		onSession(refreshCount, noParams(session.Count)),
		onSession(refreshClose, neither(session.Close)),
	}
}

// newRoute answers m by calling f on the receiver that pick finds.
func newRoute[On, P, R any](m method[P, R], f func(On, context.Context, P) (R, error), pick func(*server, json.RawMessage) (On, error)) route {
	return route{
		name: string(m), params: reflect.TypeFor[P](), result: reflect.TypeFor[R](),
		answer: func(ctx context.Context, s *server, raw json.RawMessage) (any, error) {
			var params P
			if err := json.Unmarshal(raw, &params); err != nil {
				return nil, &rpcError{codeParams, err.Error()}
			}
			receiver, err := pick(s, raw)
			if err != nil {
				return nil, err
			}
			return f(receiver, ctx, params)
		},
	}
}

func onServer[P, R any](m method[P, R], f func(*server, context.Context, P) (R, error)) route {
	return newRoute(m, f, func(s *server, _ json.RawMessage) (*server, error) { return s, nil })
}

func onProfile[I, P, R any](m method[P, R], f func(I, context.Context, P) (R, error)) route {
	return newRoute(m, f, func(s *server, _ json.RawMessage) (I, error) { return profile[I](s) })
}

func onSession[P, R any](m method[P, R], f func(contract.RefreshSession, context.Context, P) (R, error)) route {
	r := newRoute(m, f, func(s *server, raw json.RawMessage) (contract.RefreshSession, error) {
		var h handle
		_ = json.Unmarshal(raw, &h) // a handle that is no string is not open either
		session, ok := s.sessions[h.Handle]
		if !ok {
			return nil, &rpcError{codeParams, fmt.Sprintf("the handle %q is not open", h.Handle)}
		}
		if string(m) == string(refreshClose) {
			delete(s.sessions, h.Handle)
		}
		return session, nil
	})
	r.onSession = true
	return r
}

func profile[I any](s *server) (I, error) {
	impl, ok := s.impl.(I)
	if !ok {
		return impl, &rpcError{codeMethod, fmt.Sprintf("the implementation is not a %v", reflect.TypeFor[I]())}
	}
	return impl, nil
}

func (s *server) initialize(ctx context.Context, _ hello) (welcome, error) {
	info, err := s.impl.Info(ctx)
	_, readsResources := s.impl.(contract.ResourceReader)
	return welcome{protocolVersion, info, readsResources}, err
}

func (s *server) open(ctx context.Context, _ none) (handle, error) {
	refresher, err := profile[contract.Refresher](s)
	if err != nil {
		return handle{}, err
	}
	session, err := refresher.OpenRefresh(ctx)
	if err != nil {
		return handle{}, err
	}
	s.opened++
	name := strconv.Itoa(s.opened)
	s.sessions[name] = session
	return handle{name}, nil
}

func noResult[On, P any](f func(On, context.Context, P) error) func(On, context.Context, P) (none, error) {
	return func(on On, ctx context.Context, params P) (none, error) { return none{}, f(on, ctx, params) }
}

func noParams[On, R any](f func(On, context.Context) (R, error)) func(On, context.Context, none) (R, error) {
	return func(on On, ctx context.Context, _ none) (R, error) { return f(on, ctx) }
}

func neither[On any](f func(On, context.Context) error) func(On, context.Context, none) (none, error) {
	return func(on On, ctx context.Context, _ none) (none, error) { return none{}, f(on, ctx) }
}
