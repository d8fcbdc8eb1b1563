package testfile

import (
	"slices"
	"strings"
	"unicode"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/suggest"
	"github.com/skilltck/conformance/judge/internal/format/markdown"
)

// A part is a kind of section. Those of a scenario are in the format's order.
type part int

const (
	other part = iota
	notes
	world
	title
	prompt
	trigger
	triggerNot
	do
	doNot
	must
	mustNot
)

// A section is a heading and the lines below it, as indexes into the document.
type section struct {
	part       part
	name       string // the heading's text
	level      int    // 0 for a label that stands in for a heading
	heading    int
	first, end int
}

var (
	titleHeading = lazy.Regexp(`(?i)^[^\pL]*test(?:[ -]case)?(?:\s+#?[\d.]+)?[*_\s]*[:：](?:[*_]+\s)?(.*)`)
	listHeading  = lazy.Regexp(`^must( ?not|n t)?(?: (contains?|includes?|do|trigger))?$`)
	notesHeading = lazy.Regexp(`^(?:(?:\pL+ )?notes?|remarks?|comments?|rationale|why|purpose|description|overview|about|sources?|references?|see also|history|changelog|observations?|baseline|(?:baseline |test )?results)$`)

	hashes    = lazy.Regexp(`^[\s>]*([#＃]+)\s*(.*?)[\s#]*$`)
	bullet    = lazy.Regexp(`^[\s>]*(?:[-+*]\s|[•◦▪‣●○·–—]|\d+[.)]\s)`)
	markup    = lazy.Regexp(`<!--.*?-->|</?(?i:h\d|b|i|u|a|em|strong|p|br|summary|details)\b[^>]*>|\{#[^}]*\}|(?:^|\s):[a-z_]+:(?:\s|$)`)
	numbering = lazy.Regexp(`^[^\pL]*(?:(?:[A-Za-z]|[IVX]+)[.)]\s)?`)
	aside     = lazy.Regexp(`\(([^()]*)\)[^\pL]*$`)
	// In an aside, these words change what the list means.
	qualifier = lazy.Regexp(`(?i)\b(?:no|not|none|never|neither|any|one|either|or|least|optional|absent|forbidden|avoid)\b|n['’]t`)
	// A line that opens so is meant as a checklist's heading, whatever follows.
	listLabel  = lazy.Regexp(`^[^\pL"“'` + "`" + `]*(?:MUST(?:[ _-]?NOT|N['’]T)?(?: \pL+)?|(?i:must(?:[ _-]?not|n['’]t)?(?: contain| do| trigger)?))[*_\s]*[:：]`)
	nearLabel  = lazy.Regexp(`^[^\pL]*(?:[MUST]{4}|SHOULD|SHALL)(?:[^\pL]+\p{Lu}\pL*){1,3}(?: \(.*\))?[^\pL]*$`)
	quotedText = lazy.Regexp("^[^\\pL]*[`\"'“](?i:must(?: not)?)[`\"'”]")
	checkWord  = lazy.Regexp(`\b(?:must|mustn|should|shouldn|shall|forbidden|prohibited|expected|expectations?|assertions?|criteria|checklist)\b`)
)

// words is a heading's text in lower case, without its numbering, emphasis,
// emoji and punctuation, and without an aside that changes nothing.
func words(heading string) string {
	text := numbering().ReplaceAllString(markup().ReplaceAllString(heading, " "), "")
	if m := aside().FindStringSubmatch(text); m != nil && !qualifier().MatchString(m[1]) {
		text = strings.TrimSuffix(text, m[0])
	}
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }), " ")
}

func partOf(heading string) part {
	text := words(heading)
	m := listHeading().FindStringSubmatch(text)
	switch {
	case strings.Contains(heading, "~~"):
		return other
	case titleHeading().MatchString(heading):
		return title
	case text == "prompt":
		return prompt
	case text == "world":
		return world
	case notesHeading().MatchString(text):
		return notes
	case m == nil:
		return other
	}
	p := must
	switch m[2] {
	case "do":
		p = do
	case "trigger":
		p = trigger
	}
	if m[1] != "" {
		p++
	}
	return p
}

