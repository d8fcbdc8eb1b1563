package skillmd

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/internal/base/yamldoc"
	"github.com/skilltck/conformance/pkg/internal/rule"
)

// maxQuoted bounds the repairs of one frontmatter, since each costs a parse.
const maxQuoted = 32

// parse reads the frontmatter, quoting the values that plainly need it, and
// reports whether that gave a mapping.
func (s *source) parse() bool {
	lines := slices.Clone(s.head[:len(s.head)-1])
	text := s.yamlOf(lines)
	root, faults := yamldoc.Parse(text)
	for repairs := 0; faults != nil; repairs++ {
		fault := faults[0]
		v, found := valueAt(lines, s.open+1, fault.Line-1)
		if fault.Rule != yamldoc.RuleSyntax || !found || repairs == maxQuoted {
			return s.refuseYAML(faults)
		}
		if joined, ok := v.lostLineBreak(lines); ok {
			return s.refuse(ErrMalformed, joined)
		}
		meant, isText := v.meant()
		if !isText || v.key == "metadata" || strayKey().MatchString(meant) { // the author may have meant a mapping
			return s.refuseYAML(faults)
		}
		mended := splitLines(v.prefix + quoted(meant) + v.suffix)
		copy(lines[v.first:], mended)
		text = s.yamlOf(lines)
		var later diag.List
		if root, later = yamldoc.Parse(text); later != nil && later[0].Rule == yamldoc.RuleSyntax && later[0].Line <= v.last+1 {
			return s.refuseYAML(faults)
		}
		message := strings.Replace(fault.Message, "unquoted value", "unquoted "+v.key, 1)
		s.refuse(ErrMalformed, rule.FrontmatterYAML.At(fault.Line, fault.Column, message, "put the "+v.key+" in quotes"),
			func() { copy(s.head[v.first:], mended) })
		faults = later
	}
	if root.Kind != yamldoc.Mapping && !root.IsNull() {
		return s.refuse(ErrMalformed, rule.FrontmatterType.At(root.Line, root.Column,
			"the frontmatter is "+root.Describe()+", not keys with values", `write one "key: value" a line, with a space after the colon`))
	}
	s.yaml, s.root = text, root
	return true
}

// yamlOf joins the frontmatter's lines, with empty ones in place of any before it.
func (s *source) yamlOf(lines []string) string {
	return strings.Repeat("\n", s.open) + "---\n" + textfile.LF(strings.Join(lines[s.open+1:], ""))
}

// refuseYAML records faults that have no repair. It returns false.
func (s *source) refuseYAML(faults diag.List) bool {
	for _, fault := range faults {
		r := rule.FrontmatterYAML
		switch fault.Rule {
		case yamldoc.RuleDuplicateKey:
			r = rule.FrontmatterRepeat
		case yamldoc.RuleLimit:
			r = rule.FrontmatterLimit
		default:
			if line := s.headingBefore(fault.Line); line > 0 {
				fault.Fix = fmt.Sprintf("if the body starts on line %d, add the closing --- above it; otherwise %s", line, fault.Fix)
			}
		}
		s.refuse(ErrMalformed, r.At(fault.Line, fault.Column, fault.Message, fault.Fix))
	}
	return false
}

// headingBefore finds a Markdown heading in the frontmatter: the sign that the
// closing fence is missing, and a rule in the body was taken for it.
func (s *source) headingBefore(line int) int {
	for i := s.open + 2; i < min(line, len(s.head)); i++ {
		if strings.HasPrefix(s.head[i], "#") && chomp(s.head[i-1]) == "" {
			return i + 1
		}
	}
	return 0
}

// value is the text after a key, found by indentation alone, since the YAML
// around it does not parse.
type value struct {
	key         string
	first, last int    // the indexes of its lines
	prefix      string // what stands before it on its first line
	text        string // with the line ends between its lines
	suffix      string // the blanks, comment and line end after it
}

var (
	keyLine = lazy.Regexp(`^( *(?:- +)?)([\pL\pN_][\pL\pN_.-]*):(?:[ \t]+|$)`)
	// A # is taken for a comment only where it is set off as one. Elsewhere, as
	// in "tray #4", the author meant it as text.
	comment = lazy.Regexp(`(?:[.!?。"'\]]([ \t]+)|([ \t]{2,}))#(?:[ \t][^\r\n]*)?$`)
	// A line that may be a key, indented by mistake.
	strayKey = lazy.Regexp(`[\r\n][ \t]*[a-z][\w-]*:(?:\s|$)`)
	// A key right after the end of a sentence, or after a name. In Latin text only
	// a well known key counts, since "Node.js: fast" is prose, and after a space
	// only one of the format's own.
	gluedKey = lazy.Regexp(`(?:[。！？]([a-z][a-z0-9_-]*)|\S[.!?)"'](` + ownKeys + `|` + commonKeys + `)|[.!?] (` + ownKeys + `)|^[\w-]+ ?(description)):(?:\s|$)`)
)

