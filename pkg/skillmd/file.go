// Package skillmd reads, validates and repairs one SKILL.md file: YAML
// frontmatter between two lines of ---, then a Markdown body.
//
// "Loads" and "is valid" are two questions. [Read] and [Parse] answer the
// first: a name is enough to load, whatever else the frontmatter holds.
// [Validate] answers the second, by the open Agent Skills format, and gives
// every fault with its place and its fix. [Repair] makes those fixes that have
// one right answer.
//
// A file loads as people save it: with a byte order mark, as UTF-16 with its
// mark, with CRLF, with blanks after a fence, without a final newline. The
// frontmatter may be any valid YAML whose keys are scalars. A name or
// description is the text as typed, so 007 and yes do not become 7 and true.
//
// A file may have [MaxSize] bytes, and its frontmatter must end within the
// first [MaxFrontmatter]. Past either, it is refused.
package skillmd

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/internal/base/yamldoc"
)

// FileName is the name of a skill's file. Its letter case matters.
const FileName = "SKILL.md"

// The limits, in bytes.
const (
	MaxSize        = 8 << 20
	MaxFrontmatter = 256 << 10
)

// File is a SKILL.md that loads.
type File struct {
	Name        string // trimmed, never empty
	Description string // trimmed; empty unless the frontmatter gives a scalar
	Body        string // all that follows the closing fence's line, with LF line ends
	// Frontmatter is the YAML from the opening fence on, so that a line of it has
	// the number that it has in the file.
	Frontmatter string
	// Repairs says what [Parser.Lenient] had to mend, as warnings.
	Repairs diag.List

	location string
	root     *yamldoc.Node
}

// Fields returns the whole frontmatter, in the types that encoding/json uses,
// except that a whole number is an int64.
func (f *File) Fields() map[string]any {
	fields, _ := f.root.Value().(map[string]any)
	return fields
}

// Field returns one value of [File.Fields], and whether its key is there.
func (f *File) Field(key string) (value any, ok bool) {
	node := f.root.Get(key)
	return node.Value(), node != nil
}

// Locate returns fault placed at the value of a top-level key, for callers with
// checks of their own. Without that key, it is placed at the file as a whole.
func (f *File) Locate(key string, fault diag.Diagnostic) diag.Diagnostic {
	fault.Location = f.location
	if node := f.root.Get(key); node != nil {
		fault.Line, fault.Column, fault.Source = node.Line, node.Column, textfile.Line(f.Frontmatter, node.Line)
	}
	return fault
}

// The reasons why a file does not load. An error of this package is one of
// them for [errors.Is], and a [diag.List] for [errors.As].
var (
	ErrUnreadable  = errors.New("the file cannot be read as text")
	ErrMalformed   = errors.New("the frontmatter is malformed")
	ErrMissingName = errors.New("the skill has no name")
)

type loadError struct {
	reason error
	faults diag.List
}

func (e *loadError) Error() string   { return e.faults.Error() }
func (e *loadError) Unwrap() []error { return []error{e.reason, e.faults} }

// Parser holds the choices of a parse. Its zero value is strict and keeps the body.
type Parser struct {
	// Lenient loads a file that [Repair] could make load, such as one with an
	// unquoted ": " or with text before the fence.
	Lenient bool
	// NoBody leaves [File.Body] empty, so that a listing holds no bodies.
	NoBody bool
}

// Parse reads the bytes of a SKILL.md with the zero [Parser].
func Parse(data []byte) (*File, error) { return Parser{}.Parse(data) }

// Read reads the file at path with the zero [Parser].
func Read(path string) (*File, error) { return Parser{}.Read(path) }

// Parse reads the bytes of a SKILL.md. The result does not refer to data.
func (p Parser) Parse(data []byte) (*File, error) { return p.load(newSource("").inspect(data)) }

// Read reads the file at path. It never blocks on a FIFO or a device.
func (p Parser) Read(path string) (*File, error) {
	s := inspectFile(path)
	defer sources.Put(s)
	return p.load(s)
}

// load takes a source that has only been inspected, so that each finding is an error.
func (p Parser) load(s *source) (*File, error) {
	faults := slice.Map(s.findings, func(f Finding) diag.Diagnostic { return f.Diagnostic })
	if s.reason != nil && (!p.Lenient || s.name() == "") {
		return nil, &loadError{s.reason, faults}
	}
	for i := range faults {
		faults[i].Severity = diag.Warning
	}
	f := &File{
		Name: s.name(), Description: textOf(s.root.Get("description")),
		Frontmatter: s.yaml, Repairs: faults, location: s.location, root: s.root,
	}
	if !p.NoBody {
		f.Body = textfile.LF(s.preamble() + string(s.body))
	}
	return f, nil
}

// textOf returns a scalar as typed and trimmed, and "" for anything else.
func textOf(node *yamldoc.Node) string {
	if node.IsNull() {
		return ""
	}
	return strings.TrimSpace(node.Text)
}

// Finding is a fault, and whether [Repair] mends it.
type Finding struct {
	diag.Diagnostic
	Fixable bool `json:"fixable"`
}

func sortFindings(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
}
