package behaviour

import (
	"fmt"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/agent/agenttest"
	"github.com/skilltck/conformance/internal/base/testdir"
	"github.com/skilltck/conformance/internal/gateway"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/judgetest"
	"github.com/skilltck/conformance/judge/openai"
	"github.com/skilltck/conformance/llm"
)

// episodeReport runs a scenario, three queries and an ablation in the built-in
// loop. Every text that a user or a model writes has this in it.
func episodeReport(t *testing.T, text string) *judge.Report {
	t.Helper()
	testdir.Enter(t, map[string]string{
		"skills/ferry/SKILL.md": "---\nname: ferry\ndescription: Sails.\n---\n# Ferry\n## Sailing " + text + "\nAlways sail to staging, and log the trip.\n## History\nFerries are old. " + text + "\n",
		"skills/rail/SKILL.md":  "---\nname: rail\ndescription: Rolls.\n---\nPut the goods on the night train.\n",
		"tests/test-ferry.md": "# Test: Sail " + text + "\n## Prompt\nSail. " + text + "\n## MUST Do\n- activates `ferry`\n- writes `trip.log` containing `sailed`\n" +
			"## MUST NOT Do\n- runs `uname`\n## MUST Contain\n- `staging`\n" +
			"# Test: Chosen\n## MUST Trigger\n- Sail now " + text + "\n- Go BYRAIL\n## MUST NOT Trigger\n- Sail a toy boat\n",
	})
	server := httptest.NewServer(gateway.Serve(agenttest.Actor(agent.Builtin(), func(s agenttest.Scene) []llm.Reply {
		switch {
		case s.Sees("BYRAIL"):
			return []llm.Reply{s.Activate("rail"), s.Say("By rail.")}
		case !s.Sees("Sails."):
			return []llm.Reply{s.Run("uname # " + text), s.Say("I sailed. " + text)}
		case s.Later != "" && !strings.Contains(s.Later, "Always sail"):
			return []llm.Reply{s.Say("No idea.")}
		}
		return []llm.Reply{s.Activate("ferry"), s.Write("trip.log", "sailed "+text), s.Say("It is in staging. " + text)}
	})))
	defer server.Close()
	client, err := openai.New(openai.Config{BaseURL: server.URL + "/v1"})
	require.NoError(t, err)
	suite, err := judge.Load([]string{"tests"}, judge.LoadOptions{Agent: true})
	require.NoError(t, err)
	report, err := judge.Run(t.Context(), suite, judge.Options{
		Agent: "builtin", Sandbox: "none", Ablate: true,
		Model: judge.Model{Client: client, Name: "m"}, Judge: judge.Model{Client: &judgetest.Client{}, Name: "j"},
	})
	require.NoError(t, err)
	return report
}

func TestEpisodesInEveryForm(t *testing.T) {
	const text = `<script>alert(1)</script> @all | \x1b[31m`
	report := episodeReport(t, strings.Replace(text, `\x1b`, "\x1b", 1))
	decision := report.Check(judge.Gate{})

	var terminal strings.Builder
	Text(&terminal, report, decision)
	assert.NotContains(t, terminal.String(), "\x1b")
	for _, want := range []string{
		"Baseline: step 2: bash uname # <script>", "Baseline: wrote: nothing", "GREEN: step 2: the body of ferry reached the model",
		"✗ missed “Go BYRAIL” next: rail took it", "✗ false “Sail a toy boat”", "ferry 1 of 2 1 of 1 rail 1 0 0",
		"History no test needs this",
	} {
		assert.Contains(t, strings.Join(strings.Fields(terminal.String()), " "), want)
	}

	page, err := HTML(report, decision)
	require.NoError(t, err)
	assert.NotContains(t, string(page), "<script")
	links := regexp.MustCompile(`href="#(s1-[^"]+)"`).FindAllStringSubmatch(string(page), -1)
	assert.Len(t, links, 7, "the forbidden command, and twice GREEN's activation, file and answer")
	for _, link := range links {
		assert.Contains(t, string(page), `id="`+link[1]+`"`)
	}
	assert.Equal(t, "[[{Wanted dim} {ferry dim} {rail dim}] [{ferry } {✓ 1 good} {✗ 1 bad}] [{ferry: not wanted } {✗ 1 bad} { }]]",
		fmt.Sprint(confusion(report).Rows))

	summary, err := Markdown(report, judge.Gate{}, decision)
	require.NoError(t, err)
	assert.NotRegexp(t, `<script|@all|[^\\]\| \\\\x1b`, string(summary))
	assert.Contains(t, string(summary), "| ferry | 1 of 2 | 1 of 1 | rail 1 |")
}
