package store

import (
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/world"
	"github.com/skilltck/conformance/llm"
)

// episodeFile is a recorded episode. Its JSON names, and those of package episode, are released.
type episodeFile struct {
	header
	Origin
	Trial   int     `json:"trial"`
	Seconds float64 `json:"time_limit,omitempty"`
	// These are from a [runner.Sources].
	Seen       map[string]string `json:"seen,omitempty"`
	Executable string            `json:"executable,omitempty"`
	Layout     string            `json:"layout,omitempty"`

	Episode storedEpisode `json:"episode"`
}

// storedEpisode adds what a recording writes in another way than a report.
type storedEpisode struct {
	episode.Episode
	Answer     string         `json:"answer"`
	Transcript []storedStep   `json:"transcript"`
	Witnessed  bool           `json:"witnessed,omitempty"`
	Early      *storedEpisode `json:"before_reply,omitempty"`
	Cost       struct {
		Calls, Replayed, InputTokens, OutputTokens int
		CachedTokens                               int `json:"cached_tokens,omitempty"`
		CacheWriteTokens                           int `json:"cache_write_tokens,omitempty"`
	} `json:"cost"`
}

type storedStep struct {
	episode.Step
	IsError bool          `json:"failed,omitempty"`
	Action  *storedAction `json:"deed,omitempty"`
}

type storedAction struct {
	episode.Action
	Done bool `json:"done,omitempty"`
}

// toStored puts a prefix before the command of each checker.
func toStored(ep episode.Episode, prefix string) storedEpisode {
	stored := storedEpisode{Episode: ep, Answer: ep.Answer, Witnessed: !ep.Inferred}
	cost, usage := &stored.Cost, ep.Cost.Usage
	cost.Calls, cost.InputTokens, cost.OutputTokens = ep.Cost.Calls, usage.InputTokens, usage.OutputTokens
	cost.CachedTokens, cost.CacheWriteTokens = usage.CachedTokens, usage.CacheWriteTokens
	for _, s := range ep.Transcript {
		step := storedStep{Step: s, IsError: s.IsError}
		if s.Action != nil {
			step.Action = &storedAction{Action: *s.Action, Done: !s.Failed}
		}
		stored.Transcript = append(stored.Transcript, step)
	}
	stored.Checked = nil
	stored.addChecked(prefix, ep.Checked)
	if ep.Early != nil {
		stored.Early = new(toStored(*ep.Early, ""))
	}
	return stored
}

// addChecked adds how some checkers ended, each under a prefix and its command.
func (stored *storedEpisode) addChecked(prefix string, checked map[string]episode.Checked) {
	if stored.Checked == nil {
		stored.Checked = map[string]episode.Checked{}
	}
	for command, outcome := range checked {
		stored.Checked[prefix+command] = outcome
	}
}

func (stored storedEpisode) episode(prefix string) episode.Episode {
	ep, cost := stored.Episode, stored.Cost
	ep.Answer, ep.Inferred, ep.Checked = stored.Answer, !stored.Witnessed, map[string]episode.Checked{}
	ep.Cost = episode.Cost{Calls: cost.Calls, Usage: llm.Usage{
		InputTokens: cost.InputTokens, OutputTokens: cost.OutputTokens,
		CachedTokens: cost.CachedTokens, CacheWriteTokens: cost.CacheWriteTokens,
	}}
	for _, s := range stored.Transcript {
		step := s.Step
		step.IsError = s.IsError
		if s.Input != nil {
			step.Input = rawjson.Of(s.Input) // on one line, as it was
		}
		if s.Action != nil {
			step.Action, step.Failed = &s.Action.Action, !s.Action.Done
		}
		ep.Transcript = append(ep.Transcript, step)
	}
	for command, checked := range stored.Checked {
		ep.Checked[strings.TrimPrefix(command, prefix)] = checked
	}
	if stored.Early != nil {
		ep.Early = new(stored.Early.episode(""))
	}
	return ep
}

// valid reports whether the episode ended, and all that points at a step has one.
func (stored storedEpisode) valid() bool {
	astray := func(step int) bool { return step < 0 || step >= len(stored.Transcript) }
	badStep := func(s storedStep) bool { return s.Action != nil && astray(s.Action.Result) }
	badEvent := func(e episode.Event) bool { return astray(e.Step) || len(e.Args) == 0 && e.Path == "" }
	badCall := func(c world.Call) bool { return astray(c.Step) }
	return stored.Stop != "" && !slices.ContainsFunc(stored.Transcript, badStep) &&
		!slices.ContainsFunc(stored.Events, badEvent) && !slices.ContainsFunc(stored.Fakes, badCall)
}
