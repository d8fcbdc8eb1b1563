package judge

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/judge/internal/stats"
	"github.com/skilltck/conformance/judge/scenario"
)

// Matrix sets runs side by side, such as those of several models or agents. As
// JSON it is what "skilltck matrix --json" prints for behaviour reports.
type Matrix struct {
	Version     int          `json:"version"`
	Columns     []Column     `json:"reports"`
	Rows        []Row        `json:"scenarios"`
	Differences []Difference `json:"differences"` // one for each pair of columns
	Warnings    []string     `json:"warnings"`
}

// Column is one report of a matrix.
type Column struct {
	Name  string `json:"name"` // what sets it apart from the others
	Model string `json:"model"`
	Judge string `json:"judge"`
	Agent *Agent `json:"agent,omitempty"`
	// Comparison is the report's own, over all of its scenarios.
	Comparison
	Triggers []TriggerSummary `json:"triggers,omitempty"`
}

// Row is one scenario in each report of a matrix.
type Row struct {
	ID       string    `json:"id"`
	Title    string    `json:"title"`
	Outcomes []Outcome `json:"outcomes"` // "not-run" where a report lacks it
	Green    []*Rate   `json:"green"`    // nil where GREEN did not run
}

// Difference is one column's pass rate in GREEN less another's, paired by scenario.
// The intervals of all a matrix's differences hold together at 95%.
type Difference struct {
	Of        int `json:"of"`        // a column, from 0
	Less      int `json:"less"`      // an earlier one
	Scenarios int `json:"scenarios"` // those that both graded
	*Lift         // nil if there are none
}

// NewMatrix sets reports side by side. Two scenarios are paired only if they have
// the same id, prompt and items.
func NewMatrix(reports ...*Report) *Matrix {
	m := &Matrix{Version: 1, Rows: []Row{}, Differences: []Difference{}, Warnings: []string{}}
	places, ids := map[string]int{}, map[string]int{}
	judges, methods := map[string]bool{}, map[Method]bool{}
	for i, report := range reports {
		judges[report.Judge] = true
		for _, method := range report.JudgeMethods {
			methods[method] = true
		}
		m.Columns = append(m.Columns, Column{
			Name: columnName(reports, i), Model: report.Model, Judge: report.Judge, Agent: report.Agent,
			Comparison: report.Summary.Comparison, Triggers: report.Triggers,
		})
		for _, result := range report.Scenarios {
			items := slice.Map(result.Checklist, func(i scenario.Item) string { return string(i.Kind) + " " + i.Text })
			key := fmt.Sprintf("%q %q %q", result.ID, result.Prompt, items)
			if _, known := places[key]; !known {
				places[key], ids[result.ID] = len(m.Rows), ids[result.ID]+1
				outcomes := slices.Repeat([]Outcome{OutcomeNotRun}, len(reports))
				m.Rows = append(m.Rows, Row{result.ID, result.Title, outcomes, make([]*Rate, len(reports))})
			}
			m.Rows[places[key]].Outcomes[i], m.Rows[places[key]].Green[i] = result.Outcome, result.Green
		}
		if report.Stopped != "" {
			m.Warnings = append(m.Warnings, m.Columns[i].Name+" stopped early: "+report.Stopped)
		}
	}
	if len(ids) < len(m.Rows) {
		m.Warnings = append(m.Warnings,
			"some scenarios have another prompt or other items in another report, and are not paired")
	}
	if len(judges) > 1 || len(methods) > 1 {
		m.Warnings = append(m.Warnings,
			"the judges differ, so a difference may be theirs: give every run the same --judge and --judge-method")
	}
	for less := range reports {
		for of := less + 1; of < len(reports); of++ {
			m.Differences = append(m.Differences, m.difference(of, less))
		}
	}
	return m
}

// columnName gives the agent and the model where they differ, and the report's
// number if that is not enough.
func columnName(reports []*Report, i int) string {
	agentOf := func(r *Report) string { return cmp.Or(r.Agent, &Agent{Name: "text"}).Name }
	name := func(r *Report) string {
		switch {
		case !slices.ContainsFunc(reports, func(other *Report) bool { return agentOf(other) != agentOf(r) }):
			return r.Model
		case !slices.ContainsFunc(reports, func(other *Report) bool { return other.Model != r.Model }):
			return agentOf(r)
		}
		return agentOf(r) + " with " + r.Model
	}
	if count(reports, func(other *Report) bool { return name(other) == name(reports[i]) }) > 1 {
		return fmt.Sprintf("%s (%d)", name(reports[i]), i+1)
	}
	return name(reports[i])
}

func (m *Matrix) difference(of, less int) Difference {
	var paired []float64
	for _, row := range m.Rows {
		if row.Green[of].measured() && row.Green[less].measured() {
			paired = append(paired, row.Green[of].share-row.Green[less].share)
		}
	}
	d := Difference{Of: of, Less: less, Scenarios: len(paired)}
	if paired != nil {
		d.Lift = newLift(stats.OneOfSeveral(paired, -1, 1, len(m.Columns)*(len(m.Columns)-1)/2))
	}
	return d
}
