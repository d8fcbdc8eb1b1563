package yamldoc

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/suggest"
	"github.com/skilltck/conformance/internal/base/textfile"
)

// Reader takes values from a document whose keys are fixed. It notes each fault and
// goes on with a zero value, so that one pass finds them all.
type Reader struct {
	Rule   string // of the faults that Fail notes
	Faults diag.List
	Source string // the document, with LF line ends, if its faults are to show their lines

	counts map[diag.Severity]int
}

// Load decodes and parses a file, and sets Source. It returns nil after a fault.
// Bytes that are not text break the rule that is given.
func (r *Reader) Load(data []byte, encoding diag.Rule) *Node {
	text, _, err := textfile.Decode(data)
	if bad, ok := errors.AsType[*textfile.EncodingError](err); ok {
		r.Add(encoding.At(bad.Line, bad.Column, "the text is not valid "+bad.Want, "save the file as UTF-8"))
		return nil
	}
	r.Source = textfile.LF(string(text))
	root, faults := Parse(r.Source)
	r.Faults = append(r.Faults, faults...)
	return root
}

// Add notes a fault. Errors stop at 100, and so do warnings.
func (r *Reader) Add(fault diag.Diagnostic) {
	if r.counts == nil {
		r.counts = map[diag.Severity]int{}
	}
	if r.counts[fault.Severity]++; r.counts[fault.Severity] <= maxFaults {
		r.Faults = append(r.Faults, fault)
	}
}

// Report is Add for a fault at a node.
func (r *Reader) Report(at *Node, rule diag.Rule, message, fix string) {
	r.Add(rule.At(at.Line, at.Column, message, fix))
}

// Fail notes an error, however many there are.
func (r *Reader) Fail(at *Node, message, fix string) {
	r.Faults = append(r.Faults, fault(r.Rule, mark{at.Line, at.Column}, message, fix))
}

// Finish gives the faults their lines and, where they have none, a location. It
// returns them in the order of the files and their lines.
func (r *Reader) Finish(location string) diag.List {
	lines := strings.Split(r.Source, "\n")
	for i, fault := range r.Faults {
		r.Faults[i].Location = cmp.Or(fault.Location, location)
		if fault.Line > 0 && fault.Line <= len(lines) {
			r.Faults[i].Source = cmp.Or(fault.Source, lines[fault.Line-1])
		}
	}
	slices.SortStableFunc(r.Faults, func(a, b diag.Diagnostic) int {
		return cmp.Or(strings.Compare(a.Location, b.Location), a.Line-b.Line)
	})
	return r.Faults
}

// Err is Finish as an error: a [diag.List], or nil.
func (r *Reader) Err(location string) error {
	if len(r.Faults) == 0 {
		return nil
	}
	return r.Finish(location)
}

// Version1 reports whether a document's version, if it gives one, is 1.
func (r *Reader) Version1(root *Node, what string) bool {
	version := root.Get("version")
	if version != nil && version.Text != "1" {
		r.Fail(version, "this skilltck reads only version 1 of "+what, `write "version: 1", or upgrade skilltck`)
		return false
	}
	return true
}

// Is reports whether a node is of a kind. One that is absent or empty is of none,
// but is no fault.
func (r *Reader) Is(node *Node, kind Kind, what string) bool {
	if node.IsNull() || node.Kind == kind {
		return !node.IsNull()
	}
	switch kind {
	case Mapping:
		r.Fail(node, what+" must be a mapping, not "+node.Describe(), `write one "key: value" a line`)
	case Sequence:
		r.Fail(node, what+" must be a list, not "+node.Describe(), "write it as [first, second]")
	default:
		r.Fail(node, what+" must be text, not "+node.Describe(), "put it in quotes if it starts with { or [")
	}
	return false
}

// Known returns the entries of a mapping whose keys are among these. Any other is a fault.
func (r *Reader) Known(node *Node, what string, keys ...string) (pairs []Pair) {
	if !r.Is(node, Mapping, what) {
		return nil
	}
	for _, pair := range node.Pairs {
		if slices.Contains(keys, pair.Key.Text) {
			pairs = append(pairs, pair)
			continue
		}
		r.Fail(pair.Key, fmt.Sprintf("%s has the unknown key %q", what, plain.Cut(pair.Key.Text, 60)), Choices(pair.Key.Text, keys, "keys"))
	}
	return pairs
}

// Choices is the fix for a word that is none of the known ones.
func Choices(word string, known []string, noun string) string {
	nearest, likely := suggest.Nearest(word, known)
	if likely {
		return fmt.Sprintf("did you mean %s?", nearest)
	}
	return fmt.Sprintf("the nearest is %s; the %s here are %s", nearest, noun, strings.Join(known, ", "))
}

// Text returns a scalar as it was typed, so that the version 1.10 is not 1.1.
func (r *Reader) Text(node *Node, what string) string {
	if node == nil || node.Kind != Scalar && !r.Is(node, Scalar, what) {
		return ""
	}
	return node.Text
}

// Texts returns a list of scalars.
func (r *Reader) Texts(node *Node, what string) (texts []string) {
	if !r.Is(node, Sequence, what) {
		return nil
	}
	for _, item := range node.Items {
		texts = append(texts, r.Text(item, "an item of "+what))
	}
	return texts
}

// Table returns a mapping from the author's own keys to scalars. The fix is for a
// key that is not valid.
func (r *Reader) Table(node *Node, what string, valid func(key string) bool, fix string) map[string]string {
	if !r.Is(node, Mapping, what) {
		return nil
	}
	table := map[string]string{}
	for _, pair := range node.Pairs {
		if !valid(pair.Key.Text) {
			r.Fail(pair.Key, fmt.Sprintf("%s cannot have the key %q", what, pair.Key.Text), fix)
		}
		table[pair.Key.Text] = r.Text(pair.Value, pair.Key.Text)
	}
	return table
}
