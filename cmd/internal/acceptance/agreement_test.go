//go:build acceptance

package acceptance

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/agent/facts"
	"github.com/skilltck/conformance/pkg/compare"
	"github.com/skilltck/conformance/pkg/doctor"
)

// drawRealSkills copies real skills, drawn at random, into one folder of skills.
// It passes over one whose name or folder is taken, which would hide the other.
func drawRealSkills(t testing.TB, count int, seed uint64) string {
	t.Helper()
	from, files := unpackRealSkills(t)
	tree, taken := map[string]string{}, map[string]bool{}
	for _, i := range rand.New(rand.NewPCG(seed, 0)).Perm(len(files)) {
		folder, name := filepath.Base(filepath.Dir(files[i].Path)), strings.ToLower(files[i].Name)
		if len(tree) == count || taken[strings.ToLower(folder)] || name != "" && taken[name] {
			continue
		}
		data, err := os.ReadFile(filepath.Join(from, files[i].Path))
		require.NoError(t, err)
		tree["skills/"+folder+"/SKILL.md"], taken[strings.ToLower(folder)], taken[name] = string(data), true, true
	}
	dir := t.TempDir()
	writeFilesIn(t, dir, tree)
	return dir
}

// fateIn gives a result of compare in doctor's words. Of an agent that lists no
// description at all, doctor says so once, and not for each skill.
func fateIn(skill compare.Skill, result compare.Result, listsDescriptions bool) doctor.Fate {
	switch {
	case result.Status == compare.Error:
		return "error"
	case result.Status == compare.Hidden:
		return doctor.Hidden
	case result.Status != compare.Loaded && result.Status != compare.Changed:
		return doctor.Dropped
	case result.Delivered.Body == compare.Cut, result.Delivered.Description == compare.Cut:
		return doctor.Cut
	case listsDescriptions && skill.Description != "" && result.Delivered.Description != compare.Whole:
		return doctor.Undescribed
	}
	return doctor.Offered
}

// Doctor starts no agent, and must still agree with the real ones on which skills
// are dropped, cut or undescribed.
// SKILLS and SEED choose another sample, and AGENTS other agents
// than these fast ones, or all.
func TestDoctorAgreesWithTheRealAgents(t *testing.T) {
	t.Parallel()
	count, seed, names := 40, 1, "claude,codex,crush,pi"
	for variable, value := range map[string]*int{"SKILLS": &count, "SEED": &seed} {
		if text := os.Getenv(variable); text != "" {
			var err error
			*value, err = strconv.Atoi(text)
			require.NoError(t, err, variable)
		}
	}
	names = cmp.Or(os.Getenv("AGENTS"), names)
	dir := drawRealSkills(t, count, uint64(seed))
	_, told := doctorFindings(t, dir, "--target", names, "skills")
	fates := map[string]map[string]doctor.Fate{}
	for _, skill := range told.Skills {
		fates[skill.Location] = skill.Agents
	}
	out := skilltck(t, dir, "compare", "--json", "--timeout", "5m", "--agent", names, "skills")
	require.NotEmpty(t, out.stdout, out.stderr)
	seen := decodeJSON[compare.Report](t, out.stdout)
	require.Len(t, seen.Skills, count)

	for i, loader := range seen.Loaders {
		var differences []string
		tally, lists := map[doctor.Fate]int{}, facts.Of(loader.Name).Listing.Descriptions
		for _, skill := range seen.Skills {
			want, got := fateIn(skill, skill.Results[i], lists), fates[skill.Location][loader.Name]
			tally[want]++
			if got != want || !lists && skill.Description != "" && skill.Results[i].Delivered.Description != compare.Absent {
				differences = append(differences, fmt.Sprintf("%s is %s, and not %s: %+v", skill.Location, want, got, skill.Results[i].Why))
			}
		}
		t.Logf("%s: %d of %d agree; %v\n%s", loader.Name, count-len(differences), count, tally, strings.Join(differences, "\n"))
		assert.LessOrEqual(t, len(differences), count/100, loader.Name)
	}
}
