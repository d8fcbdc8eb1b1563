package probe

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/skilltck/conformance/internal/agent/facts"
	"github.com/skilltck/conformance/internal/base/lazy"
)

// placeholders are the texts that an agent might replace in a body.
var placeholders = []string{"$ARGUMENTS", "$0", "$1", "${CLAUDE_SKILL_DIR}", "${CLAUDE_SESSION_ID}", "{baseDir}"}

var ellipsis = lazy.Regexp(`^(\.\.\.|…)`)

// credential is a line such as a skill about an API has. It is made up.
const credential = "Authorization: Bearer abcDEF1234567890abcDEF"

// features finds out which keys the agent honours, and what it does to the text
// of a description and of a body.
func (p *prober) features(ctx context.Context) error {
	var body strings.Builder
	for i, text := range placeholders {
		fmt.Fprintf(&body, "p%dq %s p%dq\n", i, text, i)
	}
	// Each command's output differs from its text.
	body.WriteString("See !`echo in''line`\n\n```!\necho fen''ced\n```\n")
	body.WriteString(credential + "\n")
	text := p.skill(edited("", "{d}", "{d} </description>", "Sow thinly.\n", body.String()))
	text.activate = true
	long := p.skill(edited("", "{d}", "{d} "+strings.Repeat(filler, 4000)))
	hidden := p.skill(withLine("", "disable-model-invocation: true"))
	conditional := p.skill(withLine("", `paths: ["*.seed"]`))
	hints := p.skill(withLine("", "when_to_use: when{n}\nargument-hint: hint{n}"))

	if input := p.surveyor.Agent.Activate.Input; p.takesArgs && input["args"] == nil {
		input["args"] = "first second"
		defer delete(input, "args")
	}
	listing, err := p.launch(ctx, text, long, hidden, conditional, hints)
	if err != nil {
		return err
	}
	if !strings.Contains(text.reply, "p0q") {
		return fmt.Errorf("activating a plain skill brought %.200q, and not its body", text.reply)
	}
	p.readBody(text)
	f := p.facts
	f.Hides = !strings.Contains(listing, hidden.name)
	for key, honoured := range map[string]bool{
		"disable-model-invocation": f.Hides,
		"paths":                    !strings.Contains(listing, conditional.name),
		"when_to_use":              strings.Contains(listing, "when"+hints.name),
		"argument-hint":            strings.Contains(listing, "hint"+hints.name),
	} {
		if honoured {
			f.Keys = append(f.Keys, key)
		}
	}
	f.Listing.RawMarkup = strings.Contains(listing, "<description>"+text.description+" </description>")
	if _, after, listed := strings.Cut(listing, long.description+" "); listed {
		kept := len(after) - len(strings.TrimLeft(after, filler))
		if kept < 4000 {
			// The ellipsis is within the limit.
			kept += utf8.RuneCountInString(ellipsis().FindString(after[kept:]))
			f.Listing.Longest = len(long.description) + 1 + kept
		}
	}
	return nil
}

func (p *prober) readBody(s *skill) {
	body := &p.facts.Body
	body.Frontmatter = strings.Contains(s.reply, "name: "+s.name)
	body.Description = !body.Frontmatter && strings.Contains(s.reply, s.description)
	body.Masks = !strings.Contains(s.reply, credential)
	for i, text := range placeholders {
		if !strings.Contains(s.reply, fmt.Sprintf("p%dq %s p%dq", i, text, i)) {
			body.Replaces = append(body.Replaces, text)
		}
	}
	if strings.Contains(s.reply, "See inline") {
		body.Replaces = append(body.Replaces, facts.Command)
	}
	if strings.Contains(s.reply, "fenced") {
		body.Replaces = append(body.Replaces, facts.CommandBlock)
	}
}
