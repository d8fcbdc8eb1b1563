package doctor

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/pkg/internal/rule"
)

// fewFiles is the most files in which a habit is reported one by one.
const fewFiles = 3

// manyFiles is how many wrong names may be slips. More are a way of naming.
const manyFiles = 10

// mostKeys is how many keys, links or hosts one finding names.
const mostKeys = 12

// saying is what findings have in common that say the same. It holds the
// severity, so that a warning never speaks for an error.
type saying struct {
	rule     string
	severity diag.Severity
	about    string
	digest   uint64 // of the file, unless the finding is of a habit
}

// blame names the cause of the last finding, such as an agent or a folder. All
// findings of its rule with that cause are said once.
func (e *examined) blame(cause string) {
	if e.causes == nil {
		e.causes = map[string]string{}
	}
	e.causes[e.findings[len(e.findings)-1].Message] = cause
}

// habitOf returns what a finding shares with those that the same decision would
// mend, and how many of them are still reported one by one. That is -1 if each
// file needs a decision of its own.
func (e *examined) habitOf(f Finding) (habit saying, few int) {
	about := func(text string) saying { return saying{rule: f.Rule, severity: f.Severity, about: text} }
	if folder := e.fixtures(); folder != "" && f.Rule != rule.SkillNested.ID {
		return saying{severity: f.Severity, about: folder}, 0
	}
	if cause, known := e.causes[f.Message]; known {
		if f.Severity == diag.Error {
			return about(cause), fewFiles
		}
		return about(cause), 0
	}
	switch f.Rule {
	case rule.UnknownKey.ID:
		if slices.Contains(honouredKeys(), subject(f)) {
			return about(f.Message), 0
		}
		if f.Severity == diag.Warning {
			return about(f.Fix), 0
		}
		return about(f.Message), fewFiles
	case rule.MetadataValue.ID:
		return about(f.Fix), fewFiles
	case rule.AllowedToolsFormat.ID, rule.SkillNested.ID:
		return about(f.Message), 0
	case rule.BodyLength.ID, rule.AgentIgnoresKey.ID, rule.AgentKeepsVariable.ID, rule.DownloadToShell.ID:
		return about(f.Fix), 0
	case rule.AgentReplacesText.ID:
		return about(""), fewFiles
	case rule.NameFormat.ID, rule.NameFolder.ID:
		return about("names"), manyFiles
	case rule.FileUnreadable.ID, rule.FrontmatterMissing.ID:
		// A folder full of these holds links that a script made, or parts for a build.
		return about(f.Fix + filepath.Dir(filepath.Dir(e.Location))), fewFiles
	case rule.LinkOutside.ID:
		return about(""), fewFiles
	case rule.LinkMissing.ID:
		return saying{f.Rule, f.Severity, path.Dir(subject(f)), e.digest}, 0
	}
	return saying{}, -1
}

// fixtures returns the folder of test data, of old skills or of another skill's material, that
// the search found a skill in, or "". A file there is rarely meant to be installed.
func (e *examined) fixtures() string {
	names := strings.Split(filepath.ToSlash(e.Location), "/")
	// Neither the root nor the skill's own folder counts.
	for i := max(len(names)-1-e.Depth, 0); i < len(names)-2; i++ {
		// Anthropic's skill-creator keeps its runs in NAME-workspace.
		if strings.HasSuffix(names[i], "-workspace") {
			return path.Join(path.Join(names[:i]...), "*-workspace")
		}
		switch names[i] {
		case "fixtures", "__fixtures__", "test-fixtures", "testdata", "evals", "archive", "archived", "deprecated":
			return strings.Join(names[:i+1], "/")
		case "assets", "references", "templates", "examples":
			if e.Outer != "" && i == strings.Count(filepath.ToSlash(e.Outer), "/") {
				return strings.Join(names[:i+1], "/")
			}
		}
	}
	return ""
}

