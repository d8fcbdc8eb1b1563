package compare_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/base/testdir"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/pkg/compare"
	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/pkg/reference"
)

// loader is a loading implementation made of one function.
type loader func(ctx context.Context, dirs []string) (contract.LoadResult, error)

func (loader) Info(context.Context) (contract.Info, error) {
	return contract.Info{Name: "toy", Version: "1.2", Profiles: []contract.Profile{contract.ProfileLoading}}, nil
}

func (l loader) Load(ctx context.Context, req contract.LoadRequest) (contract.LoadResult, error) {
	return l(ctx, req.Dirs)
}

// toy loads the files that match its patterns, and takes their lines for "key: value".
type toy struct {
	patterns  []string
	giveUp    bool // at the first file with no frontmatter
	noPlace   bool // gives no locations
	upperCase bool // calls every file SKILL.md
}

func (l toy) loader() loader {
	return func(_ context.Context, dirs []string) (result contract.LoadResult, _ error) {
		for _, dir := range dirs {
			for _, pattern := range l.patterns {
				paths, _ := filepath.Glob(filepath.Join(dir, pattern))
				for _, path := range paths {
					skill, ok := l.read(path)
					if !ok && l.giveUp {
						return contract.LoadResult{Error: "no frontmatter in " + path}, nil
					}
					if ok && !slices.ContainsFunc(result.Skills, func(s contract.Skill) bool { return s.Name == skill.Name }) {
						result.Skills = append(result.Skills, skill)
					}
				}
			}
		}
		return result, nil
	}
}

func (l toy) read(path string) (contract.Skill, bool) {
	data, _ := os.ReadFile(path)
	fields := map[string]string{}
	for line := range strings.Lines(string(data)) {
		key, value, _ := strings.Cut(line, ":")
		fields[key] = value
	}
	if l.upperCase {
		path = filepath.Join(filepath.Dir(path), "SKILL.md")
	}
	if l.noPlace {
		path = ""
	}
	return contract.Skill{Name: fields["name"], Description: fields["description"], Location: path}, strings.HasPrefix(string(data), "---")
}

var oneLevel = []string{"*/SKILL.md"}

func skill(name, description string) string {
	return "---\nname: " + name + "\ndescription: " + description + "\n---\nBody.\n"
}

func run(t *testing.T, impl contract.Implementation, paths ...string) *compare.Report {
	t.Helper()
	report, err := compare.Run(t.Context(), compare.Options{Paths: paths, Loaders: []compare.Loader{{Implementation: impl}}})
	require.NoError(t, err)
	return report
}

func results(report *compare.Report) map[string]compare.Result {
	byPath := map[string]compare.Result{}
	for _, skill := range report.Skills {
		byPath[filepath.ToSlash(skill.Location)] = skill.Results[0]
	}
	return byPath
}

