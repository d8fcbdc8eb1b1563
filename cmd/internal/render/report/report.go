// Package report writes certification reports for people and for CI, and reads
// saved ones back.
package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/skilltck/conformance"
	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/pkg/contract"
)

type result = conformance.ScenarioResult

var levels = []conformance.Level{conformance.Must, conformance.Should, conformance.May}

// label is a verdict in words.
type label struct {
	Text string
	Tone term.Tone
}

var (
	conformant    = label{"conformant", term.Good}
	noBodies      = label{"conformant, bodies not checked", term.Good}
	partlyChecked = label{"conformant, not all checked", term.Good}
	notConformant = label{"not conformant", term.Bad}
	noResult      = label{"no result", term.Bad}
)

func profileLabel(r *conformance.Report, p conformance.ProfileResult) label {
	wrongMust := func(s result) bool { return s.Profile == p.Name && s.Level == conformance.Must && s.Wrong() }
	switch {
	case !p.Claimed:
		return label{"not claimed", term.Dim}
	case p.Conformant && p.Must.Unobserved == 0:
		return conformant
	case p.Conformant && (p.Name == contract.ProfileLoading || p.Name == contract.ProfileInventory):
		return noBodies // a body is all that their must scenarios let an adapter leave out
	case p.Conformant:
		return partlyChecked
	case !r.Certifies && p.Passed+p.Unobserved+p.Declined == p.Selected:
		return label{fmt.Sprintf("%d of %d passed", p.Passed, p.Selected), term.Good}
	case !r.Certifies:
		return label{fmt.Sprintf("%d of %d passed", p.Passed, p.Selected), term.Bad}
	case p.Errors > 0 && !slices.ContainsFunc(r.Scenarios, wrongMust):
		return noResult
	}
	return notConformant
}

func ids(results []result) []string { return slice.Map(results, func(s result) string { return s.ID }) }

func wrongOrBroken(s result) bool { return s.Wrong() || s.Status == conformance.Error }

// some names at most n texts, and counts the others.
func some(texts []string, n int) string {
	if len(texts) > n {
		return fmt.Sprintf("%s and %d more", strings.Join(texts[:n], ", "), len(texts)-n)
	}
	return strings.Join(texts, ", ")
}

func scenarioLabel(r *conformance.Report, s result) label {
	text := strings.ReplaceAll(string(s.Status), "-", " ")
	switch {
	case s.Status == conformance.Passed:
		return label{text, term.Good}
	case s.Status == conformance.Error, r.Fails(s):
		return label{text, term.Bad}
	case s.Wrong():
		return label{text, term.Warn}
	}
	return label{text, term.Dim}
}

// notes counts a profile's known failures, errors and unobserved scenarios, if it has any.
func notes(p conformance.ProfileResult) string {
	var parts []string
	if p.Known > 0 {
		parts = append(parts, plain.Count(p.Known, "known failure"))
	}
	if p.Errors > 0 {
		parts = append(parts, plain.Count(p.Errors, "error"))
	}
	if p.Unobserved > 0 {
		parts = append(parts, fmt.Sprintf("%d unobserved", p.Unobserved))
	}
	if p.Declined > 0 {
		parts = append(parts, plain.Count(p.Declined, "option")+" declined")
	}
	return strings.Join(parts, ", ")
}

// LibraryNote is what follows the name of a profile that is one library's API
// and no standard, with a blank before it. It is empty for the others.
func LibraryNote(profile contract.Profile) string {
	if profile.Library() == "" {
		return ""
	}
	return " (" + profile.Library() + " API)"
}

func profileName(profile contract.Profile) string { return string(profile) + LibraryNote(profile) }

// score is one of a profile's counts. Where only a part of the profile ran, the
// rest would look failed, so there is none.
func score(p conformance.ProfileResult, c conformance.Count) string {
	if !p.Claimed || p.Selected < p.Total || c.Total == 0 {
		return "-"
	}
	return fmt.Sprintf("%d/%d", c.Passed, c.Total)
}

func implementation(r *conformance.Report) string {
	return strings.TrimSpace(cmp.Or(r.Implementation.Name, "(no name)") + " " + r.Implementation.Version)
}

