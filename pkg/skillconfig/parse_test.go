package skillconfig

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/textfile"
)

const sample = "testdata/v1/full.yaml"

var sampleConfig = Config{
	Name:        "dev:garden/planner",
	Description: "Plans the beds.",
	Tools: []ToolRef{
		{Name: "builtin/read_file"},
		{Name: "builtin/shell_execute", Description: "Runs the planner.", Writes: new(false), Checkpointable: new(true)},
	},
	InlineTools: []InlineTool{{
		Name: "count_seeds", Description: "Counts seeds.", Source: "custom", Code: "return len(seeds)\n", Writes: true,
		InputSchema: map[string]any{"type": "object", "required": []any{"bed"}, "additionalProperties": false,
			"properties": map[string]any{"bed": map[string]any{"maxLength": json.Number("20"), "multipleOf": json.Number("0.5"), "default": "north"}}},
	}},
	Includes: []Include{{Name: "garden/weather", Description: "For frost dates."}},
	MCPServers: []MCPServer{
		{
			Name: "seeds", Transport: Stdio, Command: "seed-server", Args: []string{"--port", "007"},
			Env:        map[string]string{"seedToken": "t0ken", "EMPTY": ""},
			ToolFilter: &ToolFilter{Include: []string{"find", "order"}, Exclude: []string{"order"}},
		},
		{Name: "soil", Transport: StreamableHTTP, URL: "https://soil.example.com/mcp", Headers: map[string]string{"Authorization": "Bearer t0ken"}},
	},
	AgentSkillFolders: []SkillFolder{{Path: "./pruning", Name: "prune"}},
}

var sampleEnv = map[string]string{"TOKEN": "t0ken", "BED": "north"}

func TestLoadReadsEveryField(t *testing.T) {
	got, warnings, err := Load(sample, sampleEnv)
	require.NoError(t, err)
	assert.Empty(t, warnings)
	want := sampleConfig
	want.Dir = filepath.Dir(sample)
	assert.Equal(t, &want, got)
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	data, err := os.ReadFile(sample)
	require.NoError(t, err)
	crlf := strings.ReplaceAll(string(data), "\n", "\r\n")
	for _, encoding := range []textfile.Encoding{textfile.UTF8, textfile.UTF8BOM, textfile.UTF16LE, textfile.UTF16BE} {
		got, _, err := Parse(textfile.Encode(crlf, encoding), sampleEnv)
		require.NoError(t, err)
		assert.Equal(t, &sampleConfig, got)
	}
}

func TestTheExamplesHaveNoFaults(t *testing.T) {
	paths, err := filepath.Glob("../../examples/skills/*.yaml")
	require.NoError(t, err)
	require.Len(t, paths, 5)
	for _, path := range paths {
		_, checked := LoadAll([]string{path}, nil)
		assert.Empty(t, checked)
	}
}

func TestLoadSaysWhyAFileCannotBeRead(t *testing.T) {
	dir := t.TempDir()
	large := filepath.Join(dir, "large.yaml")
	require.NoError(t, os.WriteFile(large, make([]byte, maxFileSize+1), 0o644))
	for path, want := range map[string]string{
		filepath.Join(dir, "absent.yaml"): "file not found",
		dir:                               "not a file",
		large:                             "larger than 4 MiB",
		"nul\x00.yaml":                    "cannot read the file: invalid argument",
	} {
		config, _, err := Load(path, nil)
		assert.Nil(t, config)
		var faults diag.List
		require.ErrorAs(t, err, &faults)
		assert.Equal(t, path, faults[0].Location)
		assert.Contains(t, faults[0].Message, want)
	}
}

func TestLimits(t *testing.T) {
	_, _, err := Parse(make([]byte, maxFileSize+1), nil)
	assert.ErrorContains(t, err, "larger than 4 MiB")

	bomb := "name: a/b\ndescription: " + strings.Repeat("${A}", 100_000)
	_, _, err = Parse([]byte(bomb), map[string]string{"A": strings.Repeat("a", 1<<20)})
	assert.EqualError(t, err, "line 2:14: description: variables add more than 16 MiB of text (fix: use fewer or shorter variables)")

	_, warnings, err := Parse([]byte("name: a/b\ntools:\n"+strings.Repeat("- {name: a/b}\n", 500)+strings.Repeat("- 1\n", 500)), nil)
	assert.Len(t, warnings, 100)
	assert.Len(t, err, 100, "a flood of warnings hides no error")
}

func FuzzParse(f *testing.F) {
	paths, err := filepath.Glob("../../examples/skills/*.yaml")
	require.NoError(f, err)
	for _, path := range append(paths, sample) {
		data, err := os.ReadFile(path)
		require.NoError(f, err)
		f.Add(data)
	}
	f.Add([]byte("name: a/b\ninline_tools: [{name: a, source: custom, code: x, input_schema: {a: 1.0, b: 1e30, c: 1e19, d: 2001-01-01, e: ~, f: -0.0}}]"))
	f.Fuzz(func(t *testing.T, data []byte) {
		config, _, err := Parse(data, nil)
		if err != nil {
			for _, fault := range err.(diag.List) { //nolint:errorlint // the type itself is the promise
				require.True(t, fault.Line > 0 && fault.Rule != "" && fault.Fix != "", "%#v", fault)
			}
			return
		}
		requireRoundTrip(t, config)
	})
}

func requireRoundTrip(t require.TestingT, config *Config) {
	dump, err := config.Dump()
	require.NoError(t, err)
	again, _, err := Parse(dump, nil)
	require.NoError(t, err, "%s", dump)
	require.Equal(t, config, again, "%s", dump)
}

func TestADumpParsesBack(t *testing.T) { requireRoundTrip(t, &sampleConfig) }
