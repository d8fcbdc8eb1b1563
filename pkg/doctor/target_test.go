package doctor

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/skilltck/conformance/internal/agent/facts"
	"github.com/skilltck/conformance/internal/base/testdir"
)

func sorterWith(head, body string) files {
	return files{"skills/sorter/SKILL.md": "---\nname: sorter\ndescription: Sorts.\n" + head + "---\n" + body + "\n"}
}

func described(description string) files {
	return files{"skills/sorter/SKILL.md": skillText("sorter", description)}
}

// madeUp holds the facts of agents that no release will change.
var madeUp = map[string]string{
	"plain": `"folders": [".agents/skills"], "hides": true, "drops": ["byte-order-mark", "name is a number"],
		"listing": {"descriptions": true}, "body": {"frontmatter": true, "limits": [
		{"unit": "bytes", "most": 51186, "keeps": 51151}, {"unit": "lines", "most": 2000, "keeps": 2000}]}`,
	"fussy": `"user_folders": [".config/agents/skills"], "drops": ["metadata.* is a list"], "listing": {"descriptions": true},
		"body": {"limits": [{"unit": "bytes", "per_line": true, "most": 2000, "keeps": 2000}]}`,
	"terse": `"folders": [".agents/skills"], "drops": ["byte-order-mark"],
		"body": {"description": true, "limits": [{"unit": "characters", "most": 7908, "keeps": 3925, "end": true}]}`,
	"curt": `"listing": {"descriptions": true, "longest": 60}`,
	"brief": `"listing": {"descriptions": true, "longest": 250},
		"body": {"masks": true, "limits": [{"unit": "bytes", "most": 30000, "keeps": 2000}]}`,
}

// targetsFor splits names at commas, and writes a preset file for each made-up one.
func targetsFor(t *testing.T, names string) (targets []string) {
	t.Helper()
	for name := range strings.FieldsFuncSeq(names, func(r rune) bool { return r == ',' }) {
		if rest, ok := madeUp[name]; ok {
			text := fmt.Sprintf(`{"format": 1, "name": %q, "version": "1.0", "depth": 4, %s}`, name, rest)
			name = filepath.Join(t.TempDir(), name)
			require.NoError(t, os.WriteFile(name+".facts.json", []byte(text), 0o644))
			name += ".yaml"
			require.NoError(t, os.WriteFile(name, nil, 0o644))
		}
		targets = append(targets, name)
	}
	return targets
}

