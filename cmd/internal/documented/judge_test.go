package documented_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/anthropic"
	"github.com/skilltck/conformance/judge/judgetest"
	"github.com/skilltck/conformance/judge/openai"
	"github.com/skilltck/conformance/judge/replay"
	"github.com/skilltck/conformance/llm"
)

const sorter = "---\nname: sorter\ndescription: Sorts seeds.\n---\nUse the sieve.\n"

// inRepository moves the test to a folder with one skill and one scenario.
func inRepository(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "skills/sorter/SKILL.md", sorter)
	write(t, "tests/test-sorter.md", "# Test: Sort\n## Prompt\nHow do I sort?\n## MUST Contain\n- The `sieve`\n")
}

func write(t *testing.T, path, text string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
}

// asJSON is how these tests read a report: the manual shows its JSON, and not its fields.
func asJSON(t *testing.T, value any) string {
	data, err := json.Marshal(value)
	require.NoError(t, err)
	return string(data)
}

func run(t *testing.T, client judge.Client, options judge.Options) (*judge.Report, error) {
	suite, err := judge.Load([]string{"tests"}, judge.LoadOptions{Agent: options.Agent != ""})
	require.NoError(t, err)
	options.Model = judge.Model{Client: client, Name: "model"}
	options.Judge = judge.Model{Client: client, Name: "judge"}
	return judge.Run(t.Context(), suite, options)
}

func TestSkills(t *testing.T) {
	inRepository(t)
	server := judgetest.NewServer(&judgetest.Client{})
	defer server.Close()
	client, err := anthropic.New(anthropic.Config{APIKey: "no-real-key", BaseURL: server.URL})
	require.NoError(t, err)
	judge.Test(t, []string{"tests"}, judge.LoadOptions{}, judge.Options{
		Model: judge.Model{Client: client, Name: "claude-sonnet-5-5"},
		Judge: judge.Model{Client: client, Name: anthropic.DefaultJudge},
	})
}

func TestRecordings(t *testing.T) {
	inRepository(t)
	for _, live := range []judge.Client{&judgetest.Client{}, nil} {
		client, err := replay.New(replay.Config{Dir: "recordings", Name: "mine", Live: live})
		require.NoError(t, err)
		report, err := run(t, client, judge.Options{JudgeMethod: "per-item"})
		require.NoError(t, err)
		assert.Contains(t, asJSON(t, report), `"outcome":"effective"`)
	}
}

// ownClient has the one method of a client.
type ownClient struct{ err error }

func (c ownClient) Complete(_ context.Context, req judge.Request) (judge.Response, error) {
	return judge.Response{Text: req.System + req.Prompt, Stop: judge.StopEnd}, c.err
}

func TestAClientOfOnesOwn(t *testing.T) {
	inRepository(t)
	report, err := run(t, ownClient{}, judge.Options{})
	require.NoError(t, err)
	assert.Contains(t, asJSON(t, report), `Use the sieve.`)

	wrongKey := errors.New("wrong key")
	_, err = run(t, ownClient{&judge.FatalError{Err: wrongKey}}, judge.Options{})
	assert.ErrorIs(t, err, wrongKey)
}

func TestTheAgentOption(t *testing.T) {
	inRepository(t)
	_, err := run(t, ownClient{}, judge.Options{Agent: "no-such-agent"})
	assert.ErrorContains(t, err, "no-such-agent")
}

func TestTheTypesOfBehaviourOutput(t *testing.T) {
	assert.Contains(t, asJSON(t, judge.Matrix{}), `"differences"`)
	assert.Contains(t, asJSON(t, judge.Calibration{}), `"word_overlap"`)
}

// The manual names this method, and not its arguments.
var _ = judge.Gate.Standing

func TestAProviderOfOnesOwn(t *testing.T) {
	var myProvider llm.Provider = llm.ProviderFunc(func(context.Context, llm.Conversation, llm.Options) (llm.Reply, error) {
		return llm.Reply{Text: "Noted.", Stop: llm.StopEnd}, nil
	})
	suite, err := judge.Load([]string{"../../../judge/testdata/logbook"}, judge.LoadOptions{Agent: true})
	require.NoError(t, err)
	model := judge.Model{Provider: myProvider, Name: "my-model"}
	report, err := judge.Run(t.Context(), suite, judge.Options{Model: model, Judge: model, Agent: "builtin", Sandbox: "none"})
	require.NoError(t, err)
	assert.Equal(t, "Noted.", report.Scenarios[0].Runs[0].Response)

	_, err = anthropic.NewProvider(anthropic.Config{})
	require.ErrorContains(t, err, "needs a key")
	_, err = openai.NewProvider(openai.Config{})
	assert.ErrorContains(t, err, "needs a key")
}
