package steps

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cucumber/godog"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/guard"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/pkg/contract"
)

// World is the state of one scenario.
type World struct {
	// Tolerant makes the kit's steps return nil in place of [ErrUnobserved], so that a later
	// one can still fail. The caller must then look at Unobserved.
	Tolerant bool
	// Unobserved says what a step could not check. It is nil if every step made its check.
	Unobserved error
	// Asked is whether the implementation has answered anything.
	Asked bool
	// Relaxed names an answer that a step accepted and that kit 0.1.0 failed, or is
	// empty. A known failure that passes only for this reason is not stale.
	Relaxed string

	ctx     context.Context
	impl    contract.Implementation
	dir     string
	closers []func()

	// What the Given steps have set up.
	paths         []string // the fixture's files and links, as the scenario names them
	sources       contract.Sources
	env           map[string]string
	configRequest *contract.ConfigRequest

	// The last answers. Each is nil until a step has asked.
	found      *contract.LoadResult // by a load, a listing or a catalogue
	skipped    *[]contract.Skip
	resource   *resourceRead
	validation *contract.Validation
	prompt     *string
	activation *activation
	config     *contract.ConfigResult
	packages   []contract.PackageResult // all of them, in order
	catalogue  *contract.PackageCatalogue

	refresh refreshRun
	agent   agentRun

	requests []any // what the implementation was sent
}

type worldKey struct{}

// NewWorld starts a scenario that builds its fixture in dir, an absolute path
// that need not exist yet. When ctx ends, so does the step that is running.
func NewWorld(ctx context.Context, impl contract.Implementation, dir string) *World {
	return &World{ctx: ctx, impl: impl, dir: dir, env: map[string]string{}}
}

// Context returns a context in which steps find w.
func (w *World) Context(parent context.Context) context.Context {
	return context.WithValue(parent, worldKey{}, w)
}

// Close ends what the scenario opened in the implementation, and leaves the fixture.
func (w *World) Close() (err error) {
	for _, closer := range w.closers {
		err = errors.Join(err, w.try(closer))
	}
	return err
}

// as returns the implementation as the interface of a profile that it claims.
func as[I any](w *World) I {
	impl, ok := w.impl.(I)
	if !ok {
		errorf("%T claims the profile but is not a %v; give it all of that interface's methods, "+
			"and if they have pointer receivers, pass a pointer", w.impl, reflect.TypeFor[I]())
	}
	return impl
}

// call is the only way into the implementation. f may be abandoned while it
// runs, so it must not change w.
func call[Res any](w *World, f func(context.Context) (Res, error)) Res {
	res, err := guard.Call(w.ctx, f)
	if err != nil {
		// Not wrapped, so that it is never taken for a Mismatch, or for godog's "skip".
		check(errors.New(err.Error()))
	}
	w.Asked = true
	return res
}

// do is call for a method with no result.
func do(w *World, f func(context.Context) error) {
	call(w, func(ctx context.Context) (any, error) { return nil, f(ctx) })
}

// ask calls a method with a request that a failure's report will show, as in
// ask(w, as[contract.Loader](w).Load, req).
func ask[Req, Res any](w *World, method func(context.Context, Req) (Res, error), req Req) Res {
	w.requests = append(w.requests, req)
	return call(w, func(ctx context.Context) (Res, error) { return method(ctx, req) })
}

// tell is ask for a method with no result.
func tell[Req any](w *World, method func(context.Context, Req) error, req Req) {
	ask(w, func(ctx context.Context, req Req) (any, error) { return nil, method(ctx, req) }, req)
}

// aside runs f, and leaves its requests out of a failure's report.
func (w *World) aside(f func()) {
	shown := w.requests
	defer func() { w.requests = shown }()
	f()
}

