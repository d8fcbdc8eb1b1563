package fields

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/skilltck/conformance/diag"
)

func TestJSONReadsAsTheStandardLibraryDoes(t *testing.T) {
	var value *rapid.Generator[any]
	value = rapid.Deferred(func() *rapid.Generator[any] {
		return rapid.OneOf(rapid.String().AsAny(), rapid.Bool().AsAny(), rapid.Just[any](nil), rapid.Just[any](1.5),
			rapid.SliceOfN(value, 0, 3).AsAny(), rapid.MapOfN(rapid.String(), value, 0, 3).AsAny())
	})
	rapid.Check(t, func(t *rapid.T) {
		text, err := json.MarshalIndent(map[string]any{"a": value.Draw(t, "value"), "z": 1.5}, "", " ")
		require.NoError(t, err)
		root, err := Parse(string(text), ".json")
		require.NoError(t, err)
		var want any
		require.NoError(t, json.Unmarshal(text, &want))
		require.Equal(t, want, root.Value())
		require.Equal(t, strings.Count(string(text), "\n"), root.Get("z").Line)
	})
}

func TestTextsThatAreRefused(t *testing.T) {
	for text, line := range map[string]int{"": 1, "[\n{},\n]": 3, "[" + strings.Repeat("1,", maxValues) + "\n1]": 1} {
		_, err := Parse(text, ".json")
		require.IsType(t, diag.Diagnostic{}, err)
		assert.Equal(t, line, err.(diag.Diagnostic).Line) //nolint:errorlint // its type is checked above
	}
	_, err := Parse("a: 1\na: 2", ".yaml")
	assert.ErrorContains(t, err, "line 2")
}

func TestAnObjectKnowsWhatWasNotRead(t *testing.T) {
	root, err := Parse("maxTurns: 3\nShould-Trigger: 'no'\nnames: a\nempty: []\nother: 1\n", ".yaml")
	require.NoError(t, err)
	o := Open(root, new(Problems))
	assert.Equal(t, []any{3, false, []string{"a"}}, []any{o.Count(0, "max_turns"), o.Bool(true, "should_trigger"), o.Texts("names")})
	assert.Equal(t, []string{"other"}, slices.Collect(maps.Keys(maps.Collect(o.Unread()))))
	assert.Equal(t, Problems{}, *o.Problems)

	for want, read := range map[string]func(*Object){
		"needs a whole number": func(o *Object) { o.Count(0, "a") },
		"needs true or false":  func(o *Object) { o.Bool(false, "a") },
		"needs texts":          func(o *Object) { o.Texts("a") },
	} {
		root, _ := Parse("\na: {b: c}", ".yaml")
		o := Open(root, new(Problems))
		read(o)
		assert.Contains(t, o.Fault, `line 2: "a" `+want)
	}
}

func FuzzParseLines(f *testing.F) {
	f.Add("{\"a\": [1, null]}\r\n\n\"b\"\n")
	f.Add("{}\n{")
	f.Fuzz(func(t *testing.T, text string) {
		list, err := parseLines(text)
		if err != nil {
			return
		}
		lines := strings.Split(text, "\n")
		for _, value := range list.Items {
			require.True(t, json.Valid([]byte(strings.TrimSpace(lines[value.Line-1]))), "a value is given its own line")
		}
	})
}

func TestJSONLinesReadAsTheListOfTheirValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want, text := rapid.SliceOf(rapid.String()).Draw(t, "values"), ""
		for _, value := range want {
			line, err := json.Marshal(value)
			require.NoError(t, err)
			text += string(line) + rapid.SampledFrom([]string{"\n", "\r\n", " \n\n"}).Draw(t, "end")
		}
		list, err := parseLines(text)
		require.NoError(t, err)
		require.Len(t, list.Items, len(want))
		for i, value := range list.Items {
			assert.Equal(t, want[i], value.Text)
		}
	})
}
