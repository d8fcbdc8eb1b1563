package steps

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/skilltck/conformance/internal/base/guard"
	"github.com/skilltck/conformance/pkg/contract"
)

// World is the state of one scenario.
type World struct {
	ctx     context.Context
	impl    contract.Implementation
	dir     string
	states  map[reflect.Type]any
	closers []func() error

	requests []any // what the implementation was sent
	answers  int   // how many calls it answered

	tolerant  bool   // see GoOnIfUnobserved
	unchecked string // see Unobserved
	leniency  string // see Relaxed
}

type worldKey struct{}

// NewWorld starts a scenario that builds its fixture in dir, an absolute path
// that need not exist yet. When ctx ends, so does the step that is running.
func NewWorld(ctx context.Context, impl contract.Implementation, dir string) *World {
	return &World{ctx: ctx, impl: impl, dir: dir, states: map[reflect.Type]any{}}
}

// Context returns a context in which steps find w.
func (w *World) Context(parent context.Context) context.Context {
	return context.WithValue(parent, worldKey{}, w)
}

// Close ends what the scenario opened in the implementation, and leaves the fixture.
func (w *World) Close() error {
	var errs []error
	for _, closer := range w.closers {
		errs = append(errs, closer())
	}
	return errors.Join(errs...)
}

// Asked reports whether the implementation has answered anything.
func (w *World) Asked() bool { return w.answers > 0 }

// ErrUnobserved is wrapped by the error of a step that could not make its check,
// because the implementation does not show something, such as a body.
var ErrUnobserved = errors.New("the implementation does not show")

// GoOnIfUnobserved makes the kit's steps return nil in place of [ErrUnobserved], so
// that a later one can still fail. The caller must then look at [World.Unobserved].
func (w *World) GoOnIfUnobserved() { w.tolerant = true }

// Unobserved says what a step could not check. It is empty if every step made its check.
func (w *World) Unobserved() string { return w.unchecked }

// Relaxed names an answer that a step accepted and that kit 0.1.0 failed, or is
// empty. A known failure that passes only for this reason is not stale.
func (w *World) Relaxed() string { return w.leniency }

// unobserved is the result of a step for which the implementation gives no way to check what.
func (w *World) unobserved(what string) error {
	err := fmt.Errorf("%w %s", ErrUnobserved, what)
	w.unchecked = err.Error()
	if w.tolerant {
		return nil
	}
	return err
}

// onClose has Close call f.
func (w *World) onClose(f func() error) { w.closers = append(w.closers, f) }

// state returns the scenario's one value of type T, at first the zero value.
// Each profile keeps its own type here.
func state[T any](w *World) *T {
	key := reflect.TypeFor[T]()
	if w.states[key] == nil {
		w.states[key] = new(T)
	}
	return w.states[key].(*T)
}

// ask calls a method of a profile's interface, as in
// ask(w, contract.Loader.Load, req).
func ask[I, Req, Res any](w *World, method func(I, context.Context, Req) (Res, error), req Req) (Res, error) {
	w.requests = append(w.requests, req)
	return call(w, func(ctx context.Context) (res Res, err error) {
		impl, err := profile[I](w)
		if err != nil {
			return res, err
		}
		return method(impl, ctx, req)
	})
}

// profile returns the implementation as a profile's interface.
func profile[I any](w *World) (I, error) {
	impl, ok := w.impl.(I)
	if !ok {
		return impl, miswired(reflect.TypeOf(w.impl), reflect.TypeFor[I]())
	}
	return impl, nil
}

// miswired says why a type lacks the interface of a profile that it claims.
func miswired(got, want reflect.Type) error {
	fault := fmt.Sprintf("%v claims the profile but is not a %v", got, want)
	if reflect.PointerTo(got).Implements(want) {
		return fmt.Errorf("%s; its methods have pointer receivers, so pass a *%v", fault, got)
	}
	var needed []string
	for method := range want.Methods() {
		needed = append(needed, method.Name+strings.TrimPrefix(method.Type.String(), "func"))
	}
	return fmt.Errorf("%s, which needs %s", fault, strings.Join(needed, " and "))
}

// call is the only way into the implementation. f may be abandoned while it
// runs, so it must not change w.
func call[Res any](w *World, f func(context.Context) (Res, error)) (Res, error) {
	res, err := guard.Call(w.ctx, f)
	if err != nil {
		// Unwrapped, so that an implementation's error is never taken for a
		// Mismatch, or for godog's "skip".
		return res, errors.New(err.Error())
	}
	w.answers++
	return res, nil
}

// do is call for a method with no result.
func do(w *World, f func(context.Context) error) error {
	_, err := call(w, func(ctx context.Context) (struct{}, error) { return struct{}{}, f(ctx) })
	return err
}

// sleep waits, unless the scenario ends first.
func (w *World) sleep(d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-w.ctx.Done():
		return context.Cause(w.ctx)
	}
}

// eventually repeats check while it gives a Mismatch, for as long as patience.
func (w *World) eventually(patience time.Duration, check func() error) error {
	deadline := time.Now().Add(patience)
	for {
		err := check()
		if _, wrong := errors.AsType[*Mismatch](err); !wrong || time.Now().After(deadline) {
			return err
		}
		if err := w.sleep(10 * time.Millisecond); err != nil {
			return err
		}
	}
}
