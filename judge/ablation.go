package judge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/skilltck/conformance/internal/base/tokens"
	"github.com/skilltck/conformance/judge/internal/ablate"
	"github.com/skilltck/conformance/judge/scenario"
)

// Section is one part of a SKILL.md, and the scenarios that need it. That no test
// needs a section does not make it useless: it may be that none tests it.
type Section struct {
	Skill  string `json:"skill"`
	Title  string `json:"section"`
	Line   int    `json:"line"`
	Tokens int    `json:"tokens"` // an estimate
	Text   string `json:"text"`
	Before string `json:"before,omitempty"` // frontmatter and bare headings above it, which are never left out

	// NeededBy has the ids of the scenarios that pass less often without the
	// section, by more than chance explains.
	NeededBy []string `json:"needed_by"`
	// Unsure has those that failed without it, but not by more than chance.
	Unsure []string `json:"unsure,omitempty"`
	// Tried counts the scenarios that were run without it. Only one whose GREEN
	// passes can show a need.
	Tried int `json:"tried"`
	// Untried counts the skill's other scenarios, any of which may need it too.
	Untried int `json:"untried,omitempty"`
	// Errors has a line for each scenario whose runs without it ended in ERROR.
	Errors []string `json:"errors,omitempty"`
}

// An ablation lists the sections of every skill of a suite, so that all of its
// shards list the same ones and share one risk.
type ablation struct {
	plan     ablate.Plan
	sections []Section
	parts    []ablate.Section // the same, in the form that can be cut out
	bySkill  map[string][]int // their places, by the skill's path
}

// A pair is a scenario, less one section of its skill.
type pair struct {
	result  *Result
	section int
}

func (s session) newAblation(suite *Suite) *ablation {
	a, pairs := &ablation{bySkill: map[string][]int{}}, 0
	for _, sc := range suite.Scenarios {
		if !s.Ablate || !ablatable(&sc) {
			continue
		}
		if _, listed := a.bySkill[sc.Path]; !listed {
			a.bySkill[sc.Path] = nil
			for _, part := range ablate.Sections(sc.Text) {
				a.bySkill[sc.Path] = append(a.bySkill[sc.Path], len(a.parts))
				a.parts = append(a.parts, part)
				a.sections = append(a.sections, Section{
					Skill: sc.Name, Title: part.Title, Line: part.Line, Tokens: tokens.Estimate(part.Text),
					Text: part.Text, Before: part.Before, NeededBy: []string{},
				})
			}
		}
		pairs += len(a.bySkill[sc.Path])
	}
	a.plan = ablate.NewPlan(pairs, s.Trials)
	return a
}

func ablatable(s *scenario.Scenario) bool { return s.NotRun == nil && s.Trigger == nil }

// pairs lists what there is to try in a report.
func (a *ablation) pairs(report *Report) (pairs []pair) {
	for i := range report.Scenarios {
		result := &report.Scenarios[i]
		if !ablatable(&result.Scenario) || !report.DryRun && result.Verdict(scenario.Green) != Pass {
			continue
		}
		for _, section := range a.bySkill[result.Path] {
			pairs = append(pairs, pair{result, section})
		}
	}
	return pairs
}

// scenario gives a pair's scenario with the section cut out of its skill.
func (a *ablation) scenario(p pair) *scenario.Scenario {
	cut := p.result.Scenario
	cut.Text = a.parts[p.section].Without(cut.Text)
	if cut.Setup == nil {
		return &cut
	}
	cut.Setup = new(*cut.Setup)
	cut.Setup.Skills = slices.Clone(cut.Setup.Skills)
	for i, skill := range cut.Setup.Skills {
		if skill.Name == cut.Name {
			cut.Setup.Skills[i].Text = cut.Text
		}
	}
	return &cut
}

// ablate reruns each passing GREEN without each section, and fills in the report.
func (s session) ablate(ctx context.Context, a *ablation, report *Report) (stopped error) {
	pairs := a.pairs(report)
	a.countUntried(report)
	var mu sync.Mutex
	try := func(ctx context.Context, sc *scenario.Scenario) ablate.Try {
		return func(number int) (bool, error) {
			trial := Trial{Arm: scenario.Green, Number: number}
			err := s.run(ctx, sc, &trial)
			mu.Lock()
			defer mu.Unlock()
			report.account(&trial)
			return trial.Verdict == Pass, err
		}
	}
	findings, errs := make([]ablate.Finding, len(pairs)), make([]error, len(pairs))
	var wholes sync.Map
	finished, stopped := s.each(ctx, len(pairs), func(ctx context.Context, i int) error {
		result := pairs[i].result
		whole, _ := wholes.LoadOrStore(result, ablate.Shared(try(ctx, &result.Scenario)))
		used := result.Green.Graded + result.Green.Errors
		findings[i], errs[i] = a.plan.Test(try(ctx, a.scenario(pairs[i])), whole.(ablate.Try), used)
		if findings[i] == ablate.Unsure && s.Trials == 0 && errors.Is(errs[i], ErrNotRecorded) {
			errs[i] = nil // in a replay the recorded trials are all there are
		}
		return errs[i]
	})
	for i, p := range pairs {
		if finished[i] {
			a.sections[p.section].note(p.result.ID, findings[i], errs[i])
		}
	}
	return stopped
}

// countUntried notes the scenarios that do not pass with the whole skill.
func (a *ablation) countUntried(report *Report) {
	for i := range report.Scenarios {
		if result := &report.Scenarios[i]; result.Trigger == nil && result.Verdict(scenario.Green) != Pass {
			for _, section := range a.bySkill[result.Path] {
				a.sections[section].Untried++
			}
		}
	}
}

func (s *Section) note(id string, finding ablate.Finding, err error) {
	switch {
	case err != nil:
		s.Errors = append(s.Errors, id+": "+err.Error())
		return
	case finding == ablate.Needed:
		s.NeededBy = append(s.NeededBy, id)
	case finding == ablate.Unsure:
		s.Unsure = append(s.Unsure, id)
	}
	s.Tried++
}

// mergeAblation joins the shards' findings, with the ids in the scenarios' order.
func mergeAblation(merged *Report, shards []*Report) error {
	order := map[string]int{}
	for i, result := range merged.Scenarios {
		order[result.ID] = i
	}
	inOrder := func(lists ...[]string) []string {
		place := func(line string) int { return order[strings.SplitN(line, ": ", 2)[0]] }
		return slices.SortedStableFunc(slices.Values(slices.Concat(lists...)), func(a, b string) int { return place(a) - place(b) })
	}
	merged.Ablation = slices.Clone(merged.Ablation)
	for _, shard := range shards[1:] {
		if len(shard.Ablation) != len(merged.Ablation) {
			return fmt.Errorf("shard %s lacks some of its sections", shard.Shard)
		}
		for i, other := range shard.Ablation {
			s := &merged.Ablation[i]
			s.NeededBy = append([]string{}, inOrder(s.NeededBy, other.NeededBy)...)
			s.Unsure, s.Errors, s.Tried = inOrder(s.Unsure, other.Unsure), inOrder(s.Errors, other.Errors), s.Tried+other.Tried
			s.Untried += other.Untried
		}
	}
	return nil
}
