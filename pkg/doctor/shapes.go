package doctor

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/agent/facts"
	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/internal/base/yamldoc"
	"github.com/skilltck/conformance/pkg/internal/rule"
)

// shapeOfRule holds the rules whose findings always mean one shape.
var shapeOfRule = map[string]facts.Shape{
	rule.FileBOM.ID: facts.BOM, rule.FileUTF16.ID: facts.UTF16, rule.FileEncoding.ID: facts.NotUTF8,
	rule.FileLineEnds.ID: facts.LoneCR, rule.FileNameCase.ID: facts.LowerCaseFile,
	rule.FrontmatterMissing.ID: facts.NoFrontmatter, rule.FrontmatterUnclosed.ID: facts.Unclosed,
	rule.FrontmatterJoined.ID: facts.Colon, rule.FrontmatterRepeat.ID: facts.RepeatedKey,
	rule.FrontmatterType.ID: facts.BrokenYAML, rule.DescriptionLength.ID: facts.DescriptionLong,
	rule.NameMissing.ID: facts.NoName, rule.NameLength.ID: facts.NameLong,
	rule.NameNonASCII.ID: facts.NameNonASCII, rule.NameFolder.ID: facts.NameNotFolder,
}

// checkShapes says which agents drop the skill, or lose its description: first for its
// findings, then for what is valid and still matters to some agent.
func (e *examined) checkShapes(doc *document) {
	for i, f := range e.findings {
		e.worsen(i, e.shapesOf(f, doc)...)
	}
	if doc.Tree == nil {
		return
	}
	if first, _, _ := bytes.Cut(doc.Text, []byte("\n")); bytes.HasSuffix(first, []byte("\r")) {
		e.addShape(facts.CRLF, start, "lines end in CRLF", "save the file with LF line ends")
	}
	if len(bytes.TrimSpace(doc.Body)) == 0 {
		e.addShape(facts.NoBody, start, "the skill has no body", "write its instructions below the frontmatter")
	}
	if strings.Contains(strings.TrimPrefix(strings.TrimSpace(doc.Frontmatter), "---"), "---") {
		at := placeIn([]byte(doc.Frontmatter), strings.LastIndex(doc.Frontmatter, "---"))
		e.addShape(facts.DashesInValue, at, "the frontmatter holds ---", "write a dash in another way")
	}
	if n := len(e.description); n > allowedDescription && utf8.RuneCountInString(e.description) <= allowedDescription {
		message := "the description takes " + number(n) + " bytes"
		e.addShape(facts.DescriptionBytes, e.descriptionAt, message, "shorten it to 1,024 bytes")
	}
	for _, pair := range doc.Tree.Pairs {
		key := pair.Key.Text
		if key != "name" && !slices.Contains(facts.TypedKeys, key) {
			key = facts.OtherKey
		}
		e.checkType(doc, key, pair)
	}
	if metadata := doc.Tree.Get("metadata"); metadata != nil {
		for _, entry := range metadata.Pairs {
			e.checkType(doc, facts.MetadataKey, entry)
		}
	}
}

// consequence records what the agents do with a file of these shapes, and returns
// the end of a message that says so. That is empty if none minds.
func (e *examined) consequence(shapes ...facts.Shape) (text string) {
	if !slices.ContainsFunc(shapes, func(s facts.Shape) bool { return e.minded[s] }) {
		return ""
	}
	minds := func(minded []facts.Shape) bool {
		return slices.ContainsFunc(shapes, func(s facts.Shape) bool { return slices.Contains(minded, s) })
	}
	if dropping := e.agents.where(func(a *facts.Agent) bool { return minds(a.Drops) }); dropping != nil {
		e.befalls(Dropped, dropping...)
		text = "; " + dropping.do("drops", "drop") + " the skill"
	}
	losing := e.agents.where(func(a *facts.Agent) bool { return minds(a.Undescribed) && !minds(a.Drops) })
	if losing != nil {
		e.befalls(Undescribed, losing...)
		text += "; " + losing.do("lists", "list") + " the skill without its description"
	}
	return text
}

// worsen adds the consequence to a finding that already gives the cause, and makes it an error.
func (e *examined) worsen(finding int, shapes ...facts.Shape) {
	if f, text := &e.findings[finding], e.consequence(shapes...); text != "" {
		f.Message, f.Severity = f.Message+text, diag.Error
	}
}

// addShape reports a shape that breaks no rule, if an agent minds it.
func (e *examined) addShape(shape facts.Shape, at diag.Diagnostic, message, fix string) {
	if text := e.consequence(shape); text != "" {
		e.add(at, rule.AgentDrops, message+text, fix)
		e.blame(string(shape), fewFiles)
	}
}

