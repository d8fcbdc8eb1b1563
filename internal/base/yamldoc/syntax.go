package yamldoc

import (
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/textfile"
)

// mark is a place in the text, counted from 1.
type mark struct{ line, column int }

// markOf reads a position from the state of a decoder that has failed. The
// library's errors give no column and often the wrong line, although its
// parser knows both. Failing that, the mark is the start of the text.
func markOf(decoder *yaml.Decoder, path ...string) mark {
	read := func(name string) int { return countOf(stateOf(decoder, append(path, name)...)) + 1 }
	return mark{read("line"), read("column")}
}

const quoteIt = "put the whole value in quotes"

// syntaxFault puts the library's error in an author's words, at its true place.
func syntaxFault(decoder *yaml.Decoder, text string, err error) diag.Diagnostic {
	problem := strings.TrimPrefix(err.Error(), "yaml: ")
	if strings.HasSuffix(problem, errTooManyTokens.Error()) {
		return fault(RuleLimit, markOf(decoder, "parser", "mark"), tooManyNodes, shrinkIt)
	}
	if strings.HasPrefix(problem, "line ") {
		_, problem, _ = strings.Cut(problem, ": ")
	}
	// at is where the parser gave up, and start is where the construct began.
	at, start := markOf(decoder, "parser", "problem_mark"), markOf(decoder, "parser", "context_mark")
	before, after := split(text, at)
	switch {
	case strings.HasPrefix(problem, "exceeded max depth"):
		return fault(RuleLimit, at, tooDeep, "flatten the structure")
	case strings.HasPrefix(problem, "unknown anchor"):
		return syntax(markOf(decoder, "event", "start_mark"), "* starts an alias, but no anchor has this name", "if this is text, "+quoteIt)
	case strings.HasPrefix(problem, "mapping values are not allowed"):
		return strayColon(text, at, before)
	case strings.HasPrefix(problem, "could not find expected ':'"):
		return notAPair(text, start)
	case problem == "found unexpected end of stream", problem == "found unexpected document indicator":
		return syntax(start, "this quote is never closed", "add the closing quote")
	case strings.HasPrefix(problem, "found a tab character"), strings.HasPrefix(after, "\t"):
		return syntax(at, "YAML does not allow a tab in indentation", "indent with spaces")
	case problem == "found character that cannot start any token":
		return syntax(at, fmt.Sprintf("an unquoted value cannot start with %.1s", after), quoteIt)
	case problem == "did not find expected alphabetic or numeric character":
		_, value := split(text, start)
		return syntax(start, fmt.Sprintf("an unquoted value cannot start with %.1s", value), quoteIt)
	case problem == "did not find expected comment or line break" && !strings.HasPrefix(before, "%"):
		return syntax(at, "the text after | or > must start on the next line", "move it there and indent it, or "+quoteIt)
	case problem == "did not find expected <document start>":
		return syntax(at, "text follows the end of the YAML", "remove it, or what ends the YAML above it: a line of ..., or a closing bracket or quote")
	case problem == "found unknown escape character", problem == "did not find expected hexdecimal number":
		return syntax(at, "this backslash escape is not valid inside double quotes", `write \\ for a backslash, or use single quotes`)
	case strings.HasPrefix(problem, "did not find expected ',' or"):
		closer := problem[len(problem)-2 : len(problem)-1]
		if at.line != start.line && (after == "" || !strings.HasPrefix(before, " ")) {
			return syntax(start, "this bracket is never closed", "add the closing "+closer+"; if this is text, "+quoteIt)
		}
		return syntax(at, "expected , or "+closer+" here", "add it; if this is text, "+quoteIt)
	case problem == "did not find expected key", problem == "did not find expected '-' indicator":
		return misplaced(text, at, before)
	case problem == "block sequence entries are not allowed in this context":
		return syntax(at, "a list cannot start on the line of its key", "start it on the next line; if this is text, "+quoteIt)
	}
	return syntax(at, "invalid YAML: "+problem, "if the value is text, put all of it in quotes")
}

// notAPair explains a line without ": ", which may only look as if it had one.
func notAPair(text string, at mark) diag.Diagnostic {
	_, line := split(text, at)
	if strings.HasPrefix(line, "<<<<<<< ") {
		return syntax(at, "a merge conflict starts here", "keep one side, and delete the lines of <, = and >")
	}
	key := line[:len(line)-len(strings.TrimLeft(line, "abcdefghijklmnopqrstuvwxyz_-"))]
	for lookalike, name := range map[string]string{":\u00a0": "a no-break space follows the colon", "：": "the colon is a full-width one"} {
		if key != "" && strings.HasPrefix(line[len(key):], lookalike) {
			return syntax(mark{at.line, at.column + len(key)}, name+`, so this line is not "key: value"`,
				"type a plain colon and a plain space")
		}
	}
	return syntax(at, `this line is not "key: value"`,
		`write ": " after the key, or indent the line if it continues the value above`)
}

// strayColon explains a ": " that the parser met inside an unquoted value.
func strayColon(text string, at mark, before string) diag.Diagnostic {
	fix := quoteIt
	if word := strings.TrimLeft(before, " "); !strings.Contains(word, " ") && at.line > 1 {
		// After "name:sorter", the next key is read as more of that text.
		column := len(before) - len(word) + 1
		indent, above := split(text, mark{at.line - 1, column})
		if strings.TrimSpace(indent) == "" && above != "" && above[0] != ' ' && !strings.Contains(above, ": ") {
			return notAPair(text, mark{at.line - 1, column})
		}
		fix = "if this is a key, line it up with the keys beside it; otherwise " + fix
	}
	return syntax(at, `": " in an unquoted value is not valid YAML`, fix)
}

// misplaced explains text that stands where a key or a list item should.
func misplaced(text string, at mark, before string) diag.Diagnostic {
	if strings.TrimSpace(before) == "" {
		return syntax(at, "this line does not fit the indentation of those above",
			"line it up with the keys or items beside it")
	}
	// A quote left open runs on to the next quote, which may be in the value of a key lines below.
	key, _, isPair := strings.Cut(strings.TrimSpace(textfile.Line(text, at.line)), ": ")
	if isPair && !strings.ContainsAny(key, ` "'`) {
		above := strings.SplitAfterN(text, "\n", at.line)
		decoder := newDecoder(strings.Join(above[:len(above)-1], ""), maxTokens)
		if err := decoder.Decode(new(yaml.Node)); err != nil && strings.HasSuffix(err.Error(), "unexpected end of stream") {
			return syntax(markOf(decoder, "parser", "context_mark"), "this quote is never closed", "add the closing quote")
		}
	}
	return syntax(at, "text follows the closing quote or bracket", quoteIt)
}

// split returns the parts of a mark's line before it and from it on.
func split(text string, at mark) (before, after string) {
	line := []rune(textfile.Line(text, at.line))
	column := min(at.column-1, len(line))
	return string(line[:column]), string(line[column:])
}