func TestTargets(t *testing.T) {
	long := "# Start\n" + strings.Repeat("Sow.\n", 100) + "## Rollback\n```\n# a comment\n```\n" + strings.Repeat(strings.Repeat("種", 99)+"\n", 90)
	many := files{}
	for i := range 60 {
		many[fmt.Sprintf("skills/s%d/SKILL.md", i)] = skillText(fmt.Sprint("s", i), fmt.Sprint(i, strings.Repeat(" Sorts.", 100)))
	}
	twoPlugins := files{}
	for _, path := range slices.Sorted(maps.Keys(many))[:30] {
		plugin := fmt.Sprint("p", len(path)%2, path[len(path)-10]%2)
		twoPlugins[plugin+"/.claude-plugin/plugin.json"], twoPlugins[plugin+"/"+path] = "{}", many[path]
	}
	sorter := skillText("sorter", "Sorts.")
	for reason, tc := range map[string]struct {
		targets string
		tree    files
		want    []string
	}{
		"a cause gains its consequence": {"plain, Claude,terse", files{"sorter/SKILL.md": "\ufeff" + sorter}, []string{`error file-bom: .*; plain [\d.]+ and terse [\d.]+ drop the skill`}},
		"a row of dashes is text":       {"vibe", files{"sorter/SKILL.md": "------8018\n" + sorter}, []string{"frontmatter-late.*vibe .* drops"}},
		"a valid file can be dropped":   {"copilot", sorterWith("argument-hint: [tray]\n", "Sow."), []string{`:4 error agent-drops: .*argument-hint is a list.*copilot .* drops`}},
		"a target that does not mind":   {"claude", sorterWith("argument-hint: a\nallowed-tools: [Read]\nmetadata: {a: [b]}\n", "Sow."), nil},
		"one that does":                 {"fussy", sorterWith("metadata: {a: [b]}\n", "Sow."), []string{"error metadata-value.*fussy"}},

		"a key that some agent reads is said once": {"", files{"a/SKILL.md": skillText("a", "Sows.\nmodel: x"), "b/SKILL.md": skillText("b", "Reaps.\nmodel: x")},
			[]string{`but claude [\d.]+ .*reads? it \(also in 1 more place\) \(fix: keep it`}},
		"near misses": {"claude", sorterWith("disable_model_invocation: true\nmodle: a\ncontent: b\n", "Sow."),
			[]string{"fix: write disable-model-invocation", "fix: write model", "fix: move it under metadata"}},
		"a key that one target ignores": {"claude,terse", sorterWith("disable-model-invocation: true\n", "Sow."), []string{`:4 warning agent-ignores-key: terse [\d.]+ ignores`}},

		"a body in characters": {"terse,claude", sorterWith("", long), []string{`agent-cuts-body: terse .* first 3,9\d\d of the skill's 9,5\d\d characters, and its end .*"Rollback"`}},
		"a body in bytes":      {"plain", sorterWith("", long+long), []string{`first 51,\d+ of the skill's 54,\d+ bytes; `}},
		"a body in lines":      {"plain", sorterWith("", strings.Repeat("a\n", 2000)), []string{`:2001 .*first 2,000 of the skill's 2,004 lines`}},
		"a long line":          {"fussy", sorterWith("", long+strings.Repeat("é", 1001)), []string{"first 2,000 bytes of this line .fix: break"}},
		"short lines":          {"fussy", sorterWith("", long), nil},
		"a long description":   {"claude", described(strings.Repeat("é", 1600)), []string{"description-length", "agent-cuts-description: .* of the description's 1,600"}},
		"a closing tag":        {"gemini,plain", described("Reads </description> tags."), []string{`agent-listing-markup: gemini [\d.]+ writes </description>`}},
		"a full listing":       {"claude,plain", many, []string{`agent-listing-full: claude .* about 3\d of these 60 skills`}},
		"plugins apart":        {"copilot", twoPlugins, nil},

		"a field of awk":          {"claude,plain", sorterWith("argument-hint: a\n", "Take $0.\nRun `awk '{print $2}'`."), []string{`:7 .*claude [\d.]+ replaces \$2 with word 3`}},
		"a price":                 {"claude", sorterWith("", "$ARGUMENTS costs $4.50"), []string{`replaces \$4`}},
		"dollars that stay":       {"claude", sorterWith("", `\$1, $20, $1k, $HOME and $`), nil},
		"variables that stay":     {"claude,plain", sorterWith("", "Read ${CLAUDE_SKILL_DIR} for $ARGUMENTS."), []string{`plain .*"\$\{CLAUDE_SKILL_DIR}"`, `plain .*"\$ARGUMENTS"`}},
		"a command":               {"claude,plain", sorterWith("", "Say `hi!` or !`rm seeds`."), []string{`agent-runs-command: .*claude [\d.]+ runs "rm seeds"`}},
		"a block of commands":     {"claude", sorterWith("", "```!\nls\n```"), []string{`runs "ls"`}},
		"a command that is meant": {"claude", sorterWith("allowed-tools: Bash(ls)\n", "!`ls`"), nil},
		"one that is not run":     {"plain", sorterWith("", "!`ls`"), nil},

		"a key for people":            {"claude", sorterWith("version: 1\n", "Sow."), nil},
		"an installer's folder":       {"claude", files{"skills/.curated/sorter/SKILL.md": sorter}, nil},
		"a plugin's skill":            {"claude", files{"skills/sorter/SKILL.md": sorter, ".claude-plugin/plugin.json": "{}", ".agents/skills": "-> ../skills"}, nil},
		"a category folder":           {"claude,plain", files{"skills/garden/sorter/SKILL.md": sorter}, []string{`2 folders deep; .*claude [\d.]+ does not find it`}},
		"a nested skill is said once": {"claude", files{"skills/sorter/SKILL.md": sorter, "skills/sorter/a/SKILL.md": skillText("a", "Sows.")}, []string{"skill-nested"}},
		"another agent's folder": {"gemini,fussy", files{".claude/skills/sorter/SKILL.md": sorter},
			[]string{`: gemini [\d.]+ does not look for skills in .claude/skills \(fix: copy or link the skills into .agents/skills\)`}},
		"a project's own skill, beside those that it publishes": {"gemini",
			files{".claude/skills/sorter/SKILL.md": sorter, "skills/sower/SKILL.md": skillText("sower", "Sows.")}, nil},
		"a key that no target reads": {"claude", sorterWith("triggers: [sort]\n", "Sow."), []string{`no target is known to read the key "triggers"`}},
		"a link for each agent":      {"claude,terse", files{".agents/skills/sorter/SKILL.md": sorter, ".claude/skills": "-> ../.agents/skills"}, nil},

		"an upload": {"claude-api,claude", files{"claude-é/SKILL.md": skillText("claude-é", "Reads <tray> if a < b.\nmodel: x"), "claude-é/big": strings.Repeat("x", maxUpload)},
			[]string{"30 MB", "name-non-ascii", `reserved word "claude"`, "outside a-z", `"<tray>"`, "error unknown-key.*claude-api refuses"}},
		"an upload that passes": {"claude-api", described("Sorts if a < b > c."), nil},
	} {
		t.Run(reason, func(t *testing.T) {
			assertSaid(t, said(t, tc.tree, Options{Targets: targetsFor(t, tc.targets)}), tc.want)
		})
	}
	_, err := Check(Options{Targets: []string{"emacs"}})
	assert.ErrorContains(t, err, "name one of claude, ")
}

