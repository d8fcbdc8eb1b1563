//go:build acceptance

package acceptance

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/pkg/skillmd"
	"github.com/skilltck/conformance/pkg/skills"
)

// realSkill is a real file, and what PyYAML makes of it.
type realSkill struct{ Path, Name, Description, Skip string }

// unpackRealSkills returns a fresh folder of the real skills.
func unpackRealSkills(t testing.TB) (dir string, files []realSkill) {
	t.Helper()
	dir = t.TempDir()
	succeed(t, dir, "tar", "-xzf", shared(t, "data/skills.tar.gz"))
	lines, err := os.ReadFile(filepath.Join(dir, "expected.jsonl"))
	require.NoError(t, err)
	for line := range strings.Lines(string(lines)) {
		files = append(files, decodeJSON[realSkill](t, line))
	}
	require.Len(t, files, 2535)
	return filepath.Join(dir, "skills"), files
}

// quirk is a small folder with one fault that people have met.
type quirk struct {
	Roots, Skipped []string
	Skills         map[string]string
	Doctor         string // the worst severity
}

func writeQuirks(t *testing.T) (dir string, quirks map[string]quirk) {
	t.Helper()
	dir = t.TempDir()
	succeed(t, dir, "python3", shared(t, "data/quirks.py"), ".")
	expected, err := os.ReadFile(filepath.Join(dir, "expected.json"))
	require.NoError(t, err)
	quirks = decodeJSON[map[string]quirk](t, string(expected))
	require.Len(t, quirks, 31)
	return dir, quirks
}

func decodeJSON[T any](t testing.TB, text string) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &value))
	return value
}

func TestListAgreesWithPyYAMLOnTheRealSkills(t *testing.T) {
	t.Parallel()
	dir, files := unpackRealSkills(t)
	out := skilltck(t, dir, "list", "--json", ".")
	assert.Equal(t, 1, out.code)
	inventory := decodeJSON[skills.SkillInventory](t, out.stdout)

	var got []realSkill
	for _, s := range inventory.Skills {
		got = append(got, realSkill{Path: s.Location, Name: s.Name, Description: s.Description})
	}
	for _, s := range inventory.Skipped {
		if s.Reason != skills.SkipDuplicateName {
			got = append(got, realSkill{Path: s.Location, Skip: string(s.Reason)})
			continue
		}
		file, err := skillmd.Read(filepath.Join(dir, s.Location))
		require.NoError(t, err)
		got = append(got, realSkill{Path: s.Location, Name: s.Name, Description: file.Description})
	}
	byPath := map[string]realSkill{}
	for _, skill := range got {
		byPath[skill.Path] = skill
	}
	for _, want := range files {
		assert.Equal(t, want, byPath[want.Path])
	}
	assert.Equal(t, []int{2080, 455}, []int{len(inventory.Skills), len(inventory.Skipped)})
}

func TestListOnTheQuirks(t *testing.T) {
	t.Parallel()
	dir, quirks := writeQuirks(t)
	for name, want := range quirks {
		out := skilltck(t, filepath.Join(dir, name), append([]string{"list", "--json"}, want.Roots...)...)
		inventory := decodeJSON[skills.SkillInventory](t, out.stdout)
		descriptions, reasons := map[string]string{}, []string{}
		for _, skill := range inventory.Skills {
			descriptions[skill.Name] = skill.Description
		}
		for _, skip := range inventory.Skipped {
			reasons = append(reasons, string(skip.Reason))
		}
		assert.Equal(t, want.Skills, descriptions, name)
		assert.Equal(t, want.Skipped, reasons, name)
		assert.Equal(t, min(len(reasons), 1), out.code, name)
	}
}

func TestTheExamplesOfListSkillsRunWithOnlyTheImportChanged(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(shared(t, "spec/list-skills.txt"))
	require.NoError(t, err)
	programs := regexp.MustCompile(`(?ms)^package main$.*?^func main\(\) \{$.*?^\}$`).FindAllString(string(page), -1)
	require.Len(t, programs, 3)
	for _, program := range programs {
		file := filepath.Join(t.TempDir(), "main.go")
		program = strings.Replace(program, "github.com/muthuishere/toolnexus/golang", "github.com/skilltck/conformance/pkg/skills", 1)
		require.NoError(t, os.WriteFile(file, []byte(program), 0o644))
		assert.Regexp(t, "^ok: ", succeed(t, repo(t, "."), "env", "TOOLNEXUS_REPO=.", "go", "run", file))
	}
}
