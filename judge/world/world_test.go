package world

import (
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/yamldoc"
)

const whole = `version: 1
requires: [git]
packages: {pypi: [openpyxl==3.1.5, "httpx[http2]>=0.27,<1"], npm: [docx@9.5.1, "@scope/name@^1.2"]}
skills: [writing-plans]
env: {GH_REPO: acme/shop, RETRIES: 010}
setup: git init -q
commands:
  - {when: gh pr checks, stdout: lint fail, stderr: slow, exit: 1, times: 1}
http:
  - when: GET https://api.shop.test/orders/*
    status: 201
    headers: {Link: next}
    body: {state: a<b}
mcp:
  - when: tracker/create_issue
    description: Files an issue.
    input: {type: object}
    result: "Created #7"
    files: {a: b}
    error: true
    expect: {title: string}
user: {replies: [Staging., yes], persona: You run the shop.}
history: [{user: Hello, agent: Hi}]
`

var wholeWorld = World{
	Requires: []string{"git"},
	Packages: Packages{
		PyPI: []string{"openpyxl==3.1.5", "httpx[http2]>=0.27,<1"}, NPM: []string{"docx@9.5.1", "@scope/name@^1.2"},
	},
	Skills:   []string{"writing-plans"},
	Env:      map[string]string{"GH_REPO": "acme/shop", "RETRIES": "010"},
	Setup:    []string{"git init -q"},
	Commands: []Command{{When: "gh pr checks", Stdout: "lint fail", Stderr: "slow", Exit: 1, Times: 1}},
	HTTP: []Endpoint{{
		When: "GET https://api.shop.test/orders/*", Status: 201, Headers: map[string]string{"Link": "next"},
		Body: `{"state":"a<b"}`,
	}},
	MCP: []Tool{{
		When: "tracker/create_issue", Description: "Files an issue.", Input: json.RawMessage(`{"type":"object"}`),
		Result: "Created #7", Files: map[string]string{"a": "b"}, Error: true, Expect: map[string]any{"title": "string"},
	}},
	User:    User{Replies: []string{"Staging.", "yes"}, Persona: "You run the shop."},
	History: []Exchange{{User: "Hello", Agent: "Hi"}},
}

func readFile(t *testing.T, text string) (World, error) {
	t.Helper()
	file := filepath.Join(t.TempDir(), FileName)
	require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
	return Source{File: file}.Read()
}

func TestEveryKeyIsRead(t *testing.T) {
	for _, text := range []string{whole, "\ufeff\r\n" + strings.ReplaceAll(whole, "\n", "\r\n")} {
		w, err := readFile(t, text)
		require.NoError(t, err)
		assert.Equal(t, wholeWorld, w)
	}
	assert.NoError(t, wholeWorld.Check())
	needAgent := []string{"requires", "packages", "skills", "env", "setup", "commands", "http", "mcp"}
	assert.Equal(t, needAgent, wholeWorld.NeedsAgent())
	assert.True(t, World{Env: map[string]string{}}.IsZero())
}

func TestAFileMustExistAndGiveItsVersion(t *testing.T) {
	_, err := readFile(t, "setup: ls\n")
	assert.ErrorContains(t, err, "no version")
	_, err = Source{File: filepath.Join(t.TempDir(), FileName)}.Read()
	assert.ErrorContains(t, err, FileName)
}

