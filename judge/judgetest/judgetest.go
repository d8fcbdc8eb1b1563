// Package judgetest has scripted stand-ins for a model, for tests of code that
// uses package judge: a [Client], and a server that puts any client behind the
// Anthropic and OpenAI wire protocols. They show that code works, and nothing
// about a skill.
package judgetest

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/internal/quote"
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
	codeSpan   = lazy.Regexp("`([^`]+)`")
)

// Literal is a judge with no understanding. It finds an item present if the
// response holds, as whole words, the item's first code span, or with no span
// its whole text.
func Literal(req judge.Request) (judge.Response, error) {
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
		if span := codeSpan().FindStringSubmatch(item[1]); span != nil {
			item = span
		}
		e := entry{ID: i + 1}
		if strings.Contains(response, item[1]) && words.Find(item[1]) != nil {
			e.Present, e.Quote = true, item[1]
		}
		entries = append(entries, e)
	}
	text, err := json.Marshal(map[string]any{"items": entries})
	return ended(string(text)), err
}

func ended(text string) judge.Response { return judge.Response{Text: text, Stop: judge.StopEnd} }
