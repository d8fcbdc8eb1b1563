package config

import (
	"path/filepath"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/skilltck/conformance/internal/base/testdir"
	"github.com/skilltck/conformance/internal/base/yamldoc"
)

// samples are files, each with the start of its fault.
var samples = map[string]string{
	"":                                     "",
	"\ufeffversion: 1\r\n\r\ndoctor:\r\n":  "",
	"exclude: vendor\ndoctor: {ignore: }":  "",
	"doctor: {target: all, strict: true}":  "",
	"test: {model: 'openai:a/b:7b'}":       "",
	"test: {judge: claude, timeout: 1m3s}": "",
	"test: {cache: a/b, min-pass-rate: 1}": "",

	"test: {against: origin/main, max-cost: 2.5}":                                  "",
	"prices: {'openai:Qwen3': {input: 0, cached: 0.1, cache-write: 1, output: 2}}": "",

	"test: {max-cost: $2}":                "1:18: max-cost is not an amount",
	"prices: {m: {input: -1, output: 1}}": "1:21: input is not an amount",
	"prices: {m: {input: 1}}":             "1:10: this price has no output",
	"prices: {m: 3}":                      "1:10: this price has no input",
	"prices: [3]":                         "1:9: prices must be a mapping",

	"version: 2\nlater: key":             "1:10: this skilltck reads only version 1",
	"- doctor":                           "1:1: the file must be a mapping, not a list",
	"doctor: [":                          "1:",
	"version: 1\ndocter: {}":             `2:1: the file has the unknown key "docter" (fix: did you mean doctor?)`,
	"test:\n  max_calls: 3":              `2:3: test has the unknown key "max_calls" (fix: did you mean max-calls?)`,
	"doctor:\n  fix: true":               `2:3: doctor has the unknown key "fix" (fix: the nearest is sarif; the keys here are target,`,
	"doctor: {strict: yes}":              "1:18: strict is not a boolean",
	"doctor: {target: 'claude,codex'}":   "1:18: target is not one name",
	"doctor: {ignore: [[a]]}":            "1:19: ignore has a list where one value belongs",
	"test: {trials: 0}":                  "1:16: trials is not a whole number",
	"test: {trials: [3]}":                "1:16: trials has a list",
	"test: {timeout: 30}":                "1:17: timeout is not a length of time",
	"test: {min-pass-rate: 90}":          "1:23: min-pass-rate is not a number from 0 to 1",
	"test: {model: 'command:sh x'}":      "1:15: model cannot be a command",
	"test: {judge: ' Command:x'}":        "1:15: judge cannot be a command",
	"test: {model: 'openai:http://x'}":   "1:15: model is not the name of a model",
	"test: {model: 'claude:--settings'}": "1:15: model is not the name of a model",
	"test: {base-url: 'http://x.test'}":  "1:8: base-url cannot be set in this file",
	"test: {judge_base_url: x}":          "1:8: judge_base_url cannot be set in this file",
	"test: {agent: builtin}":             "",
	"test: {agent: ./mine.yaml}":         "1:15: agent cannot be a preset file",
	"test: {sandbox: none}":              "1:8: sandbox cannot be set in this file",
	"test: {allow-network: true}":        "1:8: allow-network cannot be set in this file",
	"test: {html: ../page.html}":         "1:14: html names a path outside",
	"test: {include: [a, ../b]}":         "1:21: include names a path outside",
	"test: {skill: /etc}":                "1:15: skill names a path outside",
	"test: {junit: .git/config}":         "1:15: junit names a path outside",
}

func TestRead(t *testing.T) {
	for text, fault := range samples {
		testdir.Enter(t, map[string]string{FileName: text})
		_, err := Find()
		if fault == "" {
			assert.NoError(t, err, text)
		} else {
			assert.ErrorContains(t, err, FileName+":"+fault, text)
		}
	}
}

func TestAPathCannotLeaveThroughASymlink(t *testing.T) {
	testdir.Enter(t, map[string]string{
		"repo/out": "-> ..", "repo/hooks": "-> .git", "repo/.git/config": "", "repo/dangling": "-> ../new",
		"repo/" + FileName: "test:\n  html: out/new/page.html\n  junit: hooks/config\n  cache: dangling\n",
	})
	t.Chdir("repo")
	_, err := Find()
	for _, key := range []string{"html", "junit", "cache"} {
		assert.ErrorContains(t, err, key+" names a path outside")
	}
}

