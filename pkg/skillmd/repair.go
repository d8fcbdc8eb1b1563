package skillmd

import (
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/textfile"
)

// edit is one step of a repair: one of a new line, a move and a new encoding.
type edit struct {
	rule   string
	line   int // an index in source.head
	text   string
	moveUp bool // put the frontmatter first
	asUTF8 bool
}

// Repair mends the faults that have one right answer, except those of the rules
// in skip, and returns the new bytes with the faults that it mended. It quotes
// values, moves a late frontmatter up, trims the fences, and saves as UTF-8
// with no byte order mark. Every other byte stays, line ends and comments too,
// and a file that loaded before loads with the same values.
func Repair(data []byte, skip ...string) (repaired []byte, mended []Finding) {
	s := inspect("", data)
	s.checkSaving()
	s.checkFields()
	for _, finding := range s.findings {
		if finding.Fixable && !slices.Contains(skip, finding.Rule) {
			mended = append(mended, finding)
		}
	}
	if mended == nil {
		return data, nil
	}
	moveUp := false
	for _, e := range s.edits {
		switch {
		case slices.Contains(skip, e.rule):
		case e.asUTF8:
			s.encoding = textfile.UTF8
		case e.moveUp:
			moveUp = true
		default:
			s.head[e.line] = e.text
		}
	}
	head := strings.Join(s.head, "")
	if moveUp {
		head = strings.TrimLeft(strings.Join(s.head[s.open:], ""), " \t\ufeff")
		if preamble := s.preamble(); preamble != "" && lineEnd(head) == "" {
			head += lineEnd(s.head[s.open])
		}
		head += s.preamble()
	}
	sortFindings(mended)
	return textfile.Encode(head+string(s.body), s.encoding), mended
}
