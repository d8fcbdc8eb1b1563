package skills

import (
	"bytes"
	"fmt"
	"log/slog"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/base/testdir"
)

func skillText(name string, more ...string) string {
	return "---\nname: " + name + "\n" + strings.Join(more, "\n") + "\n---\nBody of " + name + ".\n"
}

func here() LoadSkillsOptions {
	return LoadSkillsOptions{Dirs: []string{"."}, Logger: slog.New(slog.DiscardHandler)}
}

func TestListSkills(t *testing.T) {
	deep := strings.Repeat("x/", 64) + "x"
	testdir.Enter(t, map[string]string{
		"a/SKILL.md":       skillText("sorter", "description: Sorts."),
		"b/SKILL.md":       "---\n\nname: sorter\n---\n",
		"c/SKILL.md":       skillText("c", "description: a: b"),
		"d/SKILL.md":       "Text.",
		"e/SKILL.md":       "-> gone",
		"other.yaml":       "name: x",
		deep + "/SKILL.md": skillText("deep"),
	})
	opts := here()
	opts.Filter = map[string]bool{"sorter": false}
	opts.Skills = []SkillDef{{Name: " early ", Content: "Data."}, {Name: "sorter"}, {Name: " "}}
	inventory := ListSkills(opts)

	assert.Equal(t, []SkillInfo{
		{Name: "early", Location: "skill://early/", Origin: OriginLogical, SafeMode: true, Content: "Data.", Base: "skill://early/"},
		{Name: "sorter", Description: "Sorts.", Location: "a/SKILL.md", Origin: OriginFS, SafeMode: true, Content: "Body of sorter.\n"},
	}, inventory.Skills)
	var skips []string
	for _, s := range inventory.Skipped {
		skips = append(skips, strings.TrimSpace(fmt.Sprintf("%s:%d:%d %s %s %s", s.Location, s.Line, s.Column, s.Reason, s.Name, s.Winner)))
		assert.NotEmpty(t, s.Detail)
		assert.NotEmpty(t, s.Fix)
	}
	assert.Equal(t, []string{
		"b/SKILL.md:3:7 duplicate-name sorter a/SKILL.md",
		"c/SKILL.md:3:15 malformed-frontmatter",
		"d/SKILL.md:1:1 missing-name",
		"e/SKILL.md:0:0 unreadable",
		"skill://:0:0 missing-name",
		"skill://sorter/:0:0 duplicate-name sorter a/SKILL.md",
		deep + ":0:0 unreadable",
	}, skips)
	assert.Empty(t, inventory.Warnings)
}

func TestWarnings(t *testing.T) {
	testdir.Enter(t, map[string]string{
		"a/SKILL.md":      skillText("a", "description: a: b"),
		"a/docs/skill.md": "A page about skills.",
		"b/skill.md":      skillText("b"),
		"c":               "-> gone",
		"notes.txt":       "",
	})
	var log bytes.Buffer
	inventory := ListSkills(LoadSkillsOptions{Dirs: []string{"gone", ".", "notes.txt"}, Lenient: true, Logger: slog.New(slog.NewTextHandler(&log, nil))})
	var got []string
	for _, w := range inventory.Warnings {
		got = append(got, fmt.Sprint(w.Location, " ", w.Severity, " ", w.Rule))
	}
	assert.Equal(t, []string{
		"gone error root-missing", "a/SKILL.md warning frontmatter-yaml", "b/skill.md warning file-name-case",
		"c warning symlink-broken", "notes.txt error root-missing",
	}, got)
	assert.Contains(t, log.String(), "location=gone")
	assert.Equal(t, "a: b", inventory.Skills[0].Description)
	assert.Empty(t, inventory.Skipped)
}

func TestOnlyARealFalseTurnsSafeModeOff(t *testing.T) {
	testdir.Enter(t, map[string]string{
		"a/SKILL.md": skillText("a", "safe_mode: false"),
		"b/SKILL.md": skillText("b", "safe_mode: no"),
		"c/SKILL.md": skillText("c"),
	})
	opts := here()
	opts.Skills = []SkillDef{{Name: "d", SafeMode: new(false)}}
	inventory := ListSkills(opts)
	var safe []bool
	for _, skill := range inventory.Skills {
		safe = append(safe, skill.SafeMode)
	}
	assert.Equal(t, []bool{false, true, true, false}, safe)
	require.Len(t, inventory.Warnings, 1)
	assert.Contains(t, inventory.Warnings[0].Error(), "b/SKILL.md:3:12: safe_mode is not a boolean")
}

func TestTheWinnerNeverDependsOnTiming(t *testing.T) {
	files := map[string]string{"000/SKILL.md": skillText("twin") + strings.Repeat("Slow to read.\n", 100_000)}
	for i := 1; i < 200; i++ {
		files[fmt.Sprintf("%03d/SKILL.md", i)] = skillText("twin")
	}
	testdir.Enter(t, files)
	for range 5 {
		inventory := ListSkills(here())
		assert.Equal(t, "000/SKILL.md", inventory.Skills[0].Location)
		assert.Len(t, inventory.Skipped, 199)
	}
}

func TestNoContentKeepsNoBodies(t *testing.T) {
	files := map[string]string{}
	for i := range 16 {
		files[fmt.Sprintf("%d/SKILL.md", i)] = skillText(fmt.Sprint("s", i), "description: D.") + strings.Repeat("x", 1<<20)
	}
	testdir.Enter(t, files)
	live := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // the second empties the pool of read buffers
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	opts := here()
	opts.NoContent = true
	before := live()
	inventory := ListSkills(opts)
	assert.Less(t, live()-before, int64(1<<20))
	assert.Len(t, inventory.Skills, 16)
}
