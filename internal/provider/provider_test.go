package provider

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
)

const key = "sk-not-a-real-key"

func post(ctx context.Context, t *testing.T, url, key string) (string, error) {
	t.Helper()
	address, err := parseAddress(url, key, "")
	require.NoError(t, err)
	address.Default("X-Api-Key", key)
	p := newHTTP(address, nil)
	body, err := p.post(ctx, address.URL(""), []byte("\"question\"\n"))
	return string(body), err
}

func serve(t *testing.T, handle func(w http.ResponseWriter, r *http.Request, call int32)) (url string, calls *atomic.Int32) {
	calls = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, calls.Add(1)) }))
	t.Cleanup(server.Close)
	return server.URL, calls
}

func TestRefusals(t *testing.T) {
	for _, tc := range []struct {
		status       int
		header, body string
		calls        int32
		fatal        bool
		want         string
	}{
		{429, "", `{"error":{"message":"slow down"}}`, 8, false, "429 Too Many Requests: slow down"},
		{529, "", `{"error":"overloaded"}`, 8, false, "answered 529: overloaded"},
		{408, "", "", 8, false, "408 Request Timeout"},
		{503, "X-Should-Retry: false", "<p>down\nnow", 1, false, "<p>down now"},
		{429, "Retry-After: 3600", "", 1, false, "a wait of 1h0m0s, and the limit is 1m0s"},
		{400, "", `{"message":"prompt too long"}`, 1, false, "prompt too long"},
		{400, "", `{"detail":"invalid model ID"}`, 1, true, "check the model's name"},
		{404, "", "", 1, true, "check the model's name"},
		{401, "", `{"error":{"message":"bad key ` + key + `"}}`, 1, true, "bad key [redacted] (check the API key)"},
		{429, "", `{"error":{"code":"insufficient_quota"}}`, 1, true, "check the account's credit"},
		{307, "Location: /elsewhere", "", 1, true, "check the base URL"},
		{200, "", strings.Repeat("x", maxBody+1), 1, false, "sent more than 8 MiB"},
	} {
		url, calls := serve(t, func(w http.ResponseWriter, _ *http.Request, _ int32) {
			w.Header().Set("Retry-After", "0")
			if name, value, ok := strings.Cut(tc.header, ": "); ok {
				w.Header().Set(name, value)
			}
			w.WriteHeader(tc.status)
			_, _ = io.WriteString(w, tc.body)
		})
		_, err := post(t.Context(), t, url, key)
		require.ErrorContains(t, err, tc.want)
		assert.Equal(t, tc.calls, calls.Load(), tc.want)
		assert.Equal(t, tc.fatal, errors.As(err, new(*llm.FatalError)), tc.want)
	}
}

func TestAMissingKeyIsNamed(t *testing.T) {
	url, _ := serve(t, func(w http.ResponseWriter, _ *http.Request, _ int32) { w.WriteHeader(http.StatusUnauthorized) })
	_, err := post(t.Context(), t, url, "")
	assert.ErrorContains(t, err, "no API key is set")
}

func TestAReplyThatBreaksOffIsAskedForAgain(t *testing.T) {
	url, _ := serve(t, func(w http.ResponseWriter, r *http.Request, call int32) {
		if call == 1 {
			w.Header().Set("Content-Length", "100")
			w.Header().Set("Retry-After", "0")
		}
		_, _ = io.Copy(w, r.Body)
	})
	body, err := post(t.Context(), t, url, key)
	require.NoError(t, err)
	assert.JSONEq(t, `"question"`, body)
}

func TestAServerThatIsNotThereIsFatal(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	_, err := post(t.Context(), t, strings.Replace(server.URL, "http:", "https:", 1), key)
	assert.ErrorAs(t, err, new(*llm.FatalError))
	assert.ErrorContains(t, err, "is the server running")
	assert.True(t, cannotConnect(&net.OpError{Op: "dial"}))
	assert.False(t, cannotConnect(&net.OpError{Op: "read"}))
}