// resemblesList reports whether a heading that is not of the format may be meant
// as that of a checklist.
func resemblesList(heading string) bool {
	text := words(heading)
	_, slip := suggest.Nearest(text, []string{"must contain", "must not contain", "must not", "must do", "must not do", "must trigger", "must not trigger"})
	return slip || nearLabel().MatchString(markup().ReplaceAllString(heading, "")) || checkWord().MatchString(text)
}

// sections cuts the lines at their headings, and at the lines that are meant as
// headings although Markdown takes them for text.
func sections(lines []markdown.Line) []section {
	all := []section{{heading: -1}}
	var quotes quoteCount
	for i, line := range lines {
		last := &all[len(all)-1]
		last.end = max(i, last.first)
		if i > last.first {
			quotes.add(lines[i-1].Shown())
		}
		next, ok := headingAt(line)
		if !ok || last.keeps(next, line, quotes) {
			continue
		}
		if last.part == prompt && next.level == 0 && last.level > 0 && !isPlainlyList(next.name) {
			next.part = other // it may as well be a line of the prompt
		}
		next.heading, next.first = i, i+1
		if line.Setext {
			next.first++
		}
		all, quotes = append(all, next), quoteCount{}
	}
	all[len(all)-1].end = len(lines)
	return all
}

// headingAt reads a line as a heading: a true one, one that is indented or
// follows a comment, or a label such as "**MUST NOT Contain:**".
func headingAt(line markdown.Line) (s section, ok bool) {
	shown := line.Shown()
	if line.Level > 0 {
		return section{part: partOf(line.Heading), name: line.Heading, level: line.Level}, true
	}
	if line.Fenced || strings.TrimSpace(shown) == "" {
		return s, false
	}
	if m := hashes().FindStringSubmatch(shown); m != nil {
		s = section{part: partOf(m[2]), name: m[2], level: min(len(m[1]), 6)}
		return s, s.part > world || resemblesList(s.name) && (s.level > 1 || !line.Literal) // in code, one # starts a comment
	}
	s = section{part: partOf(shown), name: strings.TrimSpace(shown)}
	isEnd := slices.Contains([]string{"prompt", "must", "must not"}, strings.TrimRight(s.name, ".,;?!)"))
	if isEnd || bullet().MatchString(shown) && quotedText().MatchString(shown) {
		return s, false // the end of a wrapped sentence, or a text to look for
	}
	if s.part > title && !bullet().MatchString(shown) {
		return s, true
	}
	// A bullet such as "- MUST NOT Contain", a misspelt label, or one with an item on its line.
	isLabel := listHeading().MatchString(words(shown)) || listLabel().MatchString(shown) || nearLabel().MatchString(markup().ReplaceAllString(shown, ""))
	s.part = other
	return s, isLabel
}

// isPlainlyList reports whether a label is one that no prompt would hold by chance.
func isPlainlyList(label string) bool {
	text := words(label)
	named := slices.ContainsFunc([]string{" contain", " do", " trigger"}, func(verb string) bool { return strings.HasSuffix(text, verb) })
	return strings.Contains(label, "MUST") && (named || text == "must not")
}

// keeps reports whether a heading is only a line of this section.
func (s *section) keeps(next section, line markdown.Line, quotes quoteCount) bool {
	unknown, deeper := next.part <= world, s.level > 0 && next.level > s.level
	switch s.part {
	case prompt:
		quoted := quotes.open() || strings.HasPrefix(line.Text, ">") && (quotes.first == '>' || quotes.first == 0)
		if line.Level == 0 && (quoted || next.part == prompt && next.level == 0 && s.level > 0) {
			return true
		}
		return unknown && (quotes.open() || (deeper || line.Setext) && !resemblesList(next.name))
	case notes:
		return unknown && next.part != world &&
			(next.level == 0 && !isPlainlyList(next.name) || deeper && !resemblesList(next.name))
	}
	return next.part == other && line.Setext && !resemblesList(next.name)
}
