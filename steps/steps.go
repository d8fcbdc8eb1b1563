// Package steps gives the kit's Gherkin phrases their meaning. It reaches an
// implementation through [contract] alone.
//
// Most programs want conformance.Run, which keeps the verdicts and takes steps of
// your own. To mix these steps into a plain godog suite instead, call [Use]. Either
// way, a step of yours gets the scenario's [World] from [From].
//
// A step gives godog nil, a [*Mismatch] when the implementation gave a wrong answer,
// [ErrUnobserved] when it does not show what is checked, or any other error when
// there is no answer to judge.
package steps

import (
	"context"
	"errors"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/cucumber/godog"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/pkg/contract"
)

// step is one phrase and its meaning.
type step struct {
	// phrase is a regular expression for the whole step, in which {name} is a
	// quoted string that holds no quote, {text} a quoted string with the
	// escapes of unescape, and {int} and {float} are numbers.
	phrase string
	// run takes a *World, then a string, int or float64 for each group of the
	// phrase, then any *godog.DocString or *godog.Table. It passes by returning.
	run any
}

// groups gives the steps that only one profile's scenarios use, and with no
// profile, those that any may use.
var groups = []struct {
	profile contract.Profile
	steps   []step
}{
	{"", slices.Concat(fixtureSteps, skillSteps, sourceSteps)},
	{contract.ProfileLoading, slices.Concat(loadingSteps, optionalSteps)},
	{contract.ProfileInventory, inventorySteps},
	{contract.ProfileValidation, validationSteps},
	{contract.ProfileActivation, activationSteps},
	{contract.ProfileConfig, slices.Concat(configSteps, configSampleSteps)},
	{contract.ProfileRefresh, slices.Concat(refreshSteps, hookSteps)},
	{contract.ProfilePackage, packageSteps},
	{contract.ProfileAgent, slices.Concat(agentSteps, agentCheckSteps, agentListingSteps)},
}

// Definition describes one step phrase.
type Definition struct {
	Phrase   string           // with placeholders such as {name}
	Pattern  *regexp.Regexp   // matches a whole step, without its keyword
	Profile  contract.Profile // empty if any profile may use it
	Argument string           // what must stand under the step: "doc string", "table", or empty for nothing

	handler any
}

// Definitions returns every step phrase. Callers share the list, and must not change it.
func Definitions() []Definition { return definitions() }

// Register adds every step to a godog scenario, whose context needs a [World].
func Register(sc *godog.ScenarioContext) {
	for _, d := range definitions() {
		sc.Step(d.Pattern, d.handler)
	}
}

// godog asks for the steps again for each scenario, so they are compiled once.
var definitions = sync.OnceValue(func() []Definition {
	placeholders := strings.NewReplacer(
		"{name}", `"([^"]*)"`,
		"{text}", `"(?P<text>.*)"`,
		"{int}", `(-?\d+)`,
		"{float}", `(\d+(?:\.\d+)?)`,
	)
	var all []Definition
	for _, g := range groups {
		for _, s := range g.steps {
			pattern := regexp.MustCompile(`(?s)^` + placeholders.Replace(s.phrase) + `$`)
			d := Definition{Phrase: s.phrase, Pattern: pattern, Profile: g.profile, Argument: argument(s.run)}
			d.handler = handler(d, reflect.ValueOf(s.run))
			all = append(all, d)
		}
	}
	return all
})

func argument(run any) string {
	switch fn := reflect.TypeOf(run); fn.In(fn.NumIn() - 1) {
	case reflect.TypeFor[*godog.DocString]():
		return "doc string"
	case reflect.TypeFor[*godog.Table]():
		return "table"
	}
	return ""
}

// handler turns run into the function that godog calls, which has a context in
// place of the World and returns an error.
func handler(d Definition, run reflect.Value) any {
	in := slices.Collect(run.Type().Ins())
	in[0] = reflect.TypeFor[context.Context]()
	signature := reflect.FuncOf(in, []reflect.Type{reflect.TypeFor[error]()}, false)
	return reflect.MakeFunc(signature, func(args []reflect.Value) []reflect.Value {
		err := d.call(From(args[0].Interface().(context.Context)), run, slices.Clone(args))
		return []reflect.Value{reflect.ValueOf(&err).Elem()}
	}).Interface()
}

func (d Definition) call(w *World, run reflect.Value, args []reflect.Value) error {
	if w == nil {
		return errors.New("the scenario's context has no World")
	}
	err := w.try(func() {
		args[0] = reflect.ValueOf(w)
		for i, name := range d.Pattern.SubexpNames() {
			if name == "text" {
				args[i] = reflect.ValueOf(unescape(args[i].String()))
			}
		}
		if d.Profile == contract.ProfileRefresh {
			w.refresh.steps = append(w.refresh.steps, func() { run.Call(args) })
		}
		run.Call(args)
	})
	if err == nil && !w.Tolerant {
		return w.Unobserved
	}
	return err
}

// maxRepeat bounds the bytes that the {N*text} of one text may stand for.
const maxRepeat = 64 << 20

var (
	repeat = lazy.Regexp(`\{(\d+)\*([^{}]+)\}`)
	escape = lazy.Regexp(`\\(?:[nrt\\"]|x[[:xdigit:]]{2}|u[[:xdigit:]]{4})`)
)

// expand writes each {N*text} out as N copies of text.
func expand(s string) string {
	left := maxRepeat
	return repeat().ReplaceAllStringFunc(s, func(match string) string {
		parts := repeat().FindStringSubmatch(match)
		n, err := strconv.Atoi(parts[1])
		if err != nil || n > left/len(parts[2]) {
			errorf("%s stands for more than %d MiB", match, maxRepeat>>20)
		}
		left -= n * len(parts[2])
		return strings.Repeat(parts[2], n)
	})
}

// unescape reads \n, \r, \t, \\, \", \xHH (one byte), \uHHHH and {N*text}, for
// the bytes that Gherkin cannot show. Any other backslash stays.
func unescape(s string) string {
	return expand(escape().ReplaceAllStringFunc(s, func(match string) string {
		if text, err := strconv.Unquote(`"` + match + `"`); err == nil {
			return text
		}
		return match // half a surrogate pair
	}))
}

// splitList reads "a, b" as its items, and "" as none.
func splitList(s string) []string {
	return slice.Filter(slice.Map(strings.Split(s, ","), strings.TrimSpace), func(item string) bool { return item != "" })
}

// records reads a table whose header has some of the given columns.
func records(table *godog.Table, columns ...string) (rows []map[string]string) {
	if table == nil {
		panic(stop{errors.New("the step needs a table")})
	}
	header := table.Rows[0].Cells
	for _, cell := range header {
		if !slices.Contains(columns, cell.Value) {
			errorf("unknown column %q; the columns are %s", cell.Value, strings.Join(columns, ", "))
		}
	}
	for _, row := range table.Rows[1:] {
		record := map[string]string{}
		for i, cell := range row.Cells {
			record[header[i].Value] = cell.Value
		}
		rows = append(rows, record)
	}
	return rows
}
