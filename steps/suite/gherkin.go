package suite

import (
	"slices"
	"strconv"
	"strings"

	gherkin "github.com/cucumber/gherkin/go/v42"
	messages "github.com/cucumber/messages/go/v34"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/lazy"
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