const (
	ownKeys    = `name|description|license|compatibility|metadata|allowed-tools`
	commonKeys = `argument-hint|user-invocable|version|author|homepage|origin|tags`
)

// valueAt finds the value that covers lines[at], looking from lines[from] on.
func valueAt(lines []string, from, at int) (value, bool) {
	for i := from; i <= at && i < len(lines); i++ {
		match := keyLine().FindStringSubmatch(chomp(lines[i]))
		if match == nil {
			continue
		}
		v := value{key: match[2], first: i, last: i, prefix: match[0]}
		if inline := chomp(lines[i])[len(v.prefix):]; inline == "" || inline[0] == '#' {
			// Under any other key, the lines below are keys or items.
			if v.key != "description" || i+1 == len(lines) || indentOf(lines[i+1]) <= len(match[1]) {
				continue
			}
			v.first, v.last = i+1, i+1
			v.prefix = lines[i+1][:indentOf(lines[i+1])]
		}
		for j := v.last + 1; j < len(lines); j++ {
			if rest := strings.TrimSpace(lines[j]); rest == "" {
				continue
			} else if indentOf(lines[j]) <= len(match[1]) || strings.HasPrefix(rest, "# ") {
				break
			}
			v.last = j
		}
		if at <= v.last {
			all := strings.Join(lines[v.first:v.last+1], "")[len(v.prefix):]
			v.text = strings.TrimRight(all, " \t\r\n")
			if m := comment().FindStringSubmatchIndex(v.text); m != nil {
				v.text = v.text[:max(m[2], m[4])]
			}
			v.suffix = all[len(v.text):]
			return v, v.text != ""
		}
		i = v.last
	}
	return value{}, false
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// lostLineBreak reports a key that has slid onto the end of the value. Quotes
// would make the file load, but with that key as a part of the text.
func (v value) lostLineBreak(lines []string) (diag.Diagnostic, bool) {
	m := gluedKey().FindStringSubmatchIndex(v.text)
	if m == nil || strings.ContainsAny(v.text[:1], "{|>") {
		return diag.Diagnostic{}, false
	}
	start, end := max(m[2], m[4], m[6], m[8]), max(m[3], m[5], m[7], m[9])
	key := v.text[start:end]
	if slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, key+":") }) {
		return diag.Diagnostic{}, false
	}
	before := splitLines(v.prefix + v.text[:start])
	return rule.FrontmatterJoined.At(v.first+len(before), utf8.RuneCountInString(before[len(before)-1])+1,
		fmt.Sprintf("a line break seems lost: the key %q is glued to the end of the %s", key, v.key),
		fmt.Sprintf("start a new line before %q; if it is part of the text, put the %s in quotes", key+":", v.key)), true
}

// meant returns the text that the author meant by the value.
func (v value) meant() (text string, ok bool) {
	switch first := v.text[0]; first {
	case '|', '>', '&', '!':
		return "", false
	case '[', '{':
		return v.text, textAfterBracket(v.text)
	case '-':
		return v.text, !strings.HasPrefix(v.text, "- ")
	case '"', '\'':
		second := strings.IndexByte(v.text[1:], first) + 1
		if second == 0 || second == len(v.text)-1 || strings.Contains(v.text, `\`) || strings.Contains(v.text, "''") {
			return "", false
		}
		// In 'It's here' and "Say "hi" now", the second quote closes nothing.
		next, _ := utf8.DecodeRuneInString(v.text[second+1:])
		if v.text[second-1] == ' ' || unicode.IsLetter(next) || unicode.IsDigit(next) {
			inner, closed := strings.CutSuffix(v.text[1:], v.text[:1])
			return inner, closed && (first == '\'' || strings.Count(inner, `"`)%2 == 0)
		}
		// A comma after the quote is a habit from JSON, or a list without brackets.
		return v.text, v.text[second+1:] != ","
	}
	return v.text, true
}

// textAfterBracket tells "[tray] [month]" from a list or mapping with a typo in it.
func textAfterBracket(text string) bool {
	depth, after := 0, ""
	for i, c := range []byte(text) {
		switch c {
		case '[', '{':
			depth++
		case ']', '}':
			if depth--; depth < 0 {
				return false
			} else if depth == 0 && after == "" {
				after = text[i+1:]
			}
		}
	}
	return depth == 0 && strings.Trim(after, " ,") != ""
}

// quoted writes text as a YAML scalar, in the quotes that need no escapes if
// there are such. Line ends fold in quotes as they do without.
func quoted(text string) string {
	if strings.ContainsAny(text, `"\`) && !strings.Contains(text, "'") {
		return "'" + text + "'"
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
}
