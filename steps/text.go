package steps

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/cucumber/godog"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/slice"
)

// maxRepeat bounds the bytes that the {N*text} of one text may stand for.
const maxRepeat = 64 << 20

var (
	repeat = lazy.Regexp(`\{(\d+)\*([^{}]+)\}`)
	escape = lazy.Regexp(`\\(?:[nrt\\"]|x[[:xdigit:]]{2}|u[[:xdigit:]]{4})`)
)

// expand writes each {N*text} out as N copies of text.
func expand(s string) string {
	left := maxRepeat
	return repeat().ReplaceAllStringFunc(s, func(match string) string {
		parts := repeat().FindStringSubmatch(match)
		n, err := strconv.Atoi(parts[1])
		if err != nil || n > left/len(parts[2]) {
			errorf("%s stands for more than %d MiB", match, maxRepeat>>20)
		}
		left -= n * len(parts[2])
		return strings.Repeat(parts[2], n)
	})
}

// unescape reads \n, \r, \t, \\, \", \xHH (one byte), \uHHHH and {N*text}, for
// the bytes that Gherkin cannot show. Any other backslash stays.
func unescape(s string) string {
	return expand(escape().ReplaceAllStringFunc(s, func(match string) string {
		if text, err := strconv.Unquote(`"` + match + `"`); err == nil {
			return text
		}
		return match // half a surrogate pair
	}))
}

// splitList reads "a, b" as its items, and "" as none.
func splitList(s string) []string {
	return slice.Filter(slice.Map(strings.Split(s, ","), strings.TrimSpace), func(item string) bool { return item != "" })
}

// records reads a table whose header has some of the given columns.
func records(table *godog.Table, columns ...string) (rows []map[string]string) {
	if table == nil {
		panic(stop{errors.New("the step needs a table")})
	}
	header := table.Rows[0].Cells
	for _, cell := range header {
		if !slices.Contains(columns, cell.Value) {
			errorf("unknown column %q; the columns are %s", cell.Value, strings.Join(columns, ", "))
		}
	}
	for _, row := range table.Rows[1:] {
		record := map[string]string{}
		for i, cell := range row.Cells {
			record[header[i].Value] = cell.Value
		}
		rows = append(rows, record)
	}
	return rows
}
