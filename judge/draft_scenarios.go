package judge

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/ablate"
	"github.com/skilltck/conformance/judge/internal/ask"
	"github.com/skilltck/conformance/judge/internal/check"
	"github.com/skilltck/conformance/judge/internal/load"
	"github.com/skilltck/conformance/judge/internal/propose"
	"github.com/skilltck/conformance/judge/internal/resultlog"
	"github.com/skilltck/conformance/judge/scenario"
)

// maxDraftedSections bounds the cost of drafting for a very long skill.
const maxDraftedSections = 5 * propose.Batch

// DraftScenarios has opts.Model propose scenarios for the sections of a skill, and
// tries each. One is kept only if an empty answer fails, the baseline fails and
// GREEN passes. It then has one proposal, which is the whole test, with MUST NOT
// items from its baseline. Tests that are chosen in this way guard against
// regressions, and their lift is no evidence for the skill.
//
// It ends early as [Run] does.
func DraftScenarios(ctx context.Context, skill string, from LoadOptions, opts Options) (*Drafts, error) {
	s, err := newSession(opts, opts.Model, opts.Judge)
	if err != nil {
		return nil, err
	}
	d := &drafter{session: s}
	if err := d.prepare(ctx, skill, from); err != nil {
		return nil, err
	}
	var all []Drafted
	var stopped error
	var sections []string
	for _, section := range ablate.Sections(d.blank.Text) {
		if !slices.Contains(sections, section.Title) {
			sections = append(sections, section.Title)
		}
	}
	// Each batch is finished before the next is asked for, so a budget buys whole tests.
	for batch := range slices.Chunk(sections[:min(len(sections), maxDraftedSections)], propose.Batch) {
		if stopped == nil {
			all, stopped = d.draftBatch(ctx, all, batch)
		}
	}
	drafts := d.drafts(all, stopped)
	drafts.Uncovered = slices.DeleteFunc(sections, func(section string) bool {
		return slices.ContainsFunc(all, func(d Drafted) bool {
			return len(d.Proposals) > 0 && alike(d.Section, section)
		})
	})
	return drafts, stopped
}

// A drafter drafts scenarios for one skill.
type drafter struct {
	session
	blank scenario.Scenario // one of the skill that has no prompt
	read  func(propose.Test) (sc scenario.Scenario, text string)
}

// prepare finds the skill, and the file for its tests.
func (d *drafter) prepare(ctx context.Context, skill string, from LoadOptions) error {
	subject, err := load.ForDrafting(skill, from)
	if err != nil {
		return err
	}
	directives := resultlog.SkillLine(subject.File, subject.Path)
	if from.Include != nil {
		directives += "\nInclude: " + strings.Join(from.Include, ", ")
	}
	d.read = func(t propose.Test) (scenario.Scenario, string) {
		text := t.Markdown(directives)
		return subject.Read(text), text
	}
	d.blank, _ = d.read(propose.Test{Title: subject.Name, Prompt: "?", Must: []string{"?"}})
	if d.blank.NotRun != nil {
		return fmt.Errorf("no test of %s could run: %s", subject.Name, d.blank.NotRun.Detail)
	}
	return d.open(ctx, &Suite{Scenarios: []scenario.Scenario{d.blank}})
}

// draftBatch adds the scenarios for some sections to the earlier ones.
func (d *drafter) draftBatch(ctx context.Context, all []Drafted, sections []string) ([]Drafted, error) {
	model := d.asker(d.model)
	tests, err := propose.Tests(ctx, &model, d.blank, sections)
	d.account(model.Cost, model.Cost.Usage)
	if err != nil {
		return all, err
	}
	for _, test := range tests {
		sc, _ := d.read(test)
		tried := newDrafted(sc)
		tried.Proposed, tried.Section = true, test.Section
		if slices.ContainsFunc(all, func(other Drafted) bool { return strings.EqualFold(other.Prompt, sc.Prompt) }) {
			tried.Rejected = "an earlier scenario has the same prompt"
		}
		all = append(all, tried)
	}
	batch := all[len(all)-len(tests):]
	return all, d.attemptAll(ctx, batch, 1, func(ctx context.Context, a *attempt) error {
		return d.try(ctx, tests[a.index], &batch[a.index], a)
	})
}

