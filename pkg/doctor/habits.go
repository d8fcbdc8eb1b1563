package doctor

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/pkg/internal/rule"
)

const (
	fewFiles  = 3  // the most files in which a habit is reported one by one
	manyFiles = 10 // how many wrong names may be slips; more are a way of naming
)

// A habit is what findings share that one decision would mend. It holds the
// severity, so that a warning never speaks for an error.
type habit struct {
	rule     string // empty for all that is found in a folder of fixtures
	severity diag.Severity
	about    string
	skill    string // set if the habit is that of one skill and its copies
	few      int    // up to this many findings are still reported one by one
}

// blame names the cause of the last finding, such as an agent or a folder. The
// findings of its rule with that cause are said once, if there are more than few.
func (e *examined) blame(cause string, few int) { e.blameAt(len(e.findings)-1, cause, few) }

func (e *examined) blameAt(finding int, cause string, few int) {
	f := e.findings[finding]
	if e.blamed == nil {
		e.blamed = map[string][]habit{}
	}
	e.blamed[f.Message] = append(e.blamed[f.Message], habit{rule: f.Rule, severity: f.Severity, about: cause, few: few})
}

// habitsOf returns the habits that a finding may be part of, the widest first.
// One that a repair mends is part of none, since each file needs its repair.
func (e *examined) habitsOf(f Finding) []habit {
	if f.Fixable {
		return nil
	}
	if folder := e.fixtures(); folder != "" && f.Rule != rule.SkillNested.ID {
		return []habit{{severity: f.Severity, about: folder}}
	}
	habits := slices.Clip(e.blamed[f.Message])
	if about, few, ok := e.habitAcrossFiles(f); ok {
		habits = append(habits, habit{rule: f.Rule, severity: f.Severity, about: about, few: few})
	}
	// The same fault in several files, or a dead path at the same place in each, comes from a template.
	if f.Rule == rule.LinkMissing.ID || f.Rule == rule.PathMissing.ID {
		place := fmt.Sprint(f.Line, ":", f.Column)
		habits = append(habits, habit{rule: f.Rule, severity: f.Severity, about: place, few: fewFiles})
	}
	habits = append(habits, habit{rule: f.Rule, severity: f.Severity, about: f.Message, few: fewFiles})
	own := habit{rule: f.Rule, severity: f.Severity, skill: e.identity()}
	switch {
	case e.digest == 0:
		return habits
	case f.Rule == rule.LinkMissing.ID, f.Rule == rule.PathMissing.ID, f.Rule == rule.MetadataValue.ID:
	case f.Rule == rule.AgentCutsBody.ID && f.Fix != breakLine:
	case (f.Rule == rule.NameFormat.ID || f.Rule == rule.NameFolder.ID) && e.hasNameWrongTwice():
		own.rule = rule.NameFormat.ID
	default:
		own.about = f.Message
	}
	return append(habits, own)
}

// identity is the same for the copies of a skill, even if one has drifted.
func (e *examined) identity() string {
	if e.name == "" || e.gist == "" {
		return fmt.Sprint(e.digest)
	}
	return e.name + "\n" + e.gist
}

func (e *examined) hasNameWrongTwice() bool {
	return e.breaks(rule.NameFormat) && e.breaks(rule.NameFolder)
}

// habitAcrossFiles returns what a finding of some rules may share with those of other files.
func (e *examined) habitAcrossFiles(f Finding) (about string, few int, ok bool) {
	switch f.Rule {
	case rule.UnknownKey.ID:
		if slices.Contains(honouredKeys(), subject(f)) {
			return f.Message, 0, true
		}
		return f.Fix, 0, f.Severity == diag.Warning
	case rule.AllowedToolsFormat.ID:
		return f.Message, 0, true
	case rule.BodyLength.ID, rule.AgentIgnoresKey.ID, rule.AgentKeepsVariable.ID, rule.DownloadToShell.ID:
		return f.Fix, 0, true
	case rule.MetadataValue.ID, rule.AgentReplacesText.ID, rule.LinkOutside.ID:
		return "", fewFiles, true
	case rule.LinkMissing.ID, rule.PathMissing.ID:
		return subject(f), fewFiles, true
	case rule.PluginManifest.ID:
		return e.Location, fewFiles, true
	case rule.NameFormat.ID, rule.NameFolder.ID:
		return "", manyFiles, true
	case rule.FileUnreadable.ID, rule.FrontmatterMissing.ID:
		// A folder full of these holds links that a script made, or parts for a build.
		return f.Fix + filepath.Dir(filepath.Dir(e.Location)), fewFiles, true
	}
	return "", 0, false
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
