package judge

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/ablate"
	"github.com/skilltck/conformance/judge/internal/ask"
	"github.com/skilltck/conformance/judge/internal/check"
	"github.com/skilltck/conformance/judge/internal/grade"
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
// Of the load options it takes Agent, Include and Skip. It ends early as [Run] does.
func DraftScenarios(ctx context.Context, skill string, from LoadOptions, opts Options) (*Drafts, error) {
	s, err := newSession(opts, opts.Model, opts.Judge)
	if err != nil {
		return nil, err
	}
	d := drafter{session: s}
	blank, err := d.prepare(ctx, skill, from)
	if err != nil {
		return nil, err
	}
	drafts := &Drafts{Version: 1, Model: s.Model.label(), Judge: s.Judge.label(), Scenarios: []Drafted{}}
	for _, section := range ablate.Sections(blank.Text) {
		if !slices.Contains(drafts.Uncovered, section.Title) {
			drafts.Uncovered = append(drafts.Uncovered, section.Title)
		}
	}
	// Each batch is finished before the next is asked for, so a budget buys whole tests.
	sections := slices.Clone(drafts.Uncovered[:min(len(drafts.Uncovered), maxDraftedSections)])
	for batch := range slices.Chunk(sections, propose.Batch) {
		if err = d.draftBatch(ctx, drafts, blank, batch); err != nil {
			drafts.Stopped = describeStop(err)
			break
		}
	}
	drafts.Add(s.readings.Cost())
	return drafts, err
}

// A drafter drafts scenarios for one skill.
type drafter struct {
	session
	read func(propose.Test) (sc scenario.Scenario, text string)
}

// prepare finds the skill, and returns a scenario of it that has no prompt.
func (d *drafter) prepare(ctx context.Context, skill string, from LoadOptions) (blank scenario.Scenario, err error) {
	subjects, err := load.Subjects(nil, LoadOptions{Skill: skill, Skip: from.Skip})
	if err != nil {
		return blank, err
	}
	subject := subjects[0]
	file := load.FreeName(filepath.Dir(subject.File), subject.Name)
	directives := resultlog.SkillLine(file, subject.Path)
	if from.Include != nil {
		directives += "\nInclude: " + strings.Join(from.Include, ", ")
	}
	read, err := load.Proposed(subject.Path, file, from)
	if err != nil {
		return blank, err
	}
	var reading sync.Mutex
	d.read = func(t propose.Test) (scenario.Scenario, string) {
		reading.Lock()
		defer reading.Unlock()
		return read(t.Markdown(directives)), t.Markdown(directives)
	}
	blank, _ = d.read(propose.Test{Title: subject.Name, Prompt: "?", Must: []string{"?"}})
	if blank.NotRun != nil {
		return blank, fmt.Errorf("no test of %s could run: %s", subject.Name, blank.NotRun.Detail)
	}
	return blank, d.open(ctx, &Suite{Scenarios: []scenario.Scenario{blank}})
}

func (d *drafter) draftBatch(ctx context.Context, drafts *Drafts, blank scenario.Scenario, sections []string) error {
	model := d.asker(d.Model, d.model)
	tests, err := propose.Tests(ctx, &model, blank, sections)
	drafts.Add(model.Cost)
	if err != nil {
		return err
	}
	tried, costs := make([]Drafted, len(tests)), make([]episode.Cost, len(tests))
	errs := make([]error, len(tests))
	for i, test := range tests {
		sc, _ := d.read(test)
		tried[i] = newDrafted(sc)
		tried[i].Section = test.Section
		samePrompt := func(other Drafted) bool { return strings.EqualFold(other.Prompt, sc.Prompt) }
		if slices.ContainsFunc(slices.Concat(drafts.Scenarios, tried[:i]), samePrompt) {
			tried[i].Rejected = "an earlier scenario has the same prompt"
		}
	}
	finished, stopped := d.each(ctx, len(tests), func(ctx context.Context, i int) error {
		if tried[i].Rejected == "" {
			errs[i] = d.try(ctx, tests[i], &tried[i], &costs[i])
		}
		return errs[i]
	})
	if stopped != nil {
		drafts.Stopped = describeStop(stopped)
	}
	for i := range tried {
		drafts.account(&tried[i], costs[i], finished[i], errs[i])
		drafts.Uncovered = slices.DeleteFunc(drafts.Uncovered, func(section string) bool {
			return len(tried[i].Proposals) > 0 && load.Slug(section) == load.Slug(tried[i].Section)
		})
	}
	drafts.Scenarios = append(drafts.Scenarios, tried...)
	return stopped
}

// try gives a scenario its proposal, or says why it is rejected. The cheapest test comes first.
func (d *drafter) try(ctx context.Context, test propose.Test, to *Drafted, cost *episode.Cost) error {
	if to.NotRun != nil {
		return nil
	}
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
	findings, err := d.grade(ctx, to.Prompt, idle, items, 1, cost)
	if err != nil {
		return err
	}
	if verdictOf(findings) == Pass {
		to.Rejected = "an empty answer passes"
		return nil
	}
	baseline, err := d.runArm(ctx, to, scenario.Baseline, cost)
	if baseline == nil {
		return err
	}
	failure := slices.IndexFunc(baseline.Runs, func(run Trial) bool { return run.Verdict != Pass && run.Error == "" })
	if baseline.Verdict(scenario.Baseline) == Pass || failure < 0 {
		to.Rejected = "it passes without the skill"
		return nil
	}
	to.Responses = append(to.Responses, baseline.Runs[failure].Response)
	judge := grade.Judge{Model: d.asker(d.Judge, d.judge), Prompt: to.Prompt, Trial: 1}
	wrong, err := judge.Propose(ctx, to.System(scenario.Green), to.Responses[0], to.Checklist)
	cost.Add(judge.Model.Cost)
	if err != nil && !ask.IsBadReply(err) { // the test is sound without such items
		return err
	}
	for _, proposal := range wrong {
		if resultlog.CanForbid(proposal.Text) == nil {
			test.MustNot = append(test.MustNot, proposal.Text)
		}
	}
	return d.tryGreen(ctx, test, to, cost)
}

// tryGreen runs the test as it would be written. A MUST NOT item that GREEN breaks
// was a wrong guess of the judge's, so the test is tried again without it.
func (d *drafter) tryGreen(ctx context.Context, test propose.Test, to *Drafted, cost *episode.Cost) error {
	sc, text := d.read(test)
	to.Scenario = sc
	green, err := d.runArm(ctx, to, scenario.Green, cost)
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
		return d.tryGreen(ctx, test, to, cost)
	default:
		to.Rejected, to.Gap = "it fails with the skill too", green
	}
	return nil
}

// runArm returns no result if the arm has no verdict.
func (d *drafter) runArm(ctx context.Context, of *Drafted, arm scenario.Arm, cost *episode.Cost) (*Result, error) {
	s := d.session
	s.Arm, s.Shard, s.Concurrency, s.Progress = arm, Shard{}, 1, nil
	report := s.newReport(&Suite{Scenarios: []scenario.Scenario{of.Scenario}}, 1)
	stopped := s.runAll(ctx, report)
	report.summarise()
	cost.Add(report.Cost)
	result := &report.Scenarios[0]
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
