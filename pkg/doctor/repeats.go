package doctor

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/pkg/internal/discover"
	"github.com/skilltck/conformance/pkg/internal/rule"
)

const (
	fewFiles   = 3  // the most files in which a habit is reported one by one
	manyFiles  = 10 // how many wrong names may be slips; more are a way of naming
	mostErrors = 20 // with one message, that are still reported one by one
	mostNames  = 12 // how many keys, links, hosts or skills one finding names
)

// A habit is what findings share that one decision would mend. It holds the
// severity, so that a warning never speaks for an error.
type habit struct {
	rule     string // empty for all that is found in a folder of fixtures
	severity diag.Severity
	about    string
	skill    uint64 // its identity, if the habit is that of one skill and its copies
	few      int    // up to this many findings are still reported one by one
}

// blame names the cause of the last finding, such as an agent or a folder. The
// findings of its rule with that cause are said once, if there are more than few.
func (e *examined) blame(cause string, few int) {
	e.blamed[e.findings[len(e.findings)-1].Message] = habit{about: cause, few: few}
}

// habitsOf returns the habits that a finding may be part of, the widest first.
// One that a repair mends is part of none, since each file needs its repair.
func (e *examined) habitsOf(f Finding) (habits []habit) {
	if f.Fixable {
		return nil
	}
	if e.fixtures != "" && f.Rule != rule.SkillNested.ID {
		return []habit{{severity: f.Severity, about: e.fixtures}}
	}
	cause, blamed := e.blamed[f.Message]
	if blamed && cause.few == 0 { // as most are, and no narrower habit can take it
		return []habit{{rule: f.Rule, severity: f.Severity, about: cause.about}}
	}
	habits = make([]habit, 0, 4)
	share := func(about string, few int) {
		habits = append(habits, habit{rule: f.Rule, severity: f.Severity, about: about, few: few})
	}
	if blamed {
		share(cause.about, cause.few)
	}
	own := habit{rule: f.Rule, severity: f.Severity, about: f.Message, skill: e.identity}
	switch f.Rule {
	case rule.UnknownKey.ID:
		if slices.Contains(honouredKeys(), subject(f)) {
			share(f.Message, 0)
		} else if f.Severity == diag.Warning {
			share(f.Fix, 0)
		}
	case rule.AllowedToolsFormat.ID:
		share(f.Message, 0)
	case rule.BodyLength.ID, rule.AgentIgnoresKey.ID, rule.AgentKeepsVariable.ID, rule.DownloadToShell.ID:
		share(f.Fix, 0)
	case rule.AgentReplacesText.ID, rule.LinkOutside.ID:
		share("", fewFiles)
	case rule.MetadataValue.ID:
		share("", fewFiles)
		own.about = ""
	case rule.LinkMissing.ID, rule.PathMissing.ID:
		share(subject(f), fewFiles)
		share(fmt.Sprint(f.Line, ":", f.Column), fewFiles) // a dead path at one place in each file is a template's
		own.about = ""
	case rule.AgentCutsBody.ID:
		if f.Fix != breakLine {
			own.about = ""
		}
	case rule.PluginManifest.ID:
		share(e.Location, fewFiles)
	case rule.NameFormat.ID, rule.NameFolder.ID:
		share("", manyFiles)
		if breaks(e.findings, rule.NameFormat) && breaks(e.findings, rule.NameFolder) {
			own.rule, own.about = rule.NameFormat.ID, ""
		}
	case rule.FileUnreadable.ID, rule.FrontmatterMissing.ID:
		// A folder full of these holds links that a script made, or parts for a build.
		share(f.Fix+filepath.Dir(filepath.Dir(e.Location)), fewFiles)
	}
	// The same fault in several files comes from a template. But a file that will
	// not load keeps its own line, unless there are too many to read.
	if f.Severity == diag.Error {
		share(f.Message, mostErrors)
	} else {
		share(f.Message, fewFiles)
	}
	if own.skill != 0 {
		habits = append(habits, own)
	}
	return habits
}

