//go:build unix

package survey

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/cmd/internal/toyagent"
	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/testdir"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/pkg/compare"
)

type habits = toyagent.Habits

func surveyor(t *testing.T, h habits) *Surveyor {
	t.Helper()
	a, err := agent.Find(t.Context(), toyagent.Preset(t, "toy", h))
	require.NoError(t, err)
	sb, err := sandbox.New(t.Context(), sandbox.Options{Mode: sandbox.None})
	require.NoError(t, err)
	return &Surveyor{Agent: a, Sandbox: sb}
}

func skillText(name, head string, lines int) string {
	return fmt.Sprintf("---\nname: %s\ndescription: Use when asked to sow & sort the %[1]s.\n%s---\n\n# Steps\n%s", name, head, prose(name, lines))
}

// A crowd must change no outcome, whatever the agent does to a crowd.
func TestACrowdIsNotBlamedOnItsSkills(t *testing.T) {
	var skills []*Sample
	for i := range 40 {
		name := fmt.Sprintf("seed-%d", i)
		skills = append(skills, NewSample(name+"/SKILL.md", []byte(skillText(name, "", 5+100*(i/39)))))
	}
	broken := NewSample("review/SKILL.md", []byte(skillText("review", "a: b: c\n", 5)))
	skills = append(skills, broken)
	for name, c := range map[string]struct {
		habits
		mostLaunches int
	}{
		"no limit":              {habits{FileTree: true}, 3},
		"names only":            {habits{NamesOnly: true, FileTree: true}, 3},
		"read by path":          {habits{ByPath: true, NamesOnly: true}, 3},
		"a listing budget":      {habits{Budget: 1200}, 5},
		"a number of skills":    {habits{MostSkills: 15}, 6},
		"a budget for one turn": {habits{TurnBudget: 4000}, 7},
		"one file hides all":    {habits{Contagious: true}, 16},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.BodyCap = 3000
			found, err := surveyor(t, c.habits).survey(t.Context(), skills, make(chan struct{}, 1))
			require.NoError(t, err)
			description := compare.Whole
			if c.NamesOnly {
				description = compare.Absent
			}
			for i, s := range skills[:40] {
				o := found.outcomes[s]
				body := []compare.Delivery{compare.Whole, compare.Cut}[i/39]
				assert.Equal(t, []any{true, description, body}, []any{o.Offered, o.Description.Delivery, o.Body.Delivery}, s.Name)
			}
			assert.False(t, found.outcomes[broken].Offered, "its name is a word of the prompt, and a folder in the tree")
			assert.Equal(t, c.Contagious, found.outcomes[broken].Contagious)
			assert.LessOrEqual(t, found.launches, c.mostLaunches)
		})
	}
}

func TestAFullListingMayKeepOnlyFirstLines(t *testing.T) {
	var skills []*Sample
	for i := range 12 {
		text := fmt.Sprintf("---\nname: seed-%d\ndescription: |\n  Use when asked to sow the seed number %[1]d.\n  It also sorts what is left of bag %[1]d.\n---\nSow %[1]d.\n", i)
		skills = append(skills, NewSample(fmt.Sprintf("seed-%d/SKILL.md", i), []byte(text)))
	}
	found, err := surveyor(t, habits{FirstLines: 6}).survey(t.Context(), skills, make(chan struct{}, 1))
	require.NoError(t, err)
	for _, s := range skills {
		assert.Equal(t, compare.Whole, found.outcomes[s].Description.Delivery, s.Name)
	}
}

func compareWith(t *testing.T, s *Surveyor, paths ...string) (*compare.Report, map[string]compare.Result) {
	t.Helper()
	report, err := compare.Read(paths)
	require.NoError(t, err)
	require.NoError(t, Compare(t.Context(), report, Options{Paths: paths, Agents: []*agent.Agent{s.Agent}, Sandbox: s.Sandbox, Timeout: s.Timeout}))
	results := map[string]compare.Result{}
	for _, skill := range report.Skills {
		results[filepath.Dir(skill.Location)] = skill.Results[0]
	}
	return report, results
}

func TestCompareNamesEachCause(t *testing.T) {
	s := surveyor(t, habits{Shallow: true, BodyCap: 1000, Replaces: "$1"})
	testdir.Enter(t, map[string]string{
		"plugin/skills/fine/SKILL.md":  skillText("fine", "", 3),
		".claude/skills/fine/SKILL.md": skillText("fine", "", 4),
		"skills/garden/deep/SKILL.md":  skillText("deep", "", 3),
		"skills/colon/SKILL.md":        skillText("colon", "note: a: b\n", 3),
		"skills/lower/skill.md":        skillText("lower", "", 3),
		"skills/manual/SKILL.md":       skillText("manual", "disable-model-invocation: true\n", 3),
		"skills/long/SKILL.md":         skillText("long", "", 100),
		"skills/dollar/SKILL.md":       skillText("dollar", "", 1) + "Sum $1 and write the total down at once.\n",
		"skills/twin/SKILL.md":         skillText("twin", "", 3),
		"skills/twin2/SKILL.md":        skillText("twin", "", 9),
	})
	report, results := compareWith(t, s, ".")
	got := map[string]string{}
	for dir, r := range results {
		cause := r.Why.Status
		if r.Status == compare.Loaded {
			cause = r.Why.Body
		}
		got[dir] = strings.TrimSpace(fmt.Sprintln(r.Status, r.Delivered, cause.Rule+cause.Detail))
	}
	assert.Equal(t, map[string]string{
		"plugin/skills/fine":  "loaded {whole whole}",
		".claude/skills/fine": "loaded {whole whole}",
		"skills/garden/deep":  "not-found {absent absent} as garden/deep/SKILL.md",
		"skills/colon":        `rejected {absent absent} frontmatter-yamlline 4: ": " in an unquoted note is not valid YAML`,
		"skills/lower":        "rejected {absent absent} file-name-case",
		"skills/manual":       "hidden {absent absent}",
		"skills/long":         `loaded {whole cut} 80% of 5096 characters lost, from line 27, in "Steps"`,
		"skills/dollar":       `loaded {whole changed} line 8, in "Steps": "$1" arrives as ""`,
		"skills/twin":         "loaded {whole whole}",
		"skills/twin2":        "shadowed {absent absent} both are named twin",
	}, got)
	assert.Equal(t, 1, report.ExitCode())

	for _, alone := range []string{"skills/garden/deep", "skills/garden/deep/SKILL.md", "skills/garden"} {
		report, _ = compareWith(t, s, alone)
		assert.Zero(t, report.ExitCode(), alone)
	}
	_, results = compareWith(t, surveyor(t, habits{FolderNames: true}), "skills/twin2")
	assert.Equal(t, []any{compare.Changed, "twin2"}, []any{results["skills/twin2"].Status, results["skills/twin2"].Name})
}