// aboutType are the rules whose findings already say that a value has the wrong type.
var aboutType = []string{
	rule.FieldType.ID, rule.MetadataValue.ID, rule.AllowedToolsFormat.ID, rule.ValueUnquoted.ID,
	rule.DescriptionMissing.ID,
}

func (e *examined) checkType(doc *document, key string, pair yamldoc.Pair) {
	t := facts.Type(pair.Value.Describe())
	if pair.Value.IsNull() {
		t = facts.Empty
	} else if t == "a string" {
		t = facts.Text
	}
	shape := facts.Typed(key, t)
	if !e.minded[shape] {
		return
	}
	saysSo := func(f Finding) bool { return f.Line == pair.Key.Line && slices.Contains(aboutType, f.Rule) }
	if i := slices.IndexFunc(e.findings, saysSo); i >= 0 {
		e.worsen(i, shape)
		return
	}
	fix := "put the value in quotes"
	if t == facts.Text || t == facts.Empty || pair.Value.Kind != yamldoc.Scalar && pair.Value.Style != yamldoc.Flow {
		fix = "give it a value of the type that the agent documents, or remove the key"
	}
	e.addShape(shape, doc.at(pair.Key), "the value of "+plain.Cut(pair.Key.Text, 80)+" is "+string(t)+" to YAML", fix)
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
		if first, _, _ := bytes.Cut(bytes.TrimSpace(doc.Text), []byte("\n")); string(bytes.TrimSpace(first)) == "---" {
			shape = facts.BlankFirst
		}
	case rule.FrontmatterYAML.ID:
		shape = shapeOfSlip(f, doc)
	case rule.NameFormat.ID:
		return shapesOfName(e.name)
	case rule.DescriptionMissing.ID:
		if node := doc.Tree.Get("description"); node == nil || !node.IsNull() {
			shape = facts.NoDescription
		}
	case rule.CompatibilityLength.ID:
		if strings.TrimSpace(doc.Tree.Get("compatibility").Text) != "" {
			shape = facts.CompatibilityLong
		}
	}
	return []facts.Shape{shape}
}

// shapeOfSlip tells apart the faults of YAML that some agents forgive.
func shapeOfSlip(f Finding, doc *document) facts.Shape {
	key, value, _ := strings.Cut(f.Source, ":")
	value = strings.TrimSpace(value)
	isIndented := func(line int) bool { return strings.HasPrefix(textfile.Line(doc.Frontmatter, line), " ") }
	switch {
	case !f.Fixable:
		return facts.BrokenYAML
	case strings.HasPrefix(value, "["):
		return facts.TwoBrackets
	case strings.HasPrefix(value, `"`), strings.HasPrefix(value, "'"):
		return facts.AfterQuote
	case key == "description" && strings.HasPrefix(value, "`"):
		return facts.Backtick
	case key == "description" && !isIndented(f.Line+1):
		return facts.Colon
	case isIndented(f.Line), isIndented(f.Line + 1):
		return facts.ColonFolded
	}
	return facts.ColonElsewhere
}

func shapesOfName(name string) (shapes []facts.Shape) {
	if strings.Contains("-"+name+"-", "--") {
		shapes = append(shapes, facts.NameHyphens)
	}
	marks := map[rune]facts.Shape{
		' ': facts.NameSpace, '_': facts.NameUnderscore, '.': facts.NameDot, ':': facts.NameColon,
	}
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

const maxUpload = 30_000_000

var xmlTag = lazy.Regexp(`</?[A-Za-z][^<>]*>`)

// checkUpload reports what Claude's API refuses beyond the open format's rules. These are not
// measured, but those of https://platform.claude.com/docs/en/build-with-claude/skills-guide.
func (e *examined) checkUpload() {
	refuse := func(at diag.Diagnostic, what, fix string) {
		e.add(at, rule.UploadRefused, claudeAPI+" refuses "+what, fix)
	}
	for _, word := range []string{"anthropic", "claude"} {
		if strings.Contains(strings.ToLower(e.name), word) {
			refuse(e.nameAt, fmt.Sprintf("a name with the reserved word %q", word), "rename the skill and its folder")
		}
	}
	if len(e.name) != utf8.RuneCountInString(e.name) {
		refuse(e.nameAt, "a name with letters outside a-z", "use a-z, 0-9 and hyphens")
	}
	if tag := plain.Cut(xmlTag().FindString(e.description), 60); tag != "" {
		refuse(e.descriptionAt, fmt.Sprintf("a description with an XML tag, such as %q", tag), "write it without < and >")
	}
	var size int64
	for path := range filetree.Files(filepath.Dir(e.Location)) {
		if info, err := os.Stat(path); err == nil {
			size += info.Size()
		}
		if size >= maxUpload {
			refuse(start, "a skill whose files come to 30 MB or more", "move the large files out of the skill's folder")
			return
		}
	}
}