func TestStatuses(t *testing.T) {
	type files = map[string]string
	type want = map[string]compare.Result
	loaded := compare.Result{Status: compare.Loaded}
	for _, c := range []struct {
		reason string
		loader toy
		files  files
		paths  []string
		want   want
	}{{
		reason: "blanks around a value are no change",
		files:  files{"a/SKILL.md": skill("a", "  Sorts.  ")},
		want:   want{"a/SKILL.md": loaded},
	}, {
		reason: "quotes left on a value are a change",
		files:  files{"a/SKILL.md": skill("a", `"Sorts."`), "b/SKILL.md": skill("'b'", "Weeds.")},
		want: want{
			"a/SKILL.md": {Status: compare.Changed, Name: "a", Description: `"Sorts."`},
			"b/SKILL.md": {Status: compare.Changed, Name: "'b'", Description: "Weeds."},
		},
	}, {
		reason: "a slip in the YAML is compared with what the author meant",
		files:  files{"a/SKILL.md": skill("a", "Sorts: beans.")},
		want:   want{"a/SKILL.md": loaded},
	}, {
		reason: "a file that holds no skill is never read as written",
		files:  files{"a/SKILL.md": "---\n---\n"},
		want:   want{"a/SKILL.md": {Status: compare.Changed}},
	}, {
		reason: "too deep is not rejected, and a rejection shows at any depth",
		files:  files{"x/a/SKILL.md": skill("a", "Sorts."), "x/b/SKILL.md": "\ufeff" + skill("b", "Weeds.")},
		want:   want{"x/a/SKILL.md": {Status: compare.NotFound, TooDeep: true}, "x/b/SKILL.md": {Status: compare.Rejected}},
	}, {
		reason: "a change shows even in a skill that is not found",
		files:  files{"x/a/SKILL.md": skill("a", "'Sorts.'")},
		want:   want{"x/a/SKILL.md": {Status: compare.NotFound, TooDeep: true, Name: "a", Description: "'Sorts.'"}},
	}, {
		reason: "depth is not blamed where the loader goes as deep",
		loader: toy{patterns: []string{"*/SKILL.md", "[^.]*/*/SKILL.md"}},
		files:  files{".x/a/SKILL.md": skill("a", "Sorts.")},
		want:   want{".x/a/SKILL.md": {Status: compare.NotFound}},
	}, {
		reason: "the loser of a clash is shadowed, if it is within reach",
		files:  files{"a/SKILL.md": skill("a", "One."), "b/SKILL.md": skill("a", "Two."), "x/a/SKILL.md": skill("a", "Three.")},
		want:   want{"a/SKILL.md": loaded, "b/SKILL.md": {Status: compare.Shadowed}, "x/a/SKILL.md": {Status: compare.NotFound, TooDeep: true}},
	}, {
		reason: "only the file that ends a listing is rejected",
		loader: toy{giveUp: true},
		files:  files{"a/SKILL.md": skill("a", "Sorts."), "b/SKILL.md": "Weeds."},
		want: want{
			"a/SKILL.md": {Status: compare.Blocked},
			"b/SKILL.md": {Status: compare.Rejected, Detail: "no frontmatter in " + filepath.Join("b", "SKILL.md")},
		},
	}, {
		reason: "without locations, each skill of the listing accounts for one file",
		loader: toy{noPlace: true},
		files:  files{"a/SKILL.md": skill("a", "Sorts."), "b/SKILL.md": skill("a", "Sorts."), "c/SKILL.md": skill(`"c"`, "Weeds.")},
		want: want{
			"a/SKILL.md": loaded, "b/SKILL.md": {Status: compare.Shadowed},
			"c/SKILL.md": {Status: compare.Changed, Name: `"c"`, Description: "Weeds."},
		},
	}, {
		reason: "a skill that is named itself counts as installed alone, and once",
		files:  files{"x/a/SKILL.md": skill("a", "Sorts."), "x/b/SKILL.md": skill("a", "Weeds.")},
		paths:  []string{"x/a", "x/b/SKILL.md", "x/a/SKILL.md"},
		want:   want{"x/a/SKILL.md": loaded, "x/b/SKILL.md": loaded},
	}, {
		reason: "a file that is reached by a link and by its own path is one skill",
		files:  files{"store/a/SKILL.md": skill("a", "Sorts."), "skills/a": "-> ../store/a", "skills/gone": "-> nowhere"},
		paths:  []string{"skills", "store"},
		want:   want{"skills/a/SKILL.md": loaded},
	}, {
		reason: "a broken link cannot be loaded",
		files:  files{"a/SKILL.md": "-> nowhere.md"},
		want:   want{"a/SKILL.md": {Status: compare.Rejected}},
	}, {
		reason: "skill.md is the same file under either name",
		loader: toy{patterns: []string{"*/skill.md"}, upperCase: true},
		files:  files{"a/skill.md": skill("a", "Sorts.")},
		want:   want{"a/skill.md": loaded},
	}} {
		t.Run(c.reason, func(t *testing.T) {
			testdir.Enter(t, c.files)
			if c.loader.patterns == nil {
				c.loader.patterns = oneLevel
			}
			if c.paths == nil {
				c.paths = []string{"."}
			}
			report := run(t, c.loader.loader(), c.paths...)
			assert.Equal(t, c.want, results(report))
			assert.Empty(t, report.Loaders[0].AlsoLoaded)
		})
	}
}

