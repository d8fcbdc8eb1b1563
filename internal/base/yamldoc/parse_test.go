package yamldoc

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func mustParse(t *testing.T, text string) *Node {
	t.Helper()
	root, faults := Parse(text)
	require.Empty(t, faults)
	return root
}

func TestParseValues(t *testing.T) {
	type m = map[string]any
	for _, tc := range []struct {
		why, text string
		want      any
	}{
		{"an empty document is null", "# nothing\n", nil},
		{"core types", "a: [1, 1.5, true, ~, x, yes, '2']", m{"a": []any{int64(1), 1.5, true, nil, "x", "yes", "2"}}},
		{"what JSON cannot hold stays text", "[2024-01-02, .inf, 18446744073709551615, !!int x]", []any{"2024-01-02", ".inf", "18446744073709551615", "x"}},
		{"a BOM and CRLF are invisible", "\ufeffa: |\r\n  x\r\n  y\r\n", m{"a": "x\ny\n"}},
		{"a closing fence is no second document", "---\na: b\n---\n", m{"a": "b"}},
		{"aliases are resolved", "a: &x [b]\nc: *x", m{"a": []any{"b"}, "c": []any{"b"}}},
		{"own keys beat merged ones, and earlier beat later", "<<: [{a: x, b: x}, {b: y, c: y}]\na: z", m{"a": "z", "b": "x", "c": "y"}},
		{"<< is text in quotes and as a value", `"<<": <<`, m{"<<": "<<"}},
		{"Unicode separators are not line ends", "a: x\u2028y\u0085z\ufdd0\nb: \"\\uFDD1\"", m{"a": "x\u2028y\u0085z\ufdd0", "b": "\ufdd1"}},
		{"a YAML 1.2 directive is accepted", "# c\n%YAML 1.2\n---\na: b", m{"a": "b"}},
		{"JSON's escapes are read in double quotes alone", `["a\/b\ud83c\udf31", "\\/", '\/', x\ud83c\udf31]`, []any{"a/b🌱", `\/`, `\/`, `x\ud83c\udf31`}},
		{"a directive inside a value is text", "a: '%YAML 1.2'", m{"a": "%YAML 1.2"}},
	} {
		assert.Equal(t, tc.want, mustParse(t, tc.text).Value(), tc.why)
	}
}

func TestParseKeepsTextStyleAndPlace(t *testing.T) {
	root := mustParse(t, "é: 007\nb: 'x'\nc: \"x\"\nd: |\n  x\ne: >\n  x\nf: &f [x]\ng: *f\n")
	assert.Equal(t, &Node{Tag: Int, Text: "007", Line: 1, Column: 4}, root.Get("é"))
	var styles []Style
	for _, pair := range root.Pairs {
		styles = append(styles, pair.Value.Style)
	}
	assert.Equal(t, []Style{Plain, SingleQuoted, DoubleQuoted, Literal, Folded, Flow, Flow}, styles)
	assert.Equal(t, 9, root.Get("g").Line, "an alias stands where it is written")
	assert.Nil(t, root.Get("none").Get("deeper"))
}

func TestBoolIsStrict(t *testing.T) {
	for text, want := range map[string][2]bool{
		"a: true": {true, true}, "a: False": {false, true},
		"a:": {}, "a: yes": {}, `a: "false"`: {}, "a: !!bool maybe": {}, "b: true": {},
	} {
		value, ok := mustParse(t, text).Get("a").Bool()
		assert.Equal(t, want, [2]bool{value, ok}, text)
	}
}

func TestDescribe(t *testing.T) {
	var got []string
	for _, item := range mustParse(t, "[~, {}, [], true, 1, 2024-01-02, x]").Items {
		got = append(got, item.Describe())
	}
	assert.Equal(t, []string{"an empty value", "a mapping", "a list", "a boolean", "a number", "a date", "a string"}, got)
}