func TestAdvanceCountsAsTheStandardLibraryDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		runes := []rune(rapid.StringMatching("[a\né種🌱]{0,40}").Draw(t, "text"))
		n := rapid.IntRange(0, len(runes)).Draw(t, "n")
		assert.Equal(t, len(runes), countCharacters([]byte(string(runes))))
		assert.Equal(t, len(string(runes[:n])), advance([]byte(string(runes)), facts.Characters, n))
	})
}

func TestFates(t *testing.T) {
	testdir.Enter(t, sorterWith("disable-model-invocation: true\nmetadata: {a: [b]}\n", strings.Repeat("Sow thinly. ", 700)))
	report, err := Check(Options{Paths: []string{"."}, Targets: targetsFor(t, "claude,terse,fussy,gemini")})
	require.NoError(t, err)
	assert.Equal(t, map[string]Fate{"claude": Hidden, "terse": Cut, "fussy": Dropped, "gemini": Offered}, report.Skills[0].Agents)
}

func TestWhatIsOneAgentsTraitIsSaidOnce(t *testing.T) {
	tree := files{}
	for i, lines := range []int{90, 95, 300, 400} {
		name := fmt.Sprint("s", i)
		tree[name+"/SKILL.md"] = skillText(name, name+strings.Repeat(" Sorts.", 40)) + strings.Repeat(strings.Repeat("x", 199)+"\n", lines)
	}
	assertSaid(t, said(t, tree, Options{Targets: targetsFor(t, "plain,terse,brief")}), []string{
		`^s0.*agent-cuts-description: brief .*\(also in 3 more places\)`,
		`^s2.*agent-cuts-body: brief .*\(also cut by plain\)`,
		`^s3.*agent-cuts-body: brief .*\(also cut by plain\)`,
		`^s3.*agent-cuts-body: terse .*\(also in 3 more places\)`,
	})
}