// Use adds the kit's steps to a plain godog suite. Call it in the suite's
// ScenarioInitializer. Each scenario gets a [World] with a temporary folder.
func Use(sc *godog.ScenarioContext, impl contract.Implementation) {
	Register(sc)
	sc.Before(func(ctx context.Context, _ *godog.Scenario) (context.Context, error) {
		dir, err := os.MkdirTemp("", "skilltck-")
		if err != nil {
			return ctx, err
		}
		w := NewWorld(ctx, impl, filetree.Real(dir)) // loaders may report real paths
		sc.After(func(ctx context.Context, _ *godog.Scenario, _ error) (context.Context, error) {
			return ctx, errors.Join(w.Close(), os.RemoveAll(dir))
		})
		return w.Context(ctx), nil
	})
}

// From returns the World in a step's context, or nil.
func From(ctx context.Context) *World {
	w, _ := ctx.Value(worldKey{}).(*World)
	return w
}

// WriteFile adds a file to the scenario, as the step "the file … holds exactly" does.
func (w *World) WriteFile(name, content string) error {
	return w.try(func() { w.write(name, content) })
}

// Skills returns the skills that the last step to load or list them found.
func (w *World) Skills() (skills []contract.Skill, err error) {
	err = w.try(func() { skills = w.skills() })
	return skills, err
}

// Requests returns what the agent sent to its model in its last launch: the first
// request, and then the one that answers each of the model's calls.
func (w *World) Requests() ([]contract.ModelRequest, error) {
	launches := w.agent.launches
	switch {
	case !w.agent.ran:
		return nil, errNoLaunch
	case len(launches) == 0:
		return nil, fmt.Errorf("%w its requests in this scenario", ErrUnobserved)
	}
	l := launches[len(launches)-1]
	if err := w.try(func() { l.request(l.last()) }); err != nil {
		return nil, err
	}
	return l.Requests, nil
}

// Input describes the files that the scenario made and what it sent to the
// implementation, for a failure's report. The fixture's folder is written $ROOT.
func (w *World) Input() string {
	const maxFiles = 12
	var b strings.Builder
	for _, name := range w.paths[:min(len(w.paths), maxFiles)] {
		path := filepath.Join(w.dir, filepath.FromSlash(name))
		if target, err := os.Readlink(path); err == nil {
			fmt.Fprintf(&b, "link %s -> %s\n", name, filepath.ToSlash(target))
		} else if data, err := os.ReadFile(path); err == nil {
			b.WriteString(listing("file "+name, string(data)))
		}
	}
	if len(w.paths) > maxFiles {
		fmt.Fprintf(&b, "and %d more files\n", len(w.paths)-maxFiles)
	}
	for _, request := range w.requests {
		b.WriteString(describe(request))
	}
	return strings.TrimSuffix(strings.ReplaceAll(b.String(), w.dir, "$ROOT"), "\n")
}

func describe(request any) string {
	switch r := request.(type) {
	case contract.ConfigRequest:
		if r.Input != nil && !r.IsPath {
			title := "text"
			if len(r.Env) > 0 {
				title += " with the environment " + show(r.Env)
			}
			return listing(title, *r.Input)
		}
	case contract.PackageRequest:
		if r.Text != "" {
			return listing("text", r.Text)
		}
	}
	return "request " + show(request) + "\n"
}

// listing shows text line by line, or quoted where lines would hide something.
func listing(title, text string) string {
	const maxLines, maxWidth = 40, 160
	hidden := !utf8.ValidString(text) || !strings.HasSuffix(text, "\n") || strings.Contains(text, " \n") ||
		strings.ContainsAny(text, "\t\r\x00\ufeff\u00a0")
	if hidden {
		return title + ": " + plain.Cut(strconv.Quote(text), 4*maxWidth) + "\n"
	}
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	if len(lines) > maxLines {
		lines = append(lines[:maxLines], "…")
	}
	out := title + ":\n"
	for _, line := range lines {
		out += strings.TrimRight("  | "+plain.Cut(line, maxWidth), " ") + "\n"
	}
	return out
}
