package doctor

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheDocsListEveryRule(t *testing.T) {
	var want, got []string
	for _, r := range Rules() {
		want = append(want, fmt.Sprint(r.ID, " ", r.Severity))
	}
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z0-9-]+)` \\| (error|warning) \\|").FindAllStringSubmatch(content(t, "../../docs/doctor.md"), -1) {
		got = append(got, row[1]+" "+row[2])
	}
	assert.Equal(t, want, got)
}
