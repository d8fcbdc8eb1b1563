package main

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/internal/base/yamldoc"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// shapes collects the shapes of one file, each as a scenario's id without its profile.
type shapes []string

func (s *shapes) add(has bool, id string) {
	if has {
		*s = append(*s, "loading."+id)
	}
}

// shapesOf returns false for a file that gives no name and description even to
// a lenient reading, since there is then no right way to load it.
func shapesOf(data []byte, folder string) (shapes, bool) {
	file, err := skillmd.Parser{Lenient: true}.Parse(data)
	if err != nil || file.Description == "" {
		return nil, false
	}
	root, _ := yamldoc.Parse(file.Frontmatter)
	if root == nil {
		return nil, false
	}
	decoded, encoding, _ := textfile.Decode(data)
	head, _, _ := strings.Cut(textfile.LF(string(decoded)), "\n---")

	var s shapes
	s.add(encoding == textfile.UTF8BOM, "bom.utf-8")
	s.add(strings.Contains(string(decoded), "\r\n"), "crlf.plain")
	s.add(strings.Contains(string(decoded), "\r\n") && strings.HasSuffix(head, `"`), "crlf.quoted")
	s.add(len(data) > 50_000, "shape-large-file")
	s.add(strings.TrimSpace(file.Body) == "", "no-body")
	s.add(strings.Contains(file.Description, "---"), "dashes.in-a-value")
	s.slips(head, len(file.Repairs) > 0)
	s.name(root.Get("name"), folder)
	s.description(root.Pair("description"), head)
	for _, pair := range root.Pairs {
		s.field(pair.Key.Text, pair.Value)
	}
	return s, true
}

var (
	colonInDescription = regexp.MustCompile(`(?m)^description: +[^"'>|].*:( |$)`)
	textAfterQuote     = regexp.MustCompile(`(?m)^description: +".*".*[^"\s]\s*$`)
	twoBrackets        = regexp.MustCompile(`(?m)^[\w-]+: +\[.*\] *[^\s#]`)
)

// slips names why YAML refuses the frontmatter as it was written.
func (s *shapes) slips(head string, repaired bool) {
	switch {
	case !repaired:
	case colonInDescription.MatchString(head):
		s.add(true, "slip.colon")
	case textAfterQuote.MatchString(head):
		s.add(true, "slip.text-after-quote")
	case twoBrackets.MatchString(head):
		s.add(true, "two-brackets")
	default:
		s.add(true, "shape.colon-in-other-key")
	}
}

func (s *shapes) name(node *yamldoc.Node, folder string) {
	name := node.Text
	s.add(name != folder, "name-unlike-folder")
	s.add(node.Style != yamldoc.Plain, "layout.quoted-name")
	s.add(name != strings.ToLower(name), "irregular-name.capitals")
	s.add(strings.Contains(name, "_"), "irregular-name.underscore")
	s.add(strings.Contains(name, "--"), "irregular-name.double-hyphen")
	s.add(utf8.RuneCountInString(name) > 64, "irregular-name.65-characters")
	s.add(strings.Contains(name, " "), "shape-name.title")
	s.add(strings.ContainsAny(name, ":/."), "shape-name.namespace")
	s.add(!isASCII(name), "unicode-name")
}

// description looks at the value, and at its lines in head for how it is written.
func (s *shapes) description(pair yamldoc.Pair, head string) {
	node := pair.Value
	written := strings.TrimSpace(strings.TrimPrefix(descriptionLines.FindString(head), "description:"))
	text, wrapped := strings.TrimSpace(node.Text), strings.Contains(written, "\n")
	s.add(utf8.RuneCountInString(text) > 1024, "shape-description.long")
	s.add(!isASCII(text), "script.typography")
	s.add(strings.ContainsAny(text, "<>"), "description.markup")
	switch node.Style {
	case yamldoc.Plain:
		s.add(wrapped && node.Line == pair.Key.Line, "layout.wrapped")
		s.add(node.Line > pair.Key.Line, "layout.value-on-next-line")
	case yamldoc.DoubleQuoted:
		s.add(true, "quoted.double")
		s.add(wrapped, "quoted.wrapped-double")
		s.add(strings.Contains(written, `\"`), "quoted.escaped-quotes")
		s.add(strings.Contains(written, `\n`), "quoted.escaped-line-break")
		s.add(strings.Contains(written, `\u`), "quoted.escaped-code-point")
		s.add(strings.Contains(written, `\\`), "quoted.escaped-backslash")
	case yamldoc.SingleQuoted:
		s.add(true, "quoted.single")
		s.add(wrapped, "quoted.wrapped-single")
		s.add(strings.Contains(text, "'"), "quoted.doubled-apostrophe")
	case yamldoc.Literal:
		s.add(true, "block.literal")
	case yamldoc.Folded:
		s.add(true, "block.folded")
		s.add(strings.Contains(written, "\n\n"), "block-paragraphs")
		s.add(strings.Contains(text, "\n "), "shape-description.folded-list")
	}
}

