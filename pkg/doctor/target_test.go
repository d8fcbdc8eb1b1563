package doctor

import (
	"fmt"
	"maps"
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
		"a cause gains its consequence": {"Pi, claude,codex", files{"sorter/SKILL.md": "\ufeff" + sorter}, []string{`error file-bom: .*; codex [\d.]+ and pi [\d.]+ drop the skill`}},
		"a row of dashes is text":       {"vibe", files{"sorter/SKILL.md": "------8018\n" + sorter}, []string{"frontmatter-late.*vibe .* drops"}},
		"a valid file can be dropped":   {"copilot", sorterWith("argument-hint: [tray]\n", "Sow."), []string{`:4 error agent-drops: .*argument-hint is a list.*copilot .* drops`}},
		"a target that does not mind":   {"claude", sorterWith("argument-hint: a\nallowed-tools: [Read]\nmetadata: {a: [b]}\n", "Sow."), nil},
		"one that does":                 {"crush", sorterWith("metadata: {a: [b]}\n", "Sow."), []string{"error metadata-value.*crush"}},

		"a key that some agent reads is said once": {"", files{"a/SKILL.md": skillText("a", "Sows.\nmodel: x"), "b/SKILL.md": skillText("b", "Reaps.\nmodel: x")},
			[]string{`but claude [\d.]+ .*reads? it \(also in 1 more place\) \(fix: keep it`}},
		"near misses": {"claude", sorterWith("disable_model_invocation: true\nmodle: a\ncontent: b\n", "Sow."),
			[]string{"fix: write disable-model-invocation", "fix: write model", "fix: move it under metadata"}},
		"a key that one target ignores": {"claude,codex", sorterWith("disable-model-invocation: true\n", "Sow."), []string{`:4 warning agent-ignores-key: codex [\d.]+ ignores`}},

		"a body in characters": {"cline,claude", sorterWith("", long), []string{`agent-cuts-body: cline .* first 3,9\d\d of the skill's 9,5\d\d characters, and its end .*"Rollback"`}},
		"a body in bytes":      {"pi", sorterWith("", long+long), []string{`first 51,\d+ of the skill's 54,\d+ bytes; `}},
		"a body in lines":      {"pi", sorterWith("", strings.Repeat("a\n", 2000)), []string{"body-length", `:2001 .*first 2,000 of the skill's 2,004 lines`}},
		"a long line":          {"crush", sorterWith("", long+strings.Repeat("é", 1001)), []string{"first 2,000 bytes of this line .fix: break"}},
		"short lines":          {"crush", sorterWith("", long), nil},
		"a long description":   {"claude", described(strings.Repeat("é", 1600)), []string{"description-length", "agent-cuts-description: .* of the description's 1,600"}},
		"a closing tag":        {"gemini,pi", described("Reads </description> tags."), []string{`agent-listing-markup: gemini [\d.]+ writes </description>`}},
		"a full listing":       {"claude,pi", many, []string{`agent-listing-full: claude .* about 3\d of these 60 skills`}},
		"plugins apart":        {"copilot", twoPlugins, nil},

		"a field of awk":          {"claude,pi", sorterWith("argument-hint: a\n", "Take $0.\nRun `awk '{print $2}'`."), []string{`:7 .*claude [\d.]+ replaces \$2 with word 3`}},
		"a price":                 {"claude", sorterWith("", "$ARGUMENTS costs $4.50"), []string{`replaces \$4`}},
		"dollars that stay":       {"claude", sorterWith("", `\$1, $20, $1k, $HOME and $`), nil},
		"variables that stay":     {"claude,pi", sorterWith("", "Read ${CLAUDE_SKILL_DIR} for $ARGUMENTS."), []string{`pi .*"\$\{CLAUDE_SKILL_DIR}"`, `pi .*"\$ARGUMENTS"`}},
		"a command":               {"claude,pi", sorterWith("", "Say `hi!` or !`rm seeds`."), []string{`agent-runs-command: .*claude [\d.]+ runs "rm seeds"`}},
		"a block of commands":     {"claude", sorterWith("", "```!\nls\n```"), []string{`runs "ls"`}},
		"a command that is meant": {"claude", sorterWith("allowed-tools: Bash(ls)\n", "!`ls`"), nil},
		"one that is not run":     {"pi", sorterWith("", "!`ls`"), nil},

		"a category folder":           {"claude,pi", files{"skills/garden/sorter/SKILL.md": sorter}, []string{`2 folders deep; .*claude [\d.]+ does not find it`}},
		"a nested skill is said once": {"claude", files{"skills/sorter/SKILL.md": sorter, "skills/sorter/a/SKILL.md": skillText("a", "Sows.")}, []string{"skill-nested"}},
		"another agent's folder": {"codex,crush,gemini", files{".claude/skills/sorter/SKILL.md": sorter},
			[]string{`do not look for skills in .claude/skills \(fix: copy or link the skills into .agents/skills and ~/.config/agents/skills\)`}},
		"a link for each agent": {"claude,codex", files{".agents/skills/sorter/SKILL.md": sorter, ".claude/skills": "-> ../.agents/skills"}, nil},

		"an upload": {"claude-api,claude", files{"claude-é/SKILL.md": skillText("claude-é", "Reads <tray> if a < b.\nmodel: x"), "claude-é/big": strings.Repeat("x", maxUpload)},
			[]string{"30 MB", "name-non-ascii", `reserved word "claude"`, "outside a-z", `"<tray>"`, "error unknown-key.*claude-api refuses"}},
		"an upload that passes": {"claude-api", described("Sorts if a < b > c."), nil},
	} {
		t.Run(reason, func(t *testing.T) {
			assertSaid(t, said(t, tc.tree, Options{Targets: strings.FieldsFunc(tc.targets, func(r rune) bool { return r == ',' })}), tc.want)
		})
	}
	_, err := Check(Options{Targets: []string{"emacs"}})
	assert.ErrorContains(t, err, "name one of claude, cline")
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
	report, err := Check(Options{Paths: []string{"."}, Targets: []string{"claude", "cline", "crush", "gemini"}})
	require.NoError(t, err)
	assert.Equal(t, map[string]Fate{"claude": Hidden, "cline": Cut, "crush": Dropped, "gemini": Offered}, report.Skills[0].Agents)
}
