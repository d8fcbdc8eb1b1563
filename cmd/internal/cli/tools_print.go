package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/redact"
	"github.com/skilltck/conformance/pkg/registry"
	"github.com/skilltck/conformance/pkg/skillconfig"
)

// toolsPrinter writes refresh results as text or as JSON, a skill at a time, since
// includes can make them very long. Main reports a write that failed.
type toolsPrinter struct {
	out     io.Writer
	style   term.Style
	flags   toolsFlags
	secrets redact.Secrets
}

func newToolsPrinter(out io.Writer, configs []*skillconfig.Config, flags toolsFlags) *toolsPrinter {
	p := &toolsPrinter{out: out, style: term.For(out), flags: flags}
	p.hideSecretsOf(configs)
	return p
}

func (p *toolsPrinter) hideSecretsOf(configs []*skillconfig.Config) {
	var values []map[string]string
	for _, config := range configs {
		for _, server := range config.MCPServers {
			values = append(values, server.Env, server.Headers)
		}
	}
	p.secrets.Add(values...)
}

type toolsDocument struct {
	Version int `json:"version"`
	registry.Counts
	Summary  string             `json:"summary"`
	Skills   []registry.ToolSet `json:"skills,omitzero"`
	Findings diag.List          `json:"findings,omitzero"`
	Changes  []registry.Change  `json:"changes,omitzero"` // under --watch, in place of the two above
}

func (p *toolsPrinter) json(document toolsDocument) {
	document.Version, document.Summary = 1, document.Counts.Summary()
	sets := document.Skills
	if len(sets) == 0 {
		fmt.Fprintln(p.out, p.encode(document, ""))
		return
	}
	// No text that the user wrote comes before the skills, so the first [] is theirs.
	document.Skills = sets[:0]
	head, tail, _ := strings.Cut(p.encode(document, ""), "[]")
	separator, indent := head+"[", "\n    "
	if p.flags.watch {
		indent = ""
	}
	for _, set := range sets {
		fmt.Fprint(p.out, separator, indent, p.encode(p.hidden(set), "    "))
		separator = ","
	}
	fmt.Fprintln(p.out, strings.TrimSuffix(indent, "  ")+"]"+tail)
}

// encode gives JSON on one line under --watch, and otherwise indented below prefix.
func (p *toolsPrinter) encode(value any, prefix string) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	if !p.flags.watch {
		encoder.SetEscapeHTML(false)
		encoder.SetIndent(prefix, "  ")
	}
	_ = encoder.Encode(value) // strings and numbers cannot fail
	return strings.TrimSuffix(b.String(), "\n")
}

// hidden returns a set without any secret that a server has repeated.
func (p *toolsPrinter) hidden(set registry.ToolSet) registry.ToolSet {
	set.Tools = slices.Clone(set.Tools)
	for i, tool := range set.Tools {
		if tool.Source == registry.FromMCP {
			set.Tools[i].Name, set.Tools[i].Description = p.hiddenName(tool.Name), p.secrets.Hide(tool.Description)
		}
	}
	return set
}

// hiddenName leaves the part of server/tool that the user wrote.
func (p *toolsPrinter) hiddenName(name string) string {
	cut := strings.Index(name, "/") + 1
	return name[:cut] + p.secrets.Hide(name[cut:])
}

func (p *toolsPrinter) hiddenNames(names []string) []string {
	hidden := make([]string, len(names))
	for i, name := range names {
		hidden[i] = p.hiddenName(name)
	}
	return hidden
}

// sets prints every skill's tools, then the summary.
func (p *toolsPrinter) sets(result registry.Result, faults diag.List) {
	if p.flags.json {
		p.json(toolsDocument{Counts: result.Counts, Skills: result.Sets, Findings: append(diag.List{}, faults...)})
		return
	}
	for _, set := range result.Sets {
		var b strings.Builder
		set = p.hidden(set)
		fmt.Fprintf(&b, "%s: %s", p.style.Bold(set.Skill), p.status(set.Status))
		if len(set.Tools) > 0 || set.Status == registry.Refreshed {
			b.WriteString(", " + plain.Count(len(set.Tools), "tool"))
		}
		b.WriteString("\n")
		p.table(&b, set)
		p.notes(&b, set.Problems)
		for _, warning := range set.Warnings {
			fmt.Fprintf(&b, "  %s %s\n", p.style.Warn("warning:"), plain.Line(warning))
		}
		fmt.Fprintln(p.out, b.String())
	}
	fmt.Fprintln(p.out, result.Summary())
	if result.Skipped > 0 {
		fmt.Fprintln(p.out, p.style.Dim("--connect starts or contacts the servers of skipped skills"))
	}
}

func (p *toolsPrinter) status(status registry.Status) string {
	switch status {
	case registry.Failed:
		return p.style.Bad(string(status))
	case registry.Skipped, removed:
		return p.style.Warn(string(status))
	}
	return p.style.Good(string(status))
}

func (p *toolsPrinter) notes(b *strings.Builder, problems []string) {
	for _, problem := range problems {
		fmt.Fprintf(b, "  ! %s\n", plain.Line(problem))
	}
}

// table gives each tool's name, source, access and as much of its description
// as fits the line.
func (p *toolsPrinter) table(b *strings.Builder, set registry.ToolSet) {
	rows := make([][3]string, len(set.Tools))
	var widths [3]int
	for i, tool := range set.Tools {
		source := string(tool.Source)
		if tool.Skill != set.Skill {
			source = "from " + tool.Skill
		}
		rows[i] = [3]string{plain.Cut(plain.Line(tool.Name), 140), source, toolAccess(tool)}
		for column, cell := range rows[i] {
			widths[column] = max(widths[column], plain.Width(cell))
		}
	}
	room := max(term.Width(p.out)-widths[0]-widths[1]-widths[2]-8, 24)
	for i, row := range rows {
		line := "  "
		for column, cell := range row {
			line += cell + strings.Repeat(" ", widths[column]-plain.Width(cell)+2)
		}
		if about := strings.TrimSpace(set.Tools[i].Description); about != "" {
			line += p.style.Dim(plain.Cut(plain.Line(about), room))
		}
		b.WriteString(strings.TrimRight(line, " ") + "\n")
	}
}

func toolAccess(tool registry.Tool) string {
	switch {
	case tool.Writes == nil:
		return "-"
	case *tool.Writes:
		return "writes"
	}
	return "read-only"
}

// changes prints what a refresh altered, if anything.
func (p *toolsPrinter) changes(result registry.Result) {
	if len(result.Changes) == 0 {
		return
	}
	changes := slices.Clone(result.Changes)
	for i := range changes {
		c := &changes[i]
		c.Added, c.Removed, c.Changed = p.hiddenNames(c.Added), p.hiddenNames(c.Removed), p.hiddenNames(c.Changed)
	}
	if p.flags.json {
		p.json(toolsDocument{Counts: result.Counts, Changes: changes})
		return
	}
	var b strings.Builder
	list := func(sign string, names []string) {
		for _, name := range names {
			fmt.Fprintf(&b, "  %s %s\n", sign, plain.Line(name))
		}
	}
	for _, change := range changes {
		fmt.Fprintf(&b, "\n%s %s: %s\n", p.style.Dim(time.Now().Format(time.TimeOnly)), p.style.Bold(change.Skill), p.status(change.Status))
		list(p.style.Good("+"), change.Added)
		list(p.style.Bad("-"), change.Removed)
		list(p.style.Warn("~"), change.Changed)
		p.notes(&b, change.Problems)
	}
	fmt.Fprintln(p.out, b.String()+result.Summary())
}
