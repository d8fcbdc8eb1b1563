package survey

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/pkg/compare"
	"github.com/skilltck/conformance/pkg/doctor"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// dropRules are the doctor's rules whose faults can make an agent drop a skill, the likeliest first.
var dropRules = []string{
	"file-unreadable", "file-name-case", "file-encoding", "file-utf16", "file-bom", "file-line-ends",
	"frontmatter-missing", "frontmatter-late", "frontmatter-unclosed", "frontmatter-yaml", "frontmatter-lost-line-break",
	"frontmatter-duplicate-key", "frontmatter-type", "frontmatter-limit", "name-missing", "description-missing",
	"name-format", "name-length", "name-non-ascii", "name-folder", "description-length", "compatibility-length",
	"field-type", "fence-whitespace", "fence-in-value", "value-unquoted", "allowed-tools-format", "metadata-value",
}

// tolerated returns the rules that are broken by a skill that the agent offers all the same.
func (r *survey) tolerated(files []*file) map[string]bool {
	rules := map[string]bool{}
	for _, f := range files {
		if r.outcomes[f.Sample].Offered {
			for _, fault := range f.faults {
				rules[fault.Rule] = true
			}
		}
	}
	return rules
}

// result names the causes of a skill's outcome.
func (r *survey) result(f *file, tolerated map[string]bool) compare.Result {
	o := r.outcomes[f.Sample]
	if o.Err != nil {
		return compare.Result{Status: compare.Error, Detail: o.Err.Error()}
	}
	if !o.Offered || o.Shadowed {
		status, why := f.dropped(o, tolerated)
		if o.Contagious {
			why.Detail = strings.TrimPrefix(why.Detail+"; no other skill is offered while it is installed", "; ")
		}
		return compare.Result{
			Status: status, TooDeep: o.TooDeep, Why: compare.Why{Status: why},
			Delivered: compare.Delivered{Description: compare.Absent, Body: compare.Absent},
		}
	}
	result := compare.Result{
		Status:    compare.Loaded,
		Delivered: compare.Delivered{Description: o.Description.Delivery, Body: o.Body.Delivery},
		Why:       compare.Why{Description: f.description(o.Description, r.controls[r.first].Description), Body: f.body(o)},
	}
	if o.Name != f.Name {
		result.Status, result.Name = compare.Changed, o.Name
		result.Why.Status = cause("The skill is listed under another name", "as %q, not %q", o.Name, f.Name)
		if f.Name == "" {
			result.Why.Status = cause("The file gives no name that can be read, so its folder's is used", "")
		}
	}
	return result
}

func cause(summary, detail string, args ...any) compare.Cause {
	return compare.Cause{Summary: summary, Detail: fmt.Sprintf(detail, args...)}
}

func (f *file) dropped(o outcome, tolerated map[string]bool) (compare.Status, compare.Cause) {
	rank := func(rule string) int { return slices.Index(dropRules, rule) }
	faults := slice.Filter(f.faults, func(fault skillmd.Finding) bool { return rank(fault.Rule) >= 0 })
	slices.SortStableFunc(faults, func(a, b skillmd.Finding) int { return rank(a.Rule) - rank(b.Rule) })
	// The likeliest fault is one that no offered skill shares.
	own := slices.IndexFunc(faults, func(fault skillmd.Finding) bool { return !tolerated[fault.Rule] })
	switch {
	case o.Shadowed:
		return compare.Shadowed, cause("Another skill of the same name is taken", "both are named %s", f.Name)
	case o.TooDeep:
		return compare.NotFound, cause("The skill lies too deep in the skill folder", "as %s", f.Path)
	case !strings.HasSuffix(f.Path, "/"+skillmd.FileName):
		return compare.Rejected, ruleCause("file-name-case", "")
	case own >= 0 && (!f.Manual || rank(faults[own].Rule) <= rank("description-missing")):
		return compare.Rejected, ruleCause(faults[own].Rule, atLine(faults[own]))
	case f.Manual:
		return compare.Hidden, cause("The skill is kept from the model, as disable-model-invocation asks", "")
	case len(f.Company) > 0:
		return compare.NotFound, cause("The skill lies inside another skill's folder", "as %s", f.Path)
	case strings.Contains("/"+f.Path, "/."):
		return compare.NotFound, cause("The name of a folder on the skill's path starts with a dot", "as %s", f.Path)
	case len(f.Description) > 1024:
		return compare.Rejected, cause("The description is longer than 1024 bytes", "it has %d in UTF-8", len(f.Description))
	case len(faults) > 0:
		return compare.Rejected, ruleCause(faults[0].Rule, atLine(faults[0]))
	}
	const unknown = "The skill breaks no rule of the format; a key or file meant for this agent may turn it off"
	return compare.Rejected, cause(unknown, "")
}

