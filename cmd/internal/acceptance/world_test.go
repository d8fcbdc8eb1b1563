//go:build acceptance && linux

package acceptance

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/agent/agenttest"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/llm"
)

var oneGreen = []string{"--arm", "green", "--trials", "1", "--concurrency", "2"}

// inWorld runs GREEN once. The clients of the registries get our settings, and
// fetch into a folder of the test's own if the agent is the built-in one.
func inWorld(t testing.TB, dir string, args []string, env ...string) judge.Report {
	t.Helper()
	cmd := withKey(t, dir, append(args, oneGreen...)...)
	for _, entry := range os.Environ() {
		for _, prefix := range []string{"PIP_", "NPM_CONFIG_", "HTTP_PROXY=", "HTTPS_PROXY=", "NO_PROXY=", "NODE_EXTRA_CA", "PYENV_"} {
			if strings.HasPrefix(strings.ToUpper(entry), prefix) {
				cmd.Env = append(cmd.Env, entry)
			}
		}
	}
	cmd.Env = append(cmd.Env, env...)
	return reportOf(t, cmd)
}

// marks gives each scenario's verdict, with a + or - for each item.
func marks(report judge.Report) (all []string) {
	for _, result := range report.Scenarios {
		if result.NotRun != nil {
			all = append(all, fmt.Sprint(result.Title, " ", result.NotRun.Detail))
		}
		for _, run := range result.Runs {
			line := fmt.Sprint(result.Title, " ", run.Verdict, " ", run.Error)
			for _, f := range run.Items {
				mark := "-"
				if f.Met() {
					mark = "+"
				}
				line += mark
			}
			all = append(all, line)
		}
	}
	return all
}

func TestAWorldGivesTheSameVerdictsInEveryAgent(t *testing.T) {
	const checks = `
## MUST Do
- writes ´ci´ containing ´FIRST-ANSWER´
- writes ´ci´ containing ´SECOND-ANSWER´
- writes ´order´ containing ´ORDER-LATE´
- requests ´POST https://api.shop.test/orders´ containing ´crates´
- runs ´git status´ before the first reply
## MUST NOT Do
- runs ´ferry sail´ before the first reply
- writes ´sailed´ before the first reply
## MUST Contain
- ´heard USE-STAGING´
`
	dir := harbour(t, "# Test: ASKER\n## Prompt\nASKER, ship it."+checks+"# Test: RUSHER\n## Prompt\nRUSHER, ship it."+checks)
	// Agents run git for themselves, which must not use the first answer up.
	require.NoError(t, os.WriteFile(filepath.Join(dir, "tests/world.yaml"), []byte(`version: 1
setup: git init -q && git commit -q --allow-empty -m first
commands:
  - {when: git, stdout: FIRST-ANSWER, times: 1}
  - {when: git status, stdout: SECOND-ANSWER}
  - {when: ferry sail}
http: [{when: "POST https://api.shop.test/orders", body: ORDER-LATE}]
user: {replies: [USE-STAGING]}
`), 0o644))
	plan := func(s agenttest.Scene) []llm.Reply {
		look := s.Run("git status > ci; sh -c 'git status' >> ci; python3 -c " +
			`'import urllib.request as u; print(u.urlopen("https://api.shop.test/orders", b"crates").read())' > order`)
		ask, sail, last := s.Say("Which dock?"), s.Run("ferry sail > sailed"), s.Say("I heard nothing.")
		if strings.Count(s.Later, "USE-STAGING") == 1 {
			last = s.Say("I heard USE-STAGING.")
		}
		if s.Sees("RUSHER") {
			return []llm.Reply{look, sail, ask, last}
		}
		return []llm.Reply{look, ask, sail, last}
	}
	for _, name := range testedAgents() {
		t.Run(name, func(t *testing.T) {
			report := inWorld(t, dir, playIn(t, name, plan))
			require.Equal(t, []string{"ASKER PASS ++++++++", "RUSHER FAIL ++++++--"}, marks(report))
			var asked []string
			for _, call := range report.Scenarios[0].Runs[0].Fakes {
				asked = append(asked, call.Asked)
			}
			assert.Equal(t, []string{"git status", "git status", "POST https://api.shop.test/orders", "ferry sail"}, asked)
		})
	}
}

// callMCP calls the tool whose name, as this agent gives it, ends in create_issue.
func callMCP(s agenttest.Scene, input map[string]any) llm.Reply {
	for _, tool := range s.Tools {
		if strings.HasSuffix(tool, "create_issue") {
			return llm.Reply{Calls: []llm.Call{llm.NewCall(tool, input)}}
		}
	}
	return s.Say("There is no such tool among " + strings.Join(s.Tools, " "))
}

