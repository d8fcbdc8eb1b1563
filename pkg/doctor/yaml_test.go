package doctor

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/base/testdir"
	"github.com/skilltck/conformance/internal/base/textfile"
)

func TestIsSkillYAML(t *testing.T) {
	for text, want := range map[string]bool{
		"name: local/x\n":                                true,
		"# c\n---\nname: 'local/x' # c\ntols: [\n":       true,
		"name: no-namespace\nmcpServers:\n  - name: x\n": true,
		"cleveragents:\n  version: 3\nskill:\n  name: x": true,
		"inline_tools: []\nother: 1\n":                   true,
		"name: CI/CD\non: push\njobs: {}\n":              false,
		"name: buf.build/team/api\n":                     false,
		"name: reviewer\ntools: [read]\nmodel: small\n":  false,
		"name: local/x\ninstructions: Sort.\n":           false,
		"skill: sorter\n":                                false,
		"tools:\n  - name: local/x\n":                    false,
		"":                                               false,
	} {
		isSkill, _ := formatOf(text)
		assert.Equal(t, want, isSkill, text)
	}
}

func TestSkillYAMLIsFoundHoweverItIsSaved(t *testing.T) {
	testdir.Enter(t, map[string]string{
		"latin1.yaml": "name: local/x\ndescription: Caf\xe9\n",
		"utf16.yaml":  string(textfile.Encode("name: local/x\r\ndescription: ${WHO}\r\n", textfile.UTF16LE)),
	})
	assert.Equal(t, []string{"latin1.yaml:2 config-encoding", "utf16.yaml:2 config-unset-variable"}, briefs(mustCheck(t, ".").Findings))
	report, err := Check(Options{Paths: []string{"utf16.yaml"}, Env: map[string]string{"WHO": "me"}})
	require.NoError(t, err)
	assert.Empty(t, report.Findings)
}

func TestANamedPackageDocumentIsCheckedAsOne(t *testing.T) {
	const good = "name: sorter\ndescription: Sorts.\ninstructions: Sort.\n"
	files := map[string]string{
		"good.yaml":  good,
		"json.yaml":  "{\n  \"name\": \"a\",\n  \"description\": \"b\",\n  \"instructions\": \"c\"\n}\n",
		"bad.yaml":   good + "safe_mode: 'no'\nresources:\n  ../a: b\n",
		"warn.yaml":  good + "safeMode: false\n",
		"bare.yaml":  "name: sorter\ndescription: Sorts.\nresources: {}\n",
		"tools.yaml": "name: local/x\ntools: []\ninstructions: Sort.\n",
	}
	testdir.Enter(t, files)
	report := mustCheck(t, "good.yaml", "json.yaml", "bad.yaml", "warn.yaml", "bare.yaml", "tools.yaml")
	assert.Equal(t, len(files), report.Files)
	assert.Equal(t, []string{
		"bad.yaml:4 package-safe-mode", "bad.yaml:6 package-resource-path", "warn.yaml:4 package-safe-mode",
		"bare.yaml:1 package-field", "tools.yaml:3 config-unknown-key",
	}, briefs(report.Findings))
	assert.Zero(t, mustCheck(t, ".").Files, "in a folder, such keys may be any agent's settings")
}
