package yamldoc

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/textfile"
)

// The rules of the diagnostics that Parse returns.
const (
	RuleSyntax       = "yaml-syntax"
	RuleDuplicateKey = "yaml-duplicate-key"
	RuleLimit        = "yaml-limit"
)

// Parse reads one YAML document. It returns either the root, which for an
// empty document is a null scalar, or the faults, which lack only their
// Location. A byte order mark and any kind of line end are fine. The caller
// bounds the size of text.
func Parse(text string) (*Node, diag.List) {
	text = textfile.LF(strings.TrimPrefix(text, "\ufeff"))
	root, faults := parse(text)
	if len(faults) == 0 {
		return root, nil
	}
	lines := strings.Count(text, "\n") + 1
	for i := range faults {
		faults[i].Line = min(faults[i].Line, lines)
		faults[i].Source = textfile.Line(text, faults[i].Line)
	}
	return nil, faults
}

func parse(text string) (*Node, diag.List) {
	if faults := checkCharacters(text); faults != nil {
		return nil, faults
	}
	input, bridge := newBridge(text)
	document, faults := decode(input, maxTokens)
	if document == nil {
		return &Node{Tag: Null, Line: 1, Column: 1}, faults
	}
	b := builder{bridge: bridge, open: map[*yaml.Node]bool{}}
	root := b.build(document, 1)
	return root, b.faults
}

// decode returns the library's tree of the only document, or nil if text
// holds none.
func decode(text string, tokens int) (root *yaml.Node, faults diag.List) {
	decoder := newDecoder(text, tokens)
	defer func() {
		if r := recover(); r != nil {
			root, faults = nil, diag.List{syntaxFault(decoder, text, fmt.Errorf("%v", r))}
		}
	}()
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, diag.List{syntaxFault(decoder, text, err)}
		}
		// An empty document, as after a closing ---, loses nothing.
		content := document.Content[0]
		if content.Tag == string(Null) && content.Value == "" {
			continue
		}
		if root != nil {
			return nil, diag.List{syntax(mark{document.Line, document.Column},
				"a second YAML document starts here", "remove this line, or move what follows to a file of its own")}
		}
		root = content
	}
}

// checkCharacters finds the first character that YAML forbids. The library
// refuses it too, but does not say where it is.
func checkCharacters(text string) diag.List {
	var at mark
	for i, r := range text {
		switch {
		case r >= ' ' && r < 0x7f, r == '\n', r == '\t', r == 0x85:
		case r == utf8.RuneError && !strings.HasPrefix(text[i:], "\ufffd"):
			at.line, at.column = textfile.Position(text[:i])
			return diag.List{syntax(at, "the text is not valid UTF-8", "save the file as UTF-8")}
		case r < 0xa0, r == 0xfffe, r == 0xffff:
			at.line, at.column = textfile.Position(text[:i])
			return diag.List{syntax(at, fmt.Sprintf("the control character %U is not allowed in YAML", r),
				fmt.Sprintf(`delete it, or write it as \u%04X inside double quotes`, r))}
		}
	}
	return nil
}

func fault(rule string, at mark, message, fix string) diag.Diagnostic {
	return diag.Rule{ID: rule, Severity: diag.Error}.At(at.line, at.column, message, fix)
}

func syntax(at mark, message, fix string) diag.Diagnostic { return fault(RuleSyntax, at, message, fix) }

// maxTokens is the most that a document within MaxNodes takes: a node has up to
// three tokens. Anchors, tags and comments take more, so a document that is full
// of them is refused somewhat sooner.
const maxTokens = 3*MaxNodes + 16

var errTooManyTokens = errors.New(tooManyNodes)

// meter feeds a decoder, and fails once that has read too many tokens. The
// library builds its whole tree before we can count it, at some 160 bytes for
// each byte of the densest text, but it asks for its input in small parts.
type meter struct {
	text    *strings.Reader
	limit   int
	decoder *yaml.Decoder
}

func newDecoder(text string, limit int) *yaml.Decoder {
	m := &meter{text: strings.NewReader(text), limit: limit}
	m.decoder = yaml.NewDecoder(m)
	return m.decoder
}

func (m *meter) Read(p []byte) (int, error) {
	const small = 2 << 10 // a text of this size is far from the limit, and most are smaller
	count := func(field string) int { return countOf(stateOf(m.decoder, "parser", field)) }
	if m.text.Size() > small {
		// A comment takes the memory of several tokens, and the library compares each
		// %TAG directive with all before it.
		if n := count("tag_directives"); count("tokens_parsed")+3*count("comments")+n*n > m.limit {
			return 0, errTooManyTokens
		}
	}
	return m.text.Read(p)
}

// countOf returns a number or a slice's length, and 0 for a field that is missing.
func countOf(v reflect.Value) int {
	switch {
	case v.CanInt():
		return int(v.Int())
	case v.Kind() == reflect.Slice:
		return v.Len()
	}
	return 0
}

// stateOf returns a field of a decoder's parser, or the zero Value. A test fails
// if the library lacks one of those that we read.
func stateOf(decoder *yaml.Decoder, path ...string) reflect.Value {
	v := reflect.ValueOf(decoder)
	for _, field := range append([]string{"parser"}, path...) {
		if v = reflect.Indirect(v); v.Kind() != reflect.Struct {
			return reflect.Value{}
		}
		v = v.FieldByName(field)
	}
	return v
}
