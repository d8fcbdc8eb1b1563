package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltck/conformance"
	"github.com/skilltck/conformance/cmd/internal/render/page"
	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/pkg/contract"
)

// Text writes the matrix for a terminal.
func (m *Matrix) Text(w io.Writer) {
	style := term.For(w)
	for _, s := range m.sections() {
		summary := [][]label{append(cells("", s.Title), cells(term.Dim, "reach", "must", "should", "result")...)}
		grid := [][]label{cells(term.Dim, "scenario", "level")}
		for i, e := range s.Entries {
			name := label{Text: fmt.Sprintf("%2d %s", i+1, e.Name)}
			summary = append(summary, []label{name, reachLabel(e.Reach), {Text: e.Must}, {Text: e.Should}, e.Result})
			grid[0] = append(grid[0], label{strconv.Itoa(i + 1), term.Dim})
		}
		for i := 0; i < len(summary) && !s.HasReach; i++ {
			summary[i] = slices.Delete(summary[i], 1, 2)
		}
		for _, row := range s.Rows {
			marks := slice.Map(row.Cells, func(c cell) label { return c.label })
			grid = append(grid, append(cells("", row.ID, string(row.Level)), marks...))
		}
		table(w, style, summary)
		fmt.Fprintln(w)
		if len(s.Rows) > 0 {
			table(w, style, grid)
			fmt.Fprintf(w, "%s\n\n", style.Dim(fmt.Sprintf("%s. None failed the other %d.", legend, s.Agreed)))
		}
	}
	fmt.Fprintln(w, style.Dim(plain.Line(kit(m.Reports[0].Kit))))
	for _, warning := range m.Warnings {
		fmt.Fprintln(w, style.Warn(plain.Line(warning)))
	}
}

// Markdown is the matrix's totals as a table, and the causes as another.
func (m *Matrix) Markdown() []byte {
	text := plain.Markdown
	var b, causes strings.Builder
	b.WriteString("| Profile | Implementation | Reach | Must | Should | Result |\n|---|---|---|---|---|---|\n")
	for _, s := range m.sections() {
		for _, e := range s.Entries {
			fmt.Fprintf(&b, "| %s | %s | %s | %s | %s | %s |\n",
				s.Title, text(e.Name), reachLabel(e.Reach).Text, e.Must, e.Should, e.Result.Text)
		}
		for _, c := range s.Causes {
			fmt.Fprintf(&causes, "| %s | %s | %s | %s |\n", text(c.Name), c.Level, text(c.Scenarios), text(c.Cause))
		}
	}
	if causes.Len() > 0 {
		b.WriteString("\n| Implementation | Level | Fails | Cause |\n|---|---|---|---|\n" + causes.String())
	}
	for _, line := range append([]string{kit(m.Reports[0].Kit)}, m.Warnings...) {
		fmt.Fprintf(&b, "\n%s\n", text(line))
	}
	return []byte(b.String())
}

//go:embed matrix.html
var matrixPage string

// HTML is the matrix as one page.
func (m *Matrix) HTML() ([]byte, error) {
	funcs := template.FuncMap{
		"percent": percent, "triggers": triggers,
		"about": func(profile contract.Profile) string { return about[profile] },
		"width": func(share float64) int { return int(100 * share) },
		"at": func(rows []sectionRow, level conformance.Level) []sectionRow {
			return slice.Filter(rows, func(row sectionRow) bool { return row.Level == level })
		},
		"levels": func() []conformance.Level { return levels },
	}
	sections, title := m.sections(), "Skill loaders, side by side"
	if slices.ContainsFunc(sections, func(s section) bool { return s.Profile == "agent" }) {
		title = "Agents and skill loaders, side by side"
	}
	return page.Render(matrixPage, funcs, struct {
		*Matrix
		Title, Legend, Contagion string
		Sections                 []section
	}{m, title, legend, contagion, sections})
}

const (
	byTheFormat = " by the open Agent Skills format."
	noStandard  = " This follows one library's API, and is no standard."
)

// about tells a reader who has not run the kit what a profile asks.
var about = map[contract.Profile]string{
	contract.ProfileLoading:    "Which SKILL.md files a library loads, and with which values," + byTheFormat,
	contract.ProfileInventory:  "Whether each file that did not load is reported with its reason." + noStandard,
	contract.ProfileValidation: "Whether a validator tells valid skills from invalid ones," + byTheFormat,
	contract.ProfileActivation: "What the catalogue and the skill tool give a model." + noStandard,
	contract.ProfileConfig:     "Whether skill YAML is parsed and checked.",
	contract.ProfileRefresh:    "Whether tool sets follow the tool registry and MCP notifications.",
	contract.ProfilePackage:    "Whether a package has the right safe mode, resource classes and Package ID.",
	contract.ProfileAgent:      "What a whole agent sends to its model, seen from a scripted model on the other end.",
}