func atLine(fault skillmd.Finding) string {
	return fmt.Sprintf("line %d: %s", max(fault.Line, 1), fault.Message)
}

func ruleCause(id, detail string) compare.Cause {
	rules := doctor.Rules()
	at := slices.IndexFunc(rules, func(rule doctor.Rule) bool { return rule.ID == id })
	return compare.Cause{Summary: rules[at].Summary, Rule: id, Detail: detail}
}

// description explains how the skill's description arrives, given how that of a plain skill does.
func (f *file) description(m, control Match) compare.Cause {
	switch {
	case m == whole:
		return compare.Cause{}
	case m.Delivery == compare.Cut:
		kept, total := utf8.RuneCountInString(f.Description[:m.At]), utf8.RuneCountInString(f.Description)
		return cause("The description is cut", "after %d of its %d characters", kept, total)
	case m.Delivery == compare.Altered:
		return cause("The description is read differently", "%s", replaced(m))
	case control.Delivery == compare.Absent:
		return compare.Cause{Summary: "The agent lists every skill without its description", Everywhere: true}
	}
	why := cause("The skill is listed without its description", "")
	for _, fault := range f.faults {
		if strings.HasPrefix(fault.Rule, "frontmatter-") && fault.Severity == diag.Error {
			why.Detail = cmp.Or(why.Detail, atLine(fault))
		}
	}
	return why
}

func (f *file) body(o outcome) compare.Cause {
	switch m := o.Body; m.Delivery {
	case compare.Absent:
		return cause("Activating the skill does not send its body", "the model gets: %s", cmp.Or(o.Answer, "nothing"))
	case compare.Cut:
		total := utf8.RuneCountInString(f.Body)
		lost := max(100*m.Missing/total, 1)
		return cause("The body is cut", "%d%% of %d characters lost, from %s", lost, total, f.where(m.At))
	case compare.Altered:
		return cause("Text in the body is replaced", "%s: %s", f.where(m.At), replaced(m))
	}
	return compare.Cause{}
}

func replaced(m Match) string {
	return fmt.Sprintf("%q arrives as %q", plain.Cut(m.Was, 60), plain.Cut(m.Is, 60))
}

// where names a place in the body by its line in the file, and the heading above it.
func (f *file) where(at int) string {
	line := strings.Count(f.text(), "\n") - strings.Count(f.Body[at:], "\n") + 1
	heading, fenced := "", false
	for text := range strings.Lines(f.Body[:at]) {
		title := strings.TrimLeft(text, "#")
		switch {
		case strings.HasPrefix(strings.TrimSpace(text), "```"):
			fenced = !fenced
		case !fenced && title != text && strings.HasPrefix(title, " ") && strings.HasSuffix(title, "\n"):
			heading = strings.TrimSpace(title)
		}
	}
	if heading == "" {
		return fmt.Sprintf("line %d", line)
	}
	return fmt.Sprintf("line %d, in %q", line, plain.Cut(heading, 50))
}
