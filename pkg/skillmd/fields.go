package skillmd

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/suggest"
	"github.com/skilltck/conformance/internal/base/yamldoc"
	"github.com/skilltck/conformance/pkg/internal/rule"
)

// The open format's limits, in characters.
const (
	maxName          = 64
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
			if s.checkText(pair) && textOf(node) == "" {
				s.reportAt(pair.Key, rule.CompatibilityLength, "compatibility is empty",
					"say what the skill needs, or remove the key")
			}
			s.fits(node, key, maxCompatibility, rule.CompatibilityLength)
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
	switch text := textOf(pair.Value); {
	case text == "":
		s.reportAt(pair.Key, rule.DescriptionMissing, "the description is "+emptiness(pair.Value), describeFix)
	case s.fits(pair.Value, "the description", maxDescription, rule.DescriptionLength) && isPlaceholder(text, s.name()):
		message := "the description " + show(text) + " does not say what the skill is for"
		s.reportAt(pair.Value, rule.DescriptionPlaceholder, message, describeFix)
	}
}

// fits reports whether a text is within its limit. If not, that is a fault.
func (s *source) fits(node *yamldoc.Node, what string, most int, broken rule.Rule) bool {
	n := utf8.RuneCountInString(textOf(node))
	if n > most {
		s.reportAt(node, broken, fmt.Sprintf("%s has %d characters; the most is %d", what, n, most),
			"shorten it, and move the detail into the body")
	}
	return n <= most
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
	switch pair.Value.Kind {
	case yamldoc.Mapping:
		s.reportAt(pair.Key, rule.FieldType, "allowed-tools is a mapping, but it must be text", fix)
	case yamldoc.Sequence:
		s.reportAt(pair.Key, rule.AllowedToolsFormat, "allowed-tools is a list; the format has one string", fix)
	}
	depth := 0 // a comma in parentheses is a part of one tool
	for part := range strings.SplitAfterSeq(pair.Value.Text, ",") {
		if depth += strings.Count(part, "(") - strings.Count(part, ")"); depth == 0 && strings.HasSuffix(part, ",") {
			const message = "allowed-tools has commas; the format separates tools by spaces"
			s.reportAt(pair.Value, rule.AllowedToolsFormat, message, fix)
			return
		}
	}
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

func (s *source) checkName(node *yamldoc.Node) {
	name := norm.NFC.String(textOf(node))
	if name == "" {
		return
	}
	if n := utf8.RuneCountInString(name); n > maxName {
		s.reportAt(node, rule.NameLength, fmt.Sprintf("the name has %d characters; the most is %d", n, maxName), "shorten it, and rename the folder to match")
	}
	if problem := nameProblem(name); problem != "" {
		fix := "use lower-case letters, digits and single hyphens"
		if better := slug(name); better != "" {
			fix += ", as in " + show(better)
		}
		s.reportAt(node, rule.NameFormat, "the name "+show(name)+" "+problem, fix)
	} else if len(name) != utf8.RuneCountInString(name) {
		s.reportAt(node, rule.NameNonASCII, "the name "+show(name)+" has letters outside a-z, which some loaders refuse", "use a-z, 0-9 and hyphens")
	}
}

// nameProblem says how a name breaks the format, or returns "".
func nameProblem(name string) string {
	for _, r := range name {
		switch {
		case unicode.IsUpper(r) || unicode.IsTitle(r):
			return "has capital letters"
		case r != '-' && !isNameRune(r):
			return fmt.Sprintf("has the character %q", r)
		}
	}
	switch {
	case strings.HasPrefix(name, "-"):
		return "starts with a hyphen"
	case strings.HasSuffix(name, "-"):
		return "ends with a hyphen"
	case strings.Contains(name, "--"):
		return "has two hyphens in a row"
	}
	return ""
}

// isNameRune counts marks as letters, since scripts such as Devanagari cannot
// spell without them.
func isNameRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

func slug(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !isNameRune(r) }), "-")
}

// checkFolder compares the name with the folder's. A skill reached through a
// symlink may match either the link or the real folder.
func (s *source) checkFolder() {
	name := norm.NFC.String(s.name())
	folderOf := func(path string) string {
		return norm.NFC.String(filepath.Base(filepath.Dir(path))) // macOS may store a name decomposed
	}
	if name == "" || folderOf(s.location) == name {
		return
	}
	abs, _ := filepath.Abs(s.location)
	folder := folderOf(abs)
	if folder == name || folderOf(filetree.Real(abs)) == name {
		return
	}
	fix := "give the skill and its folder one name"
	switch nameOK, folderOK := nameProblem(name) == "", nameProblem(folder) == ""; {
	case nameOK && folderOK:
		fix = "change the name to " + show(folder) + ", or rename the folder"
	case folderOK:
		fix = "change the name to " + show(folder)
	case nameOK:
		fix = "rename the folder to " + show(name)
	}
	s.reportAt(s.root.Get("name"), rule.NameFolder, "the name "+show(name)+" differs from the folder's, "+show(folder), fix)
}

// show quotes a user's text for a message.
func show(text string) string { return fmt.Sprintf("%q", plain.Cut(text, 80)) }
