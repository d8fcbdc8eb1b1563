package judge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/redact"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/check"
	"github.com/skilltck/conformance/judge/internal/runner"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/judge/world"
	"github.com/skilltck/conformance/llm"
)

// queryTurns is how long a trigger query runs, unless the options or the query say otherwise.
const queryTurns = 6

// task gives one arm of a scenario to a runner. The arms differ only in the skill.
func (s session) task(sc *scenario.Scenario, arm scenario.Arm, trial int) runner.Task {
	task := runner.Task{Prompt: sc.Prompt, Trial: trial, Redact: redactorFor(sc.Checklist)}
	setup := sc.Setup
	if setup == nil {
		task.System, task.Declared = sc.System(arm), sc.World
		return task
	}
	task.World = setup.World
	task.Declared = sc.World
	if arm == scenario.Baseline {
		task.Skills = setup.Earlier
	}
	task.Needs = check.Needs(sc.ItemsFor(arm))
	task.CheckFiles = setup.CheckFiles
	task.Limits = s.limits(setup.Limits)
	wanted := ""
	if s.Activate && sc.Trigger == nil {
		wanted = sc.Name
	}
	// A prompt may start with /name or /plugin:name, where name is one of the skills.
	called := slashCommand().FindStringSubmatch(sc.Prompt)
	for _, skill := range setup.Skills {
		if called != nil && strings.EqualFold(skill.Name, called[1]) {
			wanted, task.Prompt = skill.Name, cmp.Or(sc.Prompt[len(called[0]):], goAhead)
		}
	}
	if slices.ContainsFunc(task.Skills, func(skill episode.SkillFolder) bool { return skill.Name == wanted }) {
		task.Activate = wanted
	}
	s.stagePlugins(&task, setup)
	others := setup.Others
	if arm == scenario.Baseline && setup.EarlierOthers != nil {
		others = setup.EarlierOthers
	}
	task.Skills = slices.Concat(task.Skills, others)
	if sc.Trigger != nil {
		task.Declared.User = world.User{} // a query is one message
		task.Turns = cmp.Or(s.MaxTurns, setup.Turns, queryTurns)
		for _, item := range sc.Checklist {
			task.Until = append(task.Until, item.Rule.Skills...)
		}
	}
	return task
}

// loadsPlugins reports whether the agent takes a plugin whole, and not only its skills.
func (s session) loadsPlugins() bool { return s.preset != nil && s.preset.PluginArgs != nil }

// stagePlugins leaves the plugins to an arm that has their skills. The other arm
// has no such command to call, and gets the rest of the prompt.
func (s session) stagePlugins(task *runner.Task, setup *scenario.Setup) {
	takesCases := s.preset != nil && s.preset.CaseArgs != nil
	if !s.loadsPlugins() || task.Skills == nil || task.OnlyNames && !takesCases {
		task.Plugins = nil
	}
	if !takesCases {
		task.Tools = nil
	}
	if setup.NeedsPlugins == "" {
		return
	}
	called := setup.Command != "" && task.Plugins != nil
	rest := slashCommand().ReplaceAllString(task.Prompt, "")
	switch {
	case called: // Claude Code takes a command's short name for text
		task.Prompt = strings.TrimSpace("/" + setup.Command + " " + rest)
	case setup.Command != "":
		task.Prompt = cmp.Or(rest, goAhead)
	}
	// Hooks read the prompt. To an agent, any other leading slash is an unknown command.
	task.AsTyped = called || !strings.HasPrefix(task.Prompt, "/")
}

// limits takes a scenario's own limits where the options set none.
func (s session) limits(own episode.Limits) episode.Limits {
	return episode.Limits{Turns: cmp.Or(s.MaxTurns, own.Turns, defaultTurns), Time: cmp.Or(s.Timeout, own.Time, defaultTimeout)}
}

var slashCommand = lazy.Regexp(`^\s*/(?:[\w.-]+:)?(\S+)\s*`)

// goAhead is the prompt that is left of a call with no arguments.
const goAhead = "Go ahead."

// redactorFor says what must survive when a provider takes keys out of a reply.
func redactorFor(checklist []scenario.Item) llm.Redactor {
	var texts, patterns []string
	for _, item := range checklist {
		texts, patterns = append(texts, item.Text), append(patterns, item.Pattern)
		if item.Rule != nil {
			texts, patterns = append(texts, item.Rule.Target), append(patterns, item.Rule.Pattern)
		}
	}
	return redact.For(texts, patterns)
}