func TestNamesakesAreToldApartByTheirPaths(t *testing.T) {
	s := surveyor(t, habits{ByPath: true})
	testdir.Enter(t, map[string]string{"a/twin/SKILL.md": skillText("twin", "", 2), "b/twin/SKILL.md": skillText("twin", "", 3)})
	_, results := compareWith(t, s, ".")
	assert.Equal(t, []compare.Status{compare.Loaded, compare.Shadowed}, []compare.Status{results["a/twin"].Status, results["b/twin"].Status})
}

func TestAnAgentThatBreaksOnOneSkillIsAnErrorForThatSkillAlone(t *testing.T) {
	s := surveyor(t, habits{CrashesOn: "b"})
	testdir.Enter(t, map[string]string{"a/SKILL.md": skillText("a", "", 2), "b/SKILL.md": skillText("b", "", 2), "c/SKILL.md": skillText("c", "", 2)})
	report, results := compareWith(t, s, ".")
	assert.Equal(t, map[compare.Status]int{compare.Loaded: 2, compare.Error: 1}, report.Loaders[0].Counts)
	assert.Contains(t, results["b"].Detail, "the toy fell over")
	assert.Equal(t, 2, report.ExitCode())
}

func TestAnAgentThatCannotBeSurveyedIsNeverAPass(t *testing.T) {
	lost, mute, hung := surveyor(t, habits{}), surveyor(t, habits{}), surveyor(t, habits{HangsOn: control("0", 1, 1).Name})
	lost.Agent.Skills.Project = []string{"elsewhere"}
	mute.Agent.Program = "true"
	hung.Timeout = 300 * time.Millisecond
	testdir.Enter(t, map[string]string{"a/SKILL.md": skillText("a", "", 2)})
	for want, s := range map[string]*Surveyor{"does not offer even a plain skill in elsewhere": lost, "never called the model": mute, "sent no request for 300ms": hung} {
		report, results := compareWith(t, s, ".")
		assert.Equal(t, compare.Error, results["a"].Status)
		assert.Contains(t, report.Loaders[0].Error, want)
		assert.Equal(t, 2, report.ExitCode())
	}
}

func TestTheBodyIsWhatFollowsTheFrontmatter(t *testing.T) {
	for _, head := range []string{"", "\uFEFF", "<!-- generated -->\n", "------form-boundary\r\n\r\n"} {
		for _, name := range []string{"name: a\n", ""} {
			if name == "" && len(head) > 3 {
				continue // with neither a name nor a fence at its start, all the file is body
			}
			s := NewSample("a/SKILL.md", []byte(head+"---\n"+name+"description: Sows.\n---\nSow.\n"))
			assert.Equal(t, [2]string{"Sows.", "Sow.\n"}, [2]string{s.Description, s.Body}, head+name)
		}
	}
}

func TestOnlyASkillsOwnFilesAreCopied(t *testing.T) {
	testdir.Enter(t, map[string]string{
		"secret": "canary", "a/references/x.md": "x", "a/node_modules/y.js": "y", "a/examples/inner/SKILL.md": "inner",
	})
	require.NoError(t, os.Symlink("../secret", "a/out"))
	require.NoError(t, os.Symlink("references/x.md", "a/in"))
	s, dir := NewSample("a/SKILL.md", []byte("text")), t.TempDir()
	s.Resources = "a"
	require.NoError(t, s.install(dir))
	var copied []string
	for path := range filetree.Files(dir) {
		copied = append(copied, strings.TrimPrefix(path, dir+"/"))
	}
	assert.ElementsMatch(t, []string{"a/SKILL.md", "a/in", "a/references/x.md"}, copied)
	assert.NoDirExists(t, filepath.Join(dir, "a/node_modules"))
}

func TestOneLengthForEveryDescriptionNeedsNoSmallerCrowd(t *testing.T) {
	var skills []*Sample
	for i := range 40 {
		const text = "---\nname: bed-%d\ndescription: Bed %[1]d is for beans, which climb up poles and need water twice a week in summer.\n---\nDig bed %[1]d.\n"
		skills = append(skills, NewSample(fmt.Sprintf("bed-%d/SKILL.md", i), fmt.Appendf(nil, text, i)))
	}
	found, err := surveyor(t, habits{Longest: 60}).survey(t.Context(), skills, make(chan struct{}, 1))
	require.NoError(t, err)
	assert.Equal(t, 2, found.launches)
	for _, s := range skills {
		assert.Equal(t, compare.Cut, found.outcomes[s].Description.Delivery, s.Name)
	}
}
