package doctor

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/base/testdir"
)

type files = map[string]string

// said returns each finding of a check as "location rule: message (fix: …)".
func said(t *testing.T, tree files, opts Options) (lines []string) {
	t.Helper()
	testdir.Enter(t, tree)
	opts.Paths = []string{"."}
	report, err := Check(opts)
	require.NoError(t, err)
	for _, f := range report.Findings {
		lines = append(lines, fmt.Sprintf("%s:%d %s %s: %s (fix: %s)", f.Location, f.Line, f.Severity, f.Rule, f.Message, f.Fix))
	}
	return lines
}

// assertSaid wants one finding for each pattern, in order.
func assertSaid(t *testing.T, got, patterns []string) {
	t.Helper()
	require.Len(t, got, len(patterns), strings.Join(got, "\n"))
	for i, pattern := range patterns {
		assert.Regexp(t, pattern, got[i])
	}
}

func TestARepositoryAsAWhole(t *testing.T) {
	sorter, other, sower := skillText("sorter", "Sorts."), skillText("sorter", "Orders."), skillText("sower", "Sows.")
	for reason, tc := range map[string]struct {
		tree files
		want []string
	}{
		"identical copies do not clash, whatever their line ends": {
			files{".claude/skills/sorter/SKILL.md": sorter, ".agents/skills/sorter/SKILL.md": strings.ReplaceAll(sorter, "\n", "\r\n")}, nil},
		"copies that have drifted clash where one agent reads both": {
			files{".claude/skills/sorter/SKILL.md": sorter, ".agents/skills/sorter/SKILL.md": other}, []string{"name-duplicate.*taken by .agents/"}},
		"each agent may have a version of its own": {
			files{".claude/skills/sorter/SKILL.md": sorter, ".gemini/skills/sorter/SKILL.md": other}, nil},
		"so may each plugin, even behind a symlink": {files{
			"a/.claude-plugin/plugin.json": "{}", "a/skills/sorter/SKILL.md": sorter,
			"c/.claude-plugin/plugin.json": "{}", "c/skills/sorter/SKILL.md": other, "b/sorter": "-> ../c/skills/sorter"}, nil},
		"one description for two skills": {
			files{"sorter/SKILL.md": sorter, "sower/SKILL.md": skillText("sower", "sorts")}, []string{`sower/SKILL.md:3 warning description-duplicate.*"sorter"`}},
		"two placeholders are not also twins": {
			files{"a/SKILL.md": skillText("a", "TODO"), "b/SKILL.md": skillText("b", "TODO")}, []string{"placeholder", "placeholder"}},
		"a skill inside another": {
			files{"sorter/SKILL.md": sorter, "sorter/examples/sower/SKILL.md": sower}, []string{`sower/SKILL.md:1 warning skill-nested.*"sorter"`}},
		"one that the outer skill leads to": {
			files{"sorter/SKILL.md": sorter + "[Sow](sower/SKILL.md)", "sorter/sower/SKILL.md": sower}, nil},
		"flat files, but not pages or sources": {files{
			"skills/sower.md": sower, "skills/b/SKILL.md.txt": sower, "skills/c/c.md": sower, "skills/README.md": sower, "skills/notes.md": "Notes.",
			"skills/sorter.md": sorter, "skills/sorter/SKILL.md": sorter, "docs/skills/sower.md": sower},
			[]string{"move it to skills/b/SKILL.md", "move it to skills/c/SKILL.md", "move it to skills/sower/SKILL.md"}},
		"beside an agent's folder": {
			files{".claude/skill/sorter/SKILL.md": sorter, ".claude/sower/SKILL.md": sower, ".claude/plugins/a/SKILL.md": skillText("a", "Waters.")},
			[]string{"not in .claude/skill .*to .claude/skills/sorter", "not in .claude .*to .claude/skills/sower"}},
		"no folder of its own": {
			files{".claude/skills/SKILL.md": sorter}, []string{"move it to .claude/skills/sorter/SKILL.md", "name-folder"}},
		"a plugin's manifest": {files{
			"skills/sorter/SKILL.md": sorter, "empty/a.txt": "", "more/sower/SKILL.md": sower,
			".claude-plugin/plugin.json": "\ufeff{\"skills\": [\r\n\"./skills/sorter\", \"./more\", \"./skills\", 3,\r\n\"./skills/gone\",\r\n\"./empty\"]}"},
			[]string{`plugin.json:3 error plugin-manifest: .*"./skills/gone", which does not exist`, `:4 .*"./empty", which holds no SKILL.md`}},
		"a marketplace's manifest": {files{"plugins/a/sorter/SKILL.md": sorter, ".claude-plugin/marketplace.json": `{"metadata": {"pluginRoot": "./plugins"},
			"plugins": [{"source": "a", "skills": "./sorter"}, {"source": {"repo": "a/b"}, "skills": "./far"}, {"source": "./gone"}, {"source": "./", "skills": ["./b"]}]}`},
			[]string{`"./gone", which does not`, `"./b", which does not`}},
		"symlinks that git saved as text": {
			files{"a/SKILL.md": "../my skills/a/SKILL.md", "b/SKILL.md": "Sow and/or reap.", ".claude/skills": "../skills\r\n", "skills/LICENSE": "MIT"},
			[]string{`^.claude/skills:1 warning symlink-broken: .*"../skills"`, "only the path.*core.symlinks", "has no frontmatter"}},
		"test data is said once, but its errors stay errors": {
			files{"testdata/a/SKILL.md": skillText("a", "TODO"), "testdata/b/SKILL.md": "", "testdata/c/SKILL.md": skillText("d", "Digs.")},
			[]string{"warning description-placeholder", "error frontmatter-missing.*and 1 more in testdata;"}},
		"a name that is wrong twice": {files{"sorter/SKILL.md": skillText("Sorter", "Sorts.")}, []string{"name-format.*not the folder's name either"}},
		"many broken links in one folder": {files{"a/SKILL.md": "-> x", "b/SKILL.md": "-> y", "c/SKILL.md": "-> z", "d/SKILL.md": "-> w"},
			[]string{"error file-unreadable.*also in 3 more"}},
		"the missing files of one skill": {files{"sorter/SKILL.md": sorter + "[a](x/a.md) [b](x/b.md) [c](y/c.md)"},
			[]string{`"x/a.md".*also in 2 more places, with "x/b.md", "y/c.md"`}},
		"many plugins that a marketplace lacks": {files{"sorter/SKILL.md": sorter, ".claude-plugin/marketplace.json": `{"plugins":
			[{"source": "./a"}, {"source": "./b"}, {"source": "./c"}, {"source": "./d"}]}`}, []string{`"./a".*with "./b", "./c", "./d"`}},
		"so is a skill's own material": {
			files{"sorter/SKILL.md": sorter + "Pending `references/x1.md`.", "sorter/assets/a/SKILL.md": "", "sorter/assets/b/SKILL.md": ""},
			[]string{"and 1 more in sorter/assets;"}},
		"and the runs of evaluations": {
			files{"a-workspace/old/SKILL.md": "", "b-workspace/old/SKILL.md": ""}, []string{`and 1 more in \*-workspace;`}},
		"a page of the docs": {files{"sorter/SKILL.md": sorter, "docs/ideas/skill.md": "# Skills"}, nil},
		"a fault of copies that have drifted": {
			files{".claude/skills/sorter/SKILL.md": sorter + "[a](a.md)", ".gemini/skills/sorter/SKILL.md": sorter + "Or [a](a.md)"},
			[]string{"link-missing.*also in 1 more place"}},
		"a backup is to blame for a clash": {
			files{"backups/sorter/SKILL.md": other, "skills/sorter/SKILL.md": sorter}, []string{"^backups.*taken by skills/"}},
		"a link that stands for any": {files{"sorter/SKILL.md": sorter + "Cite as [title](URL)."}, nil},
		"manifests that cannot be read": {
			files{".claude-plugin/plugin.json": "{\n\"a\": 1,\n}", ".codex-plugin/plugin.json": "\xff"}, []string{":3 .*not valid JSON", "cannot be read"}},
	} {
		t.Run(reason, func(t *testing.T) { assertSaid(t, said(t, tc.tree, Options{}), tc.want) })
	}
}