func TestNotes(t *testing.T) {
	for body, masked := range map[string]bool{
		"Send Bearer $TOKEN.": true, "Set password=x.": true, "Open db://ada:x@host.": true,
		"Mail ada@example.com, or see https://example.com:80/@ada and ssh://git@host.": false,
	} {
		testdir.Enter(t, sorterWith("", body))
		report, err := Check(Options{Paths: []string{"."}, Targets: targetsFor(t, "plain,terse,brief")})
		require.NoError(t, err)
		want := []string{"^terse 1.0 lists no descriptions"}
		if masked {
			want = append(want, `^brief 1.0 masks .*1 skill, as at skills/sorter/SKILL.md:5\)$`)
		}
		assertSaid(t, report.Notes, want)
		assert.Empty(t, report.Findings, "a note is no fault")
	}
}

func TestANumericNameSaysWhoDropsIt(t *testing.T) {
	assertSaid(t, said(t, files{"2048/SKILL.md": skillText("2048", "Plays.")}, Options{Targets: targetsFor(t, "plain,terse")}),
		[]string{"error value-unquoted: .*; plain 1.0 drops the skill"})
}

func TestAPresetNeedsSoundFacts(t *testing.T) {
	const start = `{"format": 1, "name": "pi", "depth": 1`
	for text, want := range map[string]string{
		"":              "cannot read mine.facts.json",
		"{}":            "does not hold an agent's facts; run skilltck agents measure --json mine.yaml > mine.facts.json",
		`{"format": 9}`: "a newer skilltck",
		start + `, "body": {"limits": [{"most": 0}]}}`: "does not hold",
	} {
		testdir.Enter(t, files{"mine.yaml": "", "mine.facts.json": text})
		_, err := targetsOf([]string{"mine.yaml"})
		assert.ErrorContains(t, err, want)
	}
	testdir.Enter(t, files{"new.yaml": "", "mine.yaml": "", "mine.facts.json": "\ufeff" + start + "}\r\n"})
	for path, want := range map[string]string{
		"new.yaml": "has no measured facts", "./gone": "no preset file", "mine.facts.json": "name the preset file",
	} {
		_, err := targetsOf([]string{path})
		assert.ErrorContains(t, err, want)
	}
	chosen, err := targetsOf([]string{"mine.yaml", "pi"})
	require.NoError(t, err)
	assert.Equal(t, agents{{Format: 1, Name: "pi", Depth: 1}}, chosen.agents, "one's own facts replace the built-in ones")
}

func TestManySkillsThatOneAgentCutsAreOneFinding(t *testing.T) {
	tree := files{}
	for i := range fewFiles + 1 {
		name := fmt.Sprint("s", i)
		tree[name+"/SKILL.md"] = skillText(name, "Sorts "+name) + strings.Repeat(strings.Repeat("x", 199)+"\n", 160+i)
	}
	assertSaid(t, said(t, tree, Options{Targets: targetsFor(t, "plain,brief")}),
		[]string{`^s3.*brief .*\(also in 3 more places, with s0, s1, s2\)`})
}

func TestWhatNeedNotBeMendedIsANote(t *testing.T) {
	tree := files{".git/HEAD": ""}
	for i := range 60 {
		name := fmt.Sprint("s", i)
		tree["skills/garden/"+name+"/SKILL.md"] = skillText(name, name+strings.Repeat(" Sorts.", 100)+"\ncolour: red")
	}
	testdir.Enter(t, tree)
	targets := targetsFor(t, "claude,copilot,curt")
	report, err := Check(Options{Paths: []string{"."}, Targets: targets})
	require.NoError(t, err)
	assert.Empty(t, report.Findings)
	assertSaid(t, report.Notes, []string{"^curt .*first 60 .*60 skills", "^claude .*deep skill", "own keys", "^copilot .*of these 60"})

	report, err = Check(Options{Paths: []string{"skills"}, Targets: targets})
	require.NoError(t, err)
	assert.Len(t, report.Findings, 2, "a folder that is named is taken to be installed as it is")
}
