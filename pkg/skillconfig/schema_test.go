package skillconfig

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFaults(t *testing.T) {
	const (
		named  = "name: a/b\n"
		server = named + "mcp_servers:\n- {name: s, "
		inline = named + "inline_tools:\n- {name: t, "
	)
	for _, tc := range []struct{ reason, yaml, want, fix string }{
		{"no text", "", "1:1 error config-empty the skill is empty", "name: namespace/name"},
		{"only a comment", "# soon\n", "1:1 error config-empty the skill is empty", ""},
		{"a list", "- a\n", "1:1 error config-type a skill must be a mapping, but this is a list", ""},
		{"Latin-1", "name: caf\xe9", "1:10 error config-encoding the text is not valid UTF-8", "UTF-8"},
		{"bad YAML", "name: a/b\nname: a/c\n", `2:1 error yaml-duplicate-key the key "name" is repeated; it is first on line 1`, ""},
		{"an empty wrapper", "skill:\n", "1:7 error config-empty skill: the skill is empty", ""},
		{"a key beside the wrapper", "skill: {name: a/b}\ntools: []\n", `2:1 error config-unknown-key the extra key "tools" is not allowed`, "skill, cleveragents"},
		{"only a header", "cleveragents: {version: 3}\n", "1:1 error config-required the required key name is missing", ""},
		{"a slip in a key", named + "descripton: x\n", `2:1 error config-unknown-key the extra key "descripton" is not allowed`, "did you mean description?"},
		{"a capital is not camelCase", named + "Tools: []\n", `2:1 error config-unknown-key the extra key "Tools" is not allowed`, "did you mean tools?"},
		{"a far key", named + "anonymous_tools: []\n", `2:1 error config-unknown-key the extra key "anonymous_tools" is not allowed`, "the nearest is inline_tools"},
		{"both spellings", named + "inline_tools: []\ninlineTools: []\n", `3:1 error config-duplicate "inlineTools" is a second spelling of the key inline_tools`, ""},
		{"a blank name", "name: ' '\n", "1:7 error config-required name: must not be empty", ""},
		{"a name that is a list", "name: [a/b]\n", "1:7 error config-type name: must be text, but is a list", ""},
		{"capitals", "name: A/B\n", `1:7 error config-name name: "A/B" is not of the form namespace/name`, "did you mean a/b?"},
		{"no namespace", "name: b\n", `1:7 error config-name name: "b" is not of the form namespace/name`, "did you mean local/b?"},
		{"a line end in a name", "name: |\n  a/b\n", `1:7 error config-name name: "a/b\n" is not of the form namespace/name`, "one slash"},
		{"a bare reference", named + "tools: [a/c]\n", "2:9 error config-type tools[0]: must be a mapping, but is a string", `"name: …"`},
		{"a forgotten dash", named + "tools: {name: a/c}\n", "2:8 error config-type tools: must be a list, but is a mapping", `"- "`},
		{"yes is no boolean", named + "tools: [{name: a/c, writes: yes}]\n", "2:29 error config-type tools[0].writes: must be a boolean, but is a string", ""},
		{"a repeated tool", named + "tools:\n- name: a/c\n- name: a/c\n", "4:3 warning config-duplicate tools[1]: the entry on line 3 has this name too", ""},
		{"another source", inline + "source: mcp, code: x}", `3:21 error config-value inline_tools[0].source: must be custom for an inline tool, but is "mcp"`, ""},
		{"a schema that is text", inline + "source: custom, code: x, input_schema: x}", "3:52 error config-type inline_tools[0].input_schema: must be a mapping, but is a string", ""},
		{"no transport", server + "command: c}", "3:3 error config-required mcp_servers[0]: the required key transport is missing", ""},
		{"another client's word", server + "transport: http}", `3:24 error config-value mcp_servers[0].transport: "http" is not a transport`, "did you mean streamable-http?"},
		{"stdio with no command", server + "transport: stdio}", "3:3 error config-required mcp_servers[0]: the required key command is missing", ""},
		{"sse with no url", server + "transport: sse}", "3:3 error config-required mcp_servers[0]: the required key url is missing", ""},
		{"a url with no scheme", server + "transport: sse, url: example.com}", "3:34 error config-value mcp_servers[0].url: must be an http or https address", ""},
		{"an unset url is only a warning", server + "transport: sse, url: '${U}/${U}'}", "3:34 warning config-unset-variable mcp_servers[0].url: U is not set, so ${U} stays as written", "set U"},
		{"a shell's default", server + "transport: stdio, command: '${C:-npx}'}", "3:40 warning config-unset-variable mcp_servers[0].command: only ${NAME} is replaced, so ${NAME:-default} and ${env:NAME} stay as written", ""},
		{"a shell's assignment", server + "transport: stdio, command: c, env: {KEY=hunter2}}", `3:49 error config-name mcp_servers[0].env: a name holds "=", ":" or a space`, "NAME: value"},
		{"a key of the other transport", server + "transport: stdio, command: c, url: u}", "3:48 warning config-unused-key mcp_servers[0].url: the stdio transport does not use it", ""},
		{"~ is YAML's null", server + "transport: stdio, command: c, args: [~]}", "3:50 error config-type mcp_servers[0].args[0]: must be text, but is an empty value", "quotes"},
		{"a slash in a server's name", named + "mcp_servers: [{name: s/t, transport: stdio, command: c}]", `2:22 error config-name mcp_servers[0].name: "s/t" holds a slash or a space`, ""},
		{"a repeated server", server + "transport: stdio, command: c}\n- {name: s, transport: stdio, command: d}", "4:3 error config-duplicate mcp_servers[1]: the entry on line 3 has this name too", ""},
		{"a variable that is not text", named + "description: ${BYTES}", "2:14 error config-encoding description: the value of BYTES is not valid UTF-8", ""},
	} {
		t.Run(tc.reason, func(t *testing.T) {
			_, faults := parse("", []byte(tc.yaml), map[string]string{"BYTES": "\xff"})
			require.Len(t, faults, 1)
			f := faults[0]
			assert.Equal(t, tc.want, fmt.Sprintf("%d:%d %s %s %s", f.Line, f.Column, f.Severity, f.Rule, f.Message))
			assert.Contains(t, f.Fix, tc.fix)
		})
	}
}

