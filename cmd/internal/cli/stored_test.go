package cli

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// Each script holds files that the binary of one release wrote. $MODEL is the
// address of a [storedModel], for the runs that must write the same files anew.
func TestWhatReleasesStoredStillOpens(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(storedModel))
	t.Cleanup(server.Close)
	params := scriptParams(t, "stored")
	params.UpdateScripts = false // what a release stored is never rewritten
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("MODEL", server.URL)
		return setup(env)
	}
	params.Cmds["keeps"] = keeps
	params.Cmds["keeps-folder"] = keepsFolder
	params.Cmds["keeps-episodes"] = keepsEpisodes
	params.Cmds["keeps-runs"] = keepsRuns
	testscript.Run(t, params)
}

// "keeps OLD NEW [KEY…]" checks that each field of the JSON file OLD has the same
// value in NEW, which may have more fields. Fields named KEY may differ in value.
func keeps(ts *testscript.TestScript, _ bool, args []string) {
	released, current := readJSON[any](ts, args[0]), readJSON[any](ts, args[1])
	if changes := changedFields("", released, current, args[2:]); len(changes) > 0 {
		ts.Fatalf("%s differs from %s:\n%s", args[1], args[0], strings.Join(changes, "\n"))
	}
}

// "keeps-folder OLD NEW [KEY…]" checks that NEW has a file of each name in OLD,
// and then each pair as "keeps" does.
func keepsFolder(ts *testscript.TestScript, _ bool, args []string) {
	released, current := fileNames(ts, args[0]), fileNames(ts, args[1])
	if slices.ContainsFunc(released, func(name string) bool { return !slices.Contains(current, name) }) {
		ts.Fatalf("the keys have changed:\nreleased: %v\nnow:      %v", released, current)
	}
	for _, name := range released {
		pair := []string{filepath.Join(args[0], name), filepath.Join(args[1], name)}
		keeps(ts, false, append(pair, args[2:]...))
	}
}

func readJSON[T any](ts *testscript.TestScript, path ...string) (value T) {
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(filepath.Join(path...))), &value))
	return value
}

// "keeps-episodes OLD NEW [KEY…]" checks that for each episode in OLD, NEW has one
// under another name that keeps its fields.
func keepsEpisodes(ts *testscript.TestScript, _ bool, args []string) {
	for _, name := range fileNames(ts, args[0]) {
		kept := func(other string) bool {
			was, is := readJSON[any](ts, args[0], name), readJSON[any](ts, args[1], other)
			return changedFields("", was, is, args[2:]) == nil
		}
		if strings.HasPrefix(name, "episode-") && !slices.ContainsFunc(fileNames(ts, args[1]), kept) {
			ts.Fatalf("no episode in %s keeps the fields of %s", args[1], name)
		}
	}
}

// "keeps-runs OLD NEW" checks each run of a report as "keeps" does. Of one that is
// an ERROR now, it checks all but the grading and the cost.
func keepsRuns(ts *testscript.TestScript, _ bool, args []string) {
	type report struct{ Scenarios []struct{ Runs []jsonObject } }
	current := readJSON[report](ts, args[1])
	for i, scenario := range readJSON[report](ts, args[0]).Scenarios {
		for j, was := range scenario.Runs {
			is := current.Scenarios[i].Runs[j]
			if is["error"] != "" {
				for _, graded := range []string{"error", "items", "verdict", "usage", "calls", "replayed_calls"} {
					delete(was, graded)
				}
			}
			if changes := changedFields("", was, is, nil); changes != nil {
				ts.Fatalf("run %d of scenario %d differs:\n%s", j, i, strings.Join(changes, "\n"))
			}
		}
	}
}

func fileNames(ts *testscript.TestScript, dir string) (names []string) {
	entries, err := os.ReadDir(ts.MkAbs(dir))
	ts.Check(err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func changedFields(path string, released, current any, free []string) (changes []string) {
	switch released := released.(type) {
	case map[string]any:
		fields, _ := current.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(released)) {
			if value, ok := fields[key]; !ok {
				changes = append(changes, path+"."+key+" is gone")
			} else if !slices.Contains(free, key) {
				changes = append(changes, changedFields(path+"."+key, released[key], value, free)...)
			}
		}
		return changes
	case []any:
		if items, ok := current.([]any); ok && len(items) == len(released) {
			for i, item := range items {
				changes = append(changes, changedFields(fmt.Sprintf("%s[%d]", path, i), released[i], item, free)...)
			}
			return changes
		}
	case string:
		if text, ok := current.(string); ok && (text == released || filepath.ToSlash(text) == released) {
			return nil
		}
	default:
		if released == current {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s was %#v, and is now %#v", path, released, current)}
}
