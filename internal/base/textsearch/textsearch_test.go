package textsearch

import (
	"strconv"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
)

func TestASearchSeesThroughEscapes(t *testing.T) {
	const text = "Sow \"é🌱\" if a < b & *c*,\nthen C:\\new"
	for _, written := range []string{
		text,
		"Sow   \"é🌱\" if a < b & *c*, then C:\\new",
		"<d>Sow &quot;é🌱&#34; if a &lt; b &amp; *c*,&#10;then C:\\new</d>",
		`{"d":"Sow \"\u00e9\ud83c\udf31\" if a \u003c b \u0026 *c*,\nthen C:\\new"}`,
		`"{\"d\":\"Sow \\\"é🌱\\\" if a < b & *c*,\\nthen C:\\\\new\"}"`,
		`- Sow "é🌱" if a &lt; b &amp; \*c\*, then C:\\new`,
	} {
		sent := New("Before.", written)
		assert.True(t, sent.Has(text), written)
		assert.False(t, sent.Has(text+"er"), written)
		assert.False(t, sent.Has("Before. Sow"), "a match cannot span two texts")
	}
	sent := New("1|Beans &amp; peas\n2|Leeks\n3|Kale", "Leeks")
	assert.False(t, sent.HasVerbatim("Beans & peas"))
	assert.Equal(t, 2, sent.Count("Leeks"))
	assert.Equal(t, 2, sent.InOrder([]string{"Beans & peas", "Kale", "2|Leeks"}))
	assert.Equal(t, "…s 2|Leeks 3|K…", sent.Around("Leeks", 4))
	assert.Empty(t, sent.Around("Yams", 4))
}

func TestAWordIsNoPartOfALongerOne(t *testing.T) {
	for text, want := range map[string]bool{"a.md": true, "data.md, a.md": true, "a.mda.md": false, "éa.md": false} {
		assert.Equal(t, want, HasWord(text, "a.md", unicode.IsLetter), text)
	}
}

func TestAnswersStayTheSameOverManySearches(t *testing.T) {
	sent := New("1|Beans &amp;\npeas", "Leeks")
	for range 500 {
		for text, want := range map[string]bool{"Beans & peas": true, "": true, "peas Leeks": false, "Leeks 1|": false} {
			assert.Equal(t, want, sent.Has(text), text)
		}
	}
}

// BenchmarkManySearches shows that a search costs about the same in a long text as in a short one.
func BenchmarkManySearches(b *testing.B) {
	for _, lines := range []int{10, 1000} {
		sent := New(strings.Repeat("a.js:3: const thing = compute(1, it)\n", lines))
		b.Run(strconv.Itoa(lines), func(b *testing.B) {
			for b.Loop() {
				sent.Has("const value = compute(1, other)")
			}
		})
	}
}