// try gives a scenario its proposal, or says why it is rejected. The cheapest test comes first.
func (d *drafter) try(ctx context.Context, test propose.Test, to *Drafted, a *attempt) error {
	// A checker needs a workspace, so it cannot show that doing nothing fails.
	items := slices.DeleteFunc(to.ItemsFor(scenario.Baseline), func(item scenario.Item) bool {
		return item.Rule != nil && item.Rule.Kind == check.Passes
	})
	if len(items) == 0 {
		to.Rejected = "no item can be tried both on an empty answer and without the skill"
		return nil
	}
	idle := episode.OfAnswer(to.Prompt, "")
	idle.Tools = []string{"Bash", "Read", "Write"}
	findings, _, err := d.grade(ctx, to.Prompt, idle, items, 1)
	if err != nil {
		return err
	}
	if verdictOf(findings, scenario.Baseline) == Pass {
		to.Rejected = "an empty answer passes"
		return nil
	}
	baseline, err := d.runArm(ctx, to, scenario.Baseline)
	if baseline == nil {
		return err
	}
	failure := slices.IndexFunc(baseline.Runs, func(run Trial) bool { return run.Verdict != Pass && run.Error == "" })
	if baseline.Verdict(scenario.Baseline) == Pass || failure < 0 {
		to.Rejected = "it passes without the skill"
		return nil
	}
	a.response = baseline.Runs[failure].Response
	wrong, err := d.mistakes(ctx, &to.Scenario, a)
	if err != nil && !ask.IsBadReply(err) { // the test is sound without such items
		return err
	}
	for _, proposal := range wrong {
		if resultlog.CanForbid(proposal.Text) == nil {
			test.MustNot = append(test.MustNot, proposal.Text)
		}
	}
	return d.tryGreen(ctx, test, to)
}

// tryGreen runs the test as it would be written. A MUST NOT item that GREEN breaks
// was a wrong guess of the judge's, so the test is tried again without it.
func (d *drafter) tryGreen(ctx context.Context, test propose.Test, to *Drafted) error {
	var text string
	to.Scenario, text = d.read(test)
	green, err := d.runArm(ctx, to, scenario.Green)
	if green == nil {
		return err
	}
	guessed := len(test.MustNot)
	for i, item := range green.Checklist {
		if met, graded := green.Tally(scenario.Green, i); met < graded {
			test.MustNot = slices.DeleteFunc(test.MustNot, func(text string) bool { return text == item.Text })
		}
	}
	switch {
	case len(green.ItemsFor(scenario.Baseline)) == 0:
		to.Rejected = "it only asks that the skill is read"
	case green.Verdict(scenario.Green) == Pass:
		to.Proposals = append(to.Proposals, scenario.Proposal{Text: text, Whole: true})
	case len(test.MustNot) < guessed && green.unmet(scenario.Must) == "":
		return d.tryGreen(ctx, test, to)
	default:
		to.Rejected, to.Gap = "it fails with the skill too", green
	}
	return nil
}

// runArm returns no result if the arm has no verdict.
func (d *drafter) runArm(ctx context.Context, of *Drafted, arm scenario.Arm) (*Result, error) {
	s := d.session
	s.Arm, s.Shard, s.Concurrency, s.Progress = arm, Shard{}, 1, nil
	suite := &Suite{Scenarios: []scenario.Scenario{of.Scenario}}
	report := s.newReport(suite, suite)
	stopped := s.runAll(ctx, report)
	result := &report.Scenarios[0]
	of.Replayed = of.Replayed || result.Replayed()
	switch {
	case stopped != nil:
		return nil, stopped
	case result.NotRun != nil:
		of.NotRun = result.NotRun
		return nil, nil
	case result.Verdict(arm) == Error:
		at := slices.IndexFunc(result.Runs, func(run Trial) bool { return run.Verdict == Error })
		return nil, fmt.Errorf("%s: %s", arm.Label(), result.Runs[at].Error)
	}
	return result, nil
}
