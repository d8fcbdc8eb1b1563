package models

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/anthropic"
	"github.com/skilltck/conformance/judge/command"
)

// claude is "claude -p", which can also lend its user's subscription to Claude Code
// as an agent. The sign-in that the CLI has stored is never read: only a token that
// the user made with "claude setup-token" and exported.
func claude(model string, s Server) (judge.Client, error) {
	token := strings.TrimSpace(os.Getenv("CLAUDE_CODE_OAUTH_TOKEN"))
	switch {
	case s.Agent == "":
		return command.Claude()
	case !strings.EqualFold(s.Agent, "claude"): // Anthropic allows the token for Claude Code alone
		return nil, errors.New("a subscription is for --agent claude only: use anthropic:MODEL with an API key")
	case token == "":
		return nil, errors.New(`an agent cannot use the CLI's sign-in: give --model anthropic:MODEL with ANTHROPIC_API_KEY, ` +
			`or run "claude setup-token" and export its token as CLAUDE_CODE_OAUTH_TOKEN`)
	case !strings.HasPrefix(model, "claude-"):
		return nil, fmt.Errorf("an agent needs the model's full name, such as --model claude:%s", anthropic.DefaultJudge)
	}
	// The API refuses the token without this capability, which the CLI asks for only when it holds the token itself.
	headers := "Authorization: Bearer " + token + "\nAnthropic-Beta: oauth-2025-04-20"
	return anthropic.New(anthropic.Config{BaseURL: cmp.Or(s.BaseURL, os.Getenv("ANTHROPIC_BASE_URL")), Headers: headers})
}
