package load

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/scenario"
)

func changedSinceMain(t *testing.T) string {
	t.Helper()
	suite, err := Load([]string{"."}, scenario.LoadOptions{Agent: true, Changed: "main"})
	require.NoError(t, err)
	return strings.Join(standing(suite), " ")
}

func relink(t *testing.T, name, target string) {
	t.Helper()
	require.NoError(t, os.Remove(name))
	require.NoError(t, os.Symlink(target, name))
}

func textAt(t *testing.T, file string) string {
	t.Helper()
	data, err := os.ReadFile(file)
	require.NoError(t, err)
	return string(data)
}

func TestChangesOutsideASkillsFolder(t *testing.T) {
	if testing.Short() {
		t.Skip("this starts git many times")
	}
	commitIn(t, tree{
		"skills/ferry/SKILL.md": skill("ferry") + "../common/a.md ../common/later.md", "skills/ferry/lib": "-> ../../lib", "lib/x": "1",
		"skills/common/a.md": "[b](b.md)", "skills/common/b.md": "1", "skills/common/other.md": "1", "skilltck.yaml": "version: 1",
		"skills/bus": "-> ../old/latest", "old/latest": "-> v/1", "old/v/1/SKILL.md": skill("bus"), "old/v/2/SKILL.md": skill("bus") + "Two.",
		"tests/test-ferry.md": test, "tests/bus/test-bus.md": "Skill: skills/bus\nFiles: in\n" + test, "tests/bus/world.yaml": "version: 1",
		"tests/bus/in": "-> a", "tests/bus/a": "a", "tests/bus/b": "b",
	})
	const ferry, bus = "ferry/deploy", "bus/deploy"
	for _, c := range []struct {
		why          string
		files        tree
		link, target string
		want         string
	}{
		{why: "a file that nothing names", files: tree{"skills/common/other.md": "2"}},
		{why: "a reference of a shared reference", files: tree{"skills/common/b.md": "2"}, want: ferry},
		{why: "a shared reference that is gone", files: tree{"skills/common/a.md": ""}, want: ferry},
		{why: "one that appears", files: tree{"skills/common/later.md": "1"}, want: ferry},
		{why: "a file in a linked folder", files: tree{"lib/x": "2"}, want: ferry},
		{why: "the settings", files: tree{"skilltck.yaml": "version: 1\n"}, want: bus + " " + ferry},
		{why: "a world that is gone", files: tree{"tests/bus/world.yaml": ""}, want: bus},
		{why: "a skill's link", link: "skills/bus", target: "../old/v/2", want: bus},
		{why: "a link behind that link", link: "old/latest", target: "v/2", want: bus},
		{why: "an input's link", link: "tests/bus/in", target: "b", want: bus},
	} {
		edit(t, c.files)
		if c.link != "" {
			relink(t, c.link, c.target)
		}
		assert.Equal(t, c.want, changedSinceMain(t), c.why)
		git(t, "clean", "-fdxq")
		git(t, "checkout", ".")
	}

	relink(t, "old/latest", "v/2")
	edit(t, tree{"skills/common/b.md": "2"})
	suite, err := Load([]string{"."}, scenario.LoadOptions{Agent: true, BaselineRef: "main"})
	require.NoError(t, err)
	defer suite.Close()
	assert.Equal(t, skill("bus"), suite.Scenarios[0].BaselineSkill.Text, "the link leads where it led")
	beside := suite.Scenarios[1].Setup.Earlier[0].Beside
	require.Equal(t, []string{"lib/x", "../common/a.md", "../common/b.md"}, placesOf(beside))
	assert.Equal(t, "1", textAt(t, beside[2].From))
	assert.Empty(t, said(suite))
}

func TestChangesInASubmodule(t *testing.T) {
	if testing.Short() {
		t.Skip("this starts git many times")
	}
	commitIn(t, tree{"ferry/SKILL.md": skill("ferry"), "bus/SKILL.md": skill("bus")})
	source, err := os.Getwd()
	require.NoError(t, err)
	commitIn(t, tree{"tests/test-ferry.md": test, "tests/test-bus.md": test, "tests/ferry.json": oneQuery})
	git(t, "-c", "protocol.file.allow=always", "submodule", "add", source, "skills")
	git(t, "config", "-f", ".gitmodules", "submodule.skills.ignore", "all")
	git(t, "commit", "-am", "Second")
	assert.Empty(t, changedSinceMain(t))

	edit(t, tree{"skills/bus/new.md": "a"})
	assert.Equal(t, "bus/deploy", changedSinceMain(t))
	edit(t, tree{"skills/bus/SKILL.md": strings.Replace(skill("bus"), ": d", ": e", 1)})
	git(t, "-C", "skills", "commit", "-am", "Other words")
	assert.Equal(t, "ferry/ferry/ship-it bus/deploy", changedSinceMain(t))

	suite, err := Load([]string{"tests/test-bus.md"}, scenario.LoadOptions{BaselineRef: "main"})
	require.NoError(t, err)
	defer suite.Close()
	assert.Equal(t, skill("bus"), only(t, suite).BaselineSkill.Text)
}