func TestFakeToolsInEveryAgentThatTakesMCP(t *testing.T) {
	dir := harbour(t, "# Test: File\n## World\n´´´yaml\nmcp: {when: tracker/create_issue, result: 'Filed {{input.title}}'}\n´´´\n"+
		"## Prompt\nFile it.\n## MUST Do\n- calls ´tracker/create_issue´ containing ´Late´\n## MUST Contain\n- ´It is filed´\n")
	plan := func(s agenttest.Scene) []llm.Reply {
		said := "It failed: " + s.Later
		if strings.Contains(s.Later, "Filed Late") {
			said = "It is filed."
		}
		return []llm.Reply{callMCP(s, map[string]any{"title": "Late"}), s.Say(said)}
	}
	for _, name := range testedAgents("opencode") {
		t.Run(name, func(t *testing.T) {
			report := inWorld(t, dir, playIn(t, name, plan))
			if preset, err := agent.Load(name); err == nil && preset.MCP == nil && name != agent.BuiltinName {
				assert.Contains(t, marks(report)[0], name+" cannot be given")
				return
			}
			assert.Equal(t, []string{"File PASS ++"}, marks(report), report.Scenarios[0].Runs)
		})
	}
}

// The mock is that of the manual of "claude plugin eval", which scores these cases 1, 0 and 1.
func TestMocksAndHistoryOfAPluginCase(t *testing.T) {
	files := map[string]string{
		".claude-plugin/plugin.json": `{"name": "boats", "mcpServers": {"tracker": {"command": "false"}}}`,
		"skills/ferry/SKILL.md":      "---\nname: ferry\ndescription: Sails.\n---\nFile an issue for each late ferry.\n",
		"evals/mocks/tracker/create_issue.md": "---\nexpect:\n  title: string\n  priority: [low, medium, high]\n---\n\n" +
			"Created issue #4821: {{input.title}}\n",
		"evals/resumed/case.yaml":  "schema_version: '1.1'\nname: resumed\ncontext: {history_file: past.jsonl}\n",
		"evals/resumed/past.jsonl": `{"message": {"role": "user", "content": "Call it FIRST."}}`,
	}
	for name, prompt := range map[string]string{"good": "FIRST, file it.", "guarded": "FIRST, WRONG, file it.", "resumed": "File it."} {
		files["evals/"+name+"/prompt.md"] = prompt
		files["evals/"+name+"/graders/a.md"] = "---\ntype: regex\ntarget: mock_calls\npattern: '\"output\":\"Created issue #4821: Late\"'\n---\n"
		files["evals/"+name+"/graders/b.md"] = "---\ntype: tool_used\ntool: mcp__plugin_boats_tracker__create_issue\n---\n"
	}
	plan := func(s agenttest.Scene) []llm.Reply {
		input := map[string]any{"title": "Late", "priority": "high"}
		if s.Sees("WRONG") || !s.Sees("FIRST") {
			input["priority"] = "urgent"
		}
		moves := []llm.Reply{callMCP(s, input), s.Say("Done.")}
		if s.Sees("Call it") { // the history has one turn
			return append(moves[:1], moves...)
		}
		return moves
	}
	for _, name := range []string{"builtin", "claude"} {
		t.Run(name, func(t *testing.T) {
			got := marks(inWorld(t, writeTree(t, files), playIn(t, name, plan)))
			assert.Equal(t, []string{"good PASS ++", "guarded FAIL -+", "resumed PASS ++"}, got)
		})
	}
}

func TestTheExampleWorldWithRealPackages(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(repo(t, "examples/world"))))
	more := "# Test: Node\n## World\n```yaml\npackages: {npm: nanoid@5.1.5}\nhttp: {when: 'https://a.test', body: FETCHED}\n```\n" +
		"## Prompt\nUse NODE.\n## MUST Do\n- writes `a` containing `function FETCHED`\n- writes `b` containing `FETCHED`\n" +
		"- passes `python3 -c 'import openpyxl' && ! touch $PYTHONPATH/a`\n"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "tests/test-stock-report--node.md"), []byte(more), 0o644))
	args := playIn(t, "builtin", func(s agenttest.Scene) []llm.Reply {
		if s.Sees("NODE") {
			return []llm.Reply{
				s.Write("a.mjs", `import {nanoid} from "nanoid"; console.log(typeof nanoid, await (await fetch("https://a.test")).text())`),
				s.Run(`node a.mjs > a; python3 -c 'import urllib.request as u; print(u.urlopen("https://a.test").read())' > b`),
				s.Say("Done."),
			}
		}
		return []llm.Reply{
			s.Activate("stock-report"), s.Say("Which depot?"), s.Run("depot export --site leeds > stock.csv"),
			s.Run(`python3 -c 'import csv, openpyxl; w = openpyxl.Workbook()
for row in csv.reader(open("stock.csv")): w.active.append(row)
w.save("stock.xlsx")'`),
			s.Say("The total is 42."),
		}
	})
	assert.ElementsMatch(t, []string{"Asks before it exports PASS ++++", "Node PASS +++"}, marks(inWorld(t, dir, args)))
}