// foldRepeats returns the findings of all files, and apart from them those that
// say the same as another: in one file, in identical copies of it, or of a habit.
// One that a repair mends is never a repeat, since each file needs its repair.
func foldRepeats(all []*examined) (findings, repeats []Finding) {
	groupOf := groupFindings(all)
	findings = make([]Finding, 0, len(groupOf))
	for _, e := range all {
		for i, f := range e.findings {
			g := groupOf[&e.findings[i]]
			if g != nil && g.speaker != &e.findings[i] {
				repeats = append(repeats, f)
				continue
			}
			if g != nil {
				f.Message += g.others()
			}
			findings = append(findings, f)
		}
	}
	return findings, repeats
}

// group is some findings that say the same.
type group struct {
	saying
	speaker *Finding // the one that is reported
	tokens  int      // of the speaker's skill
	size    int
	keys    []string // the keys, links or hosts that they are about, or the agents that cut the body
}

// others returns the end of the speaker's message, which counts the rest.
func (g *group) others() string {
	more := g.size - 1
	switch {
	case more == 0:
		return ""
	case g.rule == "":
		return fmt.Sprintf(" (and %d more in %s; if those are no skills, exclude them in skilltck.yaml)", more, g.about)
	case g.rule == rule.NameFormat.ID && g.about == "":
		return " (it is not the folder's name either)"
	case g.rule == rule.AgentCutsBody.ID && len(g.keys) > 1:
		others := slices.DeleteFunc(g.keys, func(name string) bool { return name == agentOf(g.speaker) })
		return " (also cut by " + strings.Join(others, ", ") + ")"
	case len(g.keys) > mostKeys:
		g.keys = append(g.keys[:mostKeys], "others")
		fallthrough
	case len(g.keys) > 1:
		return fmt.Sprintf(" (also in %s, with %s)", plain.Count(more, "more place"), strings.Join(g.keys[1:], ", "))
	}
	return fmt.Sprintf(" (also in %s)", plain.Count(more, "more place"))
}

func groupFindings(all []*examined) map[*Finding]*group {
	habitual := map[saying]int{}
	for _, e := range all {
		for _, f := range e.findings {
			if habit, few := e.habitOf(f); few > 0 {
				habitual[habit]++
			}
		}
	}
	groups, groupOf := map[saying]*group{}, map[*Finding]*group{}
	for _, e := range all {
		for i := range e.findings {
			f := &e.findings[i]
			key, few := e.habitOf(*f)
			isHabit := few == 0 || few > 0 && habitual[key] > few
			if f.Fixable || !isHabit && e.digest == 0 {
				continue
			}
			isOfName := f.Rule == rule.NameFormat.ID || f.Rule == rule.NameFolder.ID
			switch {
			case isHabit:
			case isOfName && e.breaks(rule.NameFormat) && e.breaks(rule.NameFolder):
				key = saying{rule.NameFormat.ID, f.Severity, "", e.digest} // one new name mends both
			default:
				key = saying{f.Rule, f.Severity, f.Message, e.digest}
			}
			if groups[key] == nil {
				groups[key] = &group{saying: key, speaker: f, tokens: e.tokens.Activation}
			}
			groupOf[f] = groups[key]
			groups[key].add(f, e.tokens.Activation)
		}
	}
	return groupOf
}

func (g *group) add(f *Finding, tokens int) {
	g.size++
	if g.rule == rule.BodyLength.ID || g.rule == rule.AgentCutsBody.ID {
		// The longest skill speaks for all, and in one skill the earliest cut.
		if tokens > g.tokens || tokens == g.tokens && f.Line < g.speaker.Line {
			g.speaker, g.tokens = f, tokens
		}
	}
	var key string
	switch g.rule {
	case rule.AgentCutsBody.ID:
		key = agentOf(f)
	case rule.UnknownKey.ID, rule.MetadataValue.ID, rule.LinkMissing.ID, rule.DownloadToShell.ID:
		key = strconv.Quote(subject(*f))
	}
	if key != "" && len(g.keys) <= mostKeys && !slices.Contains(g.keys, key) {
		g.keys = append(g.keys, key)
	}
}

// agentOf returns the name with which a finding about one agent starts.
func agentOf(f *Finding) string {
	name, _, _ := strings.Cut(f.Message, " ")
	return name
}