func TestSavedFormsReadAsTheCleanFile(t *testing.T) {
	clean := skill("a", "Sorts café seeds.")
	for how, text := range map[string]string{
		"CRLF":   strings.ReplaceAll(clean, "\n", "\r\n"),
		"BOM":    string(textfile.Encode(clean, textfile.UTF8BOM)),
		"UTF-16": string(textfile.Encode(clean, textfile.UTF16LE)),
	} {
		t.Run(how, func(t *testing.T) {
			testdir.Enter(t, map[string]string{"a/SKILL.md": text})
			report := run(t, reference.Implementation{}, ".")
			assert.Equal(t, "Sorts café seeds.", report.Skills[0].Description)
			assert.Equal(t, 0, report.ExitCode())
		})
	}
}

func TestReport(t *testing.T) {
	testdir.Enter(t, map[string]string{"a/SKILL.md": skill("a", "Sorts."), "b/SKILL.md": "Weeds.", "notes.md": skill("notes", "Notes.")})
	stage := t.TempDir()
	t.Setenv("TMPDIR", stage)
	here, err := os.Getwd()
	require.NoError(t, err)

	report, err := compare.Run(t.Context(), compare.Options{Paths: []string{"."}, Loaders: []compare.Loader{
		{Name: "eager", Implementation: toy{patterns: []string{"*/SKILL.md", "*.md"}}.loader()},
		{Name: "brittle", Implementation: toy{patterns: oneLevel, giveUp: true}.loader()},
	}})
	require.NoError(t, err)
	assert.Equal(t, []compare.Summary{{
		Name: "eager", Implementation: "toy", Version: "1.2", AlsoLoaded: []string{filepath.Join(here, "notes.md")},
		Counts: map[compare.Status]int{compare.Loaded: 1, compare.Rejected: 1},
	}, {
		Name: "brittle", Implementation: "toy", Version: "1.2", Refusal: "no frontmatter in " + filepath.Join(here, "b", "SKILL.md"),
		Counts: map[compare.Status]int{compare.Blocked: 1, compare.Rejected: 1},
	}}, report.Loaders)
	assert.Equal(t, []compare.Result{{Loader: "eager", Status: compare.Loaded}, {Loader: "brittle", Status: compare.Blocked}}, report.Skills[0].Results)
	assert.Contains(t, report.Skills[1].Fault, "no frontmatter")
	assert.Equal(t, 1, report.ExitCode())

	left, err := os.ReadDir(stage)
	require.NoError(t, err)
	assert.Empty(t, left, "the copies are removed")
}

// claims is an implementation with no Load.
type claims struct {
	profile contract.Profile
	err     error
}

func (c claims) Info(context.Context) (contract.Info, error) {
	return contract.Info{Profiles: []contract.Profile{c.profile}}, c.err
}

// pool hands out one instance, or an error.
type pool struct {
	loader
	err  error
	held *atomic.Int32
}

func (p pool) Acquire(context.Context) (contract.Implementation, func(), error) {
	if p.err != nil {
		return nil, nil, p.err
	}
	p.held.Add(1)
	return toy{patterns: oneLevel}.loader(), func() { p.held.Add(-1) }, nil
}

func TestAPoolServesThroughItsInstances(t *testing.T) {
	testdir.Enter(t, map[string]string{"a/SKILL.md": skill("a", "Sorts.")})
	p := pool{held: new(atomic.Int32)}
	assert.Equal(t, 0, run(t, p, ".").ExitCode())
	assert.Zero(t, p.held.Load())
}

