package models

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/skilltck/conformance/internal/gateway"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/anthropic"
	"github.com/skilltck/conformance/judge/command"
)

// subscriber is "claude -p", which can also lend its user's subscription to
// Claude Code as an agent. The sign-in that the CLI has stored is never read:
// only a token that the user made with "claude setup-token" and exported.
type subscriber struct {
	judge.Client
	model, baseURL string
}

func claude(model string, s Server) (judge.Client, error) {
	client, err := command.Claude()
	return subscriber{client, model, cmp.Or(s.BaseURL, os.Getenv("ANTHROPIC_BASE_URL"))}, err
}

// Upstream describes the API to the gateway. Anthropic allows the token for Claude Code alone.
func (s subscriber) Upstream(format wire.Format) (gateway.Upstream, error) {
	token := strings.TrimSpace(os.Getenv("CLAUDE_CODE_OAUTH_TOKEN"))
	switch {
	case token == "":
		return gateway.Upstream{}, errors.New(`an agent cannot use the CLI's sign-in: give --model anthropic:MODEL with ANTHROPIC_API_KEY, ` +
			`or run "claude setup-token" and export its token as CLAUDE_CODE_OAUTH_TOKEN`)
	case !strings.HasPrefix(s.model, "claude-"):
		return gateway.Upstream{}, fmt.Errorf("an agent needs the model's full name, such as --model claude:%s", anthropic.DefaultJudge)
	}
	// The API refuses the token without this capability, which the CLI asks for only when it holds the token itself.
	headers := "Authorization: Bearer " + token + "\nAnthropic-Beta: oauth-2025-04-20"
	api, err := anthropic.New(anthropic.Config{BaseURL: s.baseURL, Headers: headers})
	if err != nil {
		return gateway.Upstream{}, err
	}
	upstream, err := api.(interface {
		Upstream(wire.Format) (gateway.Upstream, error)
	}).Upstream(format)
	upstream.Agent = "claude"
	return upstream, err
}
