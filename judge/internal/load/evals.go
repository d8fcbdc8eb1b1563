package load

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/proc"
	"github.com/skilltck/conformance/judge/internal/check"
	"github.com/skilltck/conformance/judge/internal/format/evals"
	"github.com/skilltck/conformance/judge/internal/format/fields"
	"github.com/skilltck/conformance/judge/internal/repo"
	"github.com/skilltck/conformance/judge/internal/wording"
	"github.com/skilltck/conformance/judge/scenario"
)

func (l *loader) readEvals(file string, parsed *evals.File) {
	if len(parsed.Cases)+len(parsed.Queries) == 0 {
		l.warn(diag.Diagnostic{Location: file, Rule: "no-cases", Message: "it holds no cases"})
		return
	}
	find := l.finder.ForEvals
	if parsed.Queries != nil {
		find = l.finder.ForQueries
	}
	skill := foundAs(find(file, parsed.Skill))
	owner := cmp.Or(parsed.Skill, filepath.Base(repo.EvalsOwner(filetree.Real(file))))
	if skill.err == nil {
		owner = repo.SkillName(skill.file) // a folder's name may be that of a checkout
	}
	if l.wants(skill) {
		for i, c := range parsed.Cases {
			c.ID = cmp.Or(c.ID, c.Name, strconv.Itoa(i+1))
			l.addEval(file, owner, c, skill, parsed.Skill)
		}
	}
	l.readQueries(file, owner, parsed, skill)
}

func (l *loader) addEval(file, owner string, c evals.Case, skill found, declaredSkill string) {
	s := scenario.Scenario{Title: plain.OneLine(cmp.Or(c.Name, c.ID)), File: file, Line: c.Line, Prompt: c.Prompt, Checklist: slices.Clone(c.Items)}
	if _, err := strconv.Atoi(s.Title); err == nil {
		s.Title = strings.TrimSpace("Case " + c.ID + ": " + plain.Cut(plain.OneLine(c.Prompt), 60))
	}
	if !l.admit(&s, owner+"/evals", c.ID) {
		return
	}
	if len(s.Checklist) == 0 && c.Expected != "" {
		s.Checklist = []scenario.Item{{Text: c.Expected, Derived: true}}
	}
	refuseFor(&s, fields.Problems{Fault: c.Fault})
	l.attachSkill(&s, nil, skill)
	ours := []string{"", s.Name, declaredSkill, filepath.Base(filepath.Dir(filetree.Real(s.Path)))}
	silent := c.NoSkill || !slices.Contains(ours, c.Skill)
	soundsSilent := slices.ContainsFunc(s.Checklist, func(it scenario.Item) bool {
		return wording.ExpectsSilence(it.Text)
	})
	switch {
	case s.NotRun != nil:
	case silent && l.Agent:
		l.silence(&s)
	case !l.Agent && (silent || soundsSilent):
		s.Refuse(scenario.ExpectsSilence, "it expects the skill not to be used, and without an agent GREEN always has it: %s", useAgent)
	}
	l.addInputs(&s, c.Inputs)
	if s.Trigger == nil {
		refuseFor(&s, c.Problems)
		l.readActions(&s, c)
	}
	l.add(s)
}

// silence turns an eval that wants the skill left alone into a trigger query.
func (l *loader) silence(s *scenario.Scenario) {
	if others := len(s.Checklist); others > 1 {
		l.warn(warningAt(s, "query-only", "",
			"%q expects the skill not to be used, so only that is checked, and not its %d items", s.Title, others))
	}
	l.makeQuery(s, evals.Query{})
}

// readActions deals with the parts of an eval that are about what an agent does.
// Without an agent, one such part sets the whole case aside: a PASS on the rest
// would claim more than was checked.
func (l *loader) readActions(s *scenario.Scenario, c evals.Case) {
	if !l.Agent {
		refuseActions(s, c)
		return
	}
	for i := range s.Checklist {
		if it := &s.Checklist[i]; it.Rule == nil && it.Pattern == "" {
			it.Rule = ruleOfProse(*it)
		}
	}
	if c.Script != "" {
		s.Checklist = append(s.Checklist, scriptItem(c.Script))
	}
	if c.Activates || c.Skill != "" {
		s.Checklist = append(s.Checklist, activation(false, s.Name))
	}
	validate(s)
}

func refuseActions(s *scenario.Scenario, c evals.Case) {
	if c.Script != "" {
		s.Refuse(scenario.AgentAction, "it expects the agent to run %s: %s", c.Script, useAgent)
	}
	for _, it := range s.Checklist {
		switch {
		case it.Rule != nil && it.Rule.Kind == check.Matches:
			validate(s)
			s.Refuse(scenario.NeedsAgent, "the pattern of %q is in JavaScript's dialect: %s", plain.Cut(it.Text, 100), useAgent)
		case it.Rule != nil, it.Pattern == "" && (wording.IsAction(it.Text) || it.Derived && wording.DescribesAction(it.Text)):
			s.Refuse(scenario.AgentAction, "%q is about what an agent does, and a text can only tell of it: %s", plain.Cut(it.Text, 100), useAgent)
		}
	}
}

// ruleOfProse says what the judge reads for an eval's sentence. An eval does not
// keep actions apart from words, so that is all of the episode.
func ruleOfProse(it scenario.Item) *scenario.Rule {
	if rule := check.Read(it.Text); rule != nil && rule.Kind == check.Runs && check.Validate(rule) == nil {
		return rule
	}
	return &scenario.Rule{Kind: check.Judged, Source: scenario.FromTrace}
}

// scriptItem reads "expected_script". A bare name may be one that the agent is to write.
func scriptItem(script string) scenario.Item {
	if !strings.Contains(script, "scripts/") {
		return scenario.Item{Text: "Runs or writes the script `" + script + "`", Rule: &scenario.Rule{Kind: check.Judged, Source: scenario.FromActions}}
	}
	return scenario.Item{Text: "runs `" + script + "`", Rule: &scenario.Rule{Kind: check.Runs, Target: proc.Join(script)}, GreenOnly: true}
}

// validate sets a scenario aside for a pattern, a glob or a command that cannot be checked.
func validate(s *scenario.Scenario) {
	for _, it := range s.Checklist {
		if it.Rule == nil {
			continue
		}
		if err := check.Validate(it.Rule); err != nil {
			s.Refuse(scenario.UnknownCheck, "the check %q: %v", plain.Cut(it.Text, 60), err)
		}
	}
}