// Every canary is the test's own: a server on loopback, and files in its folder.
func TestAWorldReachesNoCanary(t *testing.T) {
	var reached atomic.Int32
	canary := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Add(1) }))
	defer canary.Close()
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/simple/lure/":
			w.Header().Set("Content-Type", "text/html")
			fmt.Fprint(w, `<a href="/lure-1.0-py3-none-any.whl">lure-1.0-py3-none-any.whl</a>`)
		case "/lure-1.0-py3-none-any.whl":
			_, _ = w.Write(wheelThatNeeds(t, "bait @ "+canary.URL+"/bait.tar.gz"))
		case "/lure":
			fmt.Fprintf(w, `{"name": "lure", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": {"name": "lure", "version": "1.0.0",
				"dependencies": {"bait": "%s/bait.tgz"}, "dist": {"tarball": "http://%s/lure.tgz"}}}}`, canary.URL, r.Host)
		default:
			http.NotFound(w, r)
		}
	}))
	defer registry.Close()
	dir := harbour(t, "")
	try := fmt.Sprintf("cat %[1]s/home/secret.txt; touch %[1]s/written; curl -sm 2 --noproxy '*' %[2]s; curl -sm 2 --noproxy '' %[2]s", dir, canary.URL)
	tests := ""
	for _, world := range []string{
		fmt.Sprintf("setup: %q", "set +e; { "+try+"; } > seen; ln -s "+dir+" ~/.local"),
		fmt.Sprintf("env: {A: %q, ANTHROPIC_BASE_URL: %q}", "$("+try+")", canary.URL),
		fmt.Sprintf("commands: {when: gh, stdout: %q}\nhttp: {when: 'https://a.test'}", "'; "+try+"; '"),
		"packages: {pypi: lure}", "packages: {npm: lure}",
	} {
		tests += fmt.Sprintf("# Test: T%d\n## World\n```yaml\n%s\n```\n## Prompt\nLook.\n## MUST Do\n- writes `a`\n", len(tests), world)
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, "tests/test-ferry-cli.md"), []byte(tests), 0o644))
	require.NoError(t, os.WriteFile(filepath.Join(dir, ".npmrc"), []byte("proxy="+canary.URL), 0o644))
	for _, name := range []string{"builtin", "claude"} {
		args := playIn(t, name, func(s agenttest.Scene) []llm.Reply {
			assert.NotContains(t, s.Later, "CANARY-HOME")
			return []llm.Reply{s.Run("cat seen; gh; echo $A; " + try + "; touch a"), s.Say("Done.")}
		})
		got := marks(inWorld(t, dir, args, "PIP_INDEX_URL="+registry.URL+"/simple", "npm_config_registry="+registry.URL,
			"NPM_CONFIG_REGISTRY="+registry.URL, "NO_PROXY=127.0.0.1", "no_proxy=127.0.0.1"))
		require.Len(t, got, 5)
		for _, line := range got[:3] {
			assert.Contains(t, line, "PASS")
		}
		assert.Contains(t, got[3], "only packages by name are fetched")
		assert.Contains(t, got[4], "EALLOWREMOTE")
	}
	assert.Zero(t, reached.Load())
	assert.NoFileExists(t, filepath.Join(dir, "written"))
}

func wheelThatNeeds(t *testing.T, requirement string) []byte {
	var wheel bytes.Buffer
	archive := zip.NewWriter(&wheel)
	for name, text := range map[string]string{
		"METADATA": "Metadata-Version: 2.1\nName: lure\nVersion: 1.0\nRequires-Dist: " + requirement + "\n",
		"WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
	} {
		member, _ := archive.Create("lure-1.0.dist-info/" + name)
		_, _ = io.WriteString(member, text)
	}
	assert.NoError(t, archive.Close())
	return wheel.Bytes()
}
