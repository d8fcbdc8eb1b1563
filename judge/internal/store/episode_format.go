package store

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/world"
	"github.com/skilltck/conformance/llm"
)

// episodeFile is a recorded episode. The JSON names in this file are released.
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

type storedEpisode struct {
	Answer     string                   `json:"answer"`
	Stop       llm.Stop                 `json:"stop"`
	Turns      int                      `json:"turns"`
	Activated  []string                 `json:"activated,omitempty"`
	Transcript []storedStep             `json:"transcript"`
	Files      []storedFile             `json:"files,omitempty"`
	Checked    map[string]storedChecked `json:"checked,omitempty"`
	Tools      []string                 `json:"tools,omitempty"`
	Cost       storedCost               `json:"cost"`

	Witnessed bool           `json:"witnessed,omitempty"`
	Events    []storedEvent  `json:"events,omitempty"`
	Aside     []storedFile   `json:"aside,omitempty"`
	SkillDirs []string       `json:"skill_dirs,omitempty"`
	Opened    []string       `json:"opened,omitempty"`
	Workspace []episode.Kept `json:"workspace,omitempty"`

	Fakes    []storedCall   `json:"fakes,omitempty"`
	Early    *storedEpisode `json:"before_reply,omitempty"`
	Packages []string       `json:"packages,omitempty"`
	Persona  llm.Usage      `json:"persona_usage,omitzero"`
}

type storedCall struct {
	Kind      world.Kind `json:"kind"`
	Asked     string     `json:"asked"`
	Input     string     `json:"input,omitempty"`
	Answer    string     `json:"answer"`
	Code      int        `json:"code,omitempty"`
	Unmatched bool       `json:"unmatched,omitempty"`
	Violation string     `json:"violation,omitempty"`
	Step      int        `json:"step"`
}

type storedEvent struct {
	Kind    string   `json:"kind"`
	Step    int      `json:"step"`
	Program string   `json:"program"`
	Args    []string `json:"args,omitempty"`
	Path    string   `json:"path,omitempty"`
}

type storedStep struct {
	Role      llm.Role        `json:"role"`
	Text      string          `json:"text,omitempty"`
	Tool      string          `json:"tool,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"`
	IsError   bool            `json:"failed,omitempty"`
	Action    *storedAction   `json:"deed,omitempty"`
	Delegated bool            `json:"delegated,omitempty"`
	FromUser  bool            `json:"from_user,omitempty"`
	Activated []string        `json:"activated,omitempty"`
}

type storedAction struct {
	As         string   `json:"as"`
	With       string   `json:"with"`
	Command    string   `json:"command,omitempty"`
	Named      []string `json:"named,omitempty"`
	Read       []string `json:"read,omitempty"`
	Result     int      `json:"result,omitempty"`
	Done       bool     `json:"done,omitempty"`
	HideCall   bool     `json:"hide_call,omitempty"`
	HideResult bool     `json:"hide_result,omitempty"`
}

type storedFile struct {
	Path   string `json:"path"`
	Status string `json:"status,omitempty"`
	Size   int64  `json:"size,omitempty"`
	Text   string `json:"text,omitempty"`
	Image  []byte `json:"image,omitempty"`
	Folder bool   `json:"folder,omitempty"`
	Whole  bool   `json:"whole,omitempty"`
	Binary bool   `json:"binary,omitempty"`

	Found map[string]string `json:"found,omitempty"`
}

type storedChecked struct {
	Passed bool   `json:"passed"`
	Said   string `json:"said"`
}

type storedCost struct {
	Calls            int `json:"Calls"`
	Replayed         int `json:"Replayed"`
	InputTokens      int `json:"InputTokens"`
	OutputTokens     int `json:"OutputTokens"`
	CachedTokens     int `json:"cached_tokens,omitempty"`
	CacheWriteTokens int `json:"cache_write_tokens,omitempty"`
}

