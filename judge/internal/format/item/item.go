// Package item reads one line of a checklist, in the same way for every format.
// An item that could mean two things is an error, never a guess.
package item

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge/internal/check"
	"github.com/skilltck/conformance/judge/internal/wording"
	"github.com/skilltck/conformance/judge/scenario"
)

// List is the kind of list that an item stands in.
type List struct {
	Not bool // it holds what is forbidden
	Do  bool // it is about what an agent does, and not about its answer
}

var (
	noMark  = lazy.Regexp(`^[*_\s]*(?:[❌❎🚫⛔✗✘✖✕🛑👎]|:(?:x|no_entry\w*):)`)
	yesMark = lazy.Regexp(`^[*_\s]*(?:[✅✓✔☑👍]|:(?:white|heavy)_check_mark:)`)
	struck  = lazy.Regexp(`^~~.*~~`)
)

// Read makes an item of a line of a list. The error says how to mend the line.
func Read(text string, list List) (scenario.Item, error) {
	it, exact := exactForm(text, list)
	if exact {
		it.Text, it.Kind = text, scenario.KindOf(it.Forbidden() != list.Not)
		return it, nil
	}
	it = scenario.Item{Text: text, Kind: scenario.KindOf(list.Not)}
	if list.Do {
		it.Rule = &scenario.Rule{Kind: check.Judged, Source: scenario.FromActions}
	}
	if problem := ambiguity(text, list); problem != "" {
		return it, fmt.Errorf("%q %s", plain.Cut(text, 60), problem)
	}
	// No quote can show that something is absent, so a prohibition is a MUST NOT.
	if wording.IsRule(text) || !list.Not && wording.IsProhibition(text) {
		it.Kind, it.Prohibition = scenario.MustNot, true
	}
	return it, nil
}

func ambiguity(text string, list List) string {
	forbids := wording.IsRule(text) || !list.Not && wording.IsProhibition(text)
	switch {
	case struck().MatchString(text):
		return "is struck out: remove the line, or its ~~ marks"
	case !list.Not && noMark().MatchString(text) && !forbids:
		return "is marked as wrong in a list of what is required: move it to a MUST NOT list, or remove the mark"
	case list.Not && yesMark().MatchString(text):
		return "is marked as right in a list of what is forbidden: move it to a MUST list, or remove the mark"
	case forbids && wording.AlsoDemands(text):
		return "may forbid something or require it: say what is required in an item with no negation, and what is forbidden in another"
	case list.Not && !forbids && wording.IsNegated(text):
		return "is a negation in a list of what is forbidden: name the wrong thing itself, or move the item to a MUST list"
	}
	return ""
}

// exactForm reads an item that is wholly of a form that code decides.
func exactForm(text string, list List) (scenario.Item, bool) {
	if !list.Do {
		return phrases(text)
	}
	rule := check.Read(text)
	return scenario.Item{Rule: rule}, rule != nil
}

var (
	phrase  = lazy.Regexp(`^(?i:(does not contain|contains|starts with|ends with)) (?:['‘]([^'’]+)['’]|["“]([^"”]+)["”])$`)
	pattern = lazy.Regexp(`^(?i:matches regex) /(.+)/$`)
	lines   = lazy.Regexp(`^(?i:has at least ([1-9]\d{0,2}) lines)$`)
)

// phrases reads the checks on an answer's text that are written as sentences,
// such as "contains 'a' or contains 'b'".
func phrases(text string) (it scenario.Item, ok bool) {
	text = strings.ReplaceAll(text, "\u00a0", " ")
	if m := pattern().FindStringSubmatch(text); m != nil {
		return Matching(m[1], ""), true
	}
	if m := lines().FindStringSubmatch(text); m != nil {
		return scenario.Item{Pattern: `(?m)(?:\s*^.*\S.*$){` + m[1] + `}`}, true
	}
	alternatives := strings.Split(text, " or ")
	for i, alternative := range alternatives {
		m := phrase().FindStringSubmatch(alternative)
		if m == nil {
			return it, false
		}
		verb := strings.ToLower(m[1])
		it.Kind = scenario.KindOf(verb == "does not contain")
		if it.Forbidden() && len(alternatives) > 1 {
			return it, false
		}
		alternatives[i] = regexp.QuoteMeta(m[2] + m[3])
		switch verb {
		case "starts with":
			alternatives[i] = `\A\s*` + alternatives[i]
		case "ends with":
			alternatives[i] += `\s*\z`
		}
	}
	it.Pattern = strings.Join(alternatives, "|")
	return it, true
}

// Matching returns an item that looks for a regular expression in the answer.
// One that Go cannot read is left to a run with an agent, which also has
// JavaScript's dialect.
func Matching(pattern, flags string) scenario.Item {
	inGo := pattern
	if flags != "" {
		inGo = "(?" + flags + ")" + pattern
	}
	if _, err := regexp.Compile(inGo); err != nil {
		return scenario.Item{Rule: &scenario.Rule{Kind: check.Matches, Source: scenario.FromAnswer, Pattern: pattern, Flags: flags}}
	}
	return scenario.Item{Pattern: inGo}
}
