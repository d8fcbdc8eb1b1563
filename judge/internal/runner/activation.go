package runner

import (
	"path"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/base/frontmatter"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/textsearch"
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
		replaced := strings.ContainsAny(line, "$@") || strings.Contains(line, "!`")
		if !replaced && !strings.Contains(front, strings.TrimLeft(line, "# ")) {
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

func (m marks) size() int { return len(strings.Join(m, "")) }

// activations say which skills' bodies reach the model in a conversation.
type activations struct {
	*site
	names   []string         // of those skills, in order
	at      map[int][]string // the same by the index of the message
	calls   []llm.Call       // of the model's last turn
	missing map[string]marks // of each skill whose start was seen, the lines that were not
}

func (s *site) activationsIn(messages []llm.Message) *activations {
	a := &activations{site: s, at: map[int][]string{}, missing: map[string]marks{}}
	for i, m := range messages {
		if m.Role == llm.Assistant {
			a.calls = m.Calls
			continue
		}
		for _, name := range a.bodiesIn(m) {
			if !slices.Contains(a.names, name) {
				a.names, a.at[i] = append(a.names, name), append(a.at[i], name)
			}
		}
	}
	return a
}

// ends reports whether one of these skills ends the task's episode.
func (s *site) ends(activated []string) bool {
	return slices.ContainsFunc(activated, func(name string) bool {
		return slices.ContainsFunc(s.task.Until, func(other string) bool { return strings.EqualFold(name, other) })
	})
}

// bodiesIn returns the skills whose body a message brings or completes. Where the
// text leaves doubt, as between skills that open alike, the call decides.
func (a *activations) bodiesIn(m llm.Message) []string {
	// The built-in loop's listing may be megabytes long, and has no body that we did not ask for.
	onlyLists := m.Role == llm.System && a.preset.Name == agent.BuiltinName && a.task.Activate == ""
	if len(a.skills) == 0 || onlyLists || m.Failed && !exitCode().MatchString(m.Text) {
		return nil
	}
	sent := textsearch.New(strings.Replace(m.Text, a.task.Prompt, "", 1))
	var named []string
	var unnamed []installed
	for _, skill := range a.skills {
		opens := !slices.ContainsFunc(skill.marks, func(mark string) bool { return !sent.Has(mark) })
		byFile := a.asked(m, path.Base(skill.shown)+"/"+skillFile)
		upFront := a.calls == nil && skill.Name == a.task.Activate
		byName := upFront || a.asked(m, `"`+skill.Name+`"`, `"`+skill.listedAs+`"`)
		switch {
		case opens && byName:
			named = append(named, skill.Name)
		case !opens && !byFile && a.missing[skill.Name] == nil, !a.arrived(skill, sent):
		case byFile:
			named = append(named, skill.Name)
		case skill.marks.size() >= 40: // fewer letters could turn up by chance
			unnamed = append(unnamed, skill)
		}
	}
	if named != nil {
		return named
	}
	for _, skill := range unnamed {
		if !slices.ContainsFunc(unnamed, func(other installed) bool { return a.outdoes(other, skill) }) {
			named = append(named, skill.Name)
		}
	}
	return named
}

// arrived takes in a text, and reports whether the model now has a skill's body:
// nearly all of it, or as much as agents read at one go. A look at its head is neither.
func (a *activations) arrived(skill installed, sent *textsearch.Text) bool {
	const oneGo = 6000
	all := linesOf(skill.text, len(skill.text))
	missing, begun := a.missing[skill.Name]
	if !begun {
		missing = slices.Clone(all)
	}
	missing = slices.DeleteFunc(missing, sent.Has)
	a.missing[skill.Name] = missing
	return missing.size() <= all.size()/10 || all.size()-missing.size() >= oneGo
}

// outdoes reports whether one skill explains the lines that seemed to be another's, and more.
func (a *activations) outdoes(one, other installed) bool {
	own := linesOf(one.text, len(one.text))
	seen := slices.DeleteFunc(linesOf(other.text, len(other.text)), func(line string) bool {
		return slices.Contains(a.missing[other.Name], line)
	})
	text := strings.Join(own, "\n")
	explained := !slices.ContainsFunc(seen, func(line string) bool { return !strings.Contains(text, line) })
	return explained && own.size()-a.missing[one.Name].size() > seen.size()
}

// asked reports whether a message answers a call that has one of the texts.
func (a *activations) asked(m llm.Message, texts ...string) bool {
	return slices.ContainsFunc(a.calls, func(call llm.Call) bool {
		answers := m.Role != llm.Result || m.CallID == call.ID || len(a.calls) == 1
		return answers && containsAny(call.Arguments, texts...)
	})
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
