package resultlog

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/atomicfile"
	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge/internal/format/markdown"
	"github.com/skilltck/conformance/judge/internal/format/testfile"
	"github.com/skilltck/conformance/judge/internal/load"
	"github.com/skilltck/conformance/judge/internal/repo"
	"github.com/skilltck/conformance/judge/scenario"
)

const treeReadme = `# Tests

Each test-<skill>.md holds scenarios for one skill: a prompt, what a good answer
contains, and what it must not recommend. Folders here mirror plugins/ and packages/.

    skilltck draft --model MODEL SKILL      # write and try scenarios for a skill that has none
    skilltck test --dry-run tests           # check the scenarios, with no model
    skilltck test --model MODEL tests       # answer without and with the skill, and grade both
    skilltck draft --model MODEL tests      # propose MUST NOT items from the baseline

With --record, a run is added to test-results.md.
`

// The starter has no prompt and no items, so it cannot be paid for, or pass,
// before it is written.
const starter = `Skill: %s

# Test: ` + testfile.StubTitle + `

## Prompt
<!-- A question that a user would ask, and that cannot be answered well without the skill. -->

## MUST Contain
<!-- Three to five bullets: facts, names and values that stand in the skill. -->

## MUST NOT Contain
<!-- Wrong advice from a baseline run, as "X recommended as correct". skilltck draft proposes some. -->
`

// Init is judge.Init.
func Init(root string, named ...string) (created []string, err error) {
	var finder repo.Finder
	skills := finder.Skills(filepath.Clean(root))
	if len(skills) == 0 {
		return nil, fmt.Errorf("there is no SKILL.md in %s, nor in its skills/, plugins/*/skills/, packages/ or .*/skills/", root)
	}
	wanted := map[string]bool{}
	for _, name := range named {
		file, _ := repo.SkillFile(name) // it may be a name, and no path
		at := slices.IndexFunc(skills, func(skill repo.Location) bool {
			return strings.EqualFold(skill.Name, name) || file != "" && filetree.Real(skill.File) == filetree.Real(file)
		})
		if at < 0 {
			return nil, fmt.Errorf("%s is none of the skills in %s: give a skill's name or its folder", name, root)
		}
		wanted[skills[at].File] = true
	}
	tests := filepath.Join(root, repo.Tests)
	tested := testedSkills(tests)
	create := func(path, text string) {
		if _, statErr := os.Lstat(path); err == nil && statErr != nil {
			if err = confine(root, path); err != nil {
				err = fmt.Errorf("%s is not made: %w", path, err)
			} else if err = atomicfile.Write(path, []byte(text)); err == nil {
				created = append(created, path)
			}
		}
	}
	create(filepath.Join(tests, "README.md"), treeReadme)
	for _, skill := range skills {
		rel, _ := filepath.Rel(root, skill.File) // the skill was found under root
		rel = filepath.ToSlash(rel)
		dir := tests
		if parts := strings.Split(rel, "/"); len(parts) > 2 && (parts[0] == "plugins" || parts[0] == "packages") {
			dir = filepath.Join(tests, parts[0], parts[1])
			create(filepath.Join(tests, repo.Log), emptyTable(masterTitle, masterColumns))
			create(filepath.Join(dir, repo.Index), emptyTable(parts[1]+" Tests", indexColumns))
			create(filepath.Join(dir, repo.Log), emptyTable(parts[1]+" Test Results", logColumns))
		}
		if wanted[skill.File] && !tested[filetree.Real(skill.File)] {
			create(load.FreeName(dir, skill.Name), fmt.Sprintf(starter, plain.Line(rel)))
		}
	}
	create(filepath.Join(tests, repo.Log), emptyTable("Test Results", logColumns))
	return created, err
}

func testedSkills(tests string) map[string]bool {
	tested := map[string]bool{}
	if suite, err := load.Load([]string{tests}, scenario.LoadOptions{}); err == nil {
		for _, s := range suite.Scenarios {
			tested[filetree.Real(s.Path)] = true
		}
	}
	return tested
}

func emptyTable(title string, columns []string) string {
	return heading(title) + "\n" + markdown.Header(columns)
}
