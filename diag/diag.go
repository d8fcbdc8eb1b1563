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
	place, text := d.Location, d.Message
	if d.Line > 0 {
		place = "line " + strconv.Itoa(d.Line)
		if d.Location != "" {
			place = d.Location + ":" + strconv.Itoa(d.Line)
		}
		if d.Column > 0 {
			place += ":" + strconv.Itoa(d.Column)
		}
	}
	if place != "" {
		text = place + ": " + text
	}
	if d.Fix != "" {
		text += " (fix: " + d.Fix + ")"
	}
	return text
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

// Of returns the faults of one severity, or nil.
func (l List) Of(severity Severity) (faults List) {
	for _, d := range l {
		if d.Severity == severity {
			faults = append(faults, d)
		}
	}
	return faults
}

// Rule is one kind of fault. Its id never changes its meaning.
type Rule struct {
	ID       string   `json:"id"`
	Severity Severity `json:"severity"`
	Summary  string   `json:"summary"`
}

// At returns a fault of this kind. Line and column are 0 for a whole file.
func (r Rule) At(line, column int, message, fix string) Diagnostic {
	return Diagnostic{Line: line, Column: column, Rule: r.ID, Severity: r.Severity, Message: message, Fix: fix}
}

// In returns a fault of this kind that concerns a whole file or folder.
func (r Rule) In(location, message, fix string) Diagnostic {
	return Diagnostic{Location: location, Rule: r.ID, Severity: r.Severity, Message: message, Fix: fix}
}

// AsWarning returns the rule for a case in which the fault stops nothing.
func (r Rule) AsWarning() Rule { return Rule{r.ID, Warning, r.Summary} }
