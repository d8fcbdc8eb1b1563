package gateway

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/agent/agenttest"
	"github.com/skilltck/conformance/internal/provider"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
)

const key = "canary-key-0123456789"

// proxyTo starts a server of one format and a proxy to it, and returns the proxy as an agent reaches it.
func proxyTo(t *testing.T, format wire.Format, server http.Handler, route Route) (*Proxy, agenttest.Client) {
	t.Helper()
	connect := provider.OpenAI
	if format == wire.Messages {
		connect = provider.Anthropic
	}
	service, err := connect(serve(t, server)+"/v1?team=a", "", "X-Api-Key: "+key+"\nAnthropic-Beta: ours")
	require.NoError(t, err)
	route.Upstream, route.Model = service.Upstream(format), "chosen"
	p := NewProxy(route)
	return p, agenttest.Client{URL: serve(t, p), Format: format, Stream: true}
}

func texts(c llm.Conversation) (all []string) {
	for _, m := range c.Messages {
		all = append(all, m.Text)
	}
	return all
}

func TestAProxyKeepsEachMessageOnce(t *testing.T) {
	reads, ending := reads, ending
	reads.Usage, ending.Usage = llm.Usage{InputTokens: 10, OutputTokens: 1}, llm.Usage{InputTokens: 20, OutputTokens: 2}
	for _, format := range formats {
		for _, stream := range []bool{false, true} {
			p, agent := proxyTo(t, format, Serve(agenttest.Script(reads, reads, ending)), Route{})
			agent.Stream = stream
			ask(t, agent, opening("A title, please."))
			c := opening("Go.", tools...)
			c = goOn(c, ask(t, agent, c), "One.")
			c = goOn(c, ask(t, agent, c), "Two.")
			assert.Equal(t, "Done.", ask(t, agent, c).Text)
			p.Close()

			got := session(p)
			assert.Equal(t, append(c.Messages, ending.Message()), got.Conversation.Messages)
			assert.Len(t, got.Conversation.Tools, 2)
			assert.Equal(t, []any{3, 4, llm.Usage{InputTokens: 50, OutputTokens: 5}, llm.StopEnd}, []any{got.Turns, got.Calls, got.Usage, got.Last.Stop})
			assert.NoError(t, errors.Join(lastErr(p), p.Err()))
		}
	}
}

// The server numbers the calls of each conversation afresh, so all three have the same ID.
func TestEachSubagentsCallsAndResultsAreKeptOnceAndApart(t *testing.T) {
	var shown []string
	allow := func(call Call, _ int) error {
		shown = append(shown, fmt.Sprint(call.Main, " ", call.Messages[len(call.Messages)-1].CallID))
		return nil
	}
	p, agent := proxyTo(t, wire.Chat, Serve(agenttest.Script(calling("a"), ending)), Route{Allow: allow})
	start := func(task, result string) llm.Conversation {
		c := then(opening("In /work.", tools...), user(task))
		return goOn(c, ask(t, agent, c), result)
	}
	main, beans, peas := start("main", "Both looked."), start("beans", "Six."), start("peas", "Two.")
	ask(t, agent, beans)
	ask(t, agent, beans) // a retry
	peas.Tools = nil     // it asks for a summary
	ask(t, agent, peas)
	ask(t, agent, main)
	p.Close()

	c := session(p).Conversation
	c.Messages = slices.DeleteFunc(c.Messages, func(m llm.Message) bool { return m.Role == llm.User || m.Delegated && m.Role == llm.System })
	assert.Equal(t, []string{
		"assistant a", "assistant a#7", "assistant a#11", "tool a#7 Six.", "tool a#11 Two.", "tool a Both looked.", "assistant Done.",
	}, outline(c))
	for _, m := range c.Messages {
		assert.Equal(t, strings.Contains(fmt.Sprint(m), "#"), m.Delegated, m)
	}
	assert.Equal(t, []string{"false a#7", "false a#7", "false a#11", "true a"}, shown[3:])
	assert.Equal(t, 2, session(p).Turns)
}

