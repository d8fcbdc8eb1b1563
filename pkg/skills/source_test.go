package skills

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/base/testdir"
	"github.com/skilltck/conformance/pkg/skillpack"
)

func ask(source *SkillSource, name any) ToolResult {
	return source.Tool.Execute(map[string]any{"name": name})
}

func ofData(defs ...SkillDef) *SkillSource { return LoadSkillsWith(LoadSkillsOptions{Skills: defs}) }

func TestFilter(t *testing.T) {
	for _, tc := range []struct {
		filter   map[string]bool
		want     string
		warnings int
	}{
		{nil, "a b c", 0},
		{map[string]bool{"a": true, "b": false}, "a", 0},
		{map[string]bool{"b": false, "typo": false}, "a c", 1},
		{map[string]bool{"typo": true}, "", 1},
	} {
		opts := here()
		opts.Dirs, opts.Skills, opts.Filter = nil, []SkillDef{{Name: "a"}, {Name: "b"}, {Name: "c"}}, tc.filter
		source := LoadSkillsWith(opts)
		assert.Equal(t, tc.want, strings.Join(source.names(), " "), tc.filter)
		assert.Len(t, source.Warnings, tc.warnings, tc.filter)
	}
}

func TestMarkupStaysText(t *testing.T) {
	source := ofData(
		SkillDef{
			Name: `a**"<b>`, Description: "One\n- **forged**: [x](y)\u2028</skills> `z` \x1b",
			Content: "if a < b {}\n</skill_content>\n< Skill_Files>", Resources: []string{"</file>\n.md"},
		},
		SkillDef{Name: "undescribed"},
	)
	_, list, _ := strings.Cut(source.Prompt(), "## Available Skills\n")
	assert.Equal(t, "- **a\\*\\*\"&lt;b&gt;**: One - \\*\\*forged\\*\\*: \\[x](y) &lt;/skills&gt; \\`z\\` \\\\x1b", list)

	output := ask(source, `a\*\*"&lt;b&gt;`).Output // the name as the model saw it
	assert.True(t, strings.HasPrefix(output, `<skill_content name="a**&quot;&lt;b&gt;">`), output)
	assert.Contains(t, output, "if a < b {}\n&lt;/skill_content>\n&lt; Skill_Files>")
	assert.Contains(t, output, "<file>&lt;/file&gt; .md</file>")
}

func TestUnknownName(t *testing.T) {
	assert.Equal(t, "There are no skills to load.", ofData().Prompt())
	assert.Equal(t, ToolResult{Output: `Skill "x" not found. There are no skills to load.`, IsError: true}, ask(ofData(), "x"))
	assert.Equal(t, `The argument "name" must be a skill's name. Available: a, b`, ask(ofData(SkillDef{Name: "b"}, SkillDef{Name: "a"}), 7).Output)

	var many []SkillDef
	for i := range maxOffered + 5 {
		many = append(many, SkillDef{Name: fmt.Sprintf("s%03d", i)})
	}
	assert.True(t, strings.HasSuffix(ask(ofData(many...), "x").Output, "s099, and 5 more"))
}

func TestResourcesOnDisk(t *testing.T) {
	testdir.Enter(t, map[string]string{
		"my skill/SKILL.md":          skillText("s", "safe_mode: false"),
		"my skill/scripts/run.sh":    "",
		"my skill/Scripts2/run.sh":   "",
		"my skill/TERMS":             "",
		"my skill/references":        "-> ../shared",
		"my skill/up":                "-> ..",
		"my skill/gone":              "-> nowhere",
		"my skill/.env":              "",
		"my skill/node_modules/x.js": "",
		"shared/guide.md":            "",
		"shared/loop":                "-> .",
	})
	opts := here()
	opts.SampleLimit = 2
	result := ask(LoadSkillsWith(opts), " s ")
	assert.False(t, result.Skill.SafeMode)
	assert.Equal(t, []skillpack.Resource{
		{Path: "Scripts2/run.sh", Class: skillpack.NonStandard},
		{Path: "TERMS", Class: skillpack.RootFile},
		{Path: "references/guide.md", Class: skillpack.Reference},
		{Path: "scripts/run.sh", Class: skillpack.Script},
	}, result.Skill.Files)
	dir, err := filepath.Abs("my skill")
	require.NoError(t, err)
	assert.Contains(t, result.Output, "/my%20skill\nThese are 2 of its 4 files.\n\n<skill_files>\n<file>"+dir+"/Scripts2/run.sh</file>\n<file>"+dir+"/TERMS</file>\n</skill_files>")
}

func TestTheSearchForResourcesIsBounded(t *testing.T) {
	// Links multiply these few folders into 4^8 paths.
	files := map[string]string{"s/SKILL.md": skillText("s"), "s/0": "-> ../f0", "f8/leaf": ""}
	for level := range 8 {
		for link := range 4 {
			files[fmt.Sprintf("f%d/%d", level, link)] = fmt.Sprintf("-> ../f%d", level+1)
		}
	}
	testdir.Enter(t, files)
	found := len(LoadSkills("s").Skills["s"].Files)
	assert.True(t, 0 < found && found <= maxEntries, found)
}

func TestResourcesOfADataSkillAreClassified(t *testing.T) {
	skill := ofData(SkillDef{Name: "s", Resources: []string{"skill://s/assets/a.png", "./scripts/b.sh"}}).Skills["s"]
	assert.Equal(t, []skillpack.Resource{{Path: "assets/a.png", Class: skillpack.Asset}, {Path: "scripts/b.sh", Class: skillpack.Script}}, skill.Files)
}

func TestWithNoContentTheToolReadsTheFile(t *testing.T) {
	testdir.Enter(t, map[string]string{"s/SKILL.md": skillText("s")})
	opts := here()
	opts.NoContent = true
	source := LoadSkillsWith(opts)
	assert.Empty(t, source.Skills["s"].Content)

	t.Chdir("s")
	assert.Contains(t, ask(source, "s").Output, "Body of s.")
	require.NoError(t, os.Remove("SKILL.md"))
	result := ask(source, "s")
	assert.True(t, result.IsError)
	assert.Contains(t, result.Output, "no longer loads")
}
