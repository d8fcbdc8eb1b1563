package skillmd

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/yamldoc"
	"github.com/skilltck/conformance/pkg/internal/rule"
)

// checkText checks a field that should be a string, and reports whether it is
// at least a scalar.
func (s *source) checkText(pair yamldoc.Pair) bool {
	key, node := pair.Key.Text, pair.Value
	if node.Kind != yamldoc.Scalar {
		s.reportAt(pair.Key, rule.FieldType, "YAML reads "+key+" as "+node.Describe()+", but it must be text", "write it as one string, in quotes")
		return false
	}
	if node.Style == yamldoc.DoubleQuoted {
		s.checkEscapes(pair)
	}
	if node.Style != yamldoc.Plain {
		return true
	}
	before, rest := s.splitAt(node)
	switch word, _, _ := strings.Cut(chomp(rest), " "); {
	case strings.HasPrefix(word, "!") && word != string(yamldoc.Str):
		s.reportAt(node, rule.ValueCut, "YAML reads "+show(word)+" as a tag, and drops it from the "+key, "put the "+key+" in quotes")
	case strings.HasPrefix(word, "&") && !strings.Contains(s.yaml, "*"+word[1:]):
		s.reportAt(node, rule.ValueCut, "YAML reads "+show(word)+" as an anchor, and drops it from the "+key, "put the "+key+" in quotes")
	case !node.IsNull() && (node.Tag != yamldoc.Str || isOldBoolean(node.Text)):
		var repair []func()
		if after, ok := strings.CutPrefix(rest, node.Text); ok && strings.TrimRight(before, " \t") == key+":" && s.root.Style != yamldoc.Flow {
			repair = append(repair, func() { s.head[node.Line-1] = before + quoted(node.Text) + after })
		}
		kind := node.Describe()
		if node.Tag == yamldoc.Str {
			kind = "a boolean"
		}
		s.reportAt(node, rule.ValueUnquoted, "other loaders may read the "+key+" "+node.Text+" as "+kind,
			"put it in quotes", repair...)
	}
	s.checkCut(pair)
	return true
}

// drivePath matches the start of a Windows path whose backslash is not doubled.
var drivePath = lazy.Regexp(`(?:^|[\s"(])[A-Z]:(\\[abefnrtvLNP_0])[a-z]`)

// checkEscapes warns of "C:\new", in which YAML sees a line break.
func (s *source) checkEscapes(pair yamldoc.Pair) {
	before, rest := s.splitAt(pair.Value)
	if !strings.Contains(rest, `:\`) {
		return
	}
	if m := drivePath().FindStringSubmatchIndex(rest); m != nil {
		s.report(rule.ValueCut.At(pair.Value.Line, utf8.RuneCountInString(before+rest[:m[2]])+1,
			"in double quotes "+rest[m[2]:m[3]]+" is an escape, so the "+pair.Key.Text+" loses a part of this path", `write \\ for a backslash, or use single quotes`))
	}
}

// isOldBoolean reports whether YAML 1.1, which PyYAML reads, takes text for a boolean.
func isOldBoolean(text string) bool {
	return len(text) <= 3 && slices.Contains([]string{"yes", "no", "on", "off"}, strings.ToLower(text))
}

// splitAt divides a node's first line where the node starts.
func (s *source) splitAt(node *yamldoc.Node) (before, rest string) {
	line := s.head[min(node.Line, len(s.head))-1]
	before = fmt.Sprintf("%.*s", node.Column-1, line) // the precision counts characters
	return before, line[len(before):]
}

// checkCut warns when a # ends an unquoted value early. In a description any
// such text may have been meant; elsewhere "# note" is taken for a comment.
func (s *source) checkCut(pair yamldoc.Pair) {
	if s.root.Style == yamldoc.Flow {
		return
	}
	key, keyIndent := pair.Key.Text, pair.Key.Column-1
	for i := pair.Value.Line - 1; i < len(s.head)-1; i++ {
		line := chomp(s.head[i])
		if i >= pair.Value.Line && line != "" && indentOf(line) <= keyIndent {
			return
		}
		at := strings.Index(strings.ReplaceAll(line, "\t", " "), " #") + 1
		if at == 0 {
			continue
		}
		lost := line[at:]
		spaced := lost == "#" || lost[1] == ' '
		if !spaced || key == "description" && strings.TrimSpace(line[:at]) != "" && !comment().MatchString(line) {
			s.report(rule.ValueCut.At(i+1, utf8.RuneCountInString(line[:at])+1,
				`" #" starts a YAML comment, so the `+key+" loses "+show(lost), "put the "+key+" in quotes, or the comment on a line of its own"))
		}
		return
	}
}
