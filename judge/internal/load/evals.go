package load

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge/internal/ask"
	"github.com/skilltck/conformance/judge/internal/check"
	"github.com/skilltck/conformance/judge/internal/evals"
	"github.com/skilltck/conformance/judge/internal/layout"
	"github.com/skilltck/conformance/judge/internal/wording"
	"github.com/skilltck/conformance/pkg/diag"
)

func (l *loader) readEvals(file, text string) {
	parsed, err := evals.Parse([]byte(text))
	if syntax, ok := errors.AsType[*evals.SyntaxError](err); ok {
		l.unreadable(file, syntax.Line, syntax)
		return
	}
	if len(parsed.Cases) == 0 {
		l.warn(diag.Diagnostic{Location: file, Rule: "no-cases", Message: "it holds no cases"})
		return
	}
	skillFile, notFound := l.finder.ForEvals(file, parsed.Skill)
	owner := cmp.Or(parsed.Skill, filepath.Base(layout.EvalsOwner(filetree.Real(file))))
	if notFound == nil {
		owner = layout.SkillName(skillFile) // a folder's name may be that of a checkout
	}
	for i, c := range parsed.Cases {
		id := cmp.Or(c.ID, c.Name, strconv.Itoa(i+1))
		s := Scenario{Title: ask.OneLine(cmp.Or(c.Name, id)), File: file, Line: c.Line, Prompt: c.Prompt, Checklist: checklistOf(c)}
		if _, err := strconv.Atoi(s.Title); err == nil {
			s.Title = strings.TrimSpace("Case " + id + ": " + plain.Cut(ask.OneLine(c.Prompt), 60))
		}
		if !l.admit(&s, owner+"/evals", id) {
			continue
		}
		if c.Fault != "" {
			s.refuse(Invalid, "%s", c.Fault)
		}
		l.attachSkill(&s, nil, func() (string, error) { return skillFile, notFound })
		refuseUngradable(&s, c, parsed.Skill)
		l.add(s)
	}
}

func checklistOf(c evals.Case) (items []check.Item) {
	for _, one := range c.Checks {
		switch {
		case one.Negated:
			items = append(items, check.Item{Forbidden: true, Text: one.Text, Pattern: one.Pattern})
		case one.Pattern != "":
			items = append(items, check.Item{Text: one.Text, Pattern: one.Pattern})
		default:
			items = append(items, MustItem(one.Text))
		}
	}
	if items == nil && c.Expected != "" {
		items = []check.Item{{Text: c.Expected, Derived: true}}
	}
	return items
}

// refuseUngradable adds a case's input files to its prompt, and sets the whole
// case aside if any part of it is beyond a text-only run: a PASS on the rest
// would claim more than was checked.
func refuseUngradable(s *Scenario, c evals.Case, declaredSkill string) {
	if s.NotRun != nil {
		return
	}
	ours := []string{"", s.Name, declaredSkill, filepath.Base(filepath.Dir(filetree.Real(s.Path)))}
	if c.NoSkill || !slices.Contains(ours, c.Skill) || slices.ContainsFunc(s.Checklist, func(item check.Item) bool { return wording.ExpectsSilence(item.Text) }) {
		s.refuse(ExpectsSilence, "it expects the skill not to be used, and GREEN always has it")
	}
	for _, name := range c.Files {
		if err := addInput(s, name); err != nil {
			s.refuse(MissingInput, "the input file %s: %v", name, err)
		}
	}
	for _, one := range c.Checks {
		if one.Fault != "" {
			s.refuse(UnknownCheck, "%s", one.Fault)
		}
	}
	if c.Script != "" {
		s.refuse(AgentAction, "it expects the agent to run %s", c.Script)
	}
	if c.Changes {
		s.refuse(AgentAction, "it expects the agent to change the repository")
	}
	for _, item := range s.Checklist {
		if item.NeedsJudge() && (wording.IsAction(item.Text) || item.Derived && wording.DescribesAction(item.Text)) {
			s.refuse(AgentAction, "%q is about what an agent does, and a text can only tell of it", plain.Cut(item.Text, 100))
		}
	}
}

// addInput looks for a file from the skill's folder, and then from that of the
// evals file if that lies inside it.
func addInput(s *Scenario, name string) error {
	dir := filepath.Dir(s.Path)
	name = strings.ReplaceAll(name, `\`, "/")
	if _, err := os.Stat(filepath.Join(dir, name)); errors.Is(err, fs.ErrNotExist) && !filepath.IsAbs(name) {
		if rel, err := filepath.Rel(filetree.Real(dir), filetree.Real(filepath.Dir(s.File))); err == nil && filepath.IsLocal(rel) {
			name = filepath.ToSlash(filepath.Join(rel, name))
		}
	}
	prompt, err := appendFile(s.Prompt, dir, name)
	if err == nil {
		s.Prompt = prompt
	}
	return err
}