var descriptionLines = regexp.MustCompile(`(?m)^description:(.*(\n[ \t].*|\n$)*)`)

func isASCII(s string) bool { return utf8.RuneCountInString(s) == len(s) }

var semanticVersion = regexp.MustCompile(`^\d+\.\d+\.\d+`)

// field adds the shapes of one key other than the two required ones.
func (s *shapes) field(key string, node *yamldoc.Node) {
	text := node.Kind == yamldoc.Scalar && node.Tag == yamldoc.Str
	switch key {
	case "name", "description":
	case "license":
		s.add(true, "optional.license")
	case "compatibility":
		s.add(text, "optional.compatibility")
		s.add(utf8.RuneCountInString(node.Text) > 500, "too-long.compatibility")
		s.add(node.Kind == yamldoc.Sequence, "non-string.compatibility-list")
		s.add(node.Kind == yamldoc.Mapping, "shape.compatibility-map")
	case "allowed-tools":
		s.add(text && !strings.Contains(node.Text, ","), "optional.allowed-tools")
		s.add(text && strings.Contains(node.Text, ","), "shape.tools-with-commas")
		s.add(node.Kind == yamldoc.Sequence && node.Style != yamldoc.Flow, "non-string.tools-list")
		s.add(node.Kind == yamldoc.Sequence && node.Style == yamldoc.Flow, "non-string.tools-flow-list")
	case "metadata":
		s.metadata(node)
	default:
		s.unknown(node)
		// Some loaders give these keys a meaning, and then a type, of their own.
		s.add(key == "version" && text && semanticVersion.MatchString(node.Text), "shape.version")
		s.add(key == "version" && text && !semanticVersion.MatchString(node.Text), "shape.loose-version")
		s.add(key == "when_to_use" && text, "shape.when-to-use")
		s.add(key == "triggers" && text, "shape.triggers-text")
	}
}

func (s *shapes) metadata(node *yamldoc.Node) {
	s.add(node.IsNull(), "non-string.metadata-no-value")
	s.add(!node.IsNull() && node.Kind != yamldoc.Mapping, "shape.metadata-text")
	s.add(node.Kind == yamldoc.Mapping, "optional.metadata")
	s.add(holds(node, isFlow(yamldoc.Mapping)), "layout.flow-metadata")
	s.add(holds(node, isFlow(yamldoc.Sequence)), "shape.metadata-flow-list")
	s.add(holds(node, isDate), "non-string.metadata-date")
	for _, pair := range node.Pairs {
		value := pair.Value
		s.add(value.Kind == yamldoc.Sequence, "shape.metadata-list")
		s.add(value.Kind == yamldoc.Mapping, "non-string.metadata-nested")
		s.add(value.Kind == yamldoc.Scalar && value.Tag != yamldoc.Str && !isDate(value), "non-string.metadata-scalars")
	}
}

func (s *shapes) unknown(node *yamldoc.Node) {
	s.add(node.Tag == yamldoc.Str, "shape.text-key")
	s.add(node.Tag == yamldoc.Bool, "extra.boolean")
	s.add(node.Tag == yamldoc.Int || node.Tag == yamldoc.Float, "extra.number")
	s.add(node.IsNull(), "extra.no-value")
	s.add(node.Kind == yamldoc.Sequence && node.Style != yamldoc.Flow, "extra.list")
	s.add(node.Kind == yamldoc.Mapping, "shape.map-key")
	s.add(holds(node, isDate), "shape.date-key")
	s.add(holds(node, isFlow(yamldoc.Sequence)), "extra.flow-list")
	s.add(holds(node, isFlow(yamldoc.Mapping)), "shape.flow-map-key")
}

func isDate(n *yamldoc.Node) bool { return n.Tag == yamldoc.Timestamp }

func isFlow(kind yamldoc.Kind) func(*yamldoc.Node) bool {
	return func(n *yamldoc.Node) bool { return n.Kind == kind && n.Style == yamldoc.Flow }
}

// holds reports whether node, or a value at any depth in it, matches.
func holds(node *yamldoc.Node, match func(*yamldoc.Node) bool) bool {
	return match(node) ||
		slices.ContainsFunc(node.Items, func(item *yamldoc.Node) bool { return holds(item, match) }) ||
		slices.ContainsFunc(node.Pairs, func(pair yamldoc.Pair) bool { return holds(pair.Value, match) })
}
