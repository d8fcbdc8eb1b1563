package gateway

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/wire"
)

var (
	tools  = []wire.Tool{{Name: "read"}, {Name: "task"}}
	reads  = wire.Reply{Calls: []wire.Call{wire.NewCall("read", nil)}}
	ending = wire.Reply{Text: "Done."}
)

func serve(t *testing.T, handler http.Handler) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func opening(prompt string, tools ...wire.Tool) wire.Conversation {
	return wire.Conversation{Messages: []wire.Message{{Role: wire.System, Text: "Be brief."}, {Role: wire.User, Text: prompt}}, Tools: tools}
}

// goOn adds a reply and the result of its first call.
func goOn(c wire.Conversation, reply wire.Reply, result string) wire.Conversation {
	call := reply.Calls[0]
	c.Messages = append(c.Messages[:len(c.Messages):len(c.Messages)], reply.Message(), wire.Message{Role: wire.Result, CallID: call.ID, Tool: call.Name, Text: result})
	return c
}

func ask(t *testing.T, model wire.Model, c wire.Conversation) wire.Reply {
	t.Helper()
	reply, err := model.Reply(t.Context(), c)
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
	for _, format := range wire.Formats {
		g := NewScripted(Script{Model: wire.Script(reads, ending), Prompt: "Sort the seeds."})
		agent := wire.Client{URL: serve(t, g), Format: format, Stream: true}
		first := opening("<ask>Sort the\nseeds.</ask>", tools...)

		assert.Equal(t, "ok", ask(t, agent, opening("Title for: Sort the seeds.")).Text, "it has no tools")
		assert.Equal(t, "ok", ask(t, agent, opening("Warm up.", tools...)).Text, "it lacks the prompt")
		reply := ask(t, agent, first)
		assert.Equal(t, reply, ask(t, agent, first), "a retry gets the same answer")
		assert.Equal(t, "ok", ask(t, agent, opening("Look for beans.", tools...)).Text, "a sub-agent runs while a call is open")
		second := goOn(first, reply, "Beans.")
		assert.Equal(t, "Done.", ask(t, agent, second).Text)
		assert.Equal(t, "ok", ask(t, agent, opening("Remember: Sort the seeds.", tools[0])).Text, "it has other tools")

		assert.Len(t, g.Exchanges(), 7)
		main := g.Exchanges().Main()
		require.Len(t, main, 3)
		assert.True(t, main.Sent().Has("Beans."))
		assert.False(t, main[0].Sent().Has("Beans."))
		assert.False(t, main.Sent().Has("Warm up."))
	}
}

func TestAnAgentMayRenameACall(t *testing.T) {
	g := NewScripted(Script{Model: wire.Script(reads, ending)})
	agent := wire.Client{URL: serve(t, g), Format: wire.Chat}
	reply := ask(t, agent, opening("Go.", tools...))
	reply.Calls[0].ID = "its-own"
	assert.Equal(t, "Done.", ask(t, agent, goOn(opening("Go.", tools...), reply, "")).Text)
}

func TestAGatewayEndsAtItsLimits(t *testing.T) {
	broken := wire.ModelFunc(func(context.Context, wire.Conversation) (wire.Reply, error) {
		return wire.Reply{}, errors.New("no more lines")
	})
	for want, script := range map[string]Script{
		"more than 2 times":   {Model: wire.Script(ending), MaxRequests: 2},
		"more than 500 bytes": {Model: wire.Script(ending), MaxBytes: 500},
		"no more lines":       {Model: broken},
	} {
		g := NewScripted(script)
		agent := wire.Client{URL: serve(t, g), Format: wire.Chat}
		var err error
		for range 4 {
			_, err = agent.Reply(t.Context(), opening("Go.", tools...))
		}
		require.ErrorContains(t, err, want)
		<-g.Failed()
		assert.ErrorContains(t, g.Err(), want)
		assert.LessOrEqual(t, len(g.Exchanges()), 2)
	}
}

func TestARequestThatCannotBeReadEndsTheGateway(t *testing.T) {
	for want, c := range map[string][]string{
		"not in the chat format": {"{", "Content-Encoding", "identity"},
		"compressed":             {"{}", "Content-Encoding", "zstd"},
		"more than 32 MiB":       {strings.Repeat(" ", MaxRequestBytes+1), "Content-Encoding", ""},
	} {
		g := NewScripted(Script{Model: wire.Script(ending)})
		request := httptest.NewRequest(http.MethodPost, "/v1/chat/completions", strings.NewReader(c[0]))
		request.Header.Set(c[1], c[2])
		g.ServeHTTP(httptest.NewRecorder(), request)
		assert.ErrorContains(t, g.Err(), want)
	}
}

func TestOtherRequestsAreAnsweredAndNotKept(t *testing.T) {
	g := NewScripted(Script{Model: wire.Script(ending)})
	url := serve(t, g)
	status, _ := send(t, url+"/v1/responses", "", "Upgrade", "websocket")
	assert.Equal(t, http.StatusUpgradeRequired, status)
	status, _ = send(t, url+"/v1/files", "{}")
	assert.Equal(t, http.StatusNotFound, status)
	_, count := send(t, url+"/v1/messages/count_tokens", "12345678")
	assert.JSONEq(t, `{"input_tokens":2,"totalTokens":2}`, count)
	assert.Empty(t, g.Exchanges())
	assert.NoError(t, g.Err())
}

func TestSentSeesThroughEscapes(t *testing.T) {
	const text = "Sow \"é🌱\" if a < b & *c*,\nthen C:\\new"
	for _, written := range []string{
		text,
		"Sow   \"é🌱\" if a < b & *c*, then C:\\new",
		"<d>Sow &quot;é🌱&#34; if a &lt; b &amp; *c*,&#10;then C:\\new</d>",
		`{"d":"Sow \"\u00e9\ud83c\udf31\" if a \u003c b \u0026 *c*,\nthen C:\\new"}`,
		`"{\"d\":\"Sow \\\"é🌱\\\" if a < b & *c*,\\nthen C:\\\\new\"}"`,
		`- Sow "é🌱" if a &lt; b &amp; \*c\*, then C:\\new`,
	} {
		sent := NewSent("Before.", written)
		assert.True(t, sent.Has(text), written)
		assert.False(t, sent.Has(text+"er"), written)
		assert.False(t, sent.Has("Before. Sow"), "a match cannot span two texts")
	}
	sent := NewSent("1|Beans &amp; peas\n2|Leeks\n3|Kale", "Leeks")
	assert.False(t, sent.HasVerbatim("Beans & peas"))
	assert.Equal(t, 2, sent.Count("Leeks"))
	assert.Equal(t, 2, sent.InOrder([]string{"Beans & peas", "Kale", "2|Leeks"}))
	assert.Equal(t, "…s 2|Leeks 3|K…", sent.Around("Leeks", 4))
	assert.Empty(t, sent.Around("Yams", 4))
}
