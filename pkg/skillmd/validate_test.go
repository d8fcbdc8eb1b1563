package skillmd

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/textfile"
)

func brief(d diag.Diagnostic) string { return fmt.Sprintf("%d:%d %s", d.Line, d.Column, d.Rule) }

// found validates a file, and returns its findings as "line:column rule, …".
func found(t *testing.T, path string) string {
	t.Helper()
	_, findings := Validate(path)
	var briefs []string
	for _, f := range findings {
		assert.Equal(t, path, f.Location)
		assert.NotEmpty(t, f.Source, f.Rule)
		assert.NotEmpty(t, f.Fix, f.Rule)
		briefs = append(briefs, brief(f.Diagnostic))
	}
	return strings.Join(briefs, ", ")
}

func TestValidateFields(t *testing.T) {
	const d = "description: Sorts.\n"
	for fields, want := range map[string]string{
		d + "license: MIT\ncompatibility: Any\nmetadata:\n  a: '1'\nallowed-tools: Read Bash(a, b)": "",

		"license: MIT":     "1:1 description-missing",
		"description:":     "3:1 description-missing",
		"description: [a]": "3:1 field-type",
		"description: " + strings.Repeat("種", 1024):      "",
		"description: " + strings.Repeat("s", 1025):      "3:14 description-length",
		d + "compatibility: " + strings.Repeat("種", 500): "",
		d + "compatibility: " + strings.Repeat("s", 501): "4:16 compatibility-length",
		d + "compatibility: ''":                          "4:1 compatibility-length",
		d + "license: 2.0":                               "4:10 value-unquoted",
		"description: Yes":                               "3:14 value-unquoted",
		"description: !urgent sorts":                     "3:14 value-cut",
		"description: ! urgent sorts":                    "3:14 value-cut",
		"description: !!urgent sorts":                    "3:14 value-cut",
		"description: !!str sorts":                       "",
		"description: &more sorts":                       "3:14 value-cut",
		"description: &d Sorts.\nlicense: *d":            "",
		`description: "Reads C:\new"`:                    "3:23 value-cut",
		`description: "Reads C:\\new. Plan B:\n- sow"`:   "",
		"description: Tray #4":                           "3:19 value-cut",
		"description: The # sign":                        "3:18 value-cut",
		"description: Sorts\n  tray #4":                  "4:8 value-cut",
		"description: Sorts\n  #4 first":                 "4:3 value-cut",
		"description: Sorts.  # a note":                  "",
		"description: Sorts C# and F#":                   "",
		"description: 'Tray #4'":                         "",
		d + "license: MIT # see below":                   "",
		d + "metadata:":                                  "4:1 metadata-value",
		d + "metadata: text":                             "4:1 field-type",
		d + "metadata:\n  a: 1\n  b: [c]":                "5:3 metadata-value, 6:3 metadata-value",
		d + "allowed-tools: [Read]":                      "4:1 allowed-tools-format",
		d + "allowed-tools: Read, Grep":                  "4:16 allowed-tools-format",
		d + "allowed-tools: {Read: all}":                 "4:1 field-type",
		d + "model: small":                               "4:1 unknown-key",
		d + "safe_mode: false":                           "4:1 unknown-key",
		d + "safe_mode: 'no'":                            "4:1 field-type, 4:1 unknown-key",
		"description: a: b\nmodel: small":                "3:15 frontmatter-yaml, 4:1 unknown-key", // one fault does not hide the next
	} {
		assert.Equal(t, want, found(t, save(t, withFields(fields))), fields)
	}
	assert.Empty(t, found(t, save(t, "---\n{name: sorter, description: Sorts} #1\n---\n")))
}

func TestValidateSuggestsTheKeyThatWasMeant(t *testing.T) {
	for key, suggested := range map[string]bool{"licence": true, "allowed_tools": true, "disallowed-tools": false, "Description": false} {
		_, findings := Validate(save(t, withFields("description: Sorts.\n"+key+": x")))
		require.Len(t, findings, 1)
		assert.Equal(t, suggested, strings.HasPrefix(findings[0].Fix, "if you meant"), key)
	}
}

func TestValidateSaysWhatYAMLMadeOfTheText(t *testing.T) {
	for fields, want := range map[string]string{
		"description: Sorts.\nUse when: dry.": "if this line continues the value above",
		"description: null":                   "reads an unquoted null as no value",
	} {
		_, findings := Validate(save(t, withFields(fields)))
		require.Len(t, findings, 1)
		assert.Contains(t, findings[0].Error(), want)
	}
}