func TestABrokenLoaderIsNoVerdictOnASkill(t *testing.T) {
	for message, impl := range map[string]contract.Implementation{
		"out of memory": loader(func(context.Context, []string) (contract.LoadResult, error) {
			return contract.LoadResult{}, errors.New("out of memory")
		}),
		"panicked: oops": loader(func(context.Context, []string) (contract.LoadResult, error) { panic("oops") }),
		"cannot start":   pool{err: errors.New("cannot start")},
		"is not a":       claims{profile: contract.ProfileLoading},
	} {
		t.Run(message, func(t *testing.T) {
			testdir.Enter(t, map[string]string{"a/SKILL.md": skill("a", "Sorts.")})
			report, err := compare.Run(t.Context(), compare.Options{Paths: []string{"."}, Loaders: []compare.Loader{
				{Name: "broken", Implementation: impl}, {Name: "sound", Implementation: reference.Implementation{}},
			}})
			require.NoError(t, err)
			assert.Contains(t, report.Loaders[0].Error, message)
			assert.Equal(t, []compare.Result{{Loader: "broken", Status: compare.Error}, {Loader: "sound", Status: compare.Loaded}}, report.Skills[0].Results)
			assert.Equal(t, 2, report.ExitCode())
		})
	}
}

func TestALoaderThatKeepsHangingIsGivenUp(t *testing.T) {
	files := map[string]string{}
	var paths []string
	for _, name := range strings.Fields("a b c d e f") {
		files[name+"/SKILL.md"], paths = skill(name, "Sorts."), append(paths, name)
	}
	testdir.Enter(t, files)
	var calls atomic.Int32
	hangs := loader(func(ctx context.Context, _ []string) (contract.LoadResult, error) {
		calls.Add(1)
		<-ctx.Done()
		return contract.LoadResult{}, ctx.Err()
	})
	report, err := compare.Run(t.Context(), compare.Options{Paths: paths, Loaders: []compare.Loader{{Implementation: hangs}}, Timeout: 300 * time.Millisecond})
	require.NoError(t, err)
	assert.EqualValues(t, 3, calls.Load())
	assert.Equal(t, map[compare.Status]int{compare.Error: 6}, report.Loaders[0].Counts)
	assert.Contains(t, report.Loaders[0].Error, "timed out after 300ms")
}

func TestAnErrorOnTheControlSkillIsNotTakenForDepth(t *testing.T) {
	testdir.Enter(t, map[string]string{"x/a/SKILL.md": skill("a", "Sorts.")})
	calls := 0
	report := run(t, loader(func(ctx context.Context, dirs []string) (contract.LoadResult, error) {
		if calls++; calls == 3 {
			return contract.LoadResult{}, errors.New("gone")
		}
		return toy{patterns: oneLevel}.loader()(ctx, dirs)
	}), ".")
	assert.Equal(t, compare.Result{Status: compare.Error, Detail: "gone"}, report.Skills[0].Results[0])
}

func TestRefusals(t *testing.T) {
	testdir.Enter(t, map[string]string{"skills/a/SKILL.md": skill("a", "Sorts."), "empty/notes.md": "Notes."})
	sound := compare.Loader{Name: "sound", Implementation: reference.Implementation{}}
	with := func(paths ...string) compare.Options {
		return compare.Options{Paths: paths, Loaders: []compare.Loader{sound}}
	}
	of := func(loaders ...compare.Loader) compare.Options {
		return compare.Options{Paths: []string{"skills"}, Loaders: loaders}
	}
	for message, options := range map[string]compare.Options{
		"no loader":                       of(),
		`two loaders are named "sound"`:   of(sound, sound),
		"does not claim the loading":      of(compare.Loader{Implementation: claims{profile: contract.ProfileConfig}}),
		"the loader mute: no answer":      of(compare.Loader{Name: "mute", Implementation: claims{err: errors.New("no answer")}}),
		"cannot be negative":              {Timeout: -1},
		"no SKILL.md":                     with("empty"),
		"missing":                         with("skills", "missing"),
		"neither a folder nor a SKILL.md": with("empty/notes.md"),
	} {
		_, err := compare.Run(t.Context(), options)
		assert.ErrorContains(t, err, message)
	}

	ctx, cancel := context.WithCancel(t.Context())
	_, err := compare.Run(ctx, of(compare.Loader{Implementation: loader(func(context.Context, []string) (contract.LoadResult, error) {
		cancel()
		return contract.LoadResult{}, nil
	})}))
	assert.ErrorIs(t, err, context.Canceled)

	t.Setenv("TMPDIR", "missing")
	_, err = compare.Run(t.Context(), with("skills"))
	assert.ErrorContains(t, err, "cannot make a folder")
}
