package steps

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
)

// maxRepeat bounds the bytes that the {N*text} of one text may stand for.
const maxRepeat = 64 << 20

var (
	repeat = lazy.Regexp(`\{(\d+)\*([^{}]+)\}`)
	escape = lazy.Regexp(`\\(?:[nrt\\"]|x[[:xdigit:]]{2}|u[[:xdigit:]]{4})`)
)

// expand writes each {N*text} out as N copies of text.
func expand(s string) (string, error) {
	var err error
	left := maxRepeat
	s = repeat().ReplaceAllStringFunc(s, func(match string) string {
		parts := repeat().FindStringSubmatch(match)
		n, bad := strconv.Atoi(parts[1])
		if bad != nil || n > left/len(parts[2]) {
			err = fmt.Errorf("%s stands for more than %d MiB", match, maxRepeat>>20)
			return ""
		}
		left -= n * len(parts[2])
		return strings.Repeat(parts[2], n)
	})
	return s, err
}

// unescape reads \n, \r, \t, \\, \", \xHH (one byte), \uHHHH and {N*text}, for
// the bytes that Gherkin cannot show. Any other backslash stays.
func unescape(s string) (string, error) {
	return expand(escape().ReplaceAllStringFunc(s, func(match string) string {
		if text, err := strconv.Unquote(`"` + match + `"`); err == nil {
			return text
		}
		return match // half a surrogate pair
	}))
}

// splitList reads "a, b" as its items, and "" as none.
func splitList(s string) []string {
	items := []string{}
	for item := range strings.SplitSeq(s, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}