func TestFindStopsAtTheRootOfTheRepository(t *testing.T) {
	testdir.Enter(t, map[string]string{FileName: "wrong: 1", "repo/.git": "", "repo/a/b/c": "", "other/skilltck.yml": ""})
	t.Chdir("repo/a/b")
	file, err := Find()
	require.NoError(t, err)
	assert.Nil(t, file.Skip())

	t.Chdir("../../../other")
	_, err = Find()
	assert.EqualError(t, err, "skilltck.yml is not read; rename it to skilltck.yaml")
}

func TestFlagsWinAndPathsStartAtTheFile(t *testing.T) {
	testdir.Enter(t, map[string]string{
		FileName: "test: {trials: 3, concurrency: 010, cache: rec, html: a.html, replay: false, run: ['a,b', c]}\ndoctor: {strict: true}",
		"a/file": "",
	})
	t.Chdir("a")
	cmd := &cobra.Command{}
	flags := cmd.Flags()
	trials, concurrency, run := flags.Int("trials", 1, ""), flags.Int("concurrency", 1, ""), flags.StringArray("run", nil, "")
	cache, html := flags.String("cache", "", ""), flags.String("html", "", "")
	flags.Bool("dry-run", false, "")
	flags.Bool("replay", false, "")
	cmd.MarkFlagsMutuallyExclusive("dry-run", "html")
	require.NoError(t, flags.Parse([]string{"--trials", "5", "--dry-run"}))

	file, err := Find()
	require.NoError(t, err)
	require.NoError(t, file.Apply("test", flags))
	assert.Equal(t, []any{5, 10, filepath.Join("..", "rec"), "", []string{"a,b", "c"}}, []any{*trials, *concurrency, *cache, *html, *run})
	assert.False(t, flags.Changed("replay"))
	assert.ErrorContains(t, file.Apply("doctor", flags), FileName+":2: no such flag")
}

func TestSkip(t *testing.T) {
	testdir.Enter(t, map[string]string{FileName: "exclude: ['vendor/**', ./a/old/, '**/draft-*']", "a/file": ""})
	t.Chdir("a")
	file, err := Find()
	require.NoError(t, err)
	absolute, err := filepath.Abs("old")
	require.NoError(t, err)
	for path, want := range map[string]bool{
		"../vendor": true, "../vendor/x/SKILL.md": true, "old": true, absolute: true, "b/draft-1": true,
		"vendor": false, "older": false, "../../elsewhere/draft-1": false,
	} {
		assert.Equal(t, want, file.Skip()(path), path)
	}

	testdir.Enter(t, map[string]string{FileName: "exclude:\n  - 'a/[b'\n  - '!c'"})
	_, err = Find()
	assert.ErrorContains(t, err, `:2:5: "a/[b" is not a pattern`)
	assert.ErrorContains(t, err, `:3:5: "!c" is not a pattern`)
}

func TestAFileOfVersion1Opens(t *testing.T) {
	t.Chdir("testdata/v1")
	file, err := Find()
	require.NoError(t, err)
	assert.Equal(t, []string{"vendor/**"}, file.exclude)
	assert.Equal(t, []setting{
		{"doctor", "target", []string{"claude", "codex"}, 3}, {"doctor", "ignore", []string{"body-length"}, 3},
		{"test", "model", []string{"anthropic:claude-sonnet-5-5"}, 4}, {"test", "trials", []string{"3"}, 4},
	}, file.settings)
}

// staysHarmless holds any text that is accepted to the package's promise.
func staysHarmless(t require.TestingT, dir, text string) {
	root, faults := yamldoc.Parse(text)
	if faults != nil {
		return
	}
	r := reader{File: &File{path: FileName, dir: dir}}
	r.top(root)
	for _, s := range r.settings {
		assert.NotContains(t, reserved, s.flag)
		for _, value := range s.values {
			if r.Faults == nil && (s.flag == "model" || s.flag == "judge") {
				assert.NotRegexp(t, `(?i)^\s*command|://`, value)
			}
			if r.Faults == nil && s.flag == "html" {
				assert.True(t, filepath.IsLocal(value), value)
			}
		}
	}
}

func TestNoFileNamesACommandOrLeavesItsFolder(t *testing.T) {
	dir := t.TempDir()
	entry := `(model|judge|html|sandbox|base-url): ["']?( |command|COMMAND|openai|claude|:|/|\.\.|a|://|\\t){1,5}["']?`
	rapid.Check(t, func(t *rapid.T) { staysHarmless(t, dir, "test:\n  "+rapid.StringMatching(entry).Draw(t, "entry")) })
}

func FuzzRead(f *testing.F) {
	for text := range samples {
		f.Add(text)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) { staysHarmless(t, dir, text) })
}
