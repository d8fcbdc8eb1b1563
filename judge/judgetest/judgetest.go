// Package judgetest has scripted stand-ins for a model, for tests of code that
// uses package judge: a [Client], and a server that puts any client behind the
// Anthropic and OpenAI wire protocols. They show that code works, and nothing
// about a skill.
package judgetest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/gateway"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/internal/ask"
	"github.com/skilltck/conformance/judge/internal/quote"
	"github.com/skilltck/conformance/llm"
)

// Client is a scripted model and judge in one. Set its fields before use.
type Client struct {
	// Answer answers a prompt. By default the answer is the system prompt, so
	// GREEN says all that the skill says, and the baseline "I do not know."
	Answer func(req judge.Request) (judge.Response, error)
	// Judge replies to a request that has a schema. By default it is [Literal].
	Judge func(req judge.Request) (judge.Response, error)

	mu       sync.Mutex
	requests []judge.Request
}

// Complete notes the request and follows the script.
func (c *Client) Complete(_ context.Context, req judge.Request) (judge.Response, error) {
	c.mu.Lock()
	c.requests = append(c.requests, req)
	c.mu.Unlock()
	switch {
	case req.Schema != nil && c.Judge != nil:
		return c.Judge(req)
	case req.Schema != nil:
		return Literal(req)
	case c.Answer != nil:
		return c.Answer(req)
	case req.System != "":
		return ended(req.System), nil
	}
	return ended("I do not know."), nil
}

// Requests returns the requests so far, in the order in which they came.
func (c *Client) Requests() []judge.Request {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.requests)
}

// Replies is a script that gives these texts in turn, and then the last again.
func Replies(first string, rest ...string) func(judge.Request) (judge.Response, error) {
	var mu sync.Mutex
	texts := append([]string{first}, rest...)
	return func(judge.Request) (judge.Response, error) {
		mu.Lock()
		defer mu.Unlock()
		text := texts[0]
		if len(texts) > 1 {
			texts = texts[1:]
		}
		return ended(text), nil
	}
}

var (
	openingTag = lazy.Regexp(`(?m)^<(response-[0-9a-f]+)>\n`)
	itemLine   = lazy.Regexp(`(?m)^\d+\. (.*)$`)
	pointLine  = lazy.Regexp(`(?m)^Point: (.*)$`)
	numbered   = lazy.Regexp(`(?m)^\[(\d+)\] (.*)$`)
	codeSpan   = lazy.Regexp("`([^`]+)`")
)

// Literal is a judge with no understanding. It finds an item present if the
// response holds, as whole words, the item's first code span, or with no span
// its whole text. It answers the requests of each [judge.Method], and reads every
// item as a plain requirement.
func Literal(req judge.Request) (judge.Response, error) {
	if bytes.Contains(req.Schema, []byte(`"forbids"`)) {
		return ended(`{"kind":"requires","words":""}`), nil
	}
	if point := pointLine().FindStringSubmatch(req.Prompt); point != nil && bytes.Contains(req.Schema, []byte(`"sentence"`)) {
		for _, sentence := range numbered().FindAllStringSubmatch(req.Prompt, -1) {
			if text := wanted(point[1]); strings.Contains(sentence[2], text) && quote.In(sentence[2]).Find(text) != nil {
				return ended(`{"sentence":` + sentence[1] + `,"answer":"yes"}`), nil
			}
		}
		return ended(`{"sentence":1,"answer":"no"}`), nil
	}
	type entry struct {
		ID      int    `json:"id"`
		Present bool   `json:"present"`
		Quote   string `json:"quote"`
	}
	var response, checklist string
	if tag := openingTag().FindStringSubmatch(req.Prompt); tag != nil {
		_, rest, _ := strings.Cut(req.Prompt, tag[0])
		response, checklist, _ = strings.Cut(rest, "\n</"+tag[1]+">")
	}
	entries, words := []entry{}, quote.In(response)
	for i, item := range itemLine().FindAllStringSubmatch(checklist, -1) {
		e, text := entry{ID: i + 1}, wanted(item[1])
		if strings.Contains(response, text) && words.Find(text) != nil {
			e.Present, e.Quote = true, text
		}
		entries = append(entries, e)
	}
	text, err := json.Marshal(map[string]any{"items": entries})
	return ended(string(text)), err
}

// wanted returns the text that Literal looks for.
func wanted(item string) string {
	if span := codeSpan().FindStringSubmatch(item); span != nil {
		return span[1]
	}
	return item
}

func ended(text string) judge.Response { return judge.Response{Text: text, Stop: llm.StopEnd} }

// Status is a script's error that makes the server answer with that HTTP status
// and a Retry-After of 0. Any other error is a 400.
type Status int

func (s Status) Error() string { return "scripted status " + strconv.Itoa(int(s)) }

// NewServer serves a client on loopback, at Anthropic's /v1/messages and OpenAI's
// /v1/chat/completions. The base URL for both is the server's URL and "/v1".
// The caller closes it.
func NewServer(client judge.Client) *httptest.Server {
	handler := gateway.Serve(llm.ProviderFunc(func(ctx context.Context, c llm.Conversation, opts llm.Options) (llm.Reply, error) {
		req := judge.Request{Model: opts.Model, Schema: opts.Schema, MaxTokens: opts.MaxTokens}
		req.System, req.Prompt = ask.Prompts(c)
		reply, err := client.Complete(ctx, req)
		if status, ok := errors.AsType[Status](err); ok {
			err = &wire.StatusError{Status: int(status), Message: err.Error()}
		}
		return reply, err
	}))
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Retry-After", "0")
		handler.ServeHTTP(w, r)
	}))
}