func TestAllFaultsComeAtOnceInLineOrder(t *testing.T) {
	_, faults := parse("", []byte("includes: [{name: X}]\ntools: [{}]\nname: Y\ncolour: red\n"), nil)
	var sources []string
	for _, fault := range faults {
		sources = append(sources, fault.Source)
	}
	assert.Equal(t, []string{"includes: [{name: X}]", "tools: [{}]", "name: Y", "colour: red"}, sources)
}

func TestFaultsShowNoSecret(t *testing.T) {
	_, faults := parse("", []byte(`name: ${SECRET}
mcp_servers:
  - {name: a, transport: "${SECRET}", env: {KEY: hunter2}}
  - name: b
    transport: stdio
    command: c
    env: [KEY=hunter2]
    headers:
      Authorization: hunter2 ${UNSET}
`), map[string]string{"SECRET": "hunter2"})
	require.Len(t, faults, 5)
	for _, fault := range faults {
		assert.NotContains(t, fault.Error()+fault.Source, "hunter2")
	}
}

func TestVariables(t *testing.T) {
	env := Environ([]string{"A=x\ntools: [1]", "B=${A}", "EMPTY=", "C=a=b"})
	for written, want := range map[string]string{
		"${A}":            "x\ntools: [1]",
		"${B}":            "${A}",
		"${C}":            "a=b",
		"<${EMPTY}>":      "<>",
		"$A ${} ${1} ${A": "$A ${} ${1} ${A",
	} {
		config, warnings, err := Parse([]byte("name: a/b\ndescription: '"+written+"'"), env)
		require.NoError(t, err)
		assert.Empty(t, warnings)
		assert.Equal(t, want, config.Description)
	}
	t.Setenv("ONLY_IN_THE_PROCESS", "x")
	config, _, err := Parse([]byte("name: a/b\ndescription: ${ONLY_IN_THE_PROCESS}"), nil)
	require.NoError(t, err)
	assert.True(t, strings.HasPrefix(config.Description, "${"))
}

func TestToolFilterAllows(t *testing.T) {
	assert.True(t, (*ToolFilter)(nil).Allows("a"))
	assert.True(t, (&ToolFilter{Exclude: []string{"b"}}).Allows("a"))
	assert.False(t, (&ToolFilter{Include: []string{"b"}}).Allows("a"))
	assert.False(t, (&ToolFilter{Include: []string{"a"}, Exclude: []string{"a"}}).Allows("a"))
}
