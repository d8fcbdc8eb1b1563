package skillmd

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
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
	encoding textfile.Encoding
	text     []byte   // the whole file, decoded; it may be the caller's memory
	head     []string // the lines up to the closing fence, each with its line end
	open     int      // the index in head of the opening fence
	body     []byte   // what follows head; it may be the caller's memory

	yaml string        // the frontmatter after repairs
	root *yamldoc.Node // its tree; nil if it is beyond repair

	reason   error // why the file does not load as it stands, or nil
	findings []Finding
	counts   map[string]int // of findings, by rule
	edits    []edit
}

// buffers keeps a listing of many files from allocating each one's size.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

// inspectFile inspects the file at path. Its body is valid until release.
func inspectFile(path string) (s *source, release func()) {
	buffer := buffers.Get().(*[]byte)
	release = func() { buffers.Put(buffer) }
	data, err := textfile.ReadInto(*buffer, path, MaxSize)
	if err != nil {
		s = &source{location: path}
		s.refuse(ErrUnreadable, unreadable(path, err))
		return s, release
	}
	*buffer = data
	return inspect(path, data), release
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

func inspect(location string, data []byte) *source {
	s := &source{location: location}
	text, ok := s.decode(data)
	s.text = text
	if !ok || !s.split(text) {
		return s
	}
	if s.parse() {
		s.requireName()
	} else {
		s.withdrawRepairs()
	}
	return s
}

func (s *source) decode(data []byte) (text []byte, ok bool) {
	if len(data) > MaxSize {
		s.refuse(ErrUnreadable, unreadable("", textfile.ErrTooLarge))
		return nil, false
	}
	text, encoding, err := textfile.Decode(data)
	if bad, ok := errors.AsType[*textfile.EncodingError](err); ok {
		fault := rule.FileEncoding.At(bad.Line, bad.Column, "the text is not valid "+bad.Want, "save the file as UTF-8")
		if encoding == textfile.UTF8 {
			fault.Source = strings.Clone(plain.Cut(chomp(lineOf(string(data), bad.Line)), maxSource))
		}
		s.refuse(ErrUnreadable, fault)
		return nil, false
	}
	if start := string(text[:min(len(text), 4)]); start == "-\x00-\x00" || start == "\x00-\x00-" {
		s.refuse(ErrUnreadable, rule.FileEncoding.At(1, 1, "the file looks like UTF-16 without a byte order mark", "save the file as UTF-8"))
		return nil, false
	}
	// A tool that adds a mark may not have looked for one.
	s.encoding = encoding
	return bytes.TrimLeft(text, "\ufeff"), true
}

func (s *source) name() string { return textOf(s.root.Get("name")) }

func (s *source) requireName() {
	if s.name() != "" {
		return
	}
	const fix = `add a line such as "name: my-skill", with the name of the skill's folder`
	pair := s.root.Pair("name")
	switch {
	case pair.Key == nil:
		for _, other := range s.root.Pairs {
			if key := other.Key; strings.EqualFold(key.Text, "name") {
				s.refuse(ErrMissingName, rule.NameMissing.At(key.Line, key.Column, "keys are case-sensitive, so "+key.Text+" is not the name", `write "name"`))
				return
			}
		}
		s.refuse(ErrMissingName, rule.NameMissing.At(s.open+1, 1, "the frontmatter has no name", fix))
	case pair.Value.Kind != yamldoc.Scalar:
		s.refuse(ErrMissingName, rule.NameMissing.At(pair.Key.Line, pair.Key.Column, "the name is "+pair.Value.Describe()+", not text", "write the name of the skill's folder"))
	default:
		s.refuse(ErrMissingName, rule.NameMissing.At(pair.Key.Line, pair.Key.Column, "the name is "+emptiness(pair.Value), "write the name of the skill's folder"))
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

// withdrawRepairs is for a frontmatter that the repairs so far did not make
// parse. They rest on a guess at its shape, which may be the very thing that is wrong.
func (s *source) withdrawRepairs() {
	s.edits = nil
	for i := range s.findings {
		s.findings[i].Fix, s.findings[i].Fixable = strings.TrimSuffix(s.findings[i].Fix, fixNote), false
	}
}

// report records a fault. With edits, it is one that Repair mends.
func (s *source) report(fault diag.Diagnostic, edits ...edit) {
	if s.counts == nil {
		s.counts = map[string]int{}
	}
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
	if len(edits) > 0 {
		fault.Fix += fixNote
	}
	for _, e := range edits {
		e.rule = fault.Rule
		s.edits = append(s.edits, e)
	}
	s.findings = append(s.findings, Finding{fault, len(edits) > 0})
}

// refuse records a fault that stops the file from loading. The first gives the reason.
func (s *source) refuse(reason error, fault diag.Diagnostic, edits ...edit) {
	if s.reason == nil {
		s.reason = reason
	}
	s.report(fault, edits...)
}