func TestASubagentWhoseTaskIsRewrittenKeepsItsResults(t *testing.T) {
	p, agent := proxyTo(t, wire.Chat, Serve(inOrder(calling("a"), calling("b"), ending)), Route{})
	ask(t, agent, opening("main", tools...))
	reply := ask(t, agent, opening("sub, at noon", tools...))
	ask(t, agent, goOn(opening("sub", tools...), reply, "Six."))
	assert.Contains(t, outline(session(p).Conversation), "tool b#5 Six.")
}

func TestASummaryFollowsWhatItReplaces(t *testing.T) {
	p, agent := proxyTo(t, wire.Chat, Serve(agenttest.Script(reads, ending)), Route{})
	c := opening("Go.", tools...)
	c = goOn(c, ask(t, agent, c), "One.")
	c.Tools = nil
	ask(t, agent, c)
	ask(t, agent, opening("So far: one.", tools...))
	assert.Equal(t, []string{"Be brief.", "Go.", "", "One.", "So far: one.", ""}, texts(session(p).Conversation))
}

func TestTheProviderGetsOnlyWhatIsAllowed(t *testing.T) {
	const request = `{"model":"dear","Model":"dear","n":9,"mcp_servers":[{}],"tool_choice":{"type":"web_search"},
		"tools":[{"name":"a"},{"type":"web_search_20250305"},{"type":"bash_20250124"},{"type":"shell","environment":{"type":"container_auto"}}],
		"input":[{"type":"additional_tools","tools":[{"type":"namespace","tools":[{"type":"function"},{"type":"mcp"}]}]}]}`
	var got *http.Request
	var body []byte
	server := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		got = r
		body, _ = io.ReadAll(r.Body)
		_, _ = io.WriteString(w, `{"output":[]}`)
	})
	_, agent := proxyTo(t, wire.Responses, server, Route{})
	send(t, agent.URL+"/other/responses?beta=true&model=dear", request, "Authorization", "Bearer dummy", "Openai-Project", "other", "Anthropic-Beta", "theirs")
	assert.JSONEq(t, `{"model":"chosen","tools":[{"name":"a"},{"type":"bash_20250124"}],
		"input":[{"type":"additional_tools","tools":[{"type":"namespace","tools":[{"type":"function"}]}]}]}`, string(body))
	assert.Equal(t, "/v1/responses?team=a&beta=true", got.URL.String())
	assert.Equal(t, []string{key, "theirs,ours", "", ""},
		[]string{got.Header.Get("X-Api-Key"), got.Header.Get("Anthropic-Beta"), got.Header.Get("Authorization"), got.Header.Get("Openai-Project")})

	got = nil
	status, _ := send(t, agent.URL+"/v1/files", "{}")
	assert.Equal(t, http.StatusNotFound, status)
	const remote = `{"input":[{"role":"user","content":["Look.",{"type":"input_image","image_url":"https://example.invalid/a"}]}]}`
	_, answer := send(t, agent.URL+"/v1/responses", remote)
	assert.Contains(t, answer, "--allow-network")
	assert.Nil(t, got)

	_, agent = proxyTo(t, wire.Responses, server, Route{AllowNetwork: true})
	send(t, agent.URL+"/v1/responses", request)
	assert.Contains(t, string(body), "web_search_20250305")
	assert.NotContains(t, string(body), "dear")
}

func TestAllowEndsTheProxyAndFirstIsNoTurn(t *testing.T) {
	enough := errors.New("enough")
	p, agent := proxyTo(t, wire.Messages, Serve(agenttest.Script(reads)), Route{
		First: func(llm.Conversation) (llm.Reply, bool) { return llm.Reply{Text: "Ours.", Calls: reads.Calls}, true },
		Allow: func(_ Call, turns int) error { return map[int]error{1: enough}[turns] },
	})
	c := opening("Go.", tools...)
	c = goOn(c, ask(t, agent, c), "Skill.")
	c = goOn(c, ask(t, agent, c), "Last.")
	_, err := agent.Reply(t.Context(), c, llm.Options{})
	require.ErrorContains(t, err, "enough")
	p.Close()
	got := session(p)
	assert.Equal(t, []string{"Be brief.", "Go.", "Ours.", "Skill.", "", "Last."}, texts(got.Conversation))
	assert.Equal(t, []any{1, 1, enough, nil}, []any{got.Turns, got.Calls, p.Err(), lastErr(p)})
}

