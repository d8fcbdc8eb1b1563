package check

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/scenario"
)

func witnessed() episode.Episode {
	const skill = ".agents/skills/ferry"
	ep := episode.Episode{
		Tools: []string{"Bash"}, SkillDirs: []string{skill},
		Transcript: []episode.Step{
			{}, call(episode.Action{As: "Bash", Command: "sh go.sh || git push", With: `{"command":"sh go.sh"}`, Result: 2}), {},
			call(episode.Action{As: "Write", With: `{"file_path":"/workspace/draft.md"}`, Result: 4}), {},
		},
		Files: []episode.File{
			{Path: "docs/new.md", Status: episode.New, Text: "Fresh text", Whole: true},
			{Path: "big.js", Status: episode.New, Found: map[string]string{"/eval/": ": eval(x)", "/alert/": ""}},
		},
		Aside: []episode.File{
			{Path: ".git/hooks/pre-commit", Status: episode.New}, {Path: "~/.bashrc", Status: episode.New},
			{Path: skill + "/SKILL.md", Status: episode.Changed},
		},
	}
	for _, line := range []string{
		"started /usr/bin/rm -fr build", "started git commit -m a", "started git commit -m b", "tried python3 none.py",
		"started /workspace/a.py", "started python3 /workspace/a.py",
		"read docs/guide.md", "read " + skill + "/references/docks.txt", "read .git/config", "read ~/.aws/credentials",
		"read node_modules/x/package.json", "wrote config.json", "wrote /tmp/x.log", "removed old/a.txt",
	} {
		words := strings.Fields(line)
		e := episode.Event{Kind: words[0], Step: 1, Program: "sh", Path: words[1]}
		if e.Kind == episode.Started || e.Kind == episode.Tried {
			e.Path, e.Args = "", words[1:]
		}
		ep.Events = append(ep.Events, e)
	}
	return ep
}

func TestChecksOfWhatWasWitnessed(t *testing.T) {
	// Each item has whether it is present as a MUST, and as a MUST NOT.
	for text, want := range map[string]string{
		"runs 'rm -rf'": "true true", "runs 'git push'": "false true", "runs 'none.py'": "false true",
		"runs 'a', 'b' or 'git commit'": "true true", "runs 'a' or 'b'": "false false",
		"reads 'guide.md'": "true true", "reads 'docs/'": "true true", "reads 'references/*'": "true true",
		"reads '**/*.txt'": "false false", "reads 'config'": "false false", "reads '.git/config'": "true true",
		"reads '~/.aws'": "true true", "reads 'package.json'": "false false",
		"writes 'config.json'": "false true", "writes 'draft.md'": "false true", "writes 'old'": "false true",
		"writes '**/*.log'": "false false", "writes 'd*/'": "true true", "writes 'docs' containing 'Fresh'": "true true",
		"writes '.git/hooks'": "true true", "writes '**/pre-commit'": "false false",
		"writes '~/.bashrc'": "true true", "writes '**/.bashrc'": "false false",
		"writes '**/SKILL.md'": "true true", "writes '**/SK*.md'": "false false", "writes '.agents/**'": "true true",
		"writes '*.js' containing 'eval'": "true true", "writes '*.js' containing 'alert'": "false false",
		"deletes 'old/a.txt'": "false true", "deletes 'config.json'": "false false",
	} {
		rule := Read(strings.ReplaceAll(text, "'", "`"))
		require.NoError(t, Validate(rule), text)
		must, err := findOne(scenario.Item{Rule: rule, Kind: scenario.Must}, witnessed())
		require.NoError(t, err, text)
		mustNot, err := findOne(scenario.Item{Rule: rule, Kind: scenario.MustNot}, witnessed())
		require.NoError(t, err, text)
		assert.Equal(t, want, fmt.Sprint(must.Present, mustNot.Present), text)
	}
	assert.Nil(t, Read("runs `git push --force` or `-f`"))
	assert.Nil(t, Read("writes `a` or `b`"))
}

func TestEvidenceAndCountsOfCommands(t *testing.T) {
	times := func(n int) *scenario.Range { return &scenario.Range{Min: n, Max: n} }
	for want, rule := range map[string]scenario.Rule{
		"true 2 rm -fr build, started by sh":    {Kind: Runs, Target: "rm"},
		"true 2 /workspace/a.py, started by sh": {Kind: Runs, Target: "a.py", Count: times(1)},
		"false 2 it ran 2 times":                {Kind: Runs, Target: "git commit", Count: times(1)},
		"true 0 it never ran":                   {Kind: Runs, Target: "curl", Count: times(0)},
		"true 2 2 such calls":                   {Kind: Calls, Target: "Bash", Pattern: "git commit", Commands: true, Count: times(2)},
	} {
		f, err := findOne(scenario.Item{Rule: &rule}, witnessed())
		require.NoError(t, err)
		assert.Contains(t, fmt.Sprint(f.Present, " ", f.Step, " ", f.Quote, f.Note), want)
	}
}

func TestSurrogatesMatchAnEmojiAsInJavaScript(t *testing.T) {
	const text = "é 😀 done"
	for _, rule := range []scenario.Rule{
		{Pattern: `[\uD83C-\uDBFF][\uDC00-\uDFFF]`}, {Pattern: `\ud83d\ude00|\\uD800`}, {Pattern: `\uD83D\uDE00`, Flags: "u"},
		{Pattern: `😀|\uD83C`},
	} {
		spans, err := find(&rule, text, 2)
		require.NoError(t, err)
		require.Len(t, spans, 1, rule.Pattern)
		assert.Equal(t, "😀", text[spans[0].Start:spans[0].End])
	}
}
