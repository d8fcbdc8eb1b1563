package agent

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/textfile"
)

const minimal = `version: 1
name: mine
command: [mine, "{prompt}"]
wire: chat
skills: {project: [.mine/skills/]}
activate: {tool: skill, input: {name: "{name}"}}
`

func writeFile(t *testing.T, path, text string) string {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o755))
	return path
}

func TestEveryBuiltInPresetIsComplete(t *testing.T) {
	require.Len(t, Names(), 13)
	for _, name := range Names() {
		p, err := Load(name)
		require.NoError(t, err)
		assert.Equal(t, name, p.Name)
		assert.False(t, p.Package == nil || p.Read == nil || p.Write == nil || p.Shell == nil, name)
	}
}

func TestAPresetReadsTheSameHoweverItIsSaved(t *testing.T) {
	text := minimal + "install: {npm: mine, version: 1.10}\nenv: {PORT: 007, EMPTY: }\n"
	path := filepath.Join(t.TempDir(), "mine.yaml")
	want, err := Load(writeFile(t, path, text))
	require.NoError(t, err)
	assert.Equal(t, "1.10", want.Package.Version)
	assert.Equal(t, map[string]string{"PORT": "007", "EMPTY": ""}, want.Env)
	assert.Equal(t, []string{".mine/skills"}, want.Skills.Project)
	for _, saved := range []string{"\uFEFF" + text, strings.ReplaceAll(text, "\n", "\r\n"), string(textfile.Encode(text, textfile.UTF16LE))} {
		got, err := Load(writeFile(t, path, saved))
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestAFaultyPresetIsRefusedWithItsLine(t *testing.T) {
	with := func(old, replacement string) string { return strings.Replace(minimal, old, replacement, 1) }
	for text, want := range map[string]string{
		"":                                                            "a preset needs version",
		"a: [":                                                        "p.yaml:1:",
		with("version: 1", "version: 2"):                              "p.yaml:1:10: this skilltck reads only version 1 of a preset",
		with("wire: chat\n", ""):                                      "a preset needs wire",
		with("wire: chat", "wire: rest"):                              `p.yaml:4:7: wire cannot be "rest"`,
		with("name: mine", "name: ../x"):                              `name cannot be "../x"`,
		with(`"{prompt}"`, "{prompt}"):                                "put it in quotes",
		with(`[mine, "{prompt}"]`, "mine -p"):                         "command must be a list",
		with(`[mine, "{prompt}"]`, "[]"):                              "command names no program",
		with(".mine/skills/", "~/skills"):                             `project cannot hold the path "~/skills"`,
		with("[.mine/skills/]", "[]"):                                 "skills names no folder",
		with(`"{name}"`, "x"):                                         "activate does not say which skill",
		with(`{name: "{name}"}`, "x"):                                 "input must be a mapping",
		minimal + "test_arg: []":                                      "p.yaml:7:1: a preset has the unknown key \"test_arg\"",
		minimal + "files: {../.bashrc: x}":                            `files cannot have the key "../.bashrc"`,
		minimal + "env: {A=B: x}":                                     `env cannot have the key "A=B"`,
		minimal + "trust: [--trust]":                                  `command has no argument "--trust"`,
		minimal + "invoke: /skill":                                    `invoke cannot be "/skill"`,
		minimal + "workspace_files: {/etc/x: y}":                      `workspace_files cannot have the key "/etc/x"`,
		minimal + `resource: {tool: a, input: {skill: "{name}"}}`:     "resource lacks {file}",
		minimal + "install: {npm: a, version: 1, as_of: yesterday}":   "write a date",
		minimal + "mcp: {args: [--mcp]}":                              "mcp does not say where a server is",
		minimal + "env: [A]":                                          "env must be a mapping",
		minimal + "shell: {tool: a, input: {}}":                       "shell lacks {command}",
		minimal + "install: {version: 1}":                             "install must name one package",
		minimal + "install: {npm: --registry=x, version: 1}":          "npm cannot be",
		minimal + "install: {npm: a, version: ^1}":                    "write one exact version",
		minimal + "install: {npm: a, version: 1, needs: {rg: --yes}}": "rg cannot be",
	} {
		_, err := parse("p.yaml", text, requiredKeys)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestLoadTellsANameFromAPath(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "claude", minimal)
	p, err := Load("Claude")
	require.NoError(t, err)
	assert.Equal(t, "claude", p.Name, "a file in a cloned repository does not stand in for a built-in name")
	for name, want := range map[string]string{"claud": "did you mean claude?", "emacs": "name one of claude, cline", "x.yaml": "no preset file x.yaml", "./": "cannot read"} {
		_, err := Load(name)
		assert.ErrorContains(t, err, want)
	}
}

// checkParse holds for any text: it is a usable preset, or has faults that name the file.
func checkParse(t require.TestingT, text string) {
	p, err := parse("p.yaml", text, requiredKeys)
	if err != nil {
		faults, _ := errors.AsType[diag.List](err)
		require.NotEmpty(t, faults)
		require.Equal(t, "p.yaml", faults[0].Location)
		return
	}
	require.NotEmpty(t, p.Command)
	require.NotEmpty(t, slices.Concat(p.Skills.Project, p.Skills.User))
	require.NotEmpty(t, p.Activate.Fill(nil))
}

func TestAnyChangeToAPresetParsesOrIsRefused(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, _ := presetFiles.ReadFile("presets/" + rapid.SampledFrom(Names()).Draw(t, "preset") + ".yaml")
		words := strings.SplitAfter(string(text), " ")
		words[rapid.IntRange(0, len(words)-1).Draw(t, "at")] = rapid.SampledFrom([]string{"", "~ ", "[] ", "{} ", "\n", "1, ", "null #"}).Draw(t, "word")
		checkParse(t, strings.Join(words, ""))
	})
}

func FuzzParse(f *testing.F) {
	f.Add(minimal)
	f.Fuzz(func(t *testing.T, text string) { checkParse(t, text) })
}
