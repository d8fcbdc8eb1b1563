package gateway

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/skilltck/conformance/internal/agent/agenttest"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
)

// translating starts a proxy whose provider gives the replies in order, and keeps what it is sent.
func translating(t *testing.T, route Route, replies ...llm.Reply) (*Proxy, agenttest.Client, *[]llm.Conversation) {
	sent, model := new([]llm.Conversation), inOrder(replies...)
	route.Provider = llm.ProviderFunc(func(ctx context.Context, c llm.Conversation, opts llm.Options) (llm.Reply, error) {
		*sent = append(*sent, c)
		return model.Reply(ctx, c, opts)
	})
	p := NewProxy(route)
	return p, agenttest.Client{URL: serve(t, p), Format: wire.Messages, Stream: true}, sent
}

func TestOnlyTheEpisodesKeyIsTaken(t *testing.T) {
	own := NewKey()
	p, agent, sent := translating(t, Route{Key: own}, ending, ending)
	for _, tc := range []struct {
		field, value string
		want         int
	}{{"X-Other", own, 401}, {"X-Api-Key", NewKey(), 401}, {"Authorization", "Bearer " + own, 200}, {"X-Goog-Api-Key", own, 200}} {
		status, _ := send(t, agent.URL+"/v1/messages", "{}", tc.field, tc.value)
		assert.Equal(t, tc.want, status, tc.field)
	}
	assert.Len(t, *sent, 2)
	assert.NoError(t, p.Err(), "a stranger cannot end the episode")
}

func TestReasoningGoesBackThoughTheAgentRenamesTheCalls(t *testing.T) {
	signed := calling("a", "b")
	signed.Opaque, signed.Usage = []byte(`"signed"`), llm.Usage{InputTokens: 5}
	var paid llm.Usage
	p, agent, sent := translating(t, Route{Paid: func(u llm.Usage) { paid = paid.Add(u) }}, signed, ending)
	c := opening("Go.", tools...)
	turn := ask(t, agent, c).Message()
	turn.Calls[0].ID, turn.Calls[1].ID = "own.1", "own.2"
	picture := result("own.2", "Two.")
	picture.Media = []llm.Media{{Type: "image/png", Data: []byte("png")}}
	ask(t, agent, then(c, turn, result("own.1", "One."), picture))
	got := (*sent)[1]
	assert.Equal(t, []string{"user Go.", "assistant a00020000a00020001", "tool a00020000 One.", "tool a00020001 Two."}, outline(got))
	assert.Equal(t, signed.Opaque, got.Messages[2].Opaque)
	assert.Equal(t, picture.Media, got.Messages[4].Media)
	assert.Contains(t, outline(session(p).Conversation), "tool b Two. [image/png]")
	p.Close()
	assert.Greater(t, paid.InputTokens, 50, "the second call was not counted, and is paid for by its size")
	assert.Equal(t, signed.Usage, session(p).Usage)
}

func TestAFreeformToolCrossesAsAFunction(t *testing.T) {
	_, agent, sent := translating(t, Route{}, llm.Reply{Calls: []llm.Call{llm.NewCall("patch", map[string]any{"input": "+ new"})}})
	_, answer := send(t, agent.URL+"/v1/responses", `{"tools":[{"type":"custom","name":"patch","format":{"definition":"start: LINE"}},{"type":"web_search"}],
		"input":[{"type":"custom_tool_call","call_id":"x","name":"patch","input":"- old"},{"type":"custom_tool_call_output","call_id":"x","output":"ok"}]}`)
	assert.Contains(t, answer, `"input":"+ new"`)
	assert.Equal(t, []llm.Tool{{Name: "patch", Description: "start: LINE", Schema: []byte(textInput)}}, (*sent)[0].Tools)
	assert.JSONEq(t, `{"input":"- old"}`, (*sent)[0].Messages[0].Calls[0].Arguments)
}