func TestAWrongWorldIsRefusedWithItsLineAndFix(t *testing.T) {
	for text, want := range map[string]string{
		"comands: []":                                  "did you mean commands?",
		"version: 2":                                   "only version 1",
		"requires: [/bin/git]":                         "without its folder",
		"requires: ['']":                               "missing or empty",
		"skills: [../tug]":                             "cannot have",
		"skills: [tugg]":                               "file does not exist",
		"env: {A B: c}":                                "letters, digits",
		"env: {PATH: .}":                               "sandbox depends",
		"env: {LD_PRELOAD: a}":                         "sandbox depends",
		"env: {https_proxy: a}":                        "sandbox depends",
		`env: {A: "\0"}`:                               "NUL",
		"packages: {pip: [a]}":                         "pypi",
		"packages: {pypi: [./a]}":                      "never fetched",
		"packages: {pypi: [-rlist]}":                   "never fetched",
		"packages: {pypi: [a.whl]}":                    "never fetched",
		"packages: {pypi: ['a.tar.gz[x]']}":            "never fetched",
		"packages: {pypi: ['a @ https://b.test/a']}":   "never fetched",
		"packages: {npm: [user/repo]}":                 "never fetched",
		"packages: {npm: ['a@file:b']}":                "never fetched",
		"packages: {npm: [a@..]}":                      "never fetched",
		"packages: {npm: [a@b.tgz]}":                   "never fetched",
		"commands: [gh]":                               "must be a mapping",
		"commands: [{stdout: a}]":                      `no "when"`,
		"commands: [{when: a | b}]":                    "not one program",
		"commands: [{when: ./deploy.sh}]":              "plain name",
		"commands: [{when: cd a}]":                     "part of the shell",
		"commands: [{when: gh, exit: 256}]":            "from 0 to 255",
		"commands: [{when: gh, times: 0}]":             "from 1 to",
		"http: [{when: GET /orders}]":                  "not a method and a URL",
		"http: [{when: 'GET http://localhost:80/a'}]":  "are not seen",
		"http: [{when: 'GET http://a.test/%zz'}]":      "invalid URL escape",
		"mcp: [{when: create_issue}]":                  "server and a tool",
		"mcp: [{when: a/b, error: yes}]":               "true or false",
		"mcp: [{when: a/b, input: {title: string}}]":   "Schema of an object",
		"mcp: [{when: a/b, input: {x-mcp-header: a}}]": "from headers",
		"mcp: [{when: a/b, expect: {a: {b: c}}}]":      "with a dot",
		"mcp: [{when: a/b, expect: {a: /(/}}]":         "pattern is not valid",
		"history: [{user: Hello}]":                     `"agent"`,
		"a: b: c":                                      "",

		"env: {A: " + strings.Repeat("a", maxEnv) + "}":       "larger than",
		"setup: [" + strings.Repeat("a,", maxEntries+1) + "]": "more than 500",
	} {
		source := Source{File: "test.md", Line: 10, FindSkill: func(string) error { return os.ErrNotExist }}
		_, err := source.Parse("\n" + text)
		var faults diag.List
		require.ErrorAs(t, err, &faults, text)
		all := ""
		for _, fault := range faults {
			assert.Equal(t, 12, fault.Line, text)
			assert.NotEmpty(t, fault.Fix, text)
			all += fault.Message + fault.Fix
		}
		assert.Contains(t, all, want, text)
	}
	_, err := Source{}.Parse(strings.Repeat(" ", maxSize+1))
	assert.ErrorContains(t, err, "larger than")
}

func TestAWorldFromGoHasTheSameRules(t *testing.T) {
	assert.NoError(t, World{}.Check())
	assert.ErrorContains(t, World{Packages: Packages{NPM: []string{"https://a.test/b"}}}.Check(), "never fetched")
	assert.Error(t, World{MCP: []Tool{{When: "a/b", Input: json.RawMessage("{")}}}.Check())
}

func TestAScenariosOwnWorldAddsToTheSharedOne(t *testing.T) {
	own, err := Source{}.Parse(`
requires: [git, jq]
packages: {pypi: OpenPyXL==3.0, npm: docx@8}
env: {RETRIES: 1}
setup: touch a
commands: {when: gh}
user: {replies: No., persona: You are new.}`)
	require.NoError(t, err)
	w := wholeWorld.With(own)
	assert.Equal(t, []string{"git", "jq"}, w.Requires)
	assert.Equal(t, []string{"httpx[http2]>=0.27,<1", "OpenPyXL==3.0"}, w.Packages.PyPI)
	assert.Equal(t, []string{"@scope/name@^1.2", "docx@8"}, w.Packages.NPM)
	assert.Equal(t, map[string]string{"GH_REPO": "acme/shop", "RETRIES": "1"}, w.Env)
	assert.Equal(t, []string{"git init -q", "touch a"}, w.Setup)
	assert.Equal(t, []Command{{When: "gh"}, wholeWorld.Commands[0]}, w.Commands)
	assert.Equal(t, User{Replies: []string{"No.", "Staging.", "yes"}, Persona: "You are new."}, w.User)
	assert.Equal(t, "010", wholeWorld.Env["RETRIES"])
	assert.Equal(t, wholeWorld, wholeWorld.With(World{}))
}

