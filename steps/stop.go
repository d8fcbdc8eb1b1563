package steps

import (
	"errors"
	"fmt"
)

// A step that cannot pass ends at once, as a test does with t.Fatal. The functions
// here and [failf] panic with a stop, and [World.try] turns that into an error.
type stop struct{ err error }

// ErrUnobserved is wrapped by the error of a step that could not make its check,
// because the implementation does not show something, such as a body.
var ErrUnobserved = errors.New("the implementation does not show")

// try runs a step or a part of one, and returns the error that stopped it. A check
// that could not be made is only noted, so that a later one can still fail.
func (w *World) try(f func()) (err error) {
	defer func() {
		p := recover()
		s, stopped := p.(stop)
		switch {
		case errors.Is(s.err, ErrUnobserved):
			w.unchecked = s.err
		case stopped:
			err = s.err
		case p != nil:
			panic(p)
		}
	}()
	f()
	return nil
}

// check stops the step if there is an error.
func check(err error) {
	if err != nil {
		panic(stop{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// errorf stops a step that has no answer to judge.
func errorf(format string, args ...any) { check(fmt.Errorf(format, args...)) }

// unobserved stops a step for which the implementation gives no way to check what.
func unobserved(what string) { errorf("%w %s", ErrUnobserved, what) }

// earlier returns what an earlier step has left, and stops if there was no such step.
func earlier[T any](value *T, done string) T {
	if value == nil {
		errorf("no step has %s yet", done)
	}
	return *value
}
