package suite

import (
	"slices"
	"strconv"
	"strings"

	gherkin "github.com/cucumber/gherkin/go/v42"
	messages "github.com/cucumber/messages/go/v34"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/base/suggest"
)

var (
	syntaxError = lazy.Regexp(`\((\d+):(\d+)\): (.*)`)
	stepLike    = lazy.Regexp(`(?i)^(?:given|when|then|and|but)[\s:]\s*(.*)`)
	headerLike  = lazy.Regexp(`(?i)^(?:scenario|scenario outline|example|examples|background|rule)\s*:`)
)

func (f *file) parse() []Scenario {
	newID := func() string {
		f.nodes++
		return strconv.Itoa(f.nodes - 1)
	}
	f.scenarios, f.steps, f.rows = map[string]*messages.Scenario{}, map[string]*messages.Step{}, map[string]row{}
	tree, err := gherkin.ParseGherkinDocument(strings.NewReader(f.text), newID)
	if err != nil {
		f.syntaxFault(err)
	}
	if err != nil || tree.Feature == nil {
		return nil
	}
	f.checkDescription(tree.Feature.Location, tree.Feature.Description, false)
	for _, child := range tree.Feature.Children {
		f.index(child.Background, child.Scenario)
		if rule := child.Rule; rule != nil {
			f.checkDescription(rule.Location, rule.Description, false)
			for _, child := range rule.Children {
				f.index(child.Background, child.Scenario)
			}
		}
	}
	return slice.Map(gherkin.Pickles(*tree, f.location, newID), f.scenario)
}

func (f *file) index(background *messages.Background, scenario *messages.Scenario) {
	var all []*messages.Step
	if background != nil {
		f.checkDescription(background.Location, background.Description, true)
		all = background.Steps
	}
	if scenario != nil {
		f.checkDescription(scenario.Location, scenario.Description, true)
		all = scenario.Steps
		f.scenarios[scenario.Id] = scenario
		f.indexOutline(scenario)
	}
	for _, step := range all {
		f.steps[step.Id] = step
	}
}

// checkDescription finds steps and headers that Gherkin took for prose, as it
// does with any unknown keyword just under a header.
func (f *file) checkDescription(header *messages.Location, description string, holdsSteps bool) {
	for line := range strings.Lines(description) {
		line = strings.TrimSpace(line)
		step := stepLike().FindStringSubmatch(line)
		if headerLike().MatchString(line) || step != nil && (holdsSteps || len(matching(step[1])) > 0) {
			below := strings.Split(f.text, "\n")[header.Line:]
			offset := slices.IndexFunc(below, func(s string) bool { return strings.TrimSpace(s) == line })
			f.fault(header.Line+int64(offset)+1, strconv.Quote(line)+" would be read as a description, and never run",
				"write keywords as Gherkin does (Scenario:, Given, When, Then), or reword the description")
		}
	}
}

func (f *file) syntaxFault(err error) {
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
	f.fault(int64(line), "not Gherkin: "+message,
		"write keywords as Gherkin does (Feature:, Scenario:, Given, When, Then)")
}

func (f *file) fault(line int64, message, fix string) {
	fault := diag.Diagnostic{Location: f.location, Line: int(line), Message: message, Fix: fix}
	f.faults = append(f.faults, fault)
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
func (f *file) indexOutline(scenario *messages.Scenario) {
	isOutline := scenario.Keyword == "Scenario Outline" || scenario.Keyword == "Scenario Template"
	if isOutline && len(scenario.Examples) == 0 {
		f.fault(scenario.Location.Line, "this outline has no examples",
			"add Examples: with a table, or write Scenario:")
	}
	for _, examples := range scenario.Examples {
		f.checkDescription(examples.Location, examples.Description, true)
		if len(examples.TableBody) == 0 {
			f.fault(examples.Location.Line, "these examples have no rows, so nothing would run",
				"add a row under the header")
			continue
		}
		columns := cells(examples.TableHeader)
		f.checkPlaceholders(scenario.Steps, columns)
		// A row's id has its case cell, or without that column, all of its cells.
		named := slices.IndexFunc(columns, func(column string) bool { return strings.EqualFold(column, "case") })
		for _, r := range examples.TableBody {
			values := cells(r)
			if named >= 0 {
				values = values[named : named+1]
			}
			f.rows[r.Id] = row{strings.Join(values, ", "), int(r.Location.Line)}
		}
	}
}

// checkPlaceholders refuses only a near miss of a column, since text such as
// <script> may be meant as it stands.
func (f *file) checkPlaceholders(steps []*messages.Step, columns []string) {
	for _, step := range steps {
		text := string(rawjson.Of(step)) // with its doc string or table
		for _, m := range placeholder().FindAllStringSubmatch(text, -1) {
			if nearest, likely := suggest.Nearest(m[1], columns); likely && !slices.Contains(columns, m[1]) {
				f.fault(step.Location.Line, m[0]+" is no column of the examples, and would stay as it is",
					"did you mean <"+nearest+">?")
			}
		}
	}
}

func cells(r *messages.TableRow) []string {
	return slice.Map(r.Cells, func(cell *messages.TableCell) string { return cell.Value })
}
