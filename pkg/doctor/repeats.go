package doctor

import (
	"fmt"
	"slices"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/pkg/internal/rule"
)

// habits are the rules that a repository breaks by one decision, in file after file.
var habits = []string{
	rule.UnknownKey.ID, rule.MetadataValue.ID, rule.AllowedToolsFormat.ID, rule.BodyLength.ID, rule.SkillNested.ID,
	rule.DownloadToShell.ID, rule.AgentFolder.ID, rule.AgentIgnoresKey.ID, rule.AgentKeepsVariable.ID,
}

// fewFiles is the most files in which a habit is reported one by one.
const fewFiles = 3

// saying is what findings have in common that say the same.
type saying struct {
	rule, message string
	digest        uint64 // of the file, unless the finding is of a habit
}

func habitOf(f Finding) saying {
	// These messages differ in a count or a key, but one decision mends them all.
	if (f.Rule == rule.BodyLength.ID || f.Rule == rule.MetadataValue.ID) && f.Severity == diag.Warning {
		return saying{rule: f.Rule, message: f.Fix}
	}
	return saying{rule: f.Rule, message: f.Message}
}

// isSaidOnce reports whether a finding is of something that is there on purpose,
// because some agent reads it so.
func isSaidOnce(f Finding) bool {
	return f.Rule == rule.AllowedToolsFormat.ID || f.Rule == rule.UnknownKey.ID && slices.Contains(honouredKeys(), subject(f))
}

// foldRepeats returns the findings of all files, and apart from them those that
// say the same as another: in one file, in identical copies of it, or of a habit.
// One that a repair mends is never a repeat, since each file needs its repair.
func foldRepeats(all []*examined) (findings, repeats []Finding) {
	findings = []Finding{}
	groupOf := groupFindings(all)
	for _, e := range all {
		for i, f := range e.findings {
			g := groupOf[&e.findings[i]]
			if g != nil && g.speaker != &e.findings[i] {
				repeats = append(repeats, f)
				continue
			}
			if g != nil && g.size > 1 {
				f.Message += fmt.Sprintf(" (also in %s)", plain.Count(g.size-1, "more place"))
			}
			findings = append(findings, f)
		}
	}
	return findings, repeats
}

// group is some findings that say the same.
type group struct {
	speaker *Finding // the one that is reported
	tokens  int      // of the speaker's skill
	size    int
}

func groupFindings(all []*examined) map[*Finding]*group {
	habitual := map[saying]int{}
	for _, e := range all {
		for _, f := range e.findings {
			if slices.Contains(habits, f.Rule) {
				habitual[habitOf(f)]++
			}
		}
	}
	groups, groupOf := map[saying]*group{}, map[*Finding]*group{}
	for _, e := range all {
		for i := range e.findings {
			f := &e.findings[i]
			key := saying{f.Rule, f.Message, e.digest}
			if habitual[habitOf(*f)] > fewFiles || isSaidOnce(*f) {
				key = habitOf(*f)
			}
			if f.Fixable || e.digest == 0 {
				continue
			}
			if groups[key] == nil {
				groups[key] = &group{speaker: f, tokens: e.tokens.Activation}
			}
			g := groups[key]
			if f.Rule == rule.BodyLength.ID && e.tokens.Activation > g.tokens {
				g.speaker, g.tokens = f, e.tokens.Activation // the longest speaks for all
			}
			g.size++
			groupOf[f] = g
		}
	}
	return groupOf
}
