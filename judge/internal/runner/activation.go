package runner

import (
	"path"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/frontmatter"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/textsearch"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/llm"
)

// marks are lines by which a skill's body is known in what a model is sent.
type marks []string

// linesOf returns the start of each line in the first so many bytes of a skill's
// body, less those that a listing shows or that an agent replaces.
func linesOf(text string, window int) (found marks) {
	const longest = 200
	front, body := frontmatter.Cut(text)
	front = plain.OneLine(front)
	for line := range strings.Lines(body[:min(len(body), window)]) {
		line = plain.OneLine(strings.ToValidUTF8(line[:min(len(line), longest)], ""))
		if !strings.Contains(front, strings.TrimLeft(line, "# ")) && !strings.ContainsAny(line, "$@") && !strings.Contains(line, "!`") {
			found = append(found, line)
		}
	}
	return found
}

// marksOf takes a few lines from a body's start, since some agents cut a body.
func marksOf(text string) marks {
	const window, most = 1500, 3
	found := linesOf(text, window)
	slices.SortStableFunc(found, func(a, b string) int { return len(b) - len(a) })
	return slices.Clone(found[:min(len(found), most)])
}

// telling reports whether the marks are too long to turn up by chance.
func (m marks) telling() bool { return m.size() >= 40 }

func (m marks) size() int { return len(strings.Join(m, "")) }

// An installed skill is one in a box.
type installed struct {
	episode.SkillFolder
	*contents
	folder   string // its absolute path
	shown    string // that path as an episode has it
	listedAs string // the name by which the agent knows it
}

// activations follow a conversation, and note which skills' bodies reach the model.
type activations struct {
	skills  []installed
	upFront string // the skill that was loaded before the first turn
	prompt  string

	activated []string
	at        map[int][]string // those skills by the index of the message
	calls     []llm.Call       // of the model's last turn
	seen      int
	missing   map[string]marks // of each skill whose start was seen, the lines that were not
}

// follow takes in the messages that are new since the last call.
func (l *activations) follow(messages []llm.Message) {
	for ; l.seen < len(messages); l.seen++ {
		m := messages[l.seen]
		if m.Role == llm.Assistant {
			l.calls = m.Calls
			continue
		}
		for _, name := range l.bodiesIn(m) {
			if !slices.Contains(l.activated, name) {
				l.activated = append(l.activated, name)
				l.at[l.seen] = append(l.at[l.seen], name)
			}
		}
	}
}

// bodiesIn returns the skills whose body a message brings or completes. Where the
// text leaves doubt, as between skills that open alike, the call decides.
func (l *activations) bodiesIn(m llm.Message) []string {
	if len(l.skills) == 0 || m.Failed && !exitCode().MatchString(m.Text) {
		return nil
	}
	sent := textsearch.New(strings.Replace(m.Text, l.prompt, "", 1))
	var named []string
	var unnamed []installed
	for _, skill := range l.skills {
		opens := !slices.ContainsFunc(skill.marks, func(mark string) bool { return !sent.Has(mark) })
		byFile := l.asked(m, path.Base(skill.shown)+"/"+skillFile)
		byName := l.asked(m, `"`+skill.Name+`"`, `"`+skill.listedAs+`"`) || l.calls == nil && skill.Name == l.upFront
		switch {
		case opens && byName:
			named = append(named, skill.Name)
		case !opens && !byFile && l.missing[skill.Name] == nil, !l.arrived(skill, sent):
		case byFile:
			named = append(named, skill.Name)
		case skill.marks.telling():
			unnamed = append(unnamed, skill)
		}
	}
	if named != nil {
		return named
	}
	for _, skill := range unnamed {
		if !slices.ContainsFunc(unnamed, func(other installed) bool { return l.outdoes(other, skill) }) {
			named = append(named, skill.Name)
		}
	}
	return named
}

// arrived takes in a text, and reports whether the model now has a skill's body:
// nearly all of it, or as much as agents read at one go. A look at its head is neither.
func (l *activations) arrived(skill installed, sent *textsearch.Text) bool {
	const oneGo = 6000
	all := linesOf(skill.text, len(skill.text))
	missing, begun := l.missing[skill.Name]
	if !begun {
		missing = slices.Clone(all)
	}
	if l.missing == nil {
		l.missing = map[string]marks{}
	}
	missing = slices.DeleteFunc(missing, sent.Has)
	l.missing[skill.Name] = missing
	return missing.size() <= all.size()/10 || all.size()-missing.size() >= oneGo
}

// outdoes reports whether one skill explains the lines that seemed to be another's, and more.
func (l *activations) outdoes(one, other installed) bool {
	own := linesOf(one.text, len(one.text))
	seen := slices.DeleteFunc(linesOf(other.text, len(other.text)), func(line string) bool {
		return slices.Contains(l.missing[other.Name], line)
	})
	text := strings.Join(own, "\n")
	explained := !slices.ContainsFunc(seen, func(line string) bool { return !strings.Contains(text, line) })
	return explained && own.size()-l.missing[one.Name].size() > seen.size()
}

// asked reports whether a message answers a call that has one of the texts.
func (l *activations) asked(m llm.Message, texts ...string) bool {
	return slices.ContainsFunc(l.calls, func(call llm.Call) bool {
		answers := m.Role != llm.Result || m.CallID == call.ID || len(l.calls) == 1
		return answers && slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(call.Arguments, text) })
	})
}

// sawAny reports whether one of these skills was activated.
func (l *activations) sawAny(names []string) bool {
	return slices.ContainsFunc(l.activated, func(name string) bool {
		return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(name, other) })
	})
}
