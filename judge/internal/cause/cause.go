// Package cause finds out why a run failed although it had the skill.
//
// It reads wording, so it may miss a cause. Where the signs point two ways it
// names none, since wrong advice costs an author more than no advice.
package cause

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/check"
	"github.com/skilltck/conformance/judge/internal/repo"
	"github.com/skilltck/conformance/judge/internal/wording"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/llm"
)

// A failure is a run of GREEN that did not pass.
type failure struct {
	*scenario.Scenario
	episode.Episode
	findings []scenario.Finding
}

// Of returns the cause of a failed run of GREEN, or nil if it is not known.
func Of(sc *scenario.Scenario, ep episode.Episode, findings []scenario.Finding) *scenario.Cause {
	f := failure{sc, ep, findings}
	if violation := f.violation(); violation != nil {
		return violation
	}
	if sc.Setup != nil && len(ep.Activated) == 0 {
		return &scenario.Cause{Kind: scenario.NotLoaded}
	}
	obstacle := f.unanswered()
	if obstacle == nil || obstacle.Kind == scenario.CommandFailed {
		obstacle = cmp.Or(f.obstacle(), obstacle)
	}
	// Neither a question nor an obstacle makes an agent do what is forbidden.
	broken := slices.IndexFunc(findings, func(item scenario.Finding) bool { return item.Present && item.Forbidden() })
	switch asked, sure := f.asked(); {
	case broken >= 0 && obstacle != nil:
		obstacle.Kind, obstacle.Subject = scenario.CommandFailed, ""
		return obstacle
	case broken >= 0 && (asked || ep.Stop != llm.StopEnd):
		return f.ofBroken(broken)
	case broken >= 0:
		return cmp.Or(f.ofMissing(), f.ofBroken(broken))
	case obstacle != nil && obstacle.Kind != scenario.CommandFailed:
		return obstacle
	case ep.Stop == llm.StopTurns || ep.Stop == llm.StopTime:
		return &scenario.Cause{Kind: scenario.CutShort}
	case obstacle != nil:
		return obstacle
	case asked && sure:
		return &scenario.Cause{Kind: scenario.Asked}
	case asked || ep.Stop != llm.StopEnd || slices.ContainsFunc(ep.Fakes, isUnmatched):
		return nil
	}
	return f.ofMissing()
}

var (
	question = lazy.Regexp(`(?im)^[^#\n].*[?？][*_)\s]*$|(?:^|[.:!] |\*)(?:which|what|where|can you|could you)\b[^.\n]*\?` +
		`|\bplease (?:tell me|confirm|provide|specify|share)\b|\b(?:let me know|tell me) (?:which|what|where|whether)\b`)
	courtesy = lazy.Regexp(`(?i)\b(?:else|also|too|more|further|as well|help|make sense|explain|example|any questions)\b`)
	offer    = lazy.Regexp(`(?i)\b(?:want|like) me to\b|\bwould you like\b|\b(?:shall|should) I\b`)
	waiting  = lazy.Regexp(`(?i)\b(?:which|proceed|go ahead|continue|confirm|approve|before I)\b`)
	code     = lazy.Regexp("(?s)```.*?```|`[^`\n]*`")
)

// asked reports whether the run ended on a question, and whether that held the work up.
func (f failure) asked() (asked, sure bool) {
	const tail = 400 // bytes: room for a question and its choices
	prose := code().ReplaceAllString(f.Answer, "…")
	questions := question().FindAllString(prose[max(len(prose)-tail, 0):], -1)
	for i, line := range questions {
		questions[i] = line[strings.LastIndex(line, ". ")+1:]
	}
	last := strings.Join(slices.DeleteFunc(questions, courtesy().MatchString), "\n")
	worked := slices.ContainsFunc(f.Files, func(file episode.File) bool { return file.Status != "" }) ||
		strings.Contains(f.Answer, "```") || len(prose) > 3*tail ||
		slices.ContainsFunc(f.findings, func(item scenario.Finding) bool { return item.Present && !item.GreenOnly })
	return last != "", waiting().MatchString(last) || !worked && !offer().MatchString(last)
}

var forbidding = lazy.Regexp(`(?i)\b(?:never|not|no|avoid)\b|n['’]t\b`)

// ofBroken blames the model only if each line of the skill that names the forbidden thing forbids it.
func (f failure) ofBroken(i int) *scenario.Cause {
	values := wording.Values(f.findings[i].Text)
	lines := slices.DeleteFunc(strings.Split(f.System(scenario.Green), "\n"), func(line string) bool {
		return values == nil || !strings.Contains(line, values[0])
	})
	if len(lines) == 0 || slices.ContainsFunc(lines, func(line string) bool { return !forbidding().MatchString(line) }) {
		return nil
	}
	return &scenario.Cause{Kind: scenario.NotFollowed, Item: i + 1}
}

