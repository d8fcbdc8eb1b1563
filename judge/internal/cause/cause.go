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
	taught   string // the prompt, and all the skill's files
}

// Of returns the cause of a failed run of GREEN, or nil if it is not known.
func Of(sc *scenario.Scenario, ep episode.Episode, findings []scenario.Finding) *scenario.Cause {
	f := failure{sc, ep, findings, sc.Prompt + "\n" + strings.Join(ep.SkillText, "\n")}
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
		obstacle.Kind = scenario.CommandFailed
		return obstacle
	case broken >= 0 && (asked || ep.Stop != llm.StopEnd):
		return f.ofBroken(broken)
	case broken >= 0:
		return cmp.Or(f.ofMissing(), f.ofBroken(broken))
	case obstacle != nil && obstacle.Kind != scenario.CommandFailed:
		return obstacle
	case ep.Stop == llm.StopTurns || ep.Stop == llm.StopTime:
		return &scenario.Cause{Kind: scenario.CutShort}
	case asked && sure && (obstacle == nil || !names(f.taught, obstacle.Subject)):
		return &scenario.Cause{Kind: scenario.Asked}
	case obstacle != nil || asked || ep.Stop != llm.StopEnd || slices.ContainsFunc(ep.Fakes, isUnmatched):
		return obstacle
	}
	return f.ofMissing()
}

var (
	question = lazy.Regexp(`(?im)[^.!\n]+[?？](?:[*_)\s]*$| (?:I|reply|let me|tell me) )` +
		`|\bplease (?:tell|confirm|provide|specify|share|send)\b` +
		`|\b(?:let me know|tell me) (?:which|what|where|whether)\b|\b(?:once|if) you (?:send|give|share|confirm|provide)\b`)
	courtesy = lazy.Regexp(`(?i)^#|\b(?:else|also|too|more|further|as well|help|sense|explain|example|questions)\b`)
	waiting  = lazy.Regexp(`(?i)^\W*(?:which|what|where|who|(?:can|could) you)\b` +
		`|\b(?:proceed|go ahead|continue|confirm|approve|before I)\b|, or `)
	offer   = lazy.Regexp(`(?i)\b(?:(?:want|like) me to|(?:shall|should) I|would you like|ok(?:ay)? to) (\w+)`)
	closing = lazy.Regexp(`(?i)(?:anything|what) else`)
	code    = lazy.Regexp("(?s)```.*?```|`[^`\n]*`")
)

// asked reports whether the run ended on a question, and whether that held the work up.
// An offer did if it is to do what an item misses.
func (f failure) asked() (asked, sure bool) {
	const tail = 400 // bytes: room for a question and its choices
	prose := code().ReplaceAllString(f.Answer, "…")
	worked := f.changedFiles() || strings.Contains(f.Answer, "```") || len(prose) > 3*tail ||
		slices.ContainsFunc(f.findings, func(item scenario.Finding) bool { return item.Present && !item.GreenOnly })
	for _, q := range question().FindAllString(prose[max(len(prose)-tail, 0):], -1) {
		offered := strings.ToLower(match(offer(), q))
		switch {
		case waiting().MatchString(q) && !closing().MatchString(q):
			return true, true
		case len(offered) > 3 && f.misses(func(text string) bool { return strings.Contains(text, offered) }):
			return true, true
		case !courtesy().MatchString(q):
			asked, sure = true, sure || !worked && offered == ""
		}
	}
	return asked, sure
}

func (f failure) changedFiles() bool {
	return slices.ContainsFunc(f.Files, func(file episode.File) bool { return file.Status != "" })
}

func (f failure) ranSomething() bool {
	return slices.ContainsFunc(f.Transcript, func(step episode.Step) bool { return len(acting(step)) > 0 })
}

// misses reports whether the text of some item that was not met has a property.
func (f failure) misses(has func(text string) bool) bool {
	return slices.ContainsFunc(f.findings, func(item scenario.Finding) bool { return !item.Met() && has(item.Text) })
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
		// An agent that changed nothing may have stopped for a good reason.
		known = known && terms.in(shown) && (item.Rule == nil || f.changedFiles() || f.ranSomething())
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
