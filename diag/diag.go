// Package diag is the one form in which skilltck reports a fault in a user's
// file: where it is, what is wrong, and what to do about it.
package diag

import (
	"strconv"
	"strings"
)

// Severity says whether a fault stops a file from working.
type Severity string

// The severities. Their values are part of the JSON output.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Diagnostic is one fault in one file.
type Diagnostic struct {
	Location string   `json:"location"` // the file, as the user named it; empty for text from memory
	Line     int      `json:"line"`     // from 1; 0 when the fault has no position
	Column   int      `json:"column"`   // from 1, in characters; 0 when unknown
	Rule     string   `json:"rule"`     // a stable id, such as "frontmatter-yaml"
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	Fix      string   `json:"fix"`
	Source   string   `json:"-"` // the text of Line, without its line end
}

// Error gives the position, the message and the fix on one line.
func (d Diagnostic) Error() string {
	s := d.position() + d.Message
	if d.Fix != "" {
		s += " (fix: " + d.Fix + ")"
	}
	return s
}

func (d Diagnostic) position() string {
	var parts []string
	if d.Location != "" {
		parts = append(parts, d.Location)
	}
	if d.Line > 0 {
		line := strconv.Itoa(d.Line)
		if d.Location == "" {
			line = "line " + line
		}
		parts = append(parts, line)
		if d.Column > 0 {
			parts = append(parts, strconv.Itoa(d.Column))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return strings.Join(parts, ":") + ": "
}

// List is every fault found in one input. As an error it gives one a line.
type List []Diagnostic

func (l List) Error() string {
	lines := make([]string, len(l))
	for i, d := range l {
		lines[i] = d.Error()
	}
	return strings.Join(lines, "\n")
}
