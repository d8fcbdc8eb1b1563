package judge

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/check"
	"github.com/skilltck/conformance/judge/internal/format/testfile"
	"github.com/skilltck/conformance/judge/internal/grade"
	"github.com/skilltck/conformance/judge/internal/load"
	"github.com/skilltck/conformance/judge/internal/resultlog"
	"github.com/skilltck/conformance/judge/scenario"
)

// Drafts is what [Draft] proposes. As JSON it is what "skilltck draft --json" prints.
type Drafts struct {
	Version int    `json:"version"`
	Model   string `json:"model"`
	Judge   string `json:"judge"`
	Stopped string `json:"stopped,omitempty"`
	episode.Cost
	Scenarios []Drafted `json:"scenarios"`
	// Uncovered names the skill's sections for which [DraftScenarios] kept no scenario.
	Uncovered []string `json:"uncovered,omitempty"`
}

// Drafted is the proposals for one scenario.
type Drafted struct {
	scenario.Scenario
	Responses []string            `json:"responses"` // the baseline's
	Proposals []scenario.Proposal `json:"proposals"`
	Errors    []string            `json:"errors"`
	Replayed  bool                `json:"replayed"`

	// These are set by [DraftScenarios].
	Section  string  `json:"section,omitempty"`  // of the skill, as the model names it
	Rejected string  `json:"rejected,omitempty"` // why the scenario is not proposed
	Gap      *Result `json:"gap,omitempty"`      // the runs in which GREEN failed, which may be the skill's fault
}

func newDrafted(sc scenario.Scenario) Drafted {
	return Drafted{Scenario: sc, Responses: []string{}, Proposals: []scenario.Proposal{}, Errors: []string{}}
}

// Draft runs the baseline arm, and has opts.Judge compare each answer with the
// skill to propose MUST NOT items. Each rests on a checked quote. A scenario
// needs a prompt and a skill, but no items yet. Draft ends early as [Run] does.
func Draft(ctx context.Context, suite *Suite, opts Options) (*Drafts, error) {
	s, err := newSession(opts, opts.Model, opts.Judge)
	if err == nil {
		err = s.open(ctx, suite)
	}
	if err != nil {
		return nil, err
	}
	drafts := &Drafts{Version: 1, Model: s.Model.label(), Judge: s.Judge.label(), Scenarios: make([]Drafted, len(suite.Scenarios))}
	type job struct {
		*Drafted
		trial     int
		response  string
		proposals []scenario.Proposal
		cost      episode.Cost
		err       error
	}
	var jobs []job
	for i, sc := range suite.Scenarios {
		if sc.NotRun != nil && sc.NotRun.Reason == scenario.NoItems {
			sc.NotRun = nil
		}
		drafts.Scenarios[i] = newDrafted(sc)
		for trial := 1; trial <= max(s.Trials, 1) && sc.NotRun == nil && sc.Trigger == nil; trial++ {
			jobs = append(jobs, job{Drafted: &drafts.Scenarios[i], trial: trial})
		}
	}
	finished, stopped := s.each(ctx, len(jobs), func(ctx context.Context, i int) error {
		j := &jobs[i]
		ep, err := s.play(ctx, s.task(&j.Scenario, scenario.Baseline, j.trial), &j.cost)
		j.response, j.err = check.Shown(ep), err
		if err == nil {
			judge := grade.Judge{Model: s.asker(s.Judge, s.judge), Prompt: j.Prompt, Trial: j.trial}
			j.proposals, j.err = judge.Propose(ctx, j.System(scenario.Green), j.response, j.Checklist)
			j.cost.Add(judge.Model.Cost)
		}
		return j.err
	})
	if stopped != nil {
		drafts.Stopped = describeStop(stopped)
	}
	for i, j := range jobs {
		drafts.account(j.Drafted, j.cost, finished[i], j.err)
		if j.response != "" {
			j.Responses = append(j.Responses, j.response)
		}
		for _, proposal := range j.proposals {
			j.keep(proposal)
		}
	}
	return drafts, stopped
}

// account adds the cost and the error of one piece of work for a scenario.
func (d *Drafts) account(to *Drafted, cost episode.Cost, finished bool, err error) {
	d.Add(cost)
	to.Replayed = to.Replayed || cost.Replayed > 0
	switch {
	case !finished:
		to.Errors = append(to.Errors, "not finished: "+d.Stopped)
	case err != nil:
		to.Errors = append(to.Errors, err.Error())
	}
}

// keep adds a proposal unless the scenario has its like.
func (d *Drafted) keep(p scenario.Proposal) {
	if !slices.ContainsFunc(d.Checklist, func(item scenario.Item) bool { return load.Slug(item.Text) == load.Slug(p.Text) }) &&
		!slices.ContainsFunc(d.Proposals, func(other scenario.Proposal) bool { return load.Slug(other.Text) == load.Slug(p.Text) }) {
		d.Proposals = append(d.Proposals, p)
	}
}

// Accept adds a proposal to the scenario's Markdown file, and leaves the rest of
// the file as it is.
func (d *Drafted) Accept(p scenario.Proposal) error {
	if p.Whole {
		return resultlog.AddTest(d.File, d.Skill, p.Text)
	}
	_, err := resultlog.Add(d.File, d.Path, []testfile.Addition{d.addition(p)})
	return err
}

func (d *Drafted) addition(p scenario.Proposal) testfile.Addition {
	return testfile.Addition{Title: d.Title, Prompt: d.Prompt, Text: p.Text, Query: p.Trigger != nil, Expected: p.Trigger != nil && p.Trigger.Expected}
}

// AcceptAll is [Drafted.Accept] for every proposal, but adds a file's items at once. It
// goes on after a file that it cannot change, and returns how many were added.
func (d *Drafts) AcceptAll() (added int, err error) {
	byFile, skills := map[string][]testfile.Addition{}, map[string]string{}
	for _, s := range d.Scenarios {
		for _, p := range s.Proposals {
			if !p.Whole {
				byFile[s.File], skills[s.File] = append(byFile[s.File], s.addition(p)), s.Path
			} else if failure := s.Accept(p); failure != nil {
				err = errors.Join(err, failure)
			} else {
				added++
			}
		}
	}
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		n, fileErr := resultlog.Add(file, skills[file], byFile[file])
		added, err = added+n, errors.Join(err, fileErr)
	}
	return added, err
}