// fixturesOf returns the folder of test data, of old skills or of another skill's material, that
// the search found a skill in, or "". A file there is rarely meant to be installed.
func fixturesOf(e discover.Entry) string {
	names := strings.Split(filepath.ToSlash(e.Location), "/")
	// Neither the root nor the skill's own folder counts.
	for i := max(len(names)-1-e.Depth, 0); i < len(names)-2; i++ {
		// Anthropic's skill-creator keeps its runs in NAME-workspace.
		if strings.HasSuffix(names[i], "-workspace") {
			return path.Join(path.Join(names[:i]...), "*-workspace")
		}
		switch strings.ToLower(strings.Trim(names[i], "._")) {
		case "fixtures", "test-fixtures", "testdata", "evals",
			"archive", "archived", "deprecated", "backup", "backups", "legacy", "old":
			return strings.Join(names[:i+1], "/")
		case "assets", "references", "templates", "examples":
			if e.Outer != "" && i == strings.Count(filepath.ToSlash(e.Outer), "/") {
				return strings.Join(names[:i+1], "/")
			}
		}
	}
	return ""
}

// member is a finding that may be one of several with a habit.
type member struct {
	*Finding
	file     *examined
	groups   []*group // one for each of its habits, the widest first
	isRepeat bool
}

// A group is the findings that are folded for one habit.
type group struct {
	habit
	sharers int // the findings that have the habit, even if a wider one takes them
	members []*member
}

// foldRepeats returns the findings of all files, and apart from them those that say the same
// as another. It puts each with the widest of its habits that enough others share.
func foldRepeats(all []*examined) (findings, repeats []Finding) {
	var members []*member
	groups := map[habit]*group{}
	for _, e := range all {
		for i, f := range e.findings {
			m := &member{Finding: &e.findings[i], file: e}
			members = append(members, m)
			for _, h := range e.habitsOf(f) {
				g := groups[h]
				if g == nil {
					g = &group{habit: h}
					groups[h] = g
				}
				g.sharers++
				m.groups = append(m.groups, g)
			}
		}
	}
	for _, m := range members {
		if at := slices.IndexFunc(m.groups, func(g *group) bool { return g.sharers > g.few }); at >= 0 {
			m.groups[at].members = append(m.groups[at].members, m)
		}
	}
	for _, g := range groups {
		if len(g.members) > 1 {
			g.fold(g.members)
		}
	}
	findings, repeats = []Finding{}, slices.Grow(repeats, len(members))
	for _, m := range members {
		if m.isRepeat {
			repeats = append(repeats, *m.Finding)
		} else {
			findings = append(findings, *m.Finding)
		}
	}
	return findings, repeats
}

// fold lets one finding speak for its group, and count the rest.
func (h habit) fold(group []*member) {
	speaker := group[0]
	// Of findings about length, the longest skill speaks for all, and in one skill the earliest cut.
	if h.rule == rule.BodyLength.ID || h.rule == rule.AgentCutsBody.ID {
		speaker = slices.MaxFunc(group, func(a, b *member) int {
			return cmp.Or(a.file.tokens.Activation-b.file.tokens.Activation, b.Line-a.Line)
		})
	}
	var names []string
	spoken := h.nameOf(speaker)
	for _, m := range group {
		if m.isRepeat = m != speaker; !m.isRepeat || len(names) > mostNames {
			continue
		}
		if name := h.nameOf(m); name != "" && name != spoken && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) > mostNames {
		names[mostNames] = "others"
	}
	switch rest, list := len(group)-1, strings.Join(names, ", "); {
	case h.rule == "":
		speaker.Message += fmt.Sprintf(" (and %d more in %s; if those are no skills, exclude them in skilltck.yaml)",
			rest, h.about)
	case h.rule == rule.NameFormat.ID && h.skill != 0 && h.about == "":
		speaker.Message += " (it is not the folder's name either)"
	case list == "":
		speaker.Message += " (also in " + plain.Count(rest, "more place") + ")"
	case h.rule == rule.AgentCutsBody.ID && h.skill != 0:
		speaker.Message += " (also cut by " + list + ")"
	default:
		speaker.Message += " (also in " + plain.Count(rest, "more place") + ", with " + list + ")"
	}
}

// nameOf returns the key, path, agent or skill that sets a finding apart, if that is worth saying.
func (h habit) nameOf(m *member) string {
	switch {
	case h.rule == rule.AgentCutsBody.ID && h.skill != 0, h.rule == rule.AgentListingFull.ID:
		agent, _, _ := strings.Cut(m.Message, " ")
		return agent
	case slices.Contains(withSubject, h.rule) && h.about != subject(*m.Finding):
		return strconv.Quote(subject(*m.Finding))
	case h.few > 0:
		return plain.Cut(filepath.Base(filepath.Dir(m.Location)), 64)
	}
	return ""
}
