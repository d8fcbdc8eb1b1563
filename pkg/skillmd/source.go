package skillmd

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/internal/base/yamldoc"
	"github.com/skilltck/conformance/pkg/internal/rule"
)

// source is a file taken apart. Loading, validating and repairing all start
// from it, so they cannot disagree. Where a fault has one right repair, the
// inspection goes on as if it were made, and so finds the faults behind it.
type source struct {
	location string
	data     []byte // as it was read from location
	encoding textfile.Encoding
	text     []byte   // the whole file, decoded
	head     []string // the lines up to the closing fence, each with its line end
	open     int      // the index in head of the opening fence
	body     []byte   // what follows head

	yaml string        // the frontmatter after repairs
	root *yamldoc.Node // its tree; nil if it is beyond repair

	reason   error // why the file does not load as it stands, or nil
	findings []Finding
	counts   map[string]int // of findings, by rule
	repairs  map[int]func() // by the index of their findings; each changes head, encoding or moveUp
	moveUp   bool           // the frontmatter is to be put first
}

// sources keeps a listing of many files from allocating each one's size. A source
// that is put back lends the memory of its data to the next.
var sources = sync.Pool{New: func() any { return new(source) }}

func newSource(location string) *source {
	s := sources.Get().(*source)
	*s = source{location: location, data: s.data, counts: map[string]int{}, repairs: map[int]func(){}}
	return s
}

func inspectFile(path string) *source {
	s := newSource(path)
	var err error
	if s.data, err = textfile.ReadInto(s.data, path, MaxSize); err != nil {
		s.refuse(ErrUnreadable, unreadable(path, err))
		return s
	}
	return s.inspect(s.data)
}

func unreadable(path string, err error) diag.Diagnostic {
	message, fix := "the file cannot be read: "+textfile.Cause(err).Error(), "check the path"
	target, linkErr := os.Readlink(path)
	switch {
	case errors.Is(err, textfile.ErrTooLarge):
		message, fix = "the file is larger than "+textfile.Size(MaxSize), "move the bulk into files under references/"
	case errors.Is(err, textfile.ErrNotRegular):
		message, fix = "this is not a regular file", "replace it with a text file"
	case errors.Is(err, fs.ErrPermission):
		fix = "give your user the right to read it"
	case linkErr == nil:
		message, fix = "the symlink to "+target+" leads nowhere", "point it at a file, or remove it"
	}
	return rule.FileUnreadable.At(0, 0, message, fix)
}

func (s *source) inspect(data []byte) *source {
	switch {
	case !s.decode(data) || !s.split():
	case s.parse():
		s.requireName()
	default:
		// The repairs so far did not make it parse. They rest on a guess at the
		// frontmatter's shape, which may be the very thing that is wrong.
		for i := range s.findings {
			s.findings[i].Fix, s.findings[i].Fixable = strings.TrimSuffix(s.findings[i].Fix, fixNote), false
		}
	}
	return s
}

// decode reports whether data is text.
func (s *source) decode(data []byte) bool {
	if len(data) > MaxSize {
		return s.refuse(ErrUnreadable, unreadable("", textfile.ErrTooLarge))
	}
	const fix = "save the file as UTF-8"
	text, encoding, err := textfile.Decode(data)
	if bad, ok := errors.AsType[*textfile.EncodingError](err); ok {
		fault := rule.FileEncoding.At(bad.Line, bad.Column, "the text is not valid "+bad.Want, fix)
		if encoding == textfile.UTF8 {
			fault.Source = strings.Clone(plain.Cut(chomp(textfile.Line(string(data), bad.Line)), maxSource))
		}
		return s.refuse(ErrUnreadable, fault)
	}
	if start := string(text[:min(len(text), 4)]); start == "-\x00-\x00" || start == "\x00-\x00-" {
		return s.refuse(ErrUnreadable,
			rule.FileEncoding.At(1, 1, "the file looks like UTF-16 without a byte order mark", fix))
	}
	// A tool that adds a mark may not have looked for one.
	s.text, s.encoding = bytes.TrimLeft(text, "\ufeff"), encoding
	return true
}

func (s *source) name() string { return textOf(s.root.Get("name")) }

func (s *source) requireName() {
	refuse := func(at *yamldoc.Node, message, fix string) {
		s.refuse(ErrMissingName, rule.NameMissing.At(at.Line, at.Column, message, fix))
	}
	miscased := slices.IndexFunc(s.root.Pairs, func(p yamldoc.Pair) bool { return strings.EqualFold(p.Key.Text, "name") })
	switch pair := s.root.Pair("name"); {
	case s.name() != "":
	case miscased < 0:
		refuse(&yamldoc.Node{Line: s.open + 1, Column: 1}, "the frontmatter has no name",
			`add a line such as "name: my-skill", with the name of the skill's folder`)
	case pair.Key == nil:
		key := s.root.Pairs[miscased].Key
		refuse(key, "keys are case-sensitive, so "+key.Text+" is not the name", `write "name"`)
	case pair.Value.Kind != yamldoc.Scalar:
		refuse(pair.Key, "the name is "+pair.Value.Describe()+", not text", "write the name of the skill's folder")
	default:
		refuse(pair.Key, "the name is "+emptiness(pair.Value), "write the name of the skill's folder")
	}
}

// emptiness says how a scalar comes to have no text.
func emptiness(node *yamldoc.Node) string {
	if node.IsNull() && node.Text != "" {
		return "empty, since YAML reads an unquoted " + node.Text + " as no value"
	}
	return "empty"
}

// maxPerRule keeps a generated index of dead links from drowning the other findings.
const maxPerRule = 100

const fixNote = " (skilltck doctor --fix does it)"

// report records a fault. With a repair, it is one that Repair mends.
func (s *source) report(fault diag.Diagnostic, repair ...func()) {
	switch s.counts[fault.Rule]++; {
	case s.counts[fault.Rule] > maxPerRule:
		return
	case s.counts[fault.Rule] == maxPerRule:
		fault.Message += "; any more of this kind in this file are not shown"
	}
	fault.Location = s.location
	if fault.Line > 0 && fault.Line <= len(s.head) {
		fault.Source = chomp(s.head[fault.Line-1])
	}
	if repair != nil {
		fault.Fix += fixNote
		s.repairs[len(s.findings)] = repair[0]
	}
	s.findings = append(s.findings, Finding{fault, repair != nil})
}

// refuse records a fault that stops the file from loading, and returns false. The
// first gives the reason.
func (s *source) refuse(reason error, fault diag.Diagnostic, repair ...func()) bool {
	s.reason = cmp.Or(s.reason, reason)
	s.report(fault, repair...)
	return false
}
