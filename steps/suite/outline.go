package suite

import (
	"slices"
	"strings"

	messages "github.com/cucumber/messages/go/v34"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/suggest"
)

// row is one row of an outline's examples.
type row struct {
	label string
	line  int
}

var placeholder = lazy.Regexp(`<([\w -]+)>`)

// indexOutline notes a scenario's rows, if it has any. Gherkin leaves a
// <placeholder> with no column as it is, and a step that expects an absence
// would then pass.
func (d *document) indexOutline(scenario *messages.Scenario) {
	isOutline := scenario.Keyword == "Scenario Outline" || scenario.Keyword == "Scenario Template"
	if isOutline && len(scenario.Examples) == 0 {
		d.fault(scenario.Location.Line, "this outline has no examples",
			"add Examples: with a table, or write Scenario:")
	}
	for _, examples := range scenario.Examples {
		d.checkDescription(examples.Location, examples.Description, true)
		if len(examples.TableBody) == 0 {
			d.fault(examples.Location.Line, "these examples have no rows, so nothing would run",
				"add a row under the header")
			continue
		}
		columns := cells(examples.TableHeader)
		d.checkPlaceholders(scenario.Steps, columns)
		for _, r := range examples.TableBody {
			d.rows[r.Id] = row{rowLabel(columns, cells(r)), int(r.Location.Line)}
		}
	}
}

// checkPlaceholders refuses only a near miss of a column, since text such as
// <script> may be meant as it stands.
func (d *document) checkPlaceholders(steps []*messages.Step, columns []string) {
	for _, step := range steps {
		text := step.Text
		if step.DocString != nil {
			text += "\n" + step.DocString.Content
		}
		if step.DataTable != nil {
			for _, r := range step.DataTable.Rows {
				text += "\n" + strings.Join(cells(r), "\n")
			}
		}
		for _, m := range placeholder().FindAllStringSubmatch(text, -1) {
			if nearest, likely := suggest.Nearest(m[1], columns); likely && !slices.Contains(columns, m[1]) {
				d.fault(step.Location.Line, m[0]+" is no column of the examples, and would stay as it is",
					"did you mean <"+nearest+">?")
			}
		}
	}
}

func cells(r *messages.TableRow) []string {
	values := make([]string, len(r.Cells))
	for i, cell := range r.Cells {
		values[i] = cell.Value
	}
	return values
}

// rowLabel gives a row its id. It is the row's case cell, or without that column, all of its cells.
func rowLabel(columns, values []string) string {
	if i := slices.IndexFunc(columns, func(column string) bool { return strings.EqualFold(column, "case") }); i >= 0 {
		return values[i]
	}
	return strings.Join(values, ", ")
}