func TestSkipPassesByWhatWasFoundButNotWhatWasNamed(t *testing.T) {
	testdir.Enter(t, files{"vendor/a/SKILL.md": "", "b/SKILL.md": ""})
	skip := func(location string) bool { return location == "vendor" }
	for path, want := range map[string]string{".": "b/SKILL.md", "vendor": "vendor/a/SKILL.md"} {
		report, err := Check(Options{Paths: []string{path}, Skip: skip})
		require.NoError(t, err)
		assert.Equal(t, []string{want + ":1 frontmatter-missing"}, briefs(report.Findings))
	}
}

func TestWhatRepeatsIsSaidOnce(t *testing.T) {
	tree := files{}
	for i := range 4 {
		name := fmt.Sprint("s", i)
		tree[name+"/SKILL.md"] = skillText(name, "Sorts "+name+".\ncolour: red")
		tree[fmt.Sprintf("z%d/copy/SKILL.md", i)] = "\ufeff" + skillText("copy", "Copies.") + "[a](gone.md)"
	}
	tree["s0/SKILL.md"], tree["s1/SKILL.md"] = skillText("s0", "Sorts.\ncolour: red\nsize: 1"), skillText("s1", "Sows.\ncolour: red\nsize: 1")
	assertSaid(t, said(t, tree, Options{}), []string{
		`"colour".*\(also in 5 more places, with "size"\)`,
		"^z0.*file-bom", `^z0.*link-missing.*\(also in 3 more places\)`, "^z1.*file-bom", "^z2.*file-bom", "^z3.*file-bom",
	})
	assert.Len(t, mustCheck(t, ".").Repeats, 8)

	tree = files{}
	for i := range manyFiles + 1 {
		tree[fmt.Sprintf("s%d/SKILL.md", i)] = skillText(fmt.Sprint("Acme S", i), fmt.Sprint("Sorts ", i))
	}
	assertSaid(t, said(t, tree, Options{}), []string{`name-format.*also in 10 more`, `name-folder.*also in 10 more`})

	tree = files{}
	for i, lines := range []int{510, 900, 520, 530} {
		tree[fmt.Sprintf("s%d/SKILL.md", i)] = skillText(fmt.Sprint("s", i), fmt.Sprint("Sorts ", i)) + strings.Repeat("Sow.\n", lines)
	}
	assertSaid(t, said(t, tree, Options{}), []string{`^s1.*body-length.*905 lines.*\(also in 3 more places\)`})
}

