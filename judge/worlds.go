package judge

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/check"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/judge/world"
	"github.com/skilltck/conformance/llm"
)

// fitWorld sets a scenario aside if this run cannot give it its world, which may have come from Go.
func (s session) fitWorld(sc *scenario.Scenario) {
	var unfaked error
	sc.Checklist, unfaked = check.InWorld(sc.Checklist, sc.World, s.AllowNetwork)
	switch err, keys := errors.Join(sc.World.Check(), unfaked), sc.World.NeedsAgent(); {
	case err != nil:
		sc.Refuse(scenario.Invalid, "%s", err.Error())
	case s.agent == nil && len(keys) > 0:
		sc.Refuse(scenario.NeedsAgent, "its world has %s: run it with --agent", strings.Join(keys, ", "))
	case len(sc.World.MCP) > 0 && s.preset != nil && s.preset.MCP == nil:
		sc.Refuse(scenario.NeedsAgent, "%s cannot be given an MCP server: its preset has no mcp", s.preset.Name)
	}
}

// brokeExpect reports whether a call of the run broke what a fake tool expects of its input.
func (t *Trial) brokeExpect() bool {
	return t.Episode != nil && slices.ContainsFunc(t.Fakes, func(c world.Call) bool { return c.Violation != "" })
}

// seeing shows a judge the images that its prompt lists. One that cannot take them
// is asked again without.
func seeing(judge llm.Provider, files []episode.File) llm.Provider {
	return llm.ProviderFunc(func(ctx context.Context, c llm.Conversation, opts llm.Options) (llm.Reply, error) {
		shown := llm.Conversation{Messages: slices.Clone(c.Messages)}
		prompt, names := &shown.Messages[len(c.Messages)-1], []string{}
		for _, file := range files {
			if file.Image != nil && strings.Contains(prompt.Text, "File "+file.Path+" (") {
				prompt.Media = append(prompt.Media, llm.Media{Type: http.DetectContentType(file.Image), Data: file.Image})
				names = append(names, file.Path)
			}
		}
		if len(names) == 0 {
			return judge.Reply(ctx, c, opts)
		}
		prompt.Text += "\n\nThe attached images are the files " + strings.Join(names, ", ") +
			". Where one is the evidence, quote the line that lists its file."
		reply, err := judge.Reply(ctx, shown, opts)
		if err != nil && mayBeBlind(err) {
			return judge.Reply(ctx, c, opts)
		}
		return reply, err
	})
}

// mayBeBlind reports whether a question may have failed for its images. Servers say so in many ways.
func mayBeBlind(err error) bool {
	if refusal, ok := errors.AsType[*wire.StatusError](err); ok && slices.Contains([]int{400, 415, 422}, refusal.Status) {
		return true
	}
	return errors.Is(err, ErrNotRecorded) || strings.Contains(strings.ToLower(err.Error()), "image")
}
