package judge

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/skilltck/conformance/judge/internal/check"
	"github.com/skilltck/conformance/judge/internal/format/testfile"
	"github.com/skilltck/conformance/judge/internal/load"
	"github.com/skilltck/conformance/judge/internal/propose"
	"github.com/skilltck/conformance/judge/internal/resultlog"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/llm"
)

// Drafts is what [Draft] proposes. As JSON it is what "skilltck draft --json" prints.
type Drafts struct {
	Version int    `json:"version"`
	Model   string `json:"model"`
	Judge   string `json:"judge"`
	Stopped string `json:"stopped,omitempty"`
	Bill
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
	Proposed bool    `json:"proposed,omitempty"` // the scenario is the model's, and not yet in its file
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
	var all []Drafted
	for _, sc := range suite.Scenarios {
		if sc.NotRun != nil && sc.NotRun.Reason == scenario.NoItems {
			sc.NotRun = nil
		}
		all = append(all, newDrafted(sc))
	}
	stopped := s.attemptAll(ctx, all, s.Trials, func(ctx context.Context, a *attempt) error {
		sc := &all[a.index].Scenario
		ep, err := s.play(ctx, s.task(sc, scenario.Baseline, a.trial))
		s.account(ep.Cost, ep.Cost.Usage.Sub(ep.Persona))
		a.response, a.replayed = check.Shown(ep), ep.Cost.Replayed > 0
		if err == nil {
			a.proposals, err = s.mistakes(ctx, sc, a)
		}
		return err
	})
	return s.drafts(all, stopped), stopped
}

// mistakes has the judge list what an attempt's response recommends against the skill.
func (s session) mistakes(ctx context.Context, sc *scenario.Scenario, a *attempt) ([]scenario.Proposal, error) {
	judge := s.asker(s.judge)
	proposals, err := propose.Mistakes(ctx, &judge, sc, a.response, a.trial)
	s.account(judge.Cost, llm.Usage{})
	a.replayed = a.replayed || judge.Cost.Replayed > 0
	return proposals, err
}

// DraftTriggers has opts.Model propose trigger queries for each skill in the given
// folders: requests that its description is for, and near misses from the skills
// beside it. It makes one call for each skill and trial, and needs no judge.
//
// Each entry of the result is one skill, with the file and the title of the test
// that [Drafted.Accept] writes to. Of the load options it takes Skill and Skip, and
// tries Run and Exclude on a skill's name and path. It ends early as [Run] does.
func DraftTriggers(ctx context.Context, paths []string, from LoadOptions, opts Options) (*Drafts, error) {
	opts.Judge = Model{}
	s, err := newSession(opts, opts.Model)
	if err != nil {
		return nil, err
	}
	skills, err := load.Subjects(paths, from)
	if err != nil {
		return nil, err
	}
	var all []Drafted
	for _, skill := range skills {
		sc := scenario.Scenario{ID: load.Slug(skill.Name), Title: skill.Title, Skill: skill.Skill, File: skill.File}
		sc.Checklist = []scenario.Item{}
		if skill.Description == "" {
			sc.Refuse(scenario.Invalid, "the skill has no description for an agent to choose it by: skilltck doctor says why")
		}
		all = append(all, newDrafted(sc))
	}
	stopped := s.attemptAll(ctx, all, s.Trials, func(ctx context.Context, a *attempt) error {
		model, skill := s.asker(s.model), skills[a.index]
		proposed, err := propose.Queries(ctx, &model, skill, a.trial)
		s.account(model.Cost, model.Cost.Usage)
		a.replayed = model.Cost.Replayed > 0
		for _, q := range proposed {
			if !slices.ContainsFunc(skill.Queries, func(known string) bool { return alike(known, q.Text) }) {
				trigger := &scenario.Trigger{Expected: *q.Expected}
				a.proposals = append(a.proposals, scenario.Proposal{Text: q.Text, Trigger: trigger, NearMissOf: q.Neighbour})
			}
		}
		return err
	})
	isMiss := func(p scenario.Proposal) bool { return !p.Trigger.Expected }
	for i, d := range all {
		misses := slices.DeleteFunc(slices.Clone(d.Proposals), func(p scenario.Proposal) bool { return !isMiss(p) })
		all[i].Proposals = append(slices.DeleteFunc(d.Proposals, isMiss), misses...)
	}
	return s.drafts(all, stopped), stopped
}

func (s session) drafts(all []Drafted, stopped error) *Drafts {
	return &Drafts{
		Version: 1, Model: s.Model.label(), Judge: s.Judge.label(), Stopped: describeStop(stopped), Bill: s.bill(),
		Scenarios: append([]Drafted{}, all...),
	}
}

// An attempt is one trial's work on the scenario at an index, and what came of it.
type attempt struct {
	index, trial int
	response     string
	proposals    []scenario.Proposal
	replayed     bool
}

// attemptAll works on each scenario that can run, and gives it the results in the order of its trials.
func (s session) attemptAll(
	ctx context.Context, all []Drafted, trials int, work func(context.Context, *attempt) error,
) error {
	var attempts []*attempt
	for i, d := range all {
		for trial := 1; trial <= max(trials, 1) && d.NotRun == nil && d.Trigger == nil && d.Rejected == ""; trial++ {
			attempts = append(attempts, &attempt{index: i, trial: trial})
		}
	}
	errs, stopped := s.each(ctx, len(attempts), func(ctx context.Context, i int) error { return work(ctx, attempts[i]) })
	for i, a := range attempts {
		d := &all[a.index]
		d.Replayed = d.Replayed || a.replayed
		if errors.Is(errs[i], errNotFinished) {
			d.Errors = append(d.Errors, errs[i].Error()+": "+describeStop(stopped))
		} else if errs[i] != nil {
			d.Errors = append(d.Errors, errs[i].Error())
		}
		if a.response != "" {
			d.Responses = append(d.Responses, a.response)
		}
		for _, p := range a.proposals {
			d.keep(p)
		}
	}
	return stopped
}

func alike(a, b string) bool { return load.Slug(a) == load.Slug(b) }

// keep adds a proposal unless the scenario has its like.
func (d *Drafted) keep(p scenario.Proposal) {
	if !slices.ContainsFunc(d.Checklist, func(item scenario.Item) bool { return alike(item.Text, p.Text) }) &&
		!slices.ContainsFunc(d.Proposals, func(other scenario.Proposal) bool { return alike(other.Text, p.Text) }) {
		d.Proposals = append(d.Proposals, p)
	}
}

// Accept adds a proposal to the scenario's Markdown file, and leaves the rest of
// the file as it is.
func (d *Drafted) Accept(p scenario.Proposal) error {
	one := Drafts{Scenarios: []Drafted{{Scenario: d.Scenario, Proposals: []scenario.Proposal{p}}}}
	_, err := one.AcceptAll()
	return err
}

// AcceptAll is [Drafted.Accept] for every proposal, but adds a file's items at once. It
// goes on after a file that it cannot change, and returns how many were added.
func (d *Drafts) AcceptAll() (added int, err error) {
	byFile, skills := map[string][]testfile.Addition{}, map[string]string{}
	for _, s := range d.Scenarios {
		for _, p := range s.Proposals {
			if !p.Whole {
				a := testfile.Addition{Title: s.Title, Prompt: s.Prompt, Text: p.Text, Query: p.Trigger != nil}
				a.Expected = a.Query && p.Trigger.Expected
				byFile[s.File], skills[s.File] = append(byFile[s.File], a), s.Path
			} else if failure := resultlog.AddTest(s.File, s.Skill, p.Text); failure != nil {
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