// kit names the kit's version, and enough of the digest to tell two apart.
func kit(k conformance.Kit) string {
	return fmt.Sprintf("skilltck %s, features %.12s", k.Version, strings.TrimPrefix(k.Digest, "sha256:"))
}

// caveat says why a run certifies nothing, if it does not.
func caveat(r *conformance.Report) string {
	switch {
	case r.Certifies:
		return ""
	case r.Selection.Features != "":
		return "A custom run of " + r.Selection.Features + ": it certifies nothing."
	}
	return "A filtered run: it certifies nothing."
}

// totals is the closing line of a run.
func totals(r *conformance.Report) string {
	n := map[conformance.Status]int{}
	for _, s := range r.Scenarios {
		n[s.Status]++
	}
	ran := len(r.Scenarios) - n[conformance.NotClaimed]
	line := fmt.Sprintf("%d of %s passed", n[conformance.Passed], plain.Count(ran, "scenario"))
	if failed := n[conformance.Failed]; failed > 0 {
		line += fmt.Sprintf(", %d failed", failed)
	}
	others := conformance.ProfileResult{Known: n[conformance.KnownFailure], Errors: n[conformance.Error]}
	others.Unobserved, others.Declined = n[conformance.Unobserved], n[conformance.Declined]
	if rest := notes(others); rest != "" {
		line += ", " + rest
	}
	return line
}

// headline is the first line of a scenario's message.
func headline(s result) string {
	line, _, _ := strings.Cut(s.Message, "\n")
	return plain.Cut(line, 160)
}

// byCause groups results by their cause and level: must before should, and then
// the largest group first.
func byCause(results []result, keep func(result) bool) [][]result {
	groups := slice.GroupBy(slice.Filter(results, keep), func(s result) string {
		if s.Status == conformance.Error {
			s.Level = ""
		}
		return fmt.Sprint(s.Profile, s.Status, s.Level, cmp.Or(s.Cause, s.ID)) // a report of kit 0.1.0 names no causes
	})
	for _, group := range groups {
		// The first of a group is shown in full, and the simplest skill is the easiest to read.
		if at := slices.IndexFunc(group, func(s result) bool { return strings.HasSuffix(s.ID, ".minimal") }); at > 0 {
			group[0], group[at] = group[at], group[0]
		}
	}
	slices.SortStableFunc(groups, func(a, b []result) int {
		return cmp.Or(cmp.Compare(a[0].Level, b[0].Level), len(b)-len(a))
	})
	return groups
}

const contagion = "one bad file hides the rest"

// triggers names the kinds of file that hide their neighbours, by the cases of their scenarios.
func triggers(reach *conformance.Reach) string {
	cases := slice.Map(reach.HiddenBy, func(id string) string { return id[strings.LastIndex(id, ".")+1:] })
	slices.Reverse(cases) // the last rows of that outline are the faults that published skills have
	return some(cases, 3)
}

func contagionSentence(reach *conformance.Reach) string {
	return "One bad file hides the rest of its folder. These kinds do: " + triggers(reach) + "."
}

// reachOf is nil for a report without a whole run of the loading profile.
func reachOf(r *conformance.Report) *conformance.Reach {
	for _, p := range r.Profiles {
		if p.Reach != nil {
			return p.Reach
		}
	}
	return nil
}

// percent rounds a share, but says 0% and 100% only of none and of all.
func percent(share float64) string {
	whole := math.Round(100 * share)
	if share > 0 && share < 1 {
		whole = min(max(whole, 1), 99)
	}
	return fmt.Sprintf("%.0f%%", whole)
}

func reachSentence(reach *conformance.Reach) string {
	return fmt.Sprintf("Reach: it would load %s of %d published skills with the right name and description, "+
		"each alone.", percent(reach.Share), reach.Skills)
}

// reachLabel is a table's cell.
func reachLabel(reach *conformance.Reach) label {
	switch {
	case reach == nil:
		return label{Text: "-"}
	case reach.Contagious:
		return label{contagion + "; " + percent(reach.Share) + " alone", term.Bad}
	}
	return label{Text: percent(reach.Share)}
}
