package gateway

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
)

// inOrder gives one reply to each call.
func inOrder(replies ...llm.Reply) llm.Provider {
	var calls atomic.Int32
	return llm.ProviderFunc(func(context.Context, llm.Conversation, llm.Options) (llm.Reply, error) {
		return replies[calls.Add(1)-1], nil
	})
}

func calling(ids ...string) (reply llm.Reply) {
	for _, id := range ids {
		reply.Calls = append(reply.Calls, llm.Call{ID: id, Name: tools[0].Name, Arguments: `{"path":"` + id + `"}`})
	}
	return reply
}

func user(text string) llm.Message { return llm.Message{Role: llm.User, Text: text} }

func result(id, text string) llm.Message {
	return llm.Message{Role: llm.Result, CallID: id, Text: text}
}

func then(c llm.Conversation, more ...llm.Message) llm.Conversation {
	c.Messages = slices.Concat(c.Messages, more)
	return c
}

// outline gives the messages after the system's, with the IDs of calls and results.
func outline(c llm.Conversation) (lines []string) {
	for _, m := range c.Messages[1:] {
		line := fmt.Sprint(m.Role, " ", m.CallID)
		for _, call := range m.Calls {
			line += call.ID
		}
		lines = append(lines, strings.Join(strings.Fields(line+" "+m.Text), " "))
	}
	return lines
}

func TestACallIsKeptThoughItsStreamBroke(t *testing.T) {
	start := opening("Go.", tools...)
	for why, tc := range map[string]struct {
		next llm.Conversation
		want []string
	}{
		"the agent asks again": {start, []string{"user Go.", "assistant a", "assistant Done."}},
		"the agent goes on":    {then(start, calling("a").Message(), result("a", "Ran.")), []string{"user Go.", "assistant a", "tool a Ran.", "assistant Done."}},
	} {
		for format, end := range map[wire.Format]string{wire.Messages: "event: message_delta", wire.Responses: "event: response.completed"} {
			first := calling("a")
			first.Usage.InputTokens = 7
			model := Serve(inOrder(first, ending))
			var broke atomic.Bool
			p, agent := proxyTo(t, format, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				whole := httptest.NewRecorder()
				model.ServeHTTP(whole, r)
				body := whole.Body.String()
				if !broke.Swap(true) {
					body, _, _ = strings.Cut(body, end)
				}
				fmt.Fprint(w, body)
			}), Route{})
			_, err := agent.Reply(t.Context(), start, llm.Options{})
			require.ErrorContains(t, err, "broke off")
			ask(t, agent, tc.next)
			p.Close()
			assert.Equal(t, tc.want, outline(session(p).Conversation), why)
			assert.NoError(t, lastErr(p))
			assert.Equal(t, format == wire.Messages, session(p).Usage.InputTokens == 7, "only Messages counts at the start")
		}
	}
}

func TestAReplyThatTheAgentHadContinuedIsOneTurn(t *testing.T) {
	cut := llm.Reply{Text: "Use su", Stop: llm.StopTruncated}
	p, agent := proxyTo(t, wire.Messages, Serve(inOrder(cut, cut, llm.Reply{Text: "do, then."})), Route{})
	c := opening("Go.", tools...)
	ask(t, agent, c)
	c = then(c, ask(t, agent, c).Message(), user("Resume.")) // the same request, with a higher limit
	ask(t, agent, c)
	p.Close()
	got := session(p)
	assert.Equal(t, []string{"user Go.", "assistant Use sudo, then."}, outline(got.Conversation))
	assert.Equal(t, []any{1, "Use sudo, then.", llm.StopEnd}, []any{got.Turns, got.Last.Text, got.Last.Stop})
}

func TestASummaryIsNoTurnAndEachResultKeepsItsCall(t *testing.T) {
	p, agent := proxyTo(t, wire.Messages, Serve(inOrder(calling("a"), calling("b"), llm.Reply{Text: "Summary."}, calling("c"), ending)), Route{})
	c := opening("Go.", tools...)
	c = then(c, ask(t, agent, c).Message(), result("a", "One."))
	tail := []llm.Message{ask(t, agent, c).Message(), result("b", "Two.")}
	ask(t, agent, then(then(c, tail...), user("Sum up.")))
	c = then(opening("So far: Summary.", tools...), tail...)
	ask(t, agent, then(c, ask(t, agent, c).Message(), result("c", "Three.")))
	p.Close()
	assert.Equal(t, []string{
		"user Go.", "assistant a", "tool a One.", "assistant b", "tool b Two.", "user Sum up.", "assistant c", "tool c Three.", "assistant Done.",
	}, outline(session(p).Conversation))
	assert.Equal(t, 4, session(p).Turns)
}

func TestASubagentsRateLimitIsTheEpisodesFailureUntilItIsAnswered(t *testing.T) {
	var busy atomic.Bool
	p, agent := proxyTo(t, wire.Chat, Serve(llm.ProviderFunc(func(context.Context, llm.Conversation, llm.Options) (llm.Reply, error) {
		if busy.Load() {
			return llm.Reply{}, &wire.StatusError{Status: http.StatusTooManyRequests}
		}
		return calling("a"), nil
	})), Route{})
	ask(t, agent, opening("main", tools...))
	busy.Store(true)
	_, _ = agent.Reply(t.Context(), opening("sub", tools[:1]...), llm.Options{})
	assert.ErrorContains(t, lastErr(p), "429")
	busy.Store(false)
	ask(t, agent, opening("sub", tools[:1]...))
	assert.NoError(t, lastErr(p))
}

func TestASummaryOfEarlierTurnsLeavesNoTrace(t *testing.T) {
	asked := 0
	p, agent, _ := translating(t, Route{User: func(context.Context, llm.Conversation) (string, error) {
		asked++
		return "", nil
	}}, calling("a"), calling("b"), llm.Reply{Text: "Summary."}, ending)
	c := opening("Go.", tools...)
	c = then(c, ask(t, agent, c).Message(), result("a", "One."))
	tail := []llm.Message{ask(t, agent, c).Message(), result("b", "Two.")}
	ask(t, agent, then(c, user("Sum up.")))
	ask(t, agent, then(opening("So far: Summary.", tools...), tail...))
	assert.Equal(t, []string{"user Go.", "assistant a", "tool a One.", "assistant b", "tool b Two.", "assistant Done."}, outline(session(p).Conversation))
	assert.Equal(t, []int{3, 1}, []int{session(p).Turns, asked})
}
