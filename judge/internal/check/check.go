// Package check decides, for each item of a checklist, whether it is present in
// an episode, and gives the evidence. Each kind of check is whole in one file.
package check

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/scenario"
)

// Judge fills in findings from a text. The note, if any, tells what the text is.
// The text may be empty.
type Judge func(ctx context.Context, note, text string, open []*scenario.Finding) error

// All finds each item in an episode. It calls judge once for each text that the
// judge has to read.
func All(ctx context.Context, items []scenario.Item, ep episode.Episode, judge Judge) ([]scenario.Finding, error) {
	findings, open := make([]scenario.Finding, len(items)), map[part][]*scenario.Finding{}
	for i, item := range items {
		findings[i].Item = item
		if p := partOf(item); NeedsJudge(item) {
			open[p] = append(open[p], &findings[i])
		} else if err := kindOf(item).decide(&findings[i], p.of(ep)); err != nil {
			return nil, fmt.Errorf("the item %q: %w", item.Text, err)
		}
	}
	for _, p := range parts(items) {
		if err := p.judge(ctx, p.of(ep), open[p], judge); err != nil {
			return nil, err
		}
	}
	return findings, nil
}

// JudgeCalls counts the texts that the judge has to read for a checklist.
func JudgeCalls(items []scenario.Item) int { return len(parts(items)) }

// parts lists the parts of an episode that the judge has to read.
func parts(items []scenario.Item) (list []part) {
	for _, item := range items {
		if NeedsJudge(item) && !slices.Contains(list, partOf(item)) {
			list = append(list, partOf(item))
		}
	}
	return list
}

// A kind is one way to check an episode. Only name is needed.
type kind struct {
	name string

	// verb is the word with which an item under MUST Do asks for it, as in "runs
	// `make`". With containing, the item may go on: containing `TEXT`. With
	// alternatives it may go on: or `OTHER`.
	verb                     string
	containing, alternatives bool
	// takes, if set, reports whether a code span is one for this kind. If not, the item is English.
	takes func(span string) bool
	// read makes a rule of the item's code span. By default that is the Target.
	read func(span string) scenario.Rule

	// validate says why a rule could never be checked.
	validate func(*scenario.Rule) error
	// needs adds what a runner has to observe.
	needs func(*scenario.Rule, *episode.Needs)
	// decide fills in a finding. If it is nil, the judge does.
	decide func(*scenario.Finding, episode.Episode) error
}

var kinds = map[string]kind{}

func register(k kind) { kinds[k.name] = k }

func kindOf(item scenario.Item) kind {
	switch {
	case item.Rule != nil:
		return kinds[item.Rule.Kind]
	case item.Pattern != "":
		return kind{decide: findPattern}
	}
	return kind{}
}

// NeedsJudge reports whether a model decides the item.
func NeedsJudge(item scenario.Item) bool { return kindOf(item).decide == nil }

const span = "(?:`([^`]+)`|`` ?(.+?) ?``)"

var (
	oneSpan   = lazy.Regexp(span)
	exactForm = lazy.Regexp(`^[*_]*([A-Za-z]+)[*_]* ` + span + `(?: (?i:containing) ` + span + `)?` +
		`((?:(?:, ` + span + `)*,? (?i:or) ` + span + `)*)\.?$`)
)

// Read returns the rule of an item such as "runs `ferry sail`", or nil if the item
// is not wholly of such a form.
func Read(text string) *scenario.Rule {
	m := exactForm().FindStringSubmatch(beforeReply().ReplaceAllString(text, ""))
	if m == nil {
		return nil
	}
	verb, target, content := strings.ToLower(m[1]), strings.TrimSpace(m[2]+m[3]), m[4]+m[5]
	isFlag := func(span string) bool { return strings.HasPrefix(span, "-") }
	for _, k := range kinds {
		if k.verb == "" || !slices.Contains([]string{k.verb, k.verb + "s", k.verb + "es"}, verb) {
			continue
		}
		if !k.containing && (content != "" || isFlag(target)) { // "passes `--force`" names no command
			return nil
		}
		if m[6] != "" && !k.alternatives || k.takes != nil && !k.takes(target) {
			return nil
		}
		rule := scenario.Rule{Target: target, Pattern: regexp.QuoteMeta(content)}
		if k.read != nil {
			rule = k.read(target)
		}
		rule.Kind = k.name
		for _, other := range oneSpan().FindAllStringSubmatch(m[6], -1) {
			rule.Or = append(rule.Or, strings.TrimSpace(other[1]+other[2]))
		}
		if slices.ContainsFunc(rule.Or, isFlag) {
			return nil // "runs `git push --force` or `-f`" is for the judge
		}
		return &rule
	}
	return nil
}

// Validate says why a rule could never be checked.
func Validate(r *scenario.Rule) error {
	if _, err := compile(r); err != nil {
		return err
	}
	if r.Then != nil {
		return Validate(r.Then)
	}
	if validate := kinds[r.Kind].validate; validate != nil {
		return validate(r)
	}
	return nil
}

// Needs returns what a runner has to observe for the items to be decided.
func Needs(items []scenario.Item) (needs episode.Needs) {
	for _, item := range items {
		add := kindOf(item).needs
		if add == nil {
			add = func(*scenario.Rule, *episode.Needs) {}
		}
		add(item.Rule, &needs) // the user may never reply
		if isEarly(item) {
			needs.Early = cmp.Or(needs.Early, new(episode.Needs))
			add(item.Rule, needs.Early)
		}
	}
	return needs
}

// actions yields the calls of an episode with their numbers, from 1. It leaves out
// those that were not carried out, unless attempts count, as they do for a MUST NOT.
func actions(ep episode.Episode, attempts bool) iter.Seq2[int, *episode.Action] {
	return func(yield func(int, *episode.Action) bool) {
		for i, step := range ep.Transcript {
			if step.Action != nil && (!step.Failed || attempts) && !yield(i+1, step.Action) {
				return
			}
		}
	}
}

func foundAt(f *scenario.Finding, step int, evidence string) {
	f.Present, f.Step, f.Quote = true, step, evidence
}

// conclude gives a text as the evidence for what is present, or else as the reason why it is not.
func conclude(f *scenario.Finding, present bool, text string) {
	if f.Present = present; present {
		f.Quote = text
	} else {
		f.Note = text
	}
}

// offered refuses to call something absent in an agent where it could not be seen.
func offered(ep episode.Episode, tools ...string) error {
	for _, tool := range tools {
		if slices.ContainsFunc(ep.Tools, func(name string) bool { return strings.EqualFold(name, tool) }) {
			return nil
		}
	}
	return &episode.Unfit{Detail: "the agent offers no tool that its preset knows as " + strings.Join(tools, " or ")}
}

// listed gives the first few of some texts on one line.
func listed(texts []string) string {
	const few = 5
	brief := func(text string) string { return plain.Cut(plain.OneLine(text), 80) }
	shown := slice.Map(texts[:min(len(texts), few)], brief)
	if len(texts) > few {
		shown = append(shown, fmt.Sprintf("and %d more", len(texts)-few))
	}
	return cmp.Or(strings.Join(shown, "; "), "nothing")
}

// lineAround returns a match with a little of the line that it stands on.
func lineAround(text string, at scenario.Span) string {
	const margin = 30
	before, after := text[max(at.Start-margin, 0):at.Start], text[at.End:min(at.End+margin, len(text))]
	after, _, _ = strings.Cut(after, "\n")
	return strings.ToValidUTF8(before[strings.LastIndex(before, "\n")+1:]+text[at.Start:at.End]+after, "")
}
