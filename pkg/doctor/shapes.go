package doctor

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/agent/facts"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/yamldoc"
	"github.com/skilltck/conformance/pkg/internal/rule"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// trait is a place where a file has shapes on which agents differ.
type trait struct {
	shapes  []facts.Shape
	finding int // the index of the finding that tells of it, or -1 if it is no fault by itself
	// Without a finding, these make one if an agent minds.
	at           diag.Diagnostic
	message, fix string
}

// shapeOfRule holds the rules whose findings always mean one shape.
var shapeOfRule = map[string]facts.Shape{
	rule.FileBOM.ID: facts.BOM, rule.FileUTF16.ID: facts.UTF16, rule.FileEncoding.ID: facts.NotUTF8,
	rule.FileLineEnds.ID: facts.LoneCR, rule.FileNameCase.ID: facts.LowerCaseFile,
	rule.FrontmatterMissing.ID: facts.NoFrontmatter, rule.FrontmatterUnclosed.ID: facts.Unclosed, rule.FrontmatterJoined.ID: facts.Colon,
	rule.FrontmatterRepeat.ID: facts.RepeatedKey, rule.FrontmatterType.ID: facts.BrokenYAML,
	rule.NameMissing.ID: facts.NoName, rule.NameLength.ID: facts.NameLong, rule.NameNonASCII.ID: facts.NameNonASCII,
	rule.NameFolder.ID: facts.NameNotFolder, rule.DescriptionLength.ID: facts.DescriptionLong,
}

// traits finds the shapes of a file: first from its findings, then from what is
// valid and still matters to some agent.
func (e *examined) traits(doc *document, minded map[facts.Shape]bool) (all []trait) {
	for i, f := range e.findings {
		if shapes := e.shapesOf(f, doc); shapes != nil {
			all = append(all, trait{shapes: shapes, finding: i})
		}
	}
	add := func(shape facts.Shape, at diag.Diagnostic, message, fix string) {
		all = append(all, trait{[]facts.Shape{shape}, -1, at, message, fix})
	}
	if doc.root == nil {
		return all
	}
	if first, _, _ := bytes.Cut(doc.Text, []byte("\n")); bytes.HasSuffix(first, []byte("\r")) {
		add(facts.CRLF, start, "lines end in CRLF", "save the file with LF line ends")
	}
	if len(bytes.TrimSpace(doc.Body)) == 0 {
		add(facts.NoBody, start, "the skill has no body", "write its instructions below the frontmatter")
	}
	if dashes := strings.Index(strings.TrimPrefix(strings.TrimSpace(doc.Frontmatter), "---"), "---"); dashes >= 0 {
		add(facts.DashesInValue, placeIn(doc.Frontmatter, strings.LastIndex(doc.Frontmatter, "---")), "the frontmatter holds ---", "write a dash in another way")
	}
	if n := len(doc.Description); n > 1024 && utf8.RuneCountInString(doc.Description) <= 1024 {
		add(facts.DescriptionBytes, doc.at(doc.root.Get("description")), fmt.Sprintf("the description takes %s bytes", number(n)), "shorten it to 1,024 bytes")
	}
	addTyped := func(key string, pair yamldoc.Pair) {
		if minded[facts.Typed(key, typeOf(pair.Value))] {
			all = append(all, e.typedTrait(doc, key, pair))
		}
	}
	for _, pair := range doc.root.Pairs {
		if key := pair.Key.Text; key == "name" || slices.Contains(facts.TypedKeys, key) {
			addTyped(key, pair)
		} else {
			addTyped(facts.OtherKey, pair)
		}
	}
	if metadata := doc.root.Get("metadata"); metadata != nil {
		for _, entry := range metadata.Pairs {
			addTyped(facts.MetadataKey, entry)
		}
	}
	return all
}

func typeOf(value *yamldoc.Node) facts.Type {
	switch {
	case value.IsNull():
		return facts.Empty
	case value.Describe() == "a string":
		return facts.Text
	}
	return facts.Type(value.Describe())
}

// aboutType are the rules whose findings already say that a value has the wrong type.
var aboutType = []string{rule.FieldType.ID, rule.MetadataValue.ID, rule.AllowedToolsFormat.ID, rule.ValueUnquoted.ID, rule.DescriptionMissing.ID}

func (e *examined) typedTrait(doc *document, key string, pair yamldoc.Pair) trait {
	t := typeOf(pair.Value)
	fix := "put the value in quotes"
	if t == facts.Text || t == facts.Empty || pair.Value.Kind != yamldoc.Scalar && pair.Value.Style != yamldoc.Flow {
		fix = "give it a value of the type that the agent documents, or remove the key"
	}
	return trait{
		shapes:  []facts.Shape{facts.Typed(key, t)},
		finding: slices.IndexFunc(e.findings, func(f Finding) bool { return f.Line == pair.Key.Line && slices.Contains(aboutType, f.Rule) }),
		at:      doc.at(pair.Key), message: "the value of " + plain.Cut(pair.Key.Text, 80) + " is " + string(t) + " to YAML", fix: fix,
	}
}

