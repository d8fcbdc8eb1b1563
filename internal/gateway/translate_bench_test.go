package gateway

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/skilltck/conformance/internal/provider"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
)

// BenchmarkTranslation sends a call of 200 KB through the gateway to a server on
// loopback. What translation adds is the distance from the row that is passed on.
func BenchmarkTranslation(b *testing.B) {
	c := llm.Conversation{Tools: tools, Messages: []llm.Message{{Role: llm.User, Text: "Go."}}}
	for i := range 50 {
		call := llm.Call{ID: fmt.Sprint("c", i), Name: "read", Arguments: `{"path":"a.txt"}`}
		c.Messages = append(c.Messages, llm.Message{Role: llm.Assistant, Calls: []llm.Call{call}},
			llm.Message{Role: llm.Result, CallID: call.ID, Text: strings.Repeat("The \"ferry\" sails from the north dock.\n", 92)})
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		wire.WriteReply(w, wire.Request{Format: wire.FormatOf(r.URL.Path)}, llm.Reply{Text: "Done."})
	}))
	defer server.Close()
	providers := map[wire.Format]*provider.HTTP{}
	providers[wire.Messages], _ = provider.Anthropic(server.URL, key, "")
	providers[wire.Chat], _ = provider.OpenAI(server.URL+"/chat/completions", key, "")
	providers[wire.Responses], _ = provider.OpenAI(server.URL+"/responses", key, "")
	for _, from := range formats {
		path, body, _ := wire.Request{Format: from, Conversation: c}.Encode()
		for _, to := range formats {
			name := fmt.Sprint(from, "/to-", to)
			if from == to {
				name = fmt.Sprint(from, "/passed-on")
			}
			b.Run(name, func(b *testing.B) {
				b.SetBytes(int64(len(body)))
				for b.Loop() {
					proxy := NewProxy(Route{Upstream: providers[to].Upstream(from), Provider: providers[to]})
					w := httptest.NewRecorder()
					proxy.ServeHTTP(w, httptest.NewRequest(http.MethodPost, path, strings.NewReader(string(body))))
					if w.Code != http.StatusOK || !json.Valid(w.Body.Bytes()) {
						b.Fatal(w.Body)
					}
				}
			})
		}
	}
}