func TestAgainstAMergeBase(t *testing.T) {
	evals := func(second string) string {
		return `[{"prompt":"a","assertions":["a"]},{"prompt":"b","assertions":["` + second + `"]}]`
	}
	const grader = "---\ntype: llm\n---\nGood."
	commitIn(t, tree{
		"skills/ferry/SKILL.md": skill("ferry"), "skills/bus/SKILL.md": skill("bus"), "skills/tram/SKILL.md": skill("tram"), "skills/gone/SKILL.md": skill("gone"),
		"tests/test-ferry.md": test, "tests/test-tram.md": test, "tests/ferry/q.json": oneQuery, "tests/ferry/evals.json": evals("b"),
		"tests/w/test-tram.md": test + "## World\n```\nskills: [bus]\n```\n",
		"p/SKILL.md":           skill("p"), "p/evals/a/prompt.md": "p", "p/evals/a/graders/g.md": grader,
	})
	git(t, "branch", "work")
	edit(t, tree{"skills/tram/SKILL.md": skill("tram") + "Only on main."})
	git(t, "commit", "-am", "Second")
	git(t, "checkout", "work")
	edit(t, tree{
		"skills/bus/SKILL.md": strings.Replace(skill("bus"), ": d", ": e", 1), "skills/tug/SKILL.md": skill("tug"), "tests/test-tug.md": test, "skills/gone": "",
		"tests/test-ferry.md": "# Test: When\n## MUST Trigger\n- Go\n" + test, "tests/ferry/evals.json": evals("c"), "p/evals/a/prompt.md": "q",
	})
	suite, err := Load([]string{"."}, scenario.LoadOptions{Agent: true, Against: "main"})
	require.NoError(t, err)
	defer suite.Close()
	var got []string
	for _, s := range suite.Scenarios {
		got = append(got, fmt.Sprint(s.ID, " ", s.New))
	}
	require.Equal(t, []string{
		"p/evals/a true", "ferry/evals/1 false", "ferry/evals/2 true", "ferry/q/ship-it false",
		"ferry/go true", "ferry/deploy false", "tug/deploy true", "tram/deploy-2 false",
	}, got)
	assert.Equal(t, []string{"main", "main", ""}, []string{suite.Against, suite.Changed, said(suite)})

	query, inWorld := suite.Scenarios[3].Setup, suite.Scenarios[7].Setup
	assert.Equal(t, [][]string{{"ferry"}, {"p", "bus", "tram", "tug"}, {"p", "bus", "gone", "tram"}}, [][]string{names(query.Earlier), names(query.Others), names(query.EarlierOthers)})
	for _, bus := range []episode.SkillFolder{query.EarlierOthers[1], inWorld.EarlierOthers[0]} {
		assert.Equal(t, skill("bus"), textAt(t, filepath.Join(bus.Dir, "SKILL.md")))
	}

	_, err = Load([]string{"."}, scenario.LoadOptions{Against: "main", Changed: "main"})
	require.ErrorContains(t, err, "give no other ref")
	git(t, "checkout", "--orphan", "alone")
	git(t, "commit", "-m", "Alone")
	_, err = Load([]string{"."}, scenario.LoadOptions{Against: "main"})
	assert.ErrorContains(t, err, "git fetch --unshallow")
}

func TestAnEarlierSkillDoesNotBringATestThatItLinksTo(t *testing.T) {
	commitIn(t, tree{
		"skills/ferry/SKILL.md": skill("ferry") + "../../qa/a.md ../../qa/test-ferry.md ../../qa/check.py",
		"qa/test-ferry.md":      "Skill: skills/ferry\nCheck files: check.py\n" + test, "qa/a.md": "", "qa/check.py": "",
	})
	suite, err := Load([]string{"."}, scenario.LoadOptions{Agent: true, BaselineRef: "main"})
	require.NoError(t, err)
	defer suite.Close()
	assert.Equal(t, []string{"../../qa/a.md"}, placesOf(only(t, suite).Setup.Earlier[0].Beside))
}
