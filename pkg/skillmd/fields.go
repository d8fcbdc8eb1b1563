package skillmd

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/suggest"
	"github.com/skilltck/conformance/internal/base/yamldoc"
	"github.com/skilltck/conformance/pkg/internal/rule"
)

// The open format's limits, in characters.
const (
	maxDescription   = 1024
	maxCompatibility = 500
)

var formatKeys = []string{"name", "description", "license", "compatibility", "metadata", "allowed-tools"}

func (s *source) reportAt(node *yamldoc.Node, r rule.Rule, message, fix string, repair ...func()) {
	s.report(r.At(node.Line, node.Column, message, fix), repair...)
}

// checkFields holds the frontmatter to the open format.
func (s *source) checkFields() {
	if s.root == nil {
		return
	}
	if s.root.Get("description") == nil {
		s.report(rule.DescriptionMissing.At(s.open+1, 1, "the frontmatter has no description", describeFix))
	}
	for _, pair := range s.root.Pairs {
		switch key, node := pair.Key.Text, pair.Value; key {
		case "name":
			if node.Kind == yamldoc.Scalar {
				s.checkText(pair)
				s.checkName(node)
			}
		case "description":
			if s.checkText(pair) {
				s.checkDescription(pair)
			}
		case "license":
			s.checkText(pair)
		case "compatibility":
			if s.checkText(pair) {
				s.checkCompatibility(pair)
			}
		case "metadata":
			s.checkMetadata(pair)
		case "allowed-tools":
			s.checkTools(pair)
		case "safe_mode":
			if _, ok := node.Bool(); !ok {
				s.reportAt(pair.Key, rule.FieldType, "safe_mode is "+node.Describe()+", not a boolean", "write true or false, without quotes")
			}
			fallthrough
		default:
			s.checkUnknown(pair.Key)
		}
	}
}

const describeFix = "say what the skill does and when to use it; a model chooses skills by this alone"

func (s *source) checkDescription(pair yamldoc.Pair) {
	switch n := utf8.RuneCountInString(textOf(pair.Value)); {
	case n == 0:
		s.reportAt(pair.Key, rule.DescriptionMissing, "the description is "+emptiness(pair.Value), describeFix)
	case n > maxDescription:
		s.reportAt(pair.Value, rule.DescriptionLength, fmt.Sprintf("the description has %d characters; the most is %d", n, maxDescription),
			"shorten it, and move the detail into the body")
	case isPlaceholder(textOf(pair.Value), s.name()):
		s.reportAt(pair.Value, rule.DescriptionPlaceholder, "the description "+show(textOf(pair.Value))+" does not say what the skill is for", describeFix)
	}
}

// placeholder matches what templates and hurried authors leave as a description.
var placeholder = lazy.Regexp(`(?s)^(?:\W*(?:TODO|TBD|FIXME|XXX)(?:\s*[:\])-]|\W*$)|\[[^\]]*\]$|<[^>]*>$|\{[^}]*\}+$|[^\pL\pN]*$|(?i:` +
	`(?:todo|tbd|placeholder|none|n/a|test|(?:no |skill |my |a )?description(?: goes)?(?: here| provided| available)?)\W*$|todo:|lorem ipsum|` +
	`replace (?:this )?with (?:a |the |your )?(?:\w+ )?description|(?:add |insert |enter |write )?(?:a |your )(?:\w+ )?description here|` +
	`(?:an? )?(?:\w+ )?description of (?:what )?(?:this|the|your) skill|(?:describe )?what (?:this|the|your) skill does))`)

func isPlaceholder(description, name string) bool {
	const longest = 300 // a longer text is someone's work, whatever it starts with
	// Most descriptions are spared the pattern by a look at their start.
	head := strings.ToLower(description[:min(len(description), 60)])
	suspect := len(description) < 40 || head[0] < 'a' || head[0] == '{' ||
		slices.ContainsFunc([]string{"todo", "tbd", "fixme", "xxx", "lorem", "description", "skill does"}, func(word string) bool { return strings.Contains(head, word) })
	return suspect && len(description) <= longest && placeholder().MatchString(description) ||
		len(description) <= len(name)+1 && slug(description) == slug(name)
}

func (s *source) checkCompatibility(pair yamldoc.Pair) {
	switch n := utf8.RuneCountInString(textOf(pair.Value)); {
	case n == 0:
		s.reportAt(pair.Key, rule.CompatibilityLength, "compatibility is empty", "say what the skill needs, or remove the key")
	case n > maxCompatibility:
		s.reportAt(pair.Value, rule.CompatibilityLength, fmt.Sprintf("compatibility has %d characters; the most is %d", n, maxCompatibility),
			"shorten it, and move the detail into the body")
	}
}

func (s *source) checkMetadata(pair yamldoc.Pair) {
	if pair.Value.IsNull() {
		s.reportAt(pair.Key, rule.MetadataValue, "metadata is empty", "indent its keys under it, or remove it")
	} else if pair.Value.Kind != yamldoc.Mapping {
		s.reportAt(pair.Key, rule.FieldType, "metadata is "+pair.Value.Describe()+", but it must be a mapping", `write "key: value" lines, indented under it`)
	}
	for _, entry := range pair.Value.Pairs {
		if value := entry.Value; value.Tag != yamldoc.Str {
			fix := "put the value in quotes"
			if value.Kind != yamldoc.Scalar {
				fix = "flatten it to strings, unless your client needs this shape"
			}
			s.reportAt(entry.Key, rule.MetadataValue, "the metadata value "+show(entry.Key.Text)+" is "+value.Describe()+"; the format has only strings", fix)
		}
	}
}

func (s *source) checkTools(pair yamldoc.Pair) {
	const fix = `write one string with spaces between the tools, as in "Read Bash(git:*)"`
	switch node := pair.Value; {
	case node.Kind == yamldoc.Mapping:
		s.reportAt(pair.Key, rule.FieldType, "allowed-tools is a mapping, but it must be text", fix)
	case node.Kind == yamldoc.Sequence:
		s.reportAt(pair.Key, rule.AllowedToolsFormat, "allowed-tools is a list; the format has one string", fix)
	case commaBetweenTools(node.Text):
		s.reportAt(node, rule.AllowedToolsFormat, "allowed-tools has commas; the format separates tools by spaces", fix)
	}
}

func commaBetweenTools(text string) bool {
	depth := 0
	for _, r := range text {
		switch {
		case r == '(':
			depth++
		case r == ')':
			depth--
		case r == ',' && depth == 0:
			return true
		}
	}
	return false
}

func (s *source) checkUnknown(key *yamldoc.Node) {
	fix := "move it under metadata, unless your client reads it here"
	// disallowed-tools is a client's key, and no slip for its opposite.
	if known, likely := suggest.Nearest(key.Text, formatKeys); likely && s.root.Get(known) == nil && !strings.HasPrefix(key.Text, "dis"+known) {
		fix = "if you meant " + show(known) + ", write that; otherwise move it under metadata"
	} else if strings.Contains(key.Text, " ") {
		fix = "if this line continues the value above, indent it and put that value in quotes; otherwise move it under metadata"
	}
	s.reportAt(key, rule.UnknownKey, "the key "+show(key.Text)+" is not in the open format, and strict validators refuse it", fix)
}