func TestCancellingEndsTheRetries(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	url, calls := serve(t, func(w http.ResponseWriter, _ *http.Request, _ int32) {
		cancel()
		w.WriteHeader(http.StatusTooManyRequests)
	})
	_, err := post(ctx, t, url, key)
	assert.ErrorIs(t, err, context.Canceled)
	assert.EqualValues(t, 1, calls.Load())
}

func TestTheWaitThatAServiceAsksFor(t *testing.T) {
	wait := func(name, value string) time.Duration {
		wait, _ := askedWait(http.Header{name: {value}}, wire.ReadError(429, []byte(`{"details":[{"retryDelay": "1.5s"}]}`)))
		return wait
	}
	assert.Equal(t, 7*time.Second, wait("Retry-After", "7"))
	assert.Equal(t, 250*time.Millisecond, wait("Retry-After-Ms", "250"))
	assert.Equal(t, 1500*time.Millisecond, wait("Other", ""))
	assert.InDelta(t, time.Hour, wait("Retry-After", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)), float64(time.Minute))
	_, asked := askedWait(http.Header{"Retry-After": {"-1"}}, nil)
	assert.False(t, asked)
	assert.InDelta(t, 450*time.Millisecond, backoff(0), float64(75*time.Millisecond))
	assert.InDelta(t, 1750*time.Millisecond, backoff(2), float64(250*time.Millisecond))
}

func TestAReplyToARealAgentHasToBeWholeToo(t *testing.T) {
	p, err := OpenAI("http://localhost/v1", key, "")
	require.NoError(t, err)
	for reason, whole := range map[string]bool{
		"stop": true, "tool_calls": true, "length": true, // the gateway reports this one itself
		"model_length": false, "abort": false, "content_filter: RECITATION": false,
	} {
		stream := `data: {"choices":[{"delta":{"content":"\"finish_reason\":\"x\""},"finish_reason":null}]}` + "\n\n" +
			`data: {"choices":[{"finish_reason":"` + reason + `"}]}`
		response, err := wire.ReadReply(wire.Chat, []byte(stream))
		require.NoError(t, err)
		err = p.Upstream(wire.Chat).Check(t.Context(), "m", llm.Conversation{}, response, []byte(stream))
		assert.Equal(t, whole, err == nil, reason)
	}
}

func TestAnAddressIsChecked(t *testing.T) {
	for _, tc := range []struct{ url, key, headers, want string }{
		{"localhost:8080", key, "", "must start with http"},
		{"http://localhost", "two\nlines", "", "copy it again"},
		{"http://localhost", "", "A: 1\n \n" + key, `header 2 is not written as "Name: value"`},
		{"http://localhost", "", "Api-Key: ", "see that it is set"},
		{"http://localhost", "", "Api Key: " + key, "header 1"},
		{"http://localhost", "", "X-Key: “" + key + "”", "plain ASCII"},
		{"http://localhost", "", "host: other", "belongs to the connection"},
	} {
		_, err := parseAddress(tc.url, tc.key, tc.headers)
		require.ErrorContains(t, err, tc.want)
		assert.NotContains(t, err.Error(), key)
	}
}

func TestHeadersReadTheSameHoweverTheyAreSaved(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want, text := http.Header{}, ""
		for range rapid.IntRange(0, 4).Draw(t, "lines") {
			name, value := rapid.StringMatching(`[xX]-[A-Za-z-]{1,8}`).Draw(t, "name"), rapid.StringMatching(`[!-~]([ -~]{0,9}[!-~])?`).Draw(t, "value")
			want.Add(name, value)
			text += name + rapid.StringMatching(` ?:[ \t]{0,2}`).Draw(t, "colon") + value + rapid.StringMatching(` ?(\r?\n ?){1,2}`).Draw(t, "end")
		}
		got, err := parseHeaders(text)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	})
}
