package openai_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/judgetest"
	"github.com/skilltck/conformance/judge/openai"
	"github.com/skilltck/conformance/llm"
)

func Example() {
	server := judgetest.NewServer(&judgetest.Client{}) // in place of, say, http://localhost:11434
	defer server.Close()
	client, err := openai.New(openai.Config{BaseURL: server.URL + "/v1"})
	if err != nil {
		panic(err)
	}
	resp, err := client.Complete(context.Background(), judge.Request{Model: "qwen3", Prompt: "Why?", MaxTokens: 100})
	fmt.Println(resp.Text, resp.Stop, err)
	// Output: I do not know. end <nil>
}

func TestTheTokenLimitGetsTheNameThatTheServerTakes(t *testing.T) {
	for model, want := range map[string]int{"behind-a-gateway": 3, "o3": 2} {
		bodies := make(chan string, 10)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			if bodies <- string(body); !strings.Contains(string(body), `"max_completion_tokens":9`) {
				http.Error(w, `{"error":{"message":"Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."}}`, http.StatusBadRequest)
				return
			}
			fmt.Fprint(w, `{"choices":[{"message":{"refusal":"No."},"finish_reason":"stop"}]}`)
		}))
		client, err := openai.New(openai.Config{BaseURL: server.URL})
		require.NoError(t, err)
		for range 2 {
			resp, err := client.Complete(t.Context(), judge.Request{Model: model, Prompt: "p", MaxTokens: 9})
			require.NoError(t, err)
			assert.Equal(t, llm.StopRefused, resp.Stop)
		}
		server.Close()
		assert.Len(t, bodies, want, model)
	}
}

func TestAJudgeRunsColdWhereItCan(t *testing.T) {
	for model, want := range map[string][]bool{"warm-only": {true, false, false}, "any": {true, true}, "o3": {false, false}, "gpt-5": {false, false}} {
		cold := make(chan bool, 10)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			isCold := strings.Contains(string(body), `"temperature":0.01`)
			if cold <- isCold; isCold && model == "warm-only" {
				http.Error(w, "Unsupported value: 'temperature'", http.StatusBadRequest)
				return
			}
			fmt.Fprint(w, `{"choices":[{"message":{"content":"x"}}]}`)
		}))
		client, err := openai.New(openai.Config{BaseURL: server.URL})
		require.NoError(t, err)
		for range 2 {
			_, err = client.Complete(t.Context(), judge.Request{Model: model, Prompt: "p", Schema: []byte("{}"), MaxTokens: 9})
			require.NoError(t, err)
		}
		server.Close()
		require.Len(t, cold, len(want), model)
		for _, isCold := range want {
			assert.Equal(t, isCold, <-cold, model)
		}
	}
}

func TestNewRefuses(t *testing.T) {
	_, err := openai.New(openai.Config{})
	assert.ErrorContains(t, err, "OPENAI_API_KEY")
	_, err = openai.New(openai.Config{BaseURL: "localhost"})
	assert.ErrorContains(t, err, "base URL")
}
