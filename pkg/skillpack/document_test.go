package skillpack

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/base/textfile"
)

const least = "name: sorter\ndescription: Sorts seeds.\ninstructions: Sort.\n"

func faultsOf(t *testing.T, pack *Package, err error) string {
	t.Helper()
	assert.Nil(t, pack)
	var invalid *ValidationError
	require.ErrorAs(t, err, &invalid)
	var lines []string
	for _, fault := range invalid.Faults {
		assert.NotEmpty(t, fault.Fix)
		lines = append(lines, fmt.Sprintf("%d %s %s", fault.Line, fault.Rule, fault.Message))
	}
	return strings.Join(lines, "\n")
}

func TestRefusedDocuments(t *testing.T) {
	paths := func(names ...string) string {
		text := least + "resources:\n"
		for _, name := range names {
			text += fmt.Sprintf("  ? %+q\n  : x\n", name)
		}
		return text
	}
	const path = "5 package-resource-path the resource path "
	for text, want := range map[string]string{
		"":                                    "1 package-document a package must be a mapping, but this is an empty value",
		"name: caf\xe9":                       "1 package-document the text is not valid UTF-8",
		least + "name: again":                 `4 yaml-duplicate-key the key "name" is repeated; it is first on line 1`,
		"description: ' '\nname: [a]":         "1 package-field description must not be empty\n1 package-field the required key instructions is missing\n2 package-field name must be text, but is a list",
		least + "safe_mode: no":               "4 package-safe-mode safe_mode must be a boolean, but is a string",
		least + "safe_mode:":                  "4 package-safe-mode safe_mode must be a boolean, but is an empty value",
		least + "resources: [a]":              "4 package-field resources must be a mapping, but is a list",
		least + "resources: {a: {b: c}}":      `4 package-resource the content of "a" must be text, but is a mapping`,
		least + "resources: {a: !!binary _}":  `4 package-resource the content of "a" is not valid base64`,
		least + "\u00e9: a\ne\u0301: b":       "5 package-field the key \"\u00e9\" is repeated once normalised",
		paths("/a"):                           path + `"/a" is absolute`,
		paths("./c:a"):                        path + `"./c:a" is absolute`,
		paths("a/../b"):                       path + `"a/../b" holds ".."`,
		paths(`a\b`):                          path + `"a\b" holds a backslash`,
		paths(""):                             path + `"" names no file`,
		paths("a/"):                           path + `"a/" names no file`,
		paths("a/."):                          path + `"a/." names no file`,
		paths("a\x1b"):                        path + `"a\x1b" holds a control character, or bytes that are not UTF-8`,
		paths("./SKILL.md"):                   path + `"./SKILL.md" is the skill's own file`,
		paths(strings.Repeat("a", maxPath+1)): path + `"` + strings.Repeat("a", 199) + `…" is longer than 4096 bytes`,
		paths("a/b/c", "a"):                   path + `"a/b/c" needs a folder where the file "a" is`,
		paths("a/b", "a//b"):                  `7 package-resource-path the resource path "a//b" is the same as "a/b" once normalised`,
	} {
		pack, err := Parse([]byte(text))
		assert.Equal(t, want, faultsOf(t, pack, err))
	}
}

func TestWarnings(t *testing.T) {
	pack, err := Parse([]byte(least + "safeMode: false\nresources: {scripts/a: x, Scripts/a: x}"))
	require.NoError(t, err)
	assert.True(t, pack.SafeMode)
	require.Len(t, pack.Warnings, 2)
	assert.Equal(t, "did you mean safe_mode?", pack.Warnings[0].Fix)
	assert.Contains(t, pack.Warnings[1].Message, "are one file on most Windows and macOS disks")
}

func TestAKeyThatMissesItsPlaceIsNoted(t *testing.T) {
	for more, fix := range map[string]string{
		"resource: {a: x}":             "did you mean resources?",
		"metadata: {safe_mode: false}": "move it to the top level",
	} {
		pack, err := Parse([]byte(least + more))
		require.NoError(t, err)
		require.Len(t, pack.Warnings, 1, more)
		assert.Equal(t, fix, pack.Warnings[0].Fix)
	}
}

func TestMarkdownIsNoDocument(t *testing.T) {
	path := filepath.Join(t.TempDir(), "sorter.md")
	require.NoError(t, os.WriteFile(path, []byte("---\nname: sorter\n---\nSort.\n"), 0o644))
	pack, err := Load(path)
	assert.Equal(t, "0 package-document this is Markdown, not a package document", faultsOf(t, pack, err))
}

func TestADocumentReadsTheSameHoweverItWasSaved(t *testing.T) {
	const text = least + "resources:\n  a: |\n    one\n    two\n"
	want, err := Parse([]byte(text))
	require.NoError(t, err)
	for _, encoding := range []textfile.Encoding{textfile.UTF8, textfile.UTF8BOM, textfile.UTF16LE, textfile.UTF16BE} {
		got, err := Parse(textfile.Encode(strings.ReplaceAll(text, "\n", "\r\n"), encoding))
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestDocumentLimits(t *testing.T) {
	const want = "0 package-limit the document is larger than 16 MiB"
	large := make([]byte, maxDocumentSize+1)
	pack, err := Parse(large)
	assert.Equal(t, want, faultsOf(t, pack, err))

	path := filepath.Join(t.TempDir(), "large.yaml")
	require.NoError(t, os.WriteFile(path, large, 0o644))
	pack, err = Load(path)
	assert.Equal(t, want, faultsOf(t, pack, err))

	text := least + "resources:\n"
	for i := range 2 * 100 {
		text += fmt.Sprintf("  /%d: x\n", i)
	}
	_, err = Parse([]byte(text))
	assert.Len(t, strings.Split(err.Error(), "\n"), 100)
}

func TestAPathThatCannotBeReadIsNoValidationError(t *testing.T) {
	_, err := Load("testdata/absent.yaml")
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

func FuzzParse(f *testing.F) {
	for _, path := range []string{"testdata/v1/full.yaml", "testdata/v1/least.yaml", "../../examples/packages/sorter.yaml"} {
		data, err := os.ReadFile(path)
		require.NoError(f, err)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		pack, err := Parse(data)
		if err != nil {
			faultsOf(t, pack, err)
			return
		}
		require.Regexp(t, `^pkg_skl_[0-9a-f]{40}$`, pack.ID)
		require.True(t, json.Valid(pack.Canonical))
		for _, resource := range pack.Resources {
			require.True(t, fs.ValidPath(resource.Path) && !strings.Contains(resource.Path, `\`), resource.Path)
		}
	})
}
