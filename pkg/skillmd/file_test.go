package skillmd

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/textfile"
)

const clean = "---\nname: sorter\ndescription: Sorts seeds.\n---\n\nSort by month.\n"

// withFields is a file named sorter, with these lines from line 3 on.
func withFields(lines string) string { return "---\nname: sorter\n" + lines + "\n---\nBody.\n" }

// save writes text as sorter/SKILL.md in a new folder.
func save(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "sorter", FileName)
	require.NoError(t, os.Mkdir(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

func TestParseReadsAFileHoweverItIsSaved(t *testing.T) {
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	for how, data := range map[string][]byte{
		"clean":              []byte(clean),
		"BOM":                textfile.Encode(clean, textfile.UTF8BOM),
		"UTF-16LE with CRLF": textfile.Encode(crlf, textfile.UTF16LE),
		"UTF-16BE":           textfile.Encode(clean, textfile.UTF16BE),
		"two BOMs":           textfile.Encode("\ufeff"+clean, textfile.UTF8BOM),
		"CRLF":               []byte(crlf),
		"CR":                 []byte(strings.ReplaceAll(clean, "\n", "\r")),
		"trailing blanks":    []byte(strings.Replace(clean, "\n", " \t\n", 4)),
	} {
		f, err := Parse(data)
		require.NoError(t, err, how)
		assert.Equal(t, []string{"sorter", "Sorts seeds.", "\nSort by month.\n"}, []string{f.Name, f.Description, f.Body}, how)
	}
	f, err := Parse([]byte("---\nname: sorter\n---"))
	require.NoError(t, err, "no final newline")
	assert.Empty(t, f.Body)
}

func TestParseKeepsValuesAsTyped(t *testing.T) {
	long := strings.Repeat("s", 511-len("description: "))
	for yaml, want := range map[string]string{
		"description: yes":                  "yes",
		"description: 007":                  "007",
		"description: ' padded '":           "padded",
		"description: a --- b":              "a --- b",
		"description: |\n  a\n  ---\n  b":   "a\n---\nb",
		"description: Sorts tray #4":        "Sorts tray",
		"description: ~":                    "",
		"description: [a]":                  "",
		"description: " + long + "\r\nk: v": long, // CRLF astride the line scanner's window
	} {
		f, err := Parse([]byte(withFields(yaml)))
		require.NoError(t, err, yaml)
		assert.Equal(t, want, f.Description, yaml)
	}
}

func TestParseRefusals(t *testing.T) {
	for _, tc := range []struct {
		text   string
		reason error
		want   string
	}{
		{"", ErrMissingName, "1:1 frontmatter-missing"},
		{"# Title\n\n---\n\nText.\n\n---\n", ErrMissingName, "1:1 frontmatter-missing"},
		{"\n<!-- c -->\n" + clean, ErrMissingName, "3:1 frontmatter-late"},
		{"```markdown\n" + clean + "```\n", ErrMissingName, "2:1 frontmatter-late"},
		{"---\n---\n", ErrMissingName, "1:1 name-missing"},
		{"---\na: b\nName: x\n---\n", ErrMissingName, "3:1 name-missing"},
		{"---\nname: ' '\n---\n", ErrMissingName, "2:1 name-missing"},
		{"---\nname: [x]\n---\n", ErrMissingName, "2:1 name-missing"},
		{"---\nname: sorter\n", ErrMalformed, "1:1 frontmatter-unclosed"},
		{"---\njust text\n---\n", ErrMalformed, "2:1 frontmatter-type"},
		{"---\nname:sorter\ndescription: Sorts.\n---\n", ErrMalformed, "2:1 frontmatter-yaml"},
		{withFields("description: Sorts: beans."), ErrMalformed, "3:19 frontmatter-yaml"},
		{withFields("a: b\nname: again"), ErrMalformed, "4:1 frontmatter-duplicate-key"},
		{withFields("description: 排序。license: MIT"), ErrMalformed, "3:17 frontmatter-lost-line-break"},
		{withFields("a: " + strings.Repeat("[", 200) + strings.Repeat("]", 200)), ErrMalformed, "3:103 frontmatter-limit"},
		{withFields("a: " + strings.Repeat("x", MaxFrontmatter)), ErrMalformed, "1:1 frontmatter-limit"},
		{withFields("description: Caf\xe9"), ErrUnreadable, "3:17 file-encoding"},
		{string(textfile.Encode(clean, textfile.UTF16LE)[2:]), ErrUnreadable, "1:1 file-encoding"},
		{clean + strings.Repeat("x", MaxSize), ErrUnreadable, "0:0 file-unreadable"},
	} {
		_, err := Parse([]byte(tc.text))
		require.ErrorIs(t, err, tc.reason, tc.want)
		faults, _ := errors.AsType[diag.List](err)
		assert.Equal(t, tc.want, brief(faults[0]))
		assert.ErrorContains(t, err, faults[0].Fix)
	}
}

func TestAMissingFenceIsSuspectedBeforeAHeading(t *testing.T) {
	_, err := Parse([]byte("---\nname: sorter\n\n# Sorter\n\nSort them.\n\n---\n"))
	assert.ErrorContains(t, err, "if the body starts on line 4, add the closing ---")
}

func TestLenient(t *testing.T) {
	text := []byte("<!-- c -->\n---\nname: sorter\ndescription: Sorts: beans.\n---\nBody.\n")
	f, err := Parser{Lenient: true}.Parse(text)
	require.NoError(t, err)
	assert.Equal(t, "Sorts: beans.", f.Description)
	assert.Equal(t, "<!-- c -->\nBody.\n", f.Body)
	require.Len(t, f.Repairs, 2)
	assert.Equal(t, "4:19 frontmatter-yaml", brief(f.Repairs[1]), "lines are those of the file as it is")
	assert.Equal(t, diag.Warning, f.Repairs[1].Severity)

	_, err = Parser{Lenient: true}.Parse([]byte(withFields(`description: "open`)))
	assert.ErrorIs(t, err, ErrMalformed)
}

func TestFieldsAndLocate(t *testing.T) {
	path := save(t, withFields("trays: [1, b]"))
	f, err := Parser{NoBody: true}.Read(path)
	require.NoError(t, err)
	assert.Empty(t, f.Body)
	assert.Equal(t, "---\nname: sorter\ntrays: [1, b]\n", f.Frontmatter)
	assert.Equal(t, map[string]any{"name": "sorter", "trays": []any{int64(1), "b"}}, f.Fields())
	_, ok := f.Field("none")
	assert.False(t, ok)
	assert.Equal(t, diag.Diagnostic{Location: path, Line: 3, Column: 8, Source: "trays: [1, b]", Rule: "mine"}, f.Locate("trays", diag.Diagnostic{Rule: "mine"}))
}

func TestAFileOutlivesTheReadBuffer(t *testing.T) {
	first, err := Read(save(t, clean))
	require.NoError(t, err)
	_, err = Read(save(t, strings.ToUpper(clean)))
	require.Error(t, err)
	assert.Equal(t, []string{"sorter", "\nSort by month.\n"}, []string{first.Name, first.Body})
}

func TestReadSaysWhyItCannot(t *testing.T) {
	dir := t.TempDir()
	large := filepath.Join(dir, "large")
	require.NoError(t, os.WriteFile(large, nil, 0o644))
	require.NoError(t, os.Truncate(large, 1<<30))
	require.NoError(t, os.Symlink("nowhere", filepath.Join(dir, "link")))
	for name, want := range map[string]string{"large": "larger than 8 MiB", "link": "symlink to nowhere", ".": "not a regular file", "none": "cannot be read"} {
		_, err := Read(filepath.Join(dir, name))
		assert.ErrorIs(t, err, ErrUnreadable, name)
		assert.ErrorContains(t, err, want, name)
	}
	assert.Contains(t, unreadable("", os.ErrPermission).Fix, "right to read")
}