func TestValidateName(t *testing.T) {
	for _, tc := range []struct{ name, folder, want string }{
		{"a-1", "a-1", ""},
		{strings.Repeat("s", 65), strings.Repeat("s", 65), "65 characters"},
		{"Seed Sorter", "Seed Sorter", `has capital letters (fix: use lower-case letters, digits and single hyphens, as in "seed-sorter")`},
		{"a_b", "a_b", `has the character '_'`},
		{"-a", "-a", "starts with a hyphen"},
		{"a-", "a-", "ends with a hyphen"},
		{"a--b", "a--b", "two hyphens"},
		{"बीज", "बीज", "letters outside a-z"},
		{"caf\u00e9", "cafe\u0301", "letters outside a-z"}, // and no difference from the folder
		{"a", "b", `change the name to "b", or rename the folder`},
		{"a", "B", `rename the folder to "a"`},
	} {
		path := filepath.Join(t.TempDir(), tc.folder, FileName)
		require.NoError(t, os.Mkdir(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(strings.Replace(clean, "sorter", tc.name, 1)), 0o644))
		file, findings := Validate(path)
		assert.Equal(t, tc.name, file.Name)
		if tc.want == "" {
			assert.Empty(t, findings)
		} else if assert.Len(t, findings, 1, tc.name) {
			assert.Contains(t, findings[0].Error(), tc.want)
		}
	}
	_, findings := Validate(save(t, strings.Replace(clean, "sorter", "Sorter", 1)))
	require.Len(t, findings, 2)
	assert.Equal(t, `change the name to "sorter"`, findings[1].Fix)
}

func TestValidateFindsTheFolderBehindALinkOrADot(t *testing.T) {
	dir := filepath.Dir(save(t, clean))
	link := filepath.Join(t.TempDir(), "alias")
	require.NoError(t, os.Symlink(dir, link))
	assert.Empty(t, found(t, filepath.Join(link, FileName)))
	t.Chdir(dir)
	assert.Empty(t, found(t, FileName))
	t.Chdir(link)
	assert.Empty(t, found(t, FileName))
}

func TestValidateSaving(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeff" + clean: "1:1 file-bom",
		string(textfile.Encode(clean, textfile.UTF16BE)): "1:1 file-utf16",
		strings.ReplaceAll(clean, "\n", "\r\n"):          "",
		strings.ReplaceAll(clean, "\n", "\r"):            "1:4 file-line-ends",
		strings.ReplaceAll(clean, "---", "--- "):         "1:4 fence-whitespace, 4:4 fence-whitespace",
		"# No frontmatter\n[a](gone.md)\n":               "1:1 frontmatter-missing",
	} {
		assert.Equal(t, want, found(t, save(t, text)), text)
	}
}

func TestValidateBody(t *testing.T) {
	const head = "---\nname: sorter\ndescription: Sorts.\n---\n"
	for body, want := range map[string]string{
		strings.Repeat("x\n", 496):                                      "",
		strings.Repeat("x\n", 497):                                      "501:1 body-length",
		"\n---\ntags: a\n---\n":                                         "6:1 frontmatter-second",
		"Text.\n\n---\nname: other\n---\n":                              "7:1 frontmatter-second",
		"Text.\n\n---\nnote: a rule\n---\n":                             "",
		"```\n---\nname: other\n---\n```\n":                             "",
		"[a](refs/a%20b.md#top) [b](./refs/)\n":                         "",
		"é [a](refs/gone.md) ![b](gone/b.png)\n":                        "5:7 link-missing, 5:26 link-missing",
		"[a](refs/../../other/SKILL.md)\n":                              "5:5 link-missing",
		"[a](https://x.test) [b](#c) [d](/e) [f]({{dir}}/g) [h](...)\n": "",
	} {
		path := save(t, head+body)
		refs := filepath.Join(filepath.Dir(path), "refs")
		require.NoError(t, os.Mkdir(refs, 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(refs, "a b.md"), nil, 0o644))
		assert.Equal(t, want, found(t, path), body)
	}
	_, findings := Validate(save(t, head+strings.Repeat("[a](gone.md)", 5000)))
	assert.Len(t, findings, maxPerRule)
	assert.Contains(t, findings[maxPerRule-1].Message, "not shown")

	var keys strings.Builder
	for i := range 2 * maxPerRule {
		fmt.Fprintf(&keys, "k%d: v\n", i)
	}
	_, findings = Validate(save(t, withFields(keys.String()+"description: D.")))
	assert.Len(t, findings, maxPerRule)
}
