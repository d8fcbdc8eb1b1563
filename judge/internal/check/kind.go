package check

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/scenario"
)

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
