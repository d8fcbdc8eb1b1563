package yamldoc

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTooManyNodesAreRefusedDuringTheParse(t *testing.T) {
	for _, tc := range []struct{ why, start, unit string }{
		{"a flow list", "k: [", "a,\n"},
		{"a flow mapping without values", "k: {", "a,\n"},
		{"a block list of empty items", "", "-\n"},
		{"a block mapping of empty keys, the densest", "", "?\n"},
		{"items with comments", "", "- #\n"},
		{"empty documents", "a: b\n", "---\n"},
	} {
		_, faults := decode(tc.start+strings.Repeat(tc.unit, 100_000), 1000)
		require.Len(t, faults, 1, tc.why)
		assert.Equal(t, RuleLimit, faults[0].Rule, tc.why)
		assert.Contains(t, faults[0].Message, "more than 200000 keys and values", tc.why)
		assert.Less(t, faults[0].Line, 2000, "%s: the rest is not read", tc.why)
	}
}

func TestManyDirectivesAreRefused(t *testing.T) {
	var text strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&text, "%%TAG !a%d! b\n", i)
	}
	_, faults := Parse(text.String() + "---\na: b\n")
	require.Len(t, faults, 1)
	assert.Equal(t, RuleLimit, faults[0].Rule)
}

func TestTheMeterLetsTheMostNodesThrough(t *testing.T) {
	// Each of these nodes takes three tokens.
	root := mustParse(t, "["+strings.Repeat("[],", MaxNodes-1)+"]")
	assert.Len(t, root.Items, MaxNodes-1)
}

// The meter and the positions of errors read these private fields, and would
// silently count nothing if a release of the library renamed one.
func TestTheLibraryHasTheFieldsThatWeRead(t *testing.T) {
	decoder := newDecoder("a: b", maxTokens)
	want := map[string]reflect.Kind{"parser.tokens_parsed": reflect.Int, "parser.comments": reflect.Slice, "parser.tag_directives": reflect.Slice}
	for _, mark := range []string{"parser.mark", "parser.problem_mark", "parser.context_mark", "event.start_mark"} {
		want[mark+".line"], want[mark+".column"] = reflect.Int, reflect.Int
	}
	for path, kind := range want {
		assert.Equal(t, kind, stateOf(decoder, strings.Split(path, ".")...).Kind(), path)
	}
}
