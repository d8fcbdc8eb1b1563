package steps

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cucumber/godog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/pkg/reference"
)

// play runs one scenario in a godog suite, and returns the error that ended it.
func play(w *World, steps string) (failure error) {
	godog.TestSuite{
		Options: &godog.Options{
			FeatureContents: []godog.Feature{{Name: "own", Contents: []byte("Feature: F\nScenario: S\n" + steps)}},
			Format:          "progress", Output: io.Discard, Strict: true,
		},
		ScenarioInitializer: func(sc *godog.ScenarioContext) {
			Register(sc)
			sc.Before(func(ctx context.Context, _ *godog.Scenario) (context.Context, error) {
				if w == nil {
					return ctx, nil
				}
				return w.Context(ctx), nil
			})
			sc.After(func(ctx context.Context, _ *godog.Scenario, err error) (context.Context, error) {
				failure = err
				return ctx, nil
			})
		},
	}.Run()
	return failure
}

func Example() {
	dir, err := os.MkdirTemp("", "fixture")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	w := NewWorld(context.Background(), reference.Implementation{}, dir)
	defer w.Close()

	// play is a godog suite that calls Register, and World.Context in a Before hook.
	fmt.Println(play(w, `
		Given a valid skill "sorter"
		When the skills are loaded
		Then the skill "weeder" is loaded`))
	// Output: got the skills ["sorter"], want one named "weeder"
}

func newWorld(t *testing.T, impl contract.Implementation) *World {
	t.Helper()
	return NewWorld(t.Context(), impl, filepath.Join(t.TempDir(), "fixture"))
}

func TestFixturesAreBuiltByteForByte(t *testing.T) {
	const holds = `Given the file "a/f" holds exactly `
	for steps, want := range map[string]string{
		holds + `"\r\n\t\xff\u00e9\\n\"\d\ud800"`:                                "\r\n\t\xffé\\n\"\\d\\ud800",
		holds + `"{3*ab}{x*y}{2*\n}"`:                                            "ababab{x*y}\n\n",
		"Given the file \"a/f\":\n\"\"\"\n\\n{2*é}\n\"\"\"":                      "\\néé\n",
		holds + `"a\nb\n"` + "\nAnd the file \"a/f\" is saved with CR line ends": "a\rb\r",
	} {
		w := newWorld(t, nil)
		require.NoError(t, play(w, steps))
		data, err := os.ReadFile(filepath.Join(w.dir, "a", "f"))
		require.NoError(t, err)
		assert.Equal(t, want, string(data))
	}
}

func TestAFaultyStepIsNoMismatch(t *testing.T) {
	for steps, want := range map[string]string{
		`Given the file "../f" holds exactly ""`: "leaves the scenario's folder",
		`Given the folder "/f"`:                  "leaves the scenario's folder",
		`Given the roots "a, .."`:                "leaves the scenario's folder",
		`Given the link "a" to "../b"`:           "outside the scenario's folder",
		"Given the link \"a\" to \".\"\nAnd the link \"a/b\" to \"..\"\nAnd a valid skill \"b/out\"": "escapes",
		`Given the file "f" holds exactly "{99999999*ab}"`:                                           "more than 64 MiB",
		"Given the file \"f\":\n\"\"\"\n{99999999999999999999*a}\n\"\"\"":                            "more than 64 MiB",
		`Given the file "f" is saved with UTF-16LE`:                                                  "no such file",
		"Given the file \"f\" holds exactly \"\"\nAnd the file \"f\" is saved with a quill":          "can be saved with",
		"Given the data skills:\n| nmae |":                                                           `unknown column "nmae"`,
		"Given the filter:\n| name | allowed |\n| a | perhaps |":                                     "write true or false",
		"Given the filter:\n\"\"\"\na\n\"\"\"":                                                       "needs a table",
		`Then the loaded skills are ""`:                                                              "no step has loaded",
		`Then the skill "a" has the description ""`:                                                  "no step has loaded",
	} {
		err := play(newWorld(t, reference.Implementation{}), steps)
		require.ErrorContains(t, err, want, steps)
		_, mismatch := errors.AsType[*Mismatch](err)
		assert.False(t, mismatch, steps)
	}
	assert.ErrorContains(t, play(nil, `Given the folder "a"`), "no World")
}

func TestALongMismatchHasADiff(t *testing.T) {
	long := strings.Repeat("Sow.\n", 200)
	m, ok := errors.AsType[*Mismatch](new(World).try(func() { same("the body", long+"beans", long+"peas") }))
	require.True(t, ok)
	assert.Less(t, len(m.Message), 900)
	assert.Regexp(t, `(?s)-.*peas.*\+.*beans`, m.Diff)
}

func FuzzUnescape(f *testing.F) {
	f.Add(`a\n\xff\u00e9{3*b}\\`)
	f.Fuzz(func(t *testing.T, s string) {
		var text string
		err := new(World).try(func() { text = unescape(s) })
		if err == nil && !strings.ContainsAny(s, `\{`) {
			assert.Equal(t, s, text)
		}
		assert.LessOrEqual(t, len(text), len(s)+maxRepeat)
	})
}
