package service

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

	"github.com/skilltck/conformance/judge"
)

const key = "sk-not-a-real-key"

func post(ctx context.Context, t *testing.T, url, key string) (string, error) {
	t.Helper()
	s, err := New(url, key)
	require.NoError(t, err)
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader("question"))
	require.NoError(t, err)
	resp, err := s.Do(req)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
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
		{429, "", `{"error":{"message":"slow down"}}`, 6, false, "429 Too Many Requests: slow down"},
		{529, "", `{"error":"overloaded"}`, 6, false, "answered 529: overloaded"},
		{408, "", "", 6, false, "408 Request Timeout"},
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
		assert.Equal(t, tc.fatal, errors.As(err, new(*judge.FatalError)), tc.want)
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
	assert.Equal(t, "question", body)
}

func TestAServerThatIsNotThereIsFatal(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	_, err := post(t.Context(), t, strings.Replace(server.URL, "http:", "https:", 1), key)
	assert.ErrorAs(t, err, new(*judge.FatalError))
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

func TestBackoff(t *testing.T) {
	wait := func(name, value string) time.Duration {
		return backoff(0, 0, 2, &http.Response{Header: http.Header{name: {value}}})
	}
	assert.Equal(t, 7*time.Second, wait("Retry-After", "7"))
	assert.Equal(t, 250*time.Millisecond, wait("Retry-After-Ms", "250"))
	assert.InDelta(t, time.Hour, wait("Retry-After", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)), float64(time.Minute))
	assert.InDelta(t, 1750*time.Millisecond, wait("Retry-After", "-1"), float64(250*time.Millisecond))
	assert.InDelta(t, 450*time.Millisecond, backoff(0, 0, 0, nil), float64(75*time.Millisecond))
}

func TestNewRefuses(t *testing.T) {
	_, err := New("localhost:8080", key)
	assert.ErrorContains(t, err, "must start with http")
	_, err = New("http://localhost", "two\nlines")
	assert.ErrorContains(t, err, "copy it again")
}
