package conformance

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/skilltck/conformance/internal/reach"
	"github.com/skilltck/conformance/pkg/contract"
)

// Test runs the whole kit against impl, with a subtest for each scenario of the
// profiles that it claims. It fails where certify would not exit 0. A failed
// should scenario, like a known failure or an unobserved one, is a skipped
// subtest. Where one cause takes most of a profile, as when the implementation is
// wired wrongly, there is one message in place of those subtests. The last line
// that it logs is the verdict.
func Test(t *testing.T, impl contract.Implementation) {
	t.Helper()
	TestWith(t, impl, Options{})
}

// TestWith is Test with options.
func TestWith(t *testing.T, impl contract.Implementation, options Options) {
	t.Helper()
	subtests(t, impl, options)
}

// tester is the part of *testing.T that subtests needs.
type tester[T any] interface {
	testing.TB
	Run(name string, f func(T)) bool
}

func subtests[T tester[T]](t T, impl contract.Implementation, options Options) {
	t.Helper()
	report, err := Run(t.Context(), impl, options)
	if err != nil {
		t.Error(err)
		return
	}
	if report.Notice != "" {
		t.Log(report.Notice)
	}
	for _, problem := range report.Problems {
		t.Error(problem)
	}
	for _, stale := range report.Stale {
		t.Error("the known failure", stale.ID, stale.Reason)
	}
	for _, warning := range report.Warnings {
		t.Log(warning)
	}
	fails := func(s ScenarioResult) bool { return s.Status == Error || report.Fails(s) }
	told := map[string]bool{}
	for _, group := range report.sweepingCauses() {
		simplest := func(s ScenarioResult) bool { return s.ID == reach.Plain && fails(s) }
		if i := max(slices.IndexFunc(group, simplest), slices.IndexFunc(group, fails)); i >= 0 {
			title := fmt.Sprintf("%d %s scenarios have one cause.", len(group), group[i].Profile)
			t.Error(title + " One of them is " + group[i].ID + ":\n" + group[i].Explain())
			for _, s := range group {
				told[s.ID] = true
			}
		}
	}
	for _, s := range report.Scenarios {
		if s.Status == NotClaimed || told[s.ID] {
			continue
		}
		t.Run(s.ID, func(t T) {
			switch {
			case fails(s):
				t.Error(s.Explain())
			case s.Status != Passed:
				t.Skip(s.Explain())
			}
		})
	}
	t.Log(report.verdict())
}

// verdict sums a run up in one line.
func (r *Report) verdict() string {
	var parts []string
	for _, p := range r.Profiles {
		if !p.Claimed || !r.Certifies {
			continue
		}
		result := "conformant"
		if !p.Conformant {
			result = "not conformant"
		}
		parts = append(parts, fmt.Sprintf("%s is %s (must %d/%d, should %d/%d, %d unobserved)",
			p.Name, result, p.Must.Passed, p.Must.Total, p.Should.Passed, p.Should.Total, p.Unobserved))
	}
	if len(parts) == 0 {
		counts := map[Status]int{}
		for _, s := range r.Scenarios {
			counts[s.Status]++
		}
		parts = append(parts, fmt.Sprintf("%d of %d scenarios passed, and this run certifies nothing",
			counts[Passed], len(r.Scenarios)-counts[NotClaimed]))
	}
	return "verdict on " + r.Implementation.Name + ": " + strings.Join(parts, "; ")
}

// Explain says, over several lines, where the scenario is, what the
// implementation was given, and what it got wrong.
func (s ScenarioResult) Explain() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s:%d: %s\n", s.File, s.Line, s.Name)
	section := func(title, text string) {
		if text != "" {
			fmt.Fprintf(&b, "%s\n  %s\n", title, strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n  "))
		}
	}
	section("input:", s.Input)
	if s.Step == "" {
		section(string(s.Status)+":", s.Message)
	} else {
		section(fmt.Sprintf("line %d: %s", s.StepLine, s.Step), s.Message)
	}
	section("difference (-want +got):", s.Diff)
	section("the implementation logged:", s.Log)
	section("fixture kept in:", s.Fixture)
	return strings.TrimSuffix(b.String(), "\n")
}