func (e *examined) shapesOf(f Finding, doc *document) []facts.Shape {
	shape := shapeOfRule[f.Rule]
	switch f.Rule {
	case rule.FenceWhitespace.ID:
		shape = facts.BlankAfterClose
		if f.Line == 1 {
			shape = facts.BlankAfterOpen
		}
	case rule.FrontmatterLate.ID:
		shape = facts.TextFirst
		first, _, _ := bytes.Cut(bytes.TrimSpace(doc.Text), []byte("\n"))
		if string(bytes.TrimSpace(first)) == "---" {
			shape = facts.BlankFirst
		}
	case rule.FrontmatterYAML.ID:
		shape = shapeOfSlip(f, doc)
	case rule.NameFormat.ID:
		return shapesOfName(e.name)
	case rule.DescriptionMissing.ID:
		if !doc.root.Get("description").IsNull() || doc.root.Get("description") == nil {
			shape = facts.NoDescription
		}
	case rule.CompatibilityLength.ID:
		if strings.TrimSpace(doc.root.Get("compatibility").Text) != "" {
			shape = facts.CompatibilityLong
		}
	}
	if shape == "" {
		return nil
	}
	return []facts.Shape{shape}
}

// shapeOfSlip tells apart the faults of YAML that some agents forgive.
func shapeOfSlip(f Finding, doc *document) facts.Shape {
	key, value, _ := strings.Cut(f.Source, ":")
	value = strings.TrimSpace(value)
	switch {
	case !f.Fixable:
		return facts.BrokenYAML
	case strings.HasPrefix(value, "["):
		return facts.TwoBrackets
	case strings.HasPrefix(value, `"`), strings.HasPrefix(value, "'"):
		return facts.AfterQuote
	case key == "description" && strings.HasPrefix(value, "`"):
		return facts.Backtick
	case key == "description" && !doc.isIndented(f.Line+1):
		return facts.Colon
	case doc.isIndented(f.Line), doc.isIndented(f.Line + 1):
		return facts.ColonFolded
	}
	return facts.ColonElsewhere
}

func shapesOfName(name string) (shapes []facts.Shape) {
	if strings.Contains("-"+name+"-", "--") {
		shapes = append(shapes, facts.NameHyphens)
	}
	marks := map[rune]facts.Shape{' ': facts.NameSpace, '_': facts.NameUnderscore, '.': facts.NameDot, ':': facts.NameColon}
	for _, r := range name {
		switch {
		case marks[r] != "":
			shapes = append(shapes, marks[r])
		case r >= utf8.RuneSelf && unicode.IsLetter(r):
			shapes = append(shapes, facts.NameNonASCII)
		case unicode.IsUpper(r):
			shapes = append(shapes, facts.NameCapital)
		case r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r):
			shapes = append(shapes, facts.NameSymbol)
		}
	}
	return shapes
}

// checkShapes says which agents drop the skill, or lose its description. Where a
// finding already gives the cause, it gains the consequence, and becomes an error.
func (e *examined) checkShapes(doc *document, chosen targets) {
	all := chosen.agents
	for _, t := range e.traits(doc, chosen.minded) {
		minds := func(shapes []facts.Shape) bool {
			return slices.ContainsFunc(t.shapes, func(s facts.Shape) bool { return slices.Contains(shapes, s) })
		}
		dropping := all.where(func(a *facts.Agent) bool { return minds(a.Drops) })
		losing := all.where(func(a *facts.Agent) bool { return minds(a.Undescribed) && !minds(a.Drops) })
		e.befalls(Dropped, dropping...)
		e.befalls(Undescribed, losing...)
		var consequence string
		if dropping != nil {
			consequence = "; " + dropping.do("drops", "drop") + " the skill"
		}
		if losing != nil {
			consequence += "; " + losing.do("lists", "list") + " the skill without its description"
		}
		switch {
		case consequence == "":
		case t.finding < 0:
			e.add(t.at, rule.AgentDrops, t.message+consequence, t.fix)
			e.blame(string(t.shapes[0]), fewFiles)
		default:
			f := &e.findings[t.finding]
			f.Message, f.Severity = f.Message+consequence, diag.Error
		}
	}
}

// document is a SKILL.md while it is in memory.
type document struct {
	skillmd.Parts
	root *yamldoc.Node // nil if the frontmatter does not parse
}

// at returns the place of a node of the frontmatter.
func (d *document) at(node *yamldoc.Node) diag.Diagnostic {
	if node == nil {
		return start
	}
	return diag.Diagnostic{Line: node.Line, Column: node.Column, Source: d.line(node.Line)}
}

func (d *document) line(number int) string {
	for line := range strings.Lines(d.Frontmatter) {
		if number--; number == 0 {
			return strings.TrimSuffix(line, "\n")
		}
	}
	return ""
}

func (d *document) isIndented(line int) bool { return strings.HasPrefix(d.line(line), " ") }

// inBody returns the place of a byte of the body.
func (d *document) inBody(offset int) diag.Diagnostic {
	offset += len(d.Text) - len(d.Body)
	from := bytes.LastIndexByte(d.Text[:offset], '\n') + 1
	line, _, _ := bytes.Cut(d.Text[from:], []byte("\n"))
	at := placeIn(string(line), offset-from)
	at.Line += bytes.Count(d.Text[:from], []byte("\n"))
	return at
}
