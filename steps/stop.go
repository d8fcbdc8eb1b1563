package steps

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/slice"
)

// A step that cannot pass ends at once, as a test does with t.Fatal. The functions
// here panic with a stop, and [World.try] turns that into an error.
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
			w.Unobserved = s.err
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
		panic(stop{fmt.Errorf("no step has %s yet", done)})
	}
	return *value
}

// Mismatch is an answer that the specification does not allow.
type Mismatch struct {
	// Message says what was got and what was wanted, in stable words.
	Message string
	// Diff shows long values side by side. Its layout is unstable: show it, but
	// do not store it.
	Diff string
}

func (m *Mismatch) Error() string { return m.Message }

// failf stops a step whose answer was wrong. Say "got …, want …".
func failf(format string, args ...any) { check(&Mismatch{Message: fmt.Sprintf(format, args...)}) }

func isMismatch(err error) bool { return errors.As(err, new(*Mismatch)) }

// same fails unless got equals want. Nil and empty are equal.
func same[T any](what string, got, want T, options ...cmp.Option) {
	options = append(options, cmpopts.EquateEmpty())
	if cmp.Equal(want, got, options...) {
		return
	}
	m := &Mismatch{Message: fmt.Sprintf("%s: got %s, want %s", what, show(got), show(want))}
	if _, huge := abridge(got); len(m.Message) > 120 && !huge {
		m.Diff = plain.Cut(cmp.Diff(want, got, options...), 4000)
	}
	check(m)
}

// sameSet is same for lists in any order. A repeated item counts.
func sameSet(what string, got, want []string) {
	same(what, got, want, cmpopts.SortSlices(strings.Compare))
}

// mentions fails unless text holds part, in any letter case.
func mentions(what, text, part string) {
	if !containsFold(text, part) {
		failf("%s: got %s, want it to mention %s", what, show(text), show(part))
	}
}

func containsFold(text, part string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(part))
}

// distinct counts the different texts in a list.
func distinct(texts []string) int { return len(slices.Compact(slices.Sorted(slices.Values(texts)))) }

// abridge shortens a text, or a list of texts, that would take much memory to show.
func abridge(value any) (short any, wasHuge bool) {
	const huge, keep = 1 << 20, 400
	switch value := value.(type) {
	case string:
		if len(value) > huge {
			return plain.Cut(value, keep), true
		}
	case []string:
		size := 0
		for _, text := range value {
			size += len(text) + len(`"",`)
		}
		if size > huge {
			return slice.Map(value[:min(len(value), keep)], func(text string) string { return plain.Cut(text, keep) }), true
		}
	}
	return value, false
}

// show writes a value for a message: as JSON, on one line, and not too long.
func show(value any) string {
	value, _ = abridge(value)
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return fmt.Sprint(value)
	}
	return plain.Line(plain.Cut(strings.TrimSpace(b.String()), 400))
}
