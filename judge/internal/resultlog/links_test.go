package resultlog

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/base/testdir"
	"github.com/skilltck/conformance/judge/internal/format/testfile"
)

func TestNoLinkLeadsAWriteOutOfTheRepository(t *testing.T) {
	record := func() error {
		_, err := Append([]Row{{File: "tests/test-a.md", Title: "A", Status: "PASS"}}, time.Now())
		return err
	}
	start := func() error {
		_, err := Init(".")
		return err
	}
	draft := func() error {
		_, err := Add("tests/test-a-triggers.md", "SKILL.md", []testfile.Addition{{Title: "A", Text: "Go", Query: true}})
		return err
	}
	for _, c := range []struct {
		link, target string
		write        func() error
	}{
		{"tests/test-results.md", "../../home/notes.md", record},
		{"tests/test-results.md", "../../home/new.md", record},
		{"tests/test-results.md", "../.git/HEAD", record},
		{"tests/test-a-triggers.md", "../../home/notes.md", draft},
		{"tests", "../home", draft},
		{"tests", "../home", start},
	} {
		testdir.Enter(t, map[string]string{"r/.git/HEAD": "", "r/SKILL.md": "A skill.", "r/" + c.link: "-> " + c.target, "home/notes.md": "Mine.\n"})
		t.Chdir("r")
		require.ErrorContains(t, c.write(), "out of the repository", c.link)
		entries, err := os.ReadDir("../home")
		require.NoError(t, err)
		notes, err := os.ReadFile("../home/notes.md")
		require.NoError(t, err)
		assert.Equal(t, []any{1, "Mine.\n"}, []any{len(entries), string(notes)})
	}

	testdir.Enter(t, map[string]string{".git/HEAD": "", "tests/test-results.md": "-> ../log.md", "log.md": "# Log\n"})
	assert.NoError(t, record(), "a link within the repository is followed")
}