func TestTokens(t *testing.T) {
	testdir.Enter(t, files{"a/SKILL.md": skillText("a", strings.Repeat("s", 31)) + strings.Repeat("x", 164)})
	assert.Equal(t, []Skill{{Name: "a", Location: "a/SKILL.md", Tokens: Tokens{Always: 8, Activation: 40}}}, mustCheck(t, ".").Skills)
}

func TestKnownFailures(t *testing.T) {
	stored := content(t, "testdata/v1/known-failures.txt")
	old := skillText("a", "Sorts.\ncolour: red") + "[a](<my notes.md>)\n"
	testdir.Enter(t, files{"x y/a/SKILL.md": old, "z/a/SKILL.md": skillText("a", "Sows.")})
	known := func(opts Options, paths ...string) *Report {
		t.Helper()
		opts.Paths = paths
		if opts.KnownFailures == "" {
			opts.KnownFailures = "known.txt"
		}
		report, err := Check(opts)
		require.NoError(t, err)
		return report
	}
	_, err := Check(Options{Paths: []string{"."}, KnownFailures: "known.txt"})
	assert.ErrorContains(t, err, "--update-known-failures makes the file")
	assert.False(t, known(Options{UpdateKnownFailures: true}, ".", "gone").Complete())
	assert.NoFileExists(t, "known.txt", "a wrong path records nothing")

	report := known(Options{UpdateKnownFailures: true}, ".")
	assert.Equal(t, []int{0, 3}, []int{len(report.Findings), report.Known})
	assert.Equal(t, stored, content(t, "known.txt"))

	// Lines may move, but a new fault of a known kind is new.
	require.NoError(t, os.WriteFile("x y/a/SKILL.md", []byte(strings.Replace(old, "colour: red", "size: 1\ncolour: red", 1)), 0o644))
	assert.Equal(t, []string{"x y/a/SKILL.md:4 unknown-key"}, briefs(known(Options{}, ".").Findings))

	// An entry is stale only if the check looked for it.
	require.NoError(t, os.WriteFile("x y/a/SKILL.md", []byte(skillText("a", "Sorts.\ncolour: red")), 0o644))
	assert.Equal(t, []string{"known.txt:0 known-stale"}, briefs(known(Options{}, ".").Findings))
	assert.Empty(t, known(Options{Ignore: []string{"link-missing"}}, ".").Findings)
	assert.Empty(t, known(Options{UpdateKnownFailures: true}, "z").Findings)
	t.Chdir("x y")
	assert.Empty(t, known(Options{KnownFailures: "../known.txt", UpdateKnownFailures: true}, "a").Findings)
	assert.Equal(t, strings.Replace(stored, "x%20y/a/SKILL.md:link-missing:my%20notes.md\n", "", 1), content(t, "../known.txt"))
}

func TestATemplatesFaultIsSaidOnce(t *testing.T) {
	for fault, tc := range map[string]struct {
		head, body string
		few        int
	}{
		"field-type":   {head: "\ncompatibility: {a: b}", few: mostErrors},
		"path-missing": {body: "See references/setup.md.", few: fewFiles},
		"link-missing": {body: "[Help](NAME-help.md)", few: fewFiles},
	} {
		tree := files{}
		add := func(i int) {
			name := fmt.Sprint("s", i)
			tree[name+"/SKILL.md"] = skillText(name, "Sorts "+name+tc.head) + strings.ReplaceAll(tc.body, "NAME", name)
		}
		for i := range tc.few {
			add(i)
		}
		assert.Len(t, said(t, tree, Options{}), tc.few, "a few may be slips")
		add(tc.few)
		assertSaid(t, said(t, tree, Options{}), []string{fault + ".*more places, with .?s1"})
	}
}
