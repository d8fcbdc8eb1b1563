// Package models knows what a name such as openai:MODEL stands for: how the model is
// reached, and what it costs. A new way to reach one is a row of its table.
package models

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"sync"

	"charm.land/catwalk/pkg/embedded"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/proc"
	"github.com/skilltck/conformance/internal/base/redact"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/anthropic"
	"github.com/skilltck/conformance/judge/command"
	"github.com/skilltck/conformance/judge/openai"
)

type kind struct {
	name, argument string // as the help writes them; an argument in brackets may be left out
	help           string
	judge          string // the default judge, if it is not the model itself
	variables      string // with _BASE_URL, _API_KEY and _CUSTOM_HEADERS, those that fill in a Server
	connect        func(argument string, s Server) (judge.Client, error)
}

var providers = []kind{{
	name: "anthropic", argument: ":MODEL", help: "the Anthropic API, with ANTHROPIC_API_KEY",
	judge: "anthropic:" + anthropic.DefaultJudge, variables: "ANTHROPIC",
	connect: func(_ string, s Server) (judge.Client, error) {
		return anthropic.New(anthropic.Config{BaseURL: s.BaseURL, APIKey: s.APIKey, Headers: s.Headers})
	},
}, {
	name: "openai", argument: ":MODEL", help: "OpenAI, with OPENAI_API_KEY, or with --base-url any compatible server",
	variables: "OPENAI",
	connect: func(_ string, s Server) (judge.Client, error) {
		return openai.New(openai.Config{BaseURL: s.BaseURL, APIKey: s.APIKey, Headers: s.Headers})
	},
}, {
	name: "claude", argument: "[:MODEL]", help: `"claude -p", with tools and skills off`, judge: "claude:haiku",
	connect: func(string, Server) (judge.Client, error) { return command.Claude() },
}, {
	name: "codex", argument: "[:MODEL]", help: `"codex exec", with tools and skills off`,
	connect: func(string, Server) (judge.Client, error) { return command.Codex() },
}, {
	name: "command", argument: ":COMMAND", help: "a program: the request as JSON on stdin, the reply on stdout",
	connect: func(line string, _ Server) (judge.Client, error) {
		words, err := proc.Split(line)
		if err != nil {
			return nil, err
		}
		return command.New(words[0], words[1:]...)
	},
}}

// Describe lists the providers for a message, and for a command's help.
func Describe() (forms, help string) {
	var names []string
	for _, p := range providers {
		names = append(names, p.name+p.argument)
		help += fmt.Sprintf("\n  %-17s %s", p.name+p.argument, p.help)
	}
	return strings.Join(names[:len(names)-1], ", ") + " or " + names[len(names)-1], "A model is one of:" + help
}

// Server says where an HTTP provider is. The environment fills in what is empty.
type Server struct {
	// BaseURL and APIKey are those of the clients' Config.
	BaseURL, APIKey string
	// Headers are "Name: value" lines, which replace the environment's.
	Headers string
	// Apart marks a second server, for which the environment's headers are not meant.
	Apart bool
	// Agent names the agent that will use the model, if any.
	Agent string
}

// Spec is a model as a user names it, such as "openai:gpt-5".
type Spec struct {
	Model    judge.Model // with no client yet; its label holds no key
	Provider string      // the provider's name
	Judge    string      // the model that judges this one by default
	argument string
	row      kind
}

// Parse reads the value of a flag. An empty one gives the zero Spec.
func Parse(flag, text string) (Spec, error) {
	name, argument, _ := strings.Cut(text, ":")
	s := Spec{Model: judge.Model{Label: redact.CommandLine(text)}, argument: strings.TrimSpace(argument)}
	for _, p := range providers {
		if strings.EqualFold(p.name, name) && (s.argument != "" || p.argument[0] == '[') {
			s.Provider, s.Judge, s.row = p.name, cmp.Or(p.judge, text), p
		}
	}
	if s.Provider == "" && text != "" {
		forms, _ := Describe()
		return s, fmt.Errorf("%s %q is not one of %s", flag, s.Model.Label, forms)
	}
	if strings.Contains(s.row.argument, "MODEL") {
		s.Model.Name = s.argument
	}
	return s, nil
}

// Connect returns a client, and the URL that it calls, if any.
func (s Spec) Connect(server Server) (client judge.Client, endpoint string, err error) {
	switch prefix := s.row.variables; {
	case prefix != "":
		endpoint = strings.TrimRight(cmp.Or(server.BaseURL, os.Getenv(prefix+"_BASE_URL")), "/")
		server.BaseURL, server.APIKey = endpoint, strings.TrimSpace(cmp.Or(server.APIKey, os.Getenv(prefix+"_API_KEY")))
		if !server.Apart {
			server.Headers = cmp.Or(server.Headers, os.Getenv(prefix+"_CUSTOM_HEADERS"))
		}
	case server.Headers != "":
		return nil, "", fmt.Errorf("%s makes its own calls, so no header can be sent with them", s.Provider)
	case server.Agent != "":
		return nil, "", fmt.Errorf("an agent needs a model that can call tools, and %s cannot: "+
			"use anthropic:MODEL or openai:MODEL, with an API key and not a subscription", s.Model.Label)
	}
	client, err = s.row.connect(s.argument, server)
	return client, endpoint, err
}

// Price returns the price of a model such as "openai:gpt-5", or nil if it is unknown.
// The user's own prices come first, by that name or by the part after the colon,
// and then those in the catalog of charm.land/catwalk.
func Price(model string, own map[string]judge.Price) *judge.Price {
	provider, name, _ := strings.Cut(strings.ToLower(model), ":")
	for _, key := range []string{strings.ToLower(model), name} {
		if price, ok := own[key]; ok {
			return &price
		}
	}
	if provider == "anthropic" || provider == "openai" {
		if price, ok := listed()[provider+":"+dated().ReplaceAllString(name, "")]; ok {
			return &price
		}
	}
	return nil
}

var dated = lazy.Regexp(`-\d{4}-?\d\d-?\d\d$`)

var listed = sync.OnceValue(func() map[string]judge.Price {
	prices := map[string]judge.Price{}
	for _, provider := range embedded.GetAll() {
		for _, m := range provider.Models {
			// The two prices for the cache go by their size: that of reading is now in one field and now in the other.
			one, other := cmp.Or(m.CostPer1MInCached, m.CostPer1MIn), cmp.Or(m.CostPer1MOutCached, m.CostPer1MIn)
			prices[string(provider.ID)+":"+dated().ReplaceAllString(m.ID, "")] = judge.Price{
				Input: m.CostPer1MIn, Output: m.CostPer1MOut,
				Cached: min(one, other, m.CostPer1MIn), CacheWrite: max(one, other, m.CostPer1MIn),
			}
		}
	}
	return prices
})
