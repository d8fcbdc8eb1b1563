package gateway

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/agent/agenttest"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
)

var (
	formats = []wire.Format{wire.Messages, wire.Responses, wire.Chat}
	tools   = []llm.Tool{{Name: "read"}, {Name: "task"}}
	reads   = llm.Reply{Calls: []llm.Call{llm.NewCall("read", nil)}}
	ending  = llm.Reply{Text: "Done."}
)

func serve(t *testing.T, handler http.Handler) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func opening(prompt string, tools ...llm.Tool) llm.Conversation {
	return llm.Conversation{Messages: []llm.Message{{Role: llm.System, Text: "Be brief."}, {Role: llm.User, Text: prompt}}, Tools: tools}
}

// goOn adds a reply and the result of its first call.
func goOn(c llm.Conversation, reply llm.Reply, result string) llm.Conversation {
	call := reply.Calls[0]
	c.Messages = append(c.Messages[:len(c.Messages):len(c.Messages)], reply.Message(), llm.Message{Role: llm.Result, CallID: call.ID, Tool: call.Name, Text: result})
	return c
}

func ask(t *testing.T, model llm.Provider, c llm.Conversation) llm.Reply {
	t.Helper()
	reply, err := model.Reply(t.Context(), c, llm.Options{})
	require.NoError(t, err)
	return reply
}

func send(t *testing.T, url, body string, header ...string) (int, string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body))
	require.NoError(t, err)
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(answer)
}

func TestSideCallsDoNotMoveTheScriptOn(t *testing.T) {
	for _, format := range formats {
		g := NewScripted(Script{Turn: turns(reads, ending), Prompt: "Sort the seeds."})
		agent := agenttest.Client{URL: serve(t, g), Format: format, Stream: true}
		first := opening("<ask>Sort the\nseeds.</ask>", tools...)

		assert.Equal(t, "ok", ask(t, agent, opening("Title for: Sort the seeds.")).Text, "it has no tools")
		assert.Equal(t, "ok", ask(t, agent, opening("Warm up.", tools...)).Text, "it lacks the prompt")
		reply := ask(t, agent, first)
		assert.Equal(t, reply, ask(t, agent, first), "a retry gets the same answer")
		assert.Equal(t, "ok", ask(t, agent, opening("Look for beans.", tools...)).Text, "a sub-agent runs while a call is open")
		second := goOn(first, reply, "Beans.")
		assert.Equal(t, "Done.", ask(t, agent, second).Text)
		assert.Equal(t, "ok", ask(t, agent, opening("Remember: Sort the seeds.", tools[0])).Text, "it has other tools")

		main, others := g.Calls()
		assert.Len(t, others, 5)
		require.Len(t, main, 2)
		assert.NotContains(t, string(main[0].Body), "Beans.")
		assert.Contains(t, string(main[1].Body), "Beans.")
	}
}

func TestAnAgentMayRenameACall(t *testing.T) {
	g := NewScripted(Script{Turn: turns(reads, ending)})
	agent := agenttest.Client{URL: serve(t, g), Format: wire.Chat}
	reply := ask(t, agent, opening("Go.", tools...))
	reply.Calls[0].ID = "its-own"
	assert.Equal(t, "Done.", ask(t, agent, goOn(opening("Go.", tools...), reply, "")).Text)
}

func TestAGatewayEndsAtItsLimits(t *testing.T) {
	for want, script := range map[string]Script{
		"more than 2 times":   {Turn: turns(ending), MaxRequests: 2},
		"more than 500 bytes": {Turn: turns(ending), MaxBytes: 500},
	} {
		g := NewScripted(script)
		agent := agenttest.Client{URL: serve(t, g), Format: wire.Chat}
		var err error
		for range 4 {
			_, err = agent.Reply(t.Context(), opening("Go.", tools...), llm.Options{})
		}
		require.ErrorContains(t, err, want)
		assert.ErrorContains(t, g.Err(), want)
		main, others := g.Calls()
		assert.LessOrEqual(t, len(main)+len(others), 2)
	}
}

func TestARequestThatCannotBeReadEndsTheGateway(t *testing.T) {
	for want, c := range map[string][]string{
		"not in the chat format": {"{", "Content-Encoding", "identity"},
		"compressed":             {"{}", "Content-Encoding", "zstd"},
		"more than 32 MiB":       {strings.Repeat(" ", maxRequestBytes+1), "Content-Encoding", ""},
	} {
		g := NewScripted(Script{Turn: turns(ending)})
		request := httptest.NewRequest(http.MethodPost, "/v1/chat/completions", strings.NewReader(c[0]))
		request.Header.Set(c[1], c[2])
		g.ServeHTTP(httptest.NewRecorder(), request)
		assert.ErrorContains(t, g.Err(), want)
	}
}

func TestOtherRequestsAreAnsweredAndNotKept(t *testing.T) {
	g := NewScripted(Script{Turn: turns(ending)})
	url := serve(t, g)
	status, _ := send(t, url+"/v1/responses", "", "Upgrade", "websocket")
	assert.Equal(t, http.StatusUpgradeRequired, status)
	status, _ = send(t, url+"/v1/files", "{}")
	assert.Equal(t, http.StatusNotFound, status)
	_, count := send(t, url+"/v1/messages/count_tokens", "12345678")
	assert.JSONEq(t, `{"input_tokens":2,"totalTokens":2}`, count)
	main, others := g.Calls()
	assert.Empty(t, append(main, others...))
	assert.NoError(t, g.Err())
}

func turns(replies ...llm.Reply) func(int, llm.Conversation) (llm.Reply, bool) {
	return func(number int, _ llm.Conversation) (llm.Reply, bool) {
		if number >= len(replies) {
			return llm.Reply{}, false
		}
		return replies[number], true
	}
}

func TestAScriptIsPlayedInGeminisFormat(t *testing.T) {
	url := serve(t, NewScripted(Script{Turn: turns(reads, ending)})) + "/v1beta/models/g:streamGenerateContent"
	const start = `{"tools":[{"functionDeclarations":[{"name":"read"}]}],"contents":[{"parts":[{"text":"Go."}]}`
	_, answer := send(t, url, start+"]}")
	assert.Contains(t, answer, `"functionCall":{"args":{},"id":"c00010001","name":"read"}`)
	_, answer = send(t, url, start+`,{"role":"model","parts":[{"functionCall":{"name":"read"}}]},
		{"parts":[{"functionResponse":{"name":"read"}}]}]}`)
	assert.Contains(t, answer, "Done.")
}