func TestParseFaults(t *testing.T) {
	for text, want := range map[string]string{
		"a: b\nc: d: e\n":                       `line 2:5: ": " in an unquoted value`,
		"a: b\n  c: d\n":                        `line 2:4: ": " in an unquoted value is not valid YAML (fix: if this is a key`,
		"a:b\nc: d\n":                           `line 1:1: this line is not "key: value"`,
		"a:\n  b:c\n  d: e\n":                   `line 2:3: this line is not "key: value"`,
		"a: b\nc: d\ne: \"x\" y\n":              "line 3:8: text follows the closing quote",
		"a: b\nc: \"x\n  y\" z\n":               "line 3:6: text follows the closing quote",
		"a: b\nc: [x] [y]\n":                    "line 2:8: text follows the closing quote or bracket",
		"a: b\nc: \"x\nd: e\n":                  "line 2:4: this quote is never closed",
		"a: \"x\nb: c\nd: \"e\"\n":              "line 1:4: this quote is never closed",
		"a: b\nc: [x\nd: e\nf: g\n":             "line 2:4: this bracket is never closed",
		"a: b\nc: [x":                           "line 2:4: this bracket is never closed",
		"a: [\"x\" y]\n":                        "line 1:9: expected , or ]",
		"a: b\nc:d\ne: f\n":                     `line 2:1: this line is not "key: value"`,
		"a:\n\tb: c\n":                          "line 2:1: YAML does not allow a tab",
		"a: `b` c\n":                            "line 1:4: an unquoted value cannot start with `",
		"a: \"C:\\dir\"\n":                      "line 1:7: this backslash escape",
		"a:\n    b: c\n  d: e\n":                "line 3:3: this line does not fit",
		"a: - b\n":                              "line 1:4: a list cannot start",
		"a: b\nc: *d\n":                         "line 2:4: * starts an alias",
		"a: |x\n":                               "line 1:5: the text after | or > must start on the next line",
		"a: |0\n":                               "line 1:5: invalid YAML: found an indentation indicator",
		"a: **b** c\n":                          "line 1:4: an unquoted value cannot start with *",
		"a: & b\n":                              "line 1:4: an unquoted value cannot start with &",
		"a: b\n...\nc\n":                        "line 3:1: text follows the end of the YAML",
		"a: b\n<<<<<<< HEAD\nc: d\n":            "line 2:1: a merge conflict",
		"ab:\u00a0b\nc: d\n":                    "line 1:3: a no-break space",
		"a: b\ncd：e\nf: g\n":                    "line 2:3: the colon is a full-width one",
		"a: b\nc: \x1b\n":                       "line 2:4: the control character U+001B",
		"a: b\nc: é\xff\n":                      "line 2:5: the text is not valid UTF-8",
		"a: x\u2028y\nb: c: d\n":                `line 2:5: ": "`,
		"a: 1\nb: 2\n'a': 3\n":                  `line 3:1: the key "a" is repeated; it is first on line 1`,
		"a: &a [*a]\n":                          "line 1:8: the alias *a is inside",
		"a: b\n---\nc: d\n":                     "line 2:1: a second YAML document",
		"1: a\n<<: {? [x] : 1}\n":               "line 2:8: a key must be text, not a list",
		"a: {{name}}\n":                         "line 1:5: a key must be text, not a mapping",
		"<<: x\n":                               "line 1:5: << merges mappings, but is given a string",
		"a: &a {x: 1}\nb: {<<: *a, x: 1, x: 2}": `line 2:19: the key "x" is repeated`,
	} {
		root, faults := Parse(text)
		assert.Nil(t, root, text)
		if assert.Len(t, faults, 1, text) {
			assert.Contains(t, faults[0].Error(), want, text)
			assert.Equal(t, strings.Split(text, "\n")[faults[0].Line-1], faults[0].Source, text)
			assert.NotEmpty(t, faults[0].Fix, text)
		}
	}
}

func TestParseReportsEveryRepeatedKeyUpToACap(t *testing.T) {
	_, faults := Parse(strings.Repeat("a: b\n", 4))
	assert.Len(t, faults, 3)
	_, faults = Parse(strings.Repeat("a: b\n", 1000))
	assert.Len(t, faults, maxFaults)
}

func TestLimits(t *testing.T) {
	nested := func(n int, inner string) string { return strings.Repeat("[", n) + inner + strings.Repeat("]", n) }
	bomb := "a0: &a0 [x, x]\n"
	for i := 1; i < 40; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	mustParse(t, nested(MaxDepth, ""))
	for _, tc := range []struct{ text, want string }{
		{nested(MaxDepth+1, ""), fmt.Sprintf("more than %d levels", MaxDepth)},
		{nested(20_000, ""), "levels deep"},
		{"a: &a " + nested(60, "") + "\nb: " + nested(60, "*a"), "levels deep"},
		{bomb, "more than 200000 keys and values"},
		{"[&a x" + strings.Repeat(", *a", MaxAliases+1) + "]", "more than 10000 aliases"},
		{"[&a " + strings.Repeat("x", 1<<16) + strings.Repeat(", *a", 257) + "]", "more than 16 MiB"},
	} {
		_, faults := Parse(tc.text)
		require.Len(t, faults, 1, tc.want)
		assert.Equal(t, RuleLimit, faults[0].Rule)
		assert.Contains(t, faults[0].Message, tc.want)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{`["\/\ud83c\udf31"]`, "a: &x [1, {b: c}]\n<<: {d: *x}\n", "a: \"x\nb: \"y\"\n", "a: |\n  x\n---\n", "---\nname: a\ndescription: 'b c'\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		root, faults := Parse(text)
		require.NotEqual(t, root == nil, faults == nil, "either a tree or faults")
		for _, fault := range faults {
			require.Positive(t, fault.Line)
		}
		if root != nil {
			_, err := Marshal(root.Value())
			require.NoError(t, err)
		}
	})
}
