package judge

import (
	"context"
	"slices"

	"github.com/skilltck/conformance/judge/internal/ask"
	"github.com/skilltck/conformance/judge/internal/load"
	"github.com/skilltck/conformance/judge/internal/queries"
	"github.com/skilltck/conformance/judge/scenario"
)

// DraftTriggers has opts.Model propose trigger queries for each skill in the given
// folders: requests that its description is for, and near misses from the skills
// beside it. It makes one call for each skill and trial, and needs no judge.
//
// Each entry of the result is one skill, with the file and the title of the test
// that [Drafted.Accept] writes to. Of the load options it takes Skill and Skip, and
// tries Run and Exclude on a skill's name and path. It ends early as [Run] does.
func DraftTriggers(ctx context.Context, paths []string, from LoadOptions, opts Options) (*Drafts, error) {
	s, err := newSession(opts, opts.Model)
	if err != nil {
		return nil, err
	}
	skills, err := load.Subjects(paths, from)
	if err != nil {
		return nil, err
	}
	drafts := &Drafts{Version: 1, Model: s.Model.label(), Scenarios: make([]Drafted, len(skills))}
	type job struct {
		skill, trial int
		queries      []queries.Query
		model        ask.Model
		err          error
	}
	var jobs []job
	for i, skill := range skills {
		sc := scenario.Scenario{ID: load.Slug(skill.Name), Title: skill.Title, Skill: skill.Skill, File: skill.File, Checklist: []scenario.Item{}}
		if skill.Description == "" {
			sc.Refuse(scenario.Invalid, "the skill has no description for an agent to choose it by: skilltck doctor says why")
		}
		drafts.Scenarios[i] = newDrafted(sc)
		for trial := 1; trial <= max(s.Trials, 1) && sc.NotRun == nil; trial++ {
			jobs = append(jobs, job{skill: i, trial: trial, model: s.asker(s.Model, s.model)})
		}
	}
	finished, stopped := s.each(ctx, len(jobs), func(ctx context.Context, i int) error {
		j := &jobs[i]
		j.queries, j.err = queries.Propose(ctx, &j.model, skills[j.skill], j.trial)
		return j.err
	})
	if stopped != nil {
		drafts.Stopped = describeStop(stopped)
	}
	for i, j := range jobs {
		d := &drafts.Scenarios[j.skill]
		drafts.account(d, j.model.Cost, finished[i], j.err)
		d.keepQueries(j.queries, skills[j.skill].Queries)
	}
	return drafts, stopped
}

// keepQueries adds the queries that are new, with those that should trigger first.
func (d *Drafted) keepQueries(proposed []queries.Query, known []string) {
	for _, q := range proposed {
		if !slices.ContainsFunc(known, func(other string) bool { return load.Slug(other) == load.Slug(q.Text) }) {
			d.keep(scenario.Proposal{Text: q.Text, Trigger: &scenario.Trigger{Expected: *q.Expected}, NearMissOf: q.Neighbour})
		}
	}
	rank := map[bool]int{false: 1}
	slices.SortStableFunc(d.Proposals, func(a, b scenario.Proposal) int { return rank[a.Trigger.Expected] - rank[b.Trigger.Expected] })
}