func TestWhatCannotCrossIsAnErrorThatNamesIt(t *testing.T) {
	for want, request := range map[string]string{
		"input_audio":                   `"input":[{"role":"user","content":[{"type":"input_audio"}]}]`,
		"compaction":                    `"input":[{"type":"compaction"}]`,
		"previous_response_id":          `"previous_response_id":"r"`,
		"a call to the tool web_search": `"input":"Go."`,
	} {
		p, agent, _ := translating(t, Route{AllowNetwork: true}, llm.Reply{Calls: []llm.Call{llm.NewCall("web_search", nil)}})
		send(t, agent.URL+"/v1/responses", `{"tools":[{"type":"web_search"}],`+request+`}`)
		assert.ErrorContains(t, p.Err(), want+" cannot be translated")
	}
}

func TestACallThatTheServerDeclinesIsTranslatedFromThenOn(t *testing.T) {
	passed, translated := 0, 0
	p, agent := proxyTo(t, wire.Chat, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		passed++
		w.WriteHeader(http.StatusBadRequest)
	}), Route{Provider: inOrder(calling("a"), ending), Translated: func() { translated++ }})
	c := opening("Go.", tools...)
	assert.Equal(t, "Done.", ask(t, agent, goOn(c, ask(t, agent, c), "One.")).Text)
	p.Close()
	assert.Equal(t, []int{1, 2, 2}, []int{passed, translated, session(p).Calls})
	assert.NoError(t, errors.Join(p.Err(), lastErr(p)))
}

func TestTheUsersTurnsGoIntoEveryLaterRequest(t *testing.T) {
	replies := []string{"Staging.", "Yes.", ""}
	p, agent, sent := translating(t, Route{
		History: []llm.Message{user("Hello."), {Role: llm.Assistant, Text: "Hi."}},
		Ends:    func(call llm.Call) bool { return call.ID == "ask" },
		User: func(context.Context, llm.Conversation) (text string, _ error) {
			text, replies = replies[0], replies[1:]
			return text, nil
		},
	}, llm.Reply{Text: "Where?"}, calling("a"), calling("ask"), ending)
	c := opening("Go.", tools...)
	c = then(c, ask(t, agent, c).Message(), result("a", "One."))
	assert.Equal(t, "Done.", ask(t, agent, c).Text)
	want := []string{
		"user Hello.", "assistant Hi.", "user Go.", "assistant Where?", "user Staging.", "assistant a", "tool a One.",
		"assistant ask", "tool ask The user's reply follows.", "user Yes.",
	}
	assert.Equal(t, want, outline((*sent)[3]))
	assert.Equal(t, append(want[2:], "assistant Done."), outline(session(p).Conversation))
	assert.Equal(t, []int{4, 4}, []int{session(p).Turns, session(p).Calls})

	_, err := agent.Reply(t.Context(), opening("So far: one.", tools...), llm.Options{})
	assert.ErrorContains(t, err, "summarised its history")
	assert.ErrorIs(t, p.Err(), errCompacted)
}

func TestAUserWhoFailsEndsTheProxy(t *testing.T) {
	broken := errors.New("broken")
	p, agent, _ := translating(t, Route{User: func(context.Context, llm.Conversation) (string, error) { return "", broken }}, ending)
	_, _ = agent.Reply(t.Context(), opening("Go.", tools...), llm.Options{})
	assert.ErrorIs(t, p.Err(), broken)
}

func TestTimeSpentOnARateLimitIsAFailure(t *testing.T) {
	ctx, hangUp := context.WithCancel(t.Context())
	p := NewProxy(Route{Provider: llm.ProviderFunc(func(context.Context, llm.Conversation, llm.Options) (llm.Reply, error) {
		hangUp()
		return llm.Reply{}, errors.Join(ctx.Err(), &wire.StatusError{Status: http.StatusTooManyRequests})
	})})
	path, body, _ := wire.Request{Format: wire.Chat, Conversation: opening("Go.", tools...)}.Encode()
	p.ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(ctx, http.MethodPost, path, strings.NewReader(string(body))))
	assert.ErrorContains(t, lastErr(p), "429")
}
