package judge

import (
	"context"
	"errors"
	"slices"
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

	path string // of its skill
	part ablate.Section
}

// listSections lists the sections of every skill of a suite, so that all of its
// shards list the same ones and share one risk.
func (r *Report) listSections(suite *Suite) {
	parts, pairs := map[string][]ablate.Section{}, 0
	for _, sc := range suite.Scenarios {
		if sc.NotRun != nil || sc.Trigger != nil {
			continue
		}
		if parts[sc.Path] == nil {
			parts[sc.Path] = ablate.Sections(sc.Text)
			for _, part := range parts[sc.Path] {
				r.Ablation = append(r.Ablation, Section{
					Skill: sc.Name, Title: part.Title, Line: part.Line, Tokens: tokens.Estimate(part.Text),
					Text: part.Text, Before: part.Before, NeededBy: []string{}, path: sc.Path, part: part,
				})
			}
		}
		pairs += len(parts[sc.Path])
	}
	r.ablation = ablate.NewPlan(pairs, r.Trials)
}

// An omission is a scenario, less one section of its skill.
type omission struct {
	result  *Result
	section *Section
}

// omissions lists what there is to try, and counts the scenarios that cannot be tried.
func (r *Report) omissions() (all []omission) {
	for _, result := range r.Results() {
		for i := range r.Ablation {
			switch section := &r.Ablation[i]; {
			case section.path != result.Path || result.Trigger != nil:
			case result.Verdict(scenario.Green) == Pass || r.DryRun && result.NotRun == nil:
				all = append(all, omission{result, section})
			case !r.DryRun:
				section.Untried++
			}
		}
	}
	return all
}

// scenario gives the scenario with the section cut out of its skill.
func (o omission) scenario() *scenario.Scenario {
	cut := o.result.Scenario
	cut.Text = o.section.part.Without(cut.Text)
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
func (s session) ablate(ctx context.Context, report *Report) error {
	try := func(ctx context.Context, sc *scenario.Scenario) ablate.Try {
		return func(number int) (bool, error) {
			trial := Trial{Arm: scenario.Green, Number: number}
			err := s.run(ctx, sc, &trial)
			return trial.Verdict == Pass, err
		}
	}
	omissions := report.omissions()
	findings := make([]ablate.Finding, len(omissions))
	var wholes sync.Map
	errs, stopped := s.each(ctx, len(omissions), func(ctx context.Context, i int) (err error) {
		result := omissions[i].result
		whole, _ := wholes.LoadOrStore(result, ablate.Shared(try(ctx, &result.Scenario)))
		used := result.Green.Graded + result.Green.Errors
		findings[i], err = report.ablation.Test(try(ctx, omissions[i].scenario()), whole.(ablate.Try), used)
		if findings[i] == ablate.Unsure && errors.Is(err, ErrNotRecorded) {
			return nil // in a replay the recorded pairs are all there are
		}
		return err
	})
	for i, o := range omissions {
		switch section, id := o.section, o.result.ID; {
		case errors.Is(errs[i], errNotFinished):
			continue
		case errs[i] != nil:
			section.Errors = append(section.Errors, id+": "+errs[i].Error())
			continue
		case findings[i] == ablate.Needed:
			section.NeededBy = append(section.NeededBy, id)
		case findings[i] == ablate.Unsure:
			section.Unsure = append(section.Unsure, id)
		}
		o.section.Tried++
	}
	return stopped
}
