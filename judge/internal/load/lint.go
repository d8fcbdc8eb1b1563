package load

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/judge/internal/check"
	"github.com/skilltck/conformance/judge/internal/format/item"
	"github.com/skilltck/conformance/judge/internal/wording"
	"github.com/skilltck/conformance/judge/scenario"
)

const tooManyMusts = 10

// Lint warns of the mistakes that the specification lists.
func Lint(s scenario.Scenario) []diag.Diagnostic {
	if s.NotRun != nil {
		return nil
	}
	var warnings []diag.Diagnostic
	warn := func(rule, fix, format string, args ...any) {
		warnings = append(warnings, warningAt(&s, rule, fix, format, args...))
	}
	// A value from the prompt is one that the answer can know too.
	known := sync.OnceValue(func() string { return strings.ToLower(s.System(scenario.Green) + " " + s.Prompt) })
	musts := 0
	for _, item := range s.Checklist {
		if !item.Forbidden() {
			musts++
		}
		switch {
		case !check.NeedsJudge(item) || item.Rule != nil || item.Derived || item.Prohibition:
		case item.Forbidden() && wording.IsBareMention(item.Text):
			warn("bare-mention", `write "… recommended as correct", since a warning against it is no fault`,
				"the MUST NOT %q is phrased as a bare mention", plain.Cut(item.Text, 60))
		case !item.Forbidden():
			for _, value := range wording.Values(item.Text) {
				if !wording.Knows(known(), value) {
					warn("value-not-in-skill", "teach it in the skill, include the file that does, or drop the item",
						"a MUST asks for %q, which the skill does not contain", value)
				}
			}
		}
	}
	if musts >= tooManyMusts {
		warn("too-many-musts", "split it into scenarios of 3 to 5 MUST items", "%q has %d MUST items, too many to fail cleanly", s.Title, musts)
	}
	return warnings
}

func warningAt(s *scenario.Scenario, rule, fix, format string, args ...any) diag.Diagnostic {
	d := diag.Diagnostic{Location: s.File, Line: s.Line, Rule: rule, Severity: diag.Warning, Fix: fix}
	d.Message = fmt.Sprintf(format, args...)
	return d
}

// warnOfStage warns of what would make an episode's result mean little.
func (l *loader) warnOfStage(s *scenario.Scenario) {
	if s.NotRun != nil {
		return
	}
	for _, skill := range s.Setup.Skills {
		if !skill.Bare {
			l.warnOfLeftOut(fileOf(skill), slices.Concat(s.Setup.Skills, s.Setup.Others))
		}
	}
	if absent := l.absentFiles(s); absent != nil {
		l.warn(warningAt(s, "file-not-given", "add it to the test's files, unless the agent is to make it",
			"the prompt of %q names %s, which the workspace lacks", s.Title, strings.Join(absent, ", ")))
	}
	for _, it := range s.Checklist {
		r := it.Rule
		if r != nil && r.Kind == check.Matches && r.Source == scenario.FromTrace && matchesText(r, s.Text) {
			l.warn(warningAt(s, "matches-skill", "look in the answer, a file or a tool's input",
				"the pattern of %q matches the skill's own text, which is in the trace once the skill is loaded",
				it.Text))
		}
	}
}

// matchesText tries a pattern on a text, both as it is and as a JSON trace has it.
func matchesText(rule *scenario.Rule, text string) bool {
	found, err := regexp.Compile(item.Matching(rule.Pattern, strings.Trim(rule.Flags, "gud")).Pattern)
	return err == nil && found.String() != "" && (found.MatchString(text) || found.Match(rawjson.Of(text)))
}

var (
	fileName = lazy.Regexp(`(?:^|[\s(\x60"'])([\w.][\w./-]*\.(?:csv|tsv|jsonl?|ya?ml|toml|xml|html|md|txt|log|` +
		`pdf|docx|xlsx|pptx|png|jpe?g|zip|sql|py|[jt]sx?|go|rs|java|rb|sh))\b`)
	// After one of these words, a sentence may name a file that is yet to be made.
	making = lazy.Regexp(`(?i)\b(?:creat|writ|sav|generat|produc|output|export|mak|nam|call|add|build|put|stor|` +
		`new\b|to\b|into\b|as\b)`)
	sentences = lazy.Regexp(`[.!?:]\s`)
	library   = lazy.Regexp(`^(?:[A-Z]\w*|node|next|vue|three|d3)\.js$`)
)

// absentFiles guesses which files a prompt takes for granted, although the workspace
// lacks them. A script may make any file, and a fence may hold one's content.
func (l *loader) absentFiles(s *scenario.Scenario) (absent []string) {
	if s.Setup.Scaffold != "" || len(s.World.Setup) > 0 || strings.Contains(s.Prompt, "```") {
		return nil
	}
	var known []string
	for _, sentence := range sentences().Split(s.Prompt, -1) {
		for _, at := range fileName().FindAllStringSubmatchIndex(sentence, -1) {
			name := path.Clean(sentence[at[2]:at[3]])
			isNew := making().MatchString(sentence[:at[2]])
			if !isNew && !slices.Contains(known, name) && !library().MatchString(name) && !l.isGiven(s, name) {
				absent = append(absent, name)
			}
			known = append(known, name)
		}
	}
	return absent
}

// isGiven reports whether the workspace or the skill has a file whose path ends so.
func (l *loader) isGiven(s *scenario.Scenario, name string) bool {
	ends := func(file string) bool { return strings.HasSuffix("/"+filepath.ToSlash(file), "/"+name) }
	for _, in := range s.Setup.Files {
		endsInside := func(file string) bool { return ends(in.To + strings.TrimPrefix(file, in.From)) }
		if ends(in.To) || slices.ContainsFunc(filesIn(in.From), endsInside) {
			return true
		}
	}
	return slices.ContainsFunc(l.folder(filepath.Dir(s.Path)).files, ends)
}
