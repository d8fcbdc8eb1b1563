package survey

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/pkg/compare"
	"github.com/skilltck/conformance/pkg/doctor"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// dropRules are the doctor's rules whose faults can make an agent drop a skill, the likeliest first.
var dropRules = []string{
	"file-unreadable", "file-name-case", "file-encoding", "file-utf16", "file-bom", "file-line-ends",
	"frontmatter-missing", "frontmatter-late", "frontmatter-unclosed", "frontmatter-yaml", "frontmatter-lost-line-break",
	"frontmatter-duplicate-key", "frontmatter-type", "frontmatter-limit", "name-missing", "description-missing",
	"name-format", "name-length", "name-non-ascii", "name-folder", "description-length", "compatibility-length", "field-type",
	"fence-whitespace", "fence-in-value", "value-unquoted", "allowed-tools-format", "metadata-value",
}

// explainer turns one agent's outcomes into results that name their causes.
type explainer struct {
	found    Findings
	shadowed map[*file]bool
	// tolerated holds the rules broken by a skill that the agent offers all the same.
	tolerated map[string]bool
}

func newExplainer(files []*file, found Findings, shadowed map[*file]bool) explainer {
	e := explainer{found: found, shadowed: shadowed, tolerated: map[string]bool{}}
	for _, f := range files {
		if !found.Outcomes[f.Sample].Offered {
			continue
		}
		for _, fault := range f.faults() {
			e.tolerated[fault.Rule] = true
		}
	}
	return e
}

func (e explainer) result(f *file) compare.Result {
	o := e.found.Outcomes[f.Sample]
	if o.Err != nil {
		return compare.Result{Status: compare.Error, Detail: o.Err.Error()}
	}
	if !o.Offered || e.shadowed[f] {
		status, cause := e.dropped(f, o)
		if o.Contagious {
			cause.Detail = strings.TrimPrefix(cause.Detail+"; no other skill is offered while it is installed", "; ")
		}
		return compare.Result{
			Status: status, TooDeep: o.TooDeep, Why: compare.Why{Status: cause},
			Delivered: compare.Delivered{Description: compare.Absent, Body: compare.Absent},
		}
	}
	result := compare.Result{
		Status:    compare.Loaded,
		Delivered: compare.Delivered{Description: o.Description.Delivery, Body: o.Body.Delivery},
		Why:       compare.Why{Description: e.description(f, o.Description), Body: body(f, o)},
	}
	if o.Name != f.Name {
		result.Status, result.Name = compare.Changed, o.Name
		result.Why.Status = compare.Cause{Summary: "The skill is listed under another name", Detail: fmt.Sprintf("as %q, not %q", o.Name, f.Name)}
		if f.Name == "" {
			result.Why.Status = compare.Cause{Summary: "The file gives no name that can be read, so its folder's is used"}
		}
	}
	return result
}

func (e explainer) dropped(f *file, o Outcome) (compare.Status, compare.Cause) {
	switch {
	case e.shadowed[f]:
		return compare.Shadowed, compare.Cause{Summary: "Another skill of the same name is taken", Detail: "both are named " + f.Name}
	case o.TooDeep:
		return compare.NotFound, compare.Cause{Summary: "The skill lies too deep in the skill folder", Detail: "as " + f.Path}
	case !strings.HasSuffix(f.Path, "/"+skillmd.FileName):
		return compare.Rejected, ruleCause("file-name-case", "")
	}
	fault, excused := e.fault(f)
	switch {
	case fault != nil && !excused && (!f.Manual || slices.Index(dropRules, fault.Rule) <= slices.Index(dropRules, "description-missing")):
		return compare.Rejected, faultCause(fault)
	case f.Manual:
		return compare.Hidden, compare.Cause{Summary: "The skill is kept from the model, as disable-model-invocation asks"}
	case len(f.Company) > 0:
		return compare.NotFound, compare.Cause{Summary: "The skill lies inside another skill's folder", Detail: "as " + f.Path}
	case strings.Contains("/"+f.Path, "/."):
		return compare.NotFound, compare.Cause{Summary: "The name of a folder on the skill's path starts with a dot", Detail: "as " + f.Path}
	case len(f.Description) > 1024:
		return compare.Rejected, compare.Cause{Summary: "The description is longer than 1024 bytes", Detail: fmt.Sprintf("it has %d in UTF-8", len(f.Description))}
	case fault != nil:
		return compare.Rejected, faultCause(fault)
	}
	return compare.Rejected, compare.Cause{Summary: "The skill breaks no rule of the format; a key or file meant for this agent may turn it off"}
}

// fault returns the likeliest of a file's faults, and whether the agent offers another skill that has it.
func (e explainer) fault(f *file) (fault *skillmd.Finding, excused bool) {
	for _, excused := range []bool{false, true} {
		for _, rule := range dropRules {
			at := slices.IndexFunc(f.faults(), func(fault skillmd.Finding) bool { return fault.Rule == rule })
			if at >= 0 && e.tolerated[rule] == excused {
				return &f.faults()[at], excused
			}
		}
	}
	return nil, false
}

func faultCause(fault *skillmd.Finding) compare.Cause {
	return ruleCause(fault.Rule, fmt.Sprintf("line %d: %s", max(fault.Line, 1), fault.Message))
}

func ruleCause(id, detail string) compare.Cause {
	rules := doctor.Rules()
	at := slices.IndexFunc(rules, func(rule doctor.Rule) bool { return rule.ID == id })
	return compare.Cause{Summary: rules[at].Summary, Rule: id, Detail: detail}
}

func (e explainer) description(f *file, m Match) compare.Cause {
	switch {
	case m.Delivery == compare.Whole:
		return compare.Cause{}
	case m.Delivery == compare.Absent && e.found.Plain.Description.Delivery == compare.Absent:
		return compare.Cause{Summary: "The agent lists every skill without its description", Everywhere: true}
	case m.Delivery == compare.Absent:
		cause := compare.Cause{Summary: "The skill is listed without its description"}
		at := slices.IndexFunc(f.faults(), func(fault skillmd.Finding) bool {
			return strings.HasPrefix(fault.Rule, "frontmatter-") && fault.Severity == diag.Error
		})
		if at >= 0 {
			cause.Detail = faultCause(&f.faults()[at]).Detail
		}
		return cause
	case m.Delivery == compare.Cut:
		return compare.Cause{
			Summary: "The description is cut",
			Detail:  fmt.Sprintf("after %d of its %d characters", utf8.RuneCountInString(f.Description[:m.At]), utf8.RuneCountInString(f.Description)),
		}
	}
	return compare.Cause{Summary: "The description is read differently", Detail: replaced(m)}
}

func body(f *file, o Outcome) compare.Cause {
	switch m := o.Body; m.Delivery {
	case compare.Absent:
		return compare.Cause{Summary: "Activating the skill does not send its body", Detail: "the model gets: " + cmp.Or(o.Answer, "nothing")}
	case compare.Cut:
		total := utf8.RuneCountInString(f.Body)
		return compare.Cause{Summary: "The body is cut", Detail: fmt.Sprintf("%d%% of %d characters lost, from %s", max(100*m.Missing/total, 1), total, f.where(m.At))}
	case compare.Altered:
		return compare.Cause{Summary: "Text in the body is replaced", Detail: f.where(m.At) + ": " + replaced(m)}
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
