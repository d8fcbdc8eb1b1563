package check

import (
	"strings"
	"unicode"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/judge/scenario"
)

// skillMark stands where a result had the skill's text, so that the judge cannot
// quote the skill as the agent's work.
const skillMark = "[the skill's text, left out here]"

// tellingBytes is how many bytes of letters and digits make the start of a line
// the skill's wherever it stands, and even if the rest was cut off.
const tellingBytes = 30

// Agents number a file's lines, and escape them for XML or JSON. So lines are
// compared by their words, and an escape counts as a space.
var (
	wordOrEscape = lazy.Regexp(`\\u[0-9a-fA-F]{4}|\\[rt]|&#?\w+;|[\pL\pN]+`)
	// linePrefix is a line's number, or the name of its file as a search prints it.
	linePrefix = lazy.Regexp(`^(?:\s*\S*[:-])?\PL*$`)
)

// A mask is a trie of the words of each line of a skill. Node 0 is the root.
type mask struct {
	next map[edge]int
	ends map[int]bool // the nodes at which a line ends
}

type edge struct {
	from int
	word string
}

func newMask(texts []string) *mask {
	m := &mask{next: map[edge]int{}, ends: map[int]bool{}}
	for _, text := range texts {
		for _, line := range lines(text) {
			node := 0
			for _, word := range words(line) {
				e := edge{node, line[word.Start:word.End]}
				if m.next[e] == 0 {
					m.next[e] = len(m.next) + 1
				}
				node = m.next[e]
			}
			m.ends[node] = true
		}
	}
	return m
}

// apply puts one mark in place of each run of the skill's lines.
func (m *mask) apply(text string) string {
	var b strings.Builder
	done, offset := 0, 0
	for _, line := range lines(text) {
		for _, span := range m.find(line) {
			between := text[done : offset+span.Start]
			if done == 0 || !onlyLayout(between) {
				b.WriteString(between + skillMark)
			}
			done = offset + span.End
		}
		offset += len(line) + 1
	}
	return b.String() + text[done:]
}

// onlyLayout reports whether a text between two of the skill's lines has no words,
// and no number that stands alone on its line.
func onlyLayout(text string) bool {
	for _, line := range lines(text) {
		isNumber := line != "" && strings.Trim(line, "0123456789") == ""
		if isNumber || strings.ContainsFunc(line, unicode.IsLetter) {
			return false
		}
	}
	return true
}

// find returns the pieces of a line that are the skill's.
func (m *mask) find(line string) (spans []scenario.Span) {
	const longestPrefix = 300
	all := words(line)
	for from := 0; from < len(all); from++ {
		node, size, to := 0, 0, from
		for ; to < len(all); to++ {
			next := m.next[edge{node, line[all[to].Start:all[to].End]}]
			if next == 0 {
				break
			}
			node, size = next, size+all[to].End-all[to].Start
		}
		start := all[from].Start
		whole := to == len(all) && m.ends[node] && start < longestPrefix && linePrefix().MatchString(line[:start])
		if whole || size >= tellingBytes {
			spans = append(spans, scenario.Span{Start: start, End: all[to-1].End})
			from = to - 1
		}
	}
	return spans
}

// lines splits a text at each line end, escaped or not. One byte stands between each two.
func lines(text string) []string { return strings.Split(strings.ReplaceAll(text, `\n`, "\n\n"), "\n") }

func words(line string) (spans []scenario.Span) {
	for _, at := range wordOrEscape().FindAllStringIndex(line, -1) {
		if first := line[at[0]]; first != '\\' && first != '&' {
			spans = append(spans, scenario.Span{Start: at[0], End: at[1]})
		}
	}
	return spans
}