func TestAProvidersFailureIsKeptApartAndHidesTheKey(t *testing.T) {
	answer := func(status int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			_, _ = io.WriteString(w, body)
		}
	}
	for _, c := range []struct {
		server http.HandlerFunc
		want   string
		fatal  bool
	}{
		{answer(401, `{"error":{"message":"Bad key `+key+`"}}`), "401 Unauthorized: Bad key [redacted] (check the API key)", true},
		{answer(529, "Busy "+key), "529: Busy [redacted]", false},
		{answer(200, `data: {"error":{"message":"Lost `+key+`"}}`), "Lost [redacted]", false},
		{answer(200, "event: error\ndata: {\"error\":{\"type\":\"insufficient_quota\"}}\n\n"), "check the account's credit", true},
		{answer(200, `{"error":{"type":"overloaded_error"}}`), "overloaded_error", false},
		{answer(200, `{}`), "not in the chat format", false},
		{func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "9") }, "broke off", false},
		{answer(200, `data: {"choices":[{"delta":{"content":"Half"}}]}`), "broke off", false},
		{func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, "cannot reach", false},
	} {
		p, agent := proxyTo(t, wire.Chat, c.server, Route{})
		_, err := agent.Reply(t.Context(), opening("Go.", tools...), llm.Options{})
		require.Error(t, err)
		assert.NotContains(t, err.Error(), key)
		p.Close()
		assert.ErrorContains(t, lastErr(p), c.want)
		assert.Equal(t, c.fatal, p.Err() != nil, c.want)
	}
}

func TestARetryThatIsAnsweredClearsTheFailure(t *testing.T) {
	calls := 0
	flaky := llm.ProviderFunc(func(context.Context, llm.Conversation, llm.Options) (llm.Reply, error) {
		if calls++; calls == 1 {
			return llm.Reply{}, &wire.StatusError{Status: 429, Message: "Slow down"}
		}
		return ending, nil
	})
	p, agent := proxyTo(t, wire.Chat, Serve(flaky), Route{})
	_, err := agent.Reply(t.Context(), opening("Go.", tools...), llm.Options{})
	require.ErrorContains(t, err, "429")
	ask(t, agent, opening("Go.", tools...))
	p.Close()
	assert.NoError(t, lastErr(p))
	assert.Equal(t, []string{"Be brief.", "Go.", "Done."}, texts(session(p).Conversation))
}

func TestAReplyThatMayNotBeWholeEndsTheProxyAndHidesTheKey(t *testing.T) {
	p, agent := proxyTo(t, wire.Chat, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"choices":[{"message":{"content":"Use %s"},"finish_reason":"abort"}]}`, key)
	}), Route{})
	assert.Equal(t, "Use [redacted]", ask(t, agent, opening("Go.", tools...)).Text)
	p.Close()
	assert.ErrorContains(t, p.Err(), `for the reason "abort"`)
}

func TestAReplyIsPassedOnAndCountedBeforeItsStreamCloses(t *testing.T) {
	server := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		whole := httptest.NewRecorder()
		Serve(agenttest.Script(ending)).ServeHTTP(whole, r)
		_, _ = w.Write(whole.Body.Bytes())
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	p, agent := proxyTo(t, wire.Messages, server, Route{})
	path, body, _ := wire.Request{Format: wire.Messages, Stream: true, Conversation: opening("Go.", tools...)}.Encode()
	response, err := http.Post(agent.URL+path, "application/json", strings.NewReader(string(body)))
	require.NoError(t, err)
	defer response.Body.Close()
	lines := bufio.NewScanner(response.Body)
	for lines.Text() != `data: {"type":"message_stop"}` {
		require.True(t, lines.Scan())
	}
	assert.Equal(t, "Done.", session(p).Last.Text)
	p.Close()
	assert.Equal(t, 1, session(p).Turns)
	assert.NoError(t, lastErr(p))
}

func session(p *Proxy) llm.Session {
	seen, _ := p.Session()
	return seen
}

func lastErr(p *Proxy) error {
	_, err := p.Session()
	return err
}
