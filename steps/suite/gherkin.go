package suite

import (
	"slices"
	"strconv"
	"strings"

	gherkin "github.com/cucumber/gherkin/go/v42"
	messages "github.com/cucumber/messages/go/v34"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/suggest"
	"github.com/skilltck/conformance/steps"
)

// document indexes one file's syntax tree by the ids that its pickles refer to.
type document struct {
	file        *file
	definitions []steps.Definition
	scenarios   map[string]*messages.Scenario
	steps       map[string]*messages.Step
	rows        map[string]row
	faults      diag.List
}

var (
	syntaxError = lazy.Regexp(`\((\d+):(\d+)\): (.*)`)
	stepLike    = lazy.Regexp(`(?i)^(?:given|when|then|and|but)[\s:]\s*(.*)`)
	headerLike  = lazy.Regexp(`(?i)^(?:scenario|scenario outline|example|examples|background|rule)\s*:`)
)

func parse(file *file) ([]Scenario, diag.List) {
	newID := func() string {
		file.nodes++
		return strconv.Itoa(file.nodes - 1)
	}
	d := &document{
		file: file, definitions: steps.Definitions(),
		scenarios: map[string]*messages.Scenario{}, steps: map[string]*messages.Step{}, rows: map[string]row{},
	}
	tree, err := gherkin.ParseGherkinDocument(strings.NewReader(file.text), newID)
	if err != nil {
		d.syntaxFault(err)
		return nil, d.faults
	}
	if tree.Feature == nil {
		return nil, nil
	}
	d.checkDescription(tree.Feature.Location, tree.Feature.Description, false)
	for _, child := range tree.Feature.Children {
		d.index(child.Background, child.Scenario)
		if rule := child.Rule; rule != nil {
			d.checkDescription(rule.Location, rule.Description, false)
			for _, child := range rule.Children {
				d.index(child.Background, child.Scenario)
			}
		}
	}
	var scenarios []Scenario
	for _, pickle := range gherkin.Pickles(*tree, file.location, newID) {
		scenarios = append(scenarios, d.scenario(pickle))
	}
	return scenarios, d.faults
}

func (d *document) index(background *messages.Background, scenario *messages.Scenario) {
	var all []*messages.Step
	if background != nil {
		d.checkDescription(background.Location, background.Description, true)
		all = background.Steps
	}
	if scenario != nil {
		d.checkDescription(scenario.Location, scenario.Description, true)
		all = scenario.Steps
		d.scenarios[scenario.Id] = scenario
		d.indexOutline(scenario)
	}
	for _, step := range all {
		d.steps[step.Id] = step
	}
}

// checkDescription finds steps and headers that Gherkin took for prose, as it
// does with any unknown keyword just under a header.
func (d *document) checkDescription(header *messages.Location, description string, holdsSteps bool) {
	for line := range strings.Lines(description) {
		line = strings.TrimSpace(line)
		step := stepLike().FindStringSubmatch(line)
		if headerLike().MatchString(line) || step != nil && (holdsSteps || len(matching(d.definitions, step[1])) > 0) {
			below := strings.Split(d.file.text, "\n")[header.Line:]
			offset := slices.IndexFunc(below, func(s string) bool { return strings.TrimSpace(s) == line })
			d.fault(header.Line+int64(offset)+1, strconv.Quote(line)+" would be read as a description, and never run",
				"write keywords as Gherkin does (Scenario:, Given, When, Then), or reword the description")
		}
	}
}

func (d *document) syntaxFault(err error) {
	line, message := 0, err.Error()
	if m := syntaxError().FindStringSubmatch(message); m != nil {
		line, _ = strconv.Atoi(m[1])
		message = m[3]
	}
	// The parser lists what it expected in the names of its own tokens.
	if _, got, ok := strings.Cut(message, ", got '"); ok {
		message = strconv.Quote(strings.TrimSpace(strings.TrimSuffix(got, "'"))) + " cannot stand here"
	} else if strings.HasPrefix(message, "unexpected end of file") {
		message = "the file ends inside a doc string, or after a tag"
	}
	d.fault(int64(line), "not Gherkin: "+message,
		"write keywords as Gherkin does (Feature:, Scenario:, Given, When, Then)")
}

func (d *document) fault(line int64, message, fix string) {
	fault := diag.Diagnostic{Location: d.file.location, Line: int(line), Message: message, Fix: fix}
	d.faults = append(d.faults, fault)
}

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