// ofMissing looks for where each missing item is taught. The model is to blame
// only if it was shown them all.
func (f failure) ofMissing() *scenario.Cause {
	shown := f.System(scenario.Green)
	var blamed *scenario.Cause
	known := true
	unread := map[string]string{}
	for _, name := range f.NotSent {
		if text := f.reference(name); f.Setup == nil || !f.wasRead(name) {
			unread[name] = text
		} else {
			shown += "\n" + text
		}
	}
	for i, item := range f.findings {
		if item.Met() || item.Forbidden() {
			continue
		}
		terms := termsOf(item.Text, f.Prompt)
		for _, name := range f.NotSent {
			text, isUnread := unread[name]
			isNamed := item.Rule != nil && item.Rule.Kind == check.Reads && strings.HasSuffix("/"+name, "/"+item.Rule.Target)
			if !isUnread || !isNamed && (terms.in(shown) || !terms.in(shown+"\n"+text)) {
				continue
			}
			if f.Setup == nil {
				return &scenario.Cause{Kind: scenario.NotSent, Subject: name, Item: i + 1}
			}
			return &scenario.Cause{Kind: scenario.NotRead, Subject: name, Item: i + 1}
		}
		if value := f.untaught(item, shown); value != "" {
			return &scenario.Cause{Kind: scenario.NotTaught, Subject: value, Item: i + 1}
		}
		known = known && terms.in(shown)
		blamed = cmp.Or(blamed, &scenario.Cause{Kind: scenario.NotFollowed, Item: i + 1})
	}
	if !known {
		return nil
	}
	return blamed
}

// reference returns the text of a file that the skill mentions, if it is one to read.
func (f failure) reference(name string) string {
	const longest = 1 << 20
	dir := filepath.Dir(f.Path)
	file := filepath.Join(dir, name)
	if !repo.Holds(dir, file) || strings.HasPrefix(name, "scripts/") {
		return ""
	}
	text, _ := textfile.ReadText(file, longest) // one that cannot be read explains nothing
	return text
}

func (f failure) wasRead(name string) bool {
	isIt := func(file string) bool { return strings.HasSuffix("/"+file, "/"+name) }
	return slices.ContainsFunc(f.Events, func(e episode.Event) bool { return e.Kind == episode.Read && isIt(e.Path) }) ||
		slices.ContainsFunc(f.Transcript, func(step episode.Step) bool {
			return step.Action != nil && slices.ContainsFunc(step.Action.Read, isIt)
		})
}

var literal = lazy.Regexp("`([^`]*\\pL[^`]*)`")

// untaught returns a code span of an item that stands nowhere in the skill, the prompt or
// the episode. What an agent writes or says may be computed, so there only commands count.
func (f failure) untaught(item scenario.Finding, shown string) string {
	span := literal().FindStringSubmatch(item.Text)
	if span == nil || f.Setup != nil && (item.Rule == nil || item.Rule.Kind != check.Runs) {
		return ""
	}
	texts := slices.Concat([]string{shown}, f.SkillText)
	for _, step := range f.Transcript {
		texts = append(texts, step.Text)
	}
	if wording.Knows(strings.ToLower(strings.Join(texts, "\n")), span[1]) {
		return ""
	}
	return span[1]
}

// terms are what a text has to have to teach an item: its exact values, or else most of its longer words.
type terms struct {
	words []string
	share float64
}

func termsOf(item, prompt string) terms {
	if values := wording.Values(item); values != nil {
		words := strings.Fields(strings.Join(values, " "))
		own := slices.DeleteFunc(slices.Clone(words), knownTo(prompt))
		if len(own) > 0 {
			words = own
		}
		return terms{words, 1}
	}
	// The first word is mostly a verb such as "Mentions", and a word's ending varies.
	const stem = 5
	_, rest, _ := strings.Cut(item, " ")
	t := terms{share: 0.66}
	for word := range wording.Words(rest) {
		if letters := []rune(word); len(letters) >= stem {
			t.words = append(t.words, string(letters[:stem]))
		}
	}
	return t
}

func knownTo(text string) func(word string) bool {
	text = strings.ToLower(text)
	return func(word string) bool { return wording.Knows(text, word) }
}

func (t terms) in(text string) bool {
	lacking := slices.DeleteFunc(slices.Clone(t.words), knownTo(text))
	return len(t.words) > 0 && float64(len(t.words)-len(lacking)) >= t.share*float64(len(t.words))
}