func toStored(ep episode.Episode) storedEpisode {
	stored := storedEpisode{
		Answer: ep.Answer, Stop: ep.Stop, Turns: ep.Turns, Activated: ep.Activated, Tools: ep.Tools,
		Witnessed: !ep.Inferred, SkillDirs: ep.SkillDirs, Opened: ep.Opened, Workspace: ep.Workspace,
		Cost: storedCost{
			Calls: ep.Cost.Calls, InputTokens: ep.Cost.Usage.InputTokens, OutputTokens: ep.Cost.Usage.OutputTokens,
			CachedTokens: ep.Cost.Usage.CachedTokens, CacheWriteTokens: ep.Cost.Usage.CacheWriteTokens,
		},
	}
	for _, s := range ep.Transcript {
		step := storedStep{
			Role: s.Role, Text: s.Text, Tool: s.Tool, Input: s.Input,
			IsError: s.IsError, Delegated: s.Delegated, Activated: s.Activated, FromUser: s.FromUser,
		}
		if a := s.Action; a != nil {
			step.Action = &storedAction{
				As: a.As, With: a.With, Command: a.Command, Named: a.Named, Read: a.Read, Result: a.Result,
				Done: !s.Failed, HideCall: a.HideCall, HideResult: a.HideResult,
			}
		}
		stored.Transcript = append(stored.Transcript, step)
	}
	for _, file := range ep.Files {
		stored.Files = append(stored.Files, storedFile(file))
	}
	for _, file := range ep.Aside {
		stored.Aside = append(stored.Aside, storedFile(file))
	}
	for _, event := range ep.Events {
		stored.Events = append(stored.Events, storedEvent(event))
	}
	for _, call := range ep.Fakes {
		stored.Fakes = append(stored.Fakes, storedCall(call))
	}
	if stored.Packages, stored.Persona = ep.Packages, ep.Persona; ep.Early != nil {
		stored.Early = new(toStored(*ep.Early))
		stored.Early.addChecked("", ep.Early.Checked)
	}
	return stored
}

// addChecked adds how some checkers ended, each under a prefix and its command.
func (stored *storedEpisode) addChecked(prefix string, checked map[string]episode.Checked) {
	if stored.Checked == nil {
		stored.Checked = map[string]storedChecked{}
	}
	for command, outcome := range checked {
		stored.Checked[prefix+command] = storedChecked(outcome)
	}
}

func (stored storedEpisode) episode(prefix string) episode.Episode {
	usage := llm.Usage{
		InputTokens: stored.Cost.InputTokens, OutputTokens: stored.Cost.OutputTokens,
		CachedTokens: stored.Cost.CachedTokens, CacheWriteTokens: stored.Cost.CacheWriteTokens,
	}
	ep := episode.Episode{
		Answer: stored.Answer, Stop: stored.Stop, Turns: stored.Turns, Activated: stored.Activated, Tools: stored.Tools,
		Checked: map[string]episode.Checked{}, Cost: episode.Cost{Calls: stored.Cost.Calls, Usage: usage},
		Inferred: !stored.Witnessed, SkillDirs: stored.SkillDirs, Opened: stored.Opened, Workspace: stored.Workspace,
	}
	for _, s := range stored.Transcript {
		step := episode.Step{
			Role: s.Role, Text: s.Text, Tool: s.Tool, IsError: s.IsError, Delegated: s.Delegated, Activated: s.Activated,
			FromUser: s.FromUser,
		}
		if s.Input != nil {
			step.Input = rawjson.Of(s.Input) // on one line, as it was
		}
		if a := s.Action; a != nil {
			step.Failed = !a.Done
			step.Action = &episode.Action{
				As: a.As, With: a.With, Command: a.Command, Named: a.Named, Read: a.Read, Result: a.Result,
				HideCall: a.HideCall, HideResult: a.HideResult,
			}
		}
		ep.Transcript = append(ep.Transcript, step)
	}
	for _, file := range stored.Files {
		ep.Files = append(ep.Files, episode.File(file))
	}
	for _, file := range stored.Aside {
		ep.Aside = append(ep.Aside, episode.File(file))
	}
	for _, event := range stored.Events {
		ep.Events = append(ep.Events, episode.Event(event))
	}
	for command, checked := range stored.Checked {
		ep.Checked[strings.TrimPrefix(command, prefix)] = episode.Checked(checked)
	}
	for _, call := range stored.Fakes {
		ep.Fakes = append(ep.Fakes, world.Call(call))
	}
	if ep.Packages, ep.Persona = stored.Packages, stored.Persona; stored.Early != nil {
		ep.Early = new(stored.Early.episode(""))
	}
	return ep
}

// valid reports whether the episode ended, and each call points at a step.
func (stored storedEpisode) valid() bool {
	astray := func(step storedStep) bool {
		return step.Action != nil && (step.Action.Result < 0 || step.Action.Result >= len(stored.Transcript))
	}
	stepless := func(e storedEvent) bool {
		return e.Step < 0 || e.Step >= len(stored.Transcript) || len(e.Args) == 0 && e.Path == ""
	}
	if slices.ContainsFunc(stored.Fakes, func(c storedCall) bool { return c.Step < 0 || c.Step >= len(stored.Transcript) }) {
		return false
	}
	return stored.Stop != "" && !slices.ContainsFunc(stored.Events, stepless) && !slices.ContainsFunc(stored.Transcript, astray)
}