func TestRequestsMatchAsPeopleMeanThem(t *testing.T) {
	for _, c := range []struct {
		pattern, request string
		want             bool
	}{
		{"GET https://a.test/orders/*", "GET https://a.test/orders/7/items?page=2", true},
		{"GET https://a.test/orders/*", "GET https://a.test/orders", false},
		{"GET https://a.test/orders", "GET https://A.test:443/orders/", true},
		{"GET https://a.test/orders", "GET https://a.test/orders/7", false},
		{"GET https://a.test/orders", "POST https://a.test/orders", false},
		{"GET https://a.test/orders", "GET http://a.test/orders", false},
		{"https://*.test", "PUT https://a.test/", true},
		{"https://*.test/*", "GET https://other.example/a.test/b", false},
		{"get https://a.test/s?q=la*&n=1", "GET https://a.test/s?n=1&x=2&q=late", true},
		{"GET https://a.test/s?q=late", "GET https://a.test/s?q=soon", false},
	} {
		pattern, err := ParseRequest(c.pattern)
		require.NoError(t, err)
		method, address, _ := strings.Cut(c.request, " ")
		u, err := url.Parse(address)
		require.NoError(t, err)
		assert.Equal(t, c.want, pattern.Matches(method, u), c)
	}
}

func TestAToolFillsInAndGuardsItsInput(t *testing.T) {
	const input = `{"id":7,"t":"{{input.id}}","ok":true,"a":[{"b":"c"}],"o":{}}`
	tool := Tool{Result: "{{input.t}} {{input.a.0.b}}{{input.no}} {{file:f/{input.id}.json}}"}
	_, err := tool.Answer(input)
	require.ErrorContains(t, err, "f/7.json")
	tool.Files = map[string]string{"f/7.json": "seven"}
	answer, err := tool.Answer(input)
	require.NoError(t, err)
	assert.Equal(t, "{{input.id}} c seven", answer)

	for _, expect := range []map[string]any{
		{"id": "number", "t": "string", "ok": "boolean", "a": "array", "o": "object"},
		{"id": 7, "a.0.b": []string{"c", "d"}, "t": "/^{{in/", "ok": true},
	} {
		assert.Empty(t, Tool{Expect: expect}.Violation(input))
	}
	for _, expect := range []map[string]any{{"id": "string"}, {"id": 8}, {"t": "/^in/"}, {"id": []int{1}}, {"no": "string"}} {
		assert.Contains(t, Tool{Expect: expect}.Violation(input), "should be", expect)
	}
}

func TestTheSchemaAgreesWithTheReader(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile("../../docs/world.schema.json")
	require.NoError(t, err)
	validate := func(text string) error {
		root, faults := yamldoc.Parse(text)
		require.Empty(t, faults)
		return schema.Validate(root.Value())
	}
	require.NoError(t, validate(whole))
	assert.Len(t, schema.Properties, len(wholeWorld.Keys())+1)
	for _, wrong := range []string{"comands: []", "commands: [{stdout: a}]", "http: [{when: /a}]", "packages: {npm: [a/b]}"} {
		assert.Error(t, validate("version: 1\n"+wrong), wrong)
	}
}

func TestAnyTextSurvivesWritingAndReading(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text")
		w := World{Commands: []Command{{When: "gh", Stdout: text}}, User: User{Persona: text}}
		written, err := yamldoc.Marshal(w)
		require.NoError(t, err)
		read, err := Source{}.Parse(string(written))
		require.NoError(t, err)
		assert.Equal(t, w, read)
	})
}

func FuzzParse(f *testing.F) {
	f.Add(whole)
	f.Fuzz(func(t *testing.T, text string) {
		if w, err := (Source{}).Parse(text); err == nil {
			assert.NoError(t, w.Check())
		}
	})
}
