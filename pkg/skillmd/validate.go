package skillmd

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/internal/base/yamldoc"
	"github.com/skilltck/conformance/pkg/internal/rule"
)

// Validate returns every fault of the SKILL.md at path, in the order of its
// lines. The skill is valid if none is an error; a warning marks what merely
// travels badly. The file, without its body, is nil unless it loads.
func Validate(path string) (file *File, findings []Finding) {
	Inspect(path, nil, func(parts Parts) { file, findings = parts.File, parts.Findings })
	return file, findings
}

// Parts is a SKILL.md, divided as far as its faults allow. Text and Body are
// valid only during the call that receives them.
type Parts struct {
	File        *File     // as from [Validate]
	Findings    []Finding // likewise
	Text        []byte    // the whole file as UTF-8, with no byte order mark; empty if it is not text
	Frontmatter string    // as in [File], after the repairs that have one right answer; empty if it does not parse
	Name        string    // from that frontmatter, trimmed
	Description string    // likewise
	Body        []byte    // the end of Text, after the frontmatter; all of Text if there is none

	// Tree is Frontmatter parsed, or nil. It is for package doctor, and may change in any release.
	Tree *yamldoc.Node
}

// Inspect is [Validate] for a caller with checks of its own, which then need not
// read the file again. It calls check once. If the caller has just read the
// file's folder, beside holds its entries; otherwise it is nil.
func Inspect(path string, beside []fs.DirEntry, check func(Parts)) {
	s := inspectFile(path)
	defer sources.Put(s)
	file, _ := Parser{NoBody: true}.load(s)
	s.checkSaving()
	s.checkFields()
	if s.root != nil {
		s.checkFolder()
		s.checkSwallowedFence()
		s.checkBody(beside)
	}
	s.checkHidden()
	sortFindings(s.findings)
	parts := Parts{
		File: file, Findings: s.findings, Text: s.text, Body: s.body, Tree: s.root,
		Frontmatter: s.yaml, Name: s.name(), Description: textOf(s.root.Get("description")),
	}
	if len(s.head) < 2 {
		parts.Body = s.text
	}
	check(parts)
}

// checkSaving warns of ways to save a file that we read, but others do not.
func (s *source) checkSaving() {
	const risk = ", and some loaders then find no frontmatter"
	asUTF8 := func() { s.encoding = textfile.UTF8 }
	switch s.encoding {
	case textfile.UTF8BOM:
		s.report(rule.FileBOM.At(1, 1, "the file starts with a byte order mark"+risk, "save it as UTF-8 without one"), asUTF8)
	case textfile.UTF16LE, textfile.UTF16BE:
		s.report(rule.FileUTF16.At(1, 1, "the file is saved as UTF-16"+risk, "save it as UTF-8"), asUTF8)
	}
	if s.root == nil {
		return
	}
	if lineEnd(s.head[s.open]) == "\r" {
		s.report(rule.FileLineEnds.At(s.open+1, 4, "lines end in a lone carriage return"+risk, "save the file with LF or CRLF line ends"))
	}
	for _, i := range []int{s.open, len(s.head) - 1} {
		line := chomp(s.head[i])
		if fence := strings.TrimRight(line, " \t"); fence != line {
			s.report(rule.FenceWhitespace.At(i+1, 4, "blanks follow the ---"+risk, "delete them"),
				func() { s.head[i] = fence + lineEnd(s.head[i]) })
		}
	}
}

// Repair mends the faults that have one right answer, except those of the rules
// in skip, and returns the new bytes with the faults that it mended. It quotes
// values, moves a late frontmatter up, trims the fences, and saves as UTF-8
// with no byte order mark. Every other byte stays, line ends and comments too,
// and a file that loaded before loads with the same values.
func Repair(data []byte, skip ...string) (repaired []byte, mended []Finding) {
	s := newSource("").inspect(data)
	s.checkSaving()
	s.checkFields()
	for i, finding := range s.findings {
		if finding.Fixable && !slices.Contains(skip, finding.Rule) {
			mended = append(mended, finding)
			s.repairs[i]()
		}
	}
	if mended == nil {
		return data, nil
	}
	head := strings.Join(s.head, "")
	if s.moveUp {
		head = strings.TrimLeft(strings.Join(s.head[s.open:], ""), " \t\ufeff")
		if preamble := s.preamble(); preamble != "" && lineEnd(head) == "" {
			head += lineEnd(s.head[s.open])
		}
		head += s.preamble()
	}
	sortFindings(mended)
	return textfile.Encode(head+string(s.body), s.encoding), mended
}
