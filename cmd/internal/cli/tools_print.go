package cli

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/pkg/registry"
)

type toolsDocument struct {
	Version int `json:"version"`
	registry.Counts
	Summary  string             `json:"summary"`
	Skills   []registry.ToolSet `json:"skills,omitzero"`
	Findings diag.List          `json:"findings,omitzero"`
	Changes  []registry.Change  `json:"changes,omitzero"` // under --watch, in place of the two above
}

// printJSON writes the sets into the document one at a time, since includes can
// make them very long. Main reports a write that failed.
func (t *toolsRun) printJSON(document toolsDocument, sets []registry.ToolSet) {
	document.Version, document.Counts, document.Summary = 1, t.result.Counts, t.result.Summary()
	if len(sets) == 0 {
		fmt.Fprintln(t.out, t.encode(document, ""))
		return
	}
	// No text that the user wrote comes before the skills, so the first [] is theirs.
	head, tail, _ := strings.Cut(t.encode(document, ""), "[]")
	separator, indent := head+"[", "\n    "
	if t.watch {
		indent = ""
	}
	for _, set := range sets {
		fmt.Fprint(t.out, separator, indent, t.encode(t.hidden(set), "    "))
		separator = ","
	}
	fmt.Fprintln(t.out, strings.TrimSuffix(indent, "  ")+"]"+tail)
}

// encode gives JSON on one line under --watch, and otherwise indented below prefix.
func (t *toolsRun) encode(value any, prefix string) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	if !t.watch {
		encoder.SetEscapeHTML(false)
		encoder.SetIndent(prefix, "  ")
	}
	_ = encoder.Encode(value) // strings and numbers cannot fail
	return strings.TrimSuffix(b.String(), "\n")
}

// hidden returns a set without any secret that a server has repeated.
func (t *toolsRun) hidden(set registry.ToolSet) registry.ToolSet {
	set.Tools = slices.Clone(set.Tools)
	for i, tool := range set.Tools {
		if tool.Source == registry.FromMCP {
			set.Tools[i].Name, set.Tools[i].Description = t.hiddenName(tool.Name), t.secrets.Hide(tool.Description)
		}
	}
	return set
}

// hiddenName leaves the part of server/tool that the user wrote.
func (t *toolsRun) hiddenName(name string) string {
	cut := strings.Index(name, "/") + 1
	return name[:cut] + t.secrets.Hide(name[cut:])
}

// printSets prints every skill's tools, then the summary.
func (t *toolsRun) printSets() {
	if t.asJSON {
		findings := append(diag.List{}, t.files.faults...)
		t.printJSON(toolsDocument{Skills: []registry.ToolSet{}, Findings: findings}, t.result.Sets)
		return
	}
	for _, set := range t.result.Sets {
		heading := t.heading(set.Skill, set.Status)
		if len(set.Tools) > 0 || set.Status == registry.Refreshed {
			heading += ", " + plain.Count(len(set.Tools), "tool")
		}
		notes := marked("!", set.Problems) + marked(t.style.Warn("warning:"), set.Warnings)
		fmt.Fprint(t.out, heading, "\n", t.table(t.hidden(set)), notes, "\n")
	}
	fmt.Fprintln(t.out, t.result.Summary())
	if t.result.Skipped > 0 {
		fmt.Fprintln(t.out, t.style.Dim("--connect starts or contacts the servers of skipped skills"))
	}
}

func (t *toolsRun) heading(skill string, status registry.Status) string {
	paint := t.style.Warn
	switch status {
	case registry.Refreshed:
		paint = t.style.Good
	case registry.Failed:
		paint = t.style.Bad
	}
	return t.style.Bold(skill) + ": " + paint(string(status))
}

// marked gives each text an indented line that starts with the mark.
func marked(mark string, texts []string) string {
	lines := slice.Map(texts, func(text string) string { return "  " + mark + " " + plain.Line(text) + "\n" })
	return strings.Join(lines, "")
}

// table gives each tool's name, source, access and as much of its description
// as fits the line.
func (t *toolsRun) table(set registry.ToolSet) string {
	rows := make([][3]string, len(set.Tools))
	var widths [3]int
	for i, tool := range set.Tools {
		source, access := string(tool.Source), "-"
		if tool.Skill != set.Skill {
			source = "from " + tool.Skill
		}
		if tool.Writes != nil && *tool.Writes {
			access = "writes"
		} else if tool.Writes != nil {
			access = "read-only"
		}
		rows[i] = [3]string{plain.Cut(plain.Line(tool.Name), 140), source, access}
		for column, cell := range rows[i] {
			widths[column] = max(widths[column], plain.Width(cell))
		}
	}
	room := max(term.Width(t.out)-widths[0]-widths[1]-widths[2]-8, 24)
	var b strings.Builder
	for i, row := range rows {
		line := "  "
		for column, cell := range row {
			line += cell + strings.Repeat(" ", widths[column]-plain.Width(cell)+2)
		}
		if about := strings.TrimSpace(set.Tools[i].Description); about != "" {
			line += t.style.Dim(plain.Cut(plain.Line(about), room))
		}
		b.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return b.String()
}

// printChanges prints what a refresh under --watch altered, if anything.
func (t *toolsRun) printChanges(result registry.Result) {
	t.result = result
	var b strings.Builder
	for _, change := range result.Changes {
		for _, names := range [][]string{change.Added, change.Removed, change.Changed} {
			for i, name := range names {
				names[i] = t.hiddenName(name)
			}
		}
		fmt.Fprintf(&b, "\n%s %s\n", t.style.Dim(time.Now().Format(time.TimeOnly)), t.heading(change.Skill, change.Status))
		b.WriteString(marked(t.style.Good("+"), change.Added) + marked(t.style.Bad("-"), change.Removed))
		b.WriteString(marked(t.style.Warn("~"), change.Changed) + marked("!", change.Problems))
	}
	switch {
	case len(result.Changes) == 0:
	case t.asJSON:
		t.printJSON(toolsDocument{Changes: result.Changes}, nil)
	default:
		fmt.Fprintln(t.out, b.String()+result.Summary())
	}
}
