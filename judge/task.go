package judge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/judge/internal/check"
	"github.com/skilltck/conformance/judge/internal/load"
	"github.com/skilltck/conformance/judge/internal/run"
)

// task gives one arm of a scenario to a runner. The arms differ only in the skill.
func (s session) task(scenario *Scenario, arm Arm, trial int) run.Task {
	task := run.Task{Prompt: scenario.Prompt, Trial: trial}
	stage := scenario.stage
	if stage == nil {
		task.System = scenario.system(arm)
		return task
	}
	task.Setup = stage.Setup
	if arm == Baseline {
		task.Skills = stage.Earlier
	}
	task.After = check.Needs(each(scenario.itemsFor(arm), Item.internal))
	task.CheckFiles = stage.CheckFiles
	task.Limits = s.limits(stage.Limits)
	wanted := ""
	if s.Activate && scenario.Trigger == nil {
		wanted = scenario.Name
	}
	if name, rest, ok := invocation(task.Prompt, stage.Skills); ok {
		wanted, task.Prompt = name, rest
	}
	if slices.ContainsFunc(task.Skills, func(skill run.Skill) bool { return skill.Name == wanted }) {
		task.Activate = wanted
	}
	s.stagePlugins(&task, stage)
	task.Skills = slices.Clone(task.Skills)
	for _, rival := range stage.Others {
		rival.Bare = true // it is there to be chosen, and its other files may hold the tests
		task.Skills = append(task.Skills, rival)
	}
	if scenario.Trigger != nil {
		task.Turns = min(task.Turns, triggerTurns)
		for _, item := range scenario.Checklist {
			task.Until = append(task.Until, item.rule.Skills...)
		}
	}
	return task
}

// loadsPlugins reports whether the agent takes a plugin whole, and not only its skills.
func (s session) loadsPlugins() bool { return s.preset != nil && s.preset.PluginArgs != nil }

// stagePlugins leaves the plugins to an arm that has their skills. The other arm
// has no such command to call, and gets the rest of the prompt.
func (s session) stagePlugins(task *run.Task, stage *load.Stage) {
	if !s.loadsPlugins() || task.Skills == nil {
		task.Plugins = nil
	}
	if stage.NeedsPlugins == "" {
		return
	}
	called := stage.Command != "" && task.Plugins != nil
	rest := slashCommand().ReplaceAllString(task.Prompt, "")
	switch {
	case called: // Claude Code takes a command's short name for text
		task.Prompt = strings.TrimSpace("/" + stage.Command + " " + rest)
	case stage.Command != "":
		task.Prompt = cmp.Or(rest, goAhead)
	}
	// Hooks read the prompt. To an agent, any other leading slash is an unknown command.
	task.AsTyped = called || !strings.HasPrefix(task.Prompt, "/")
}

// limits takes a scenario's own limits where the options have only their defaults.
func (s session) limits(own run.Limits) run.Limits {
	limits := run.Limits{Turns: cmp.Or(s.MaxTurns, own.Turns, defaultTurns), Time: s.Timeout}
	if s.Timeout == defaultTimeout {
		limits.Time = cmp.Or(own.Time, s.Timeout)
	}
	return limits
}

var slashCommand = lazy.Regexp(`^\s*/(?:[\w.-]+:)?(\S+)\s*`)

// goAhead is the prompt that is left of a call with no arguments.
const goAhead = "Go ahead."

// invocation reads a prompt that starts with /name or /plugin:name, where name is
// one of the skills.
func invocation(prompt string, skills []run.Skill) (name, rest string, ok bool) {
	found := slashCommand().FindStringSubmatch(prompt)
	for _, skill := range skills {
		if found != nil && strings.EqualFold(skill.Name, found[1]) {
			return skill.Name, cmp.Or(prompt[len(found[0]):], goAhead), true
		}
	}
	return "", "", false
}

// itemsFor returns the items that count in an arm.
func (s *Scenario) itemsFor(arm Arm) []Item {
	return slices.DeleteFunc(slices.Clone(s.Checklist), func(item Item) bool { return !item.CountsIn(arm) })
}

// CountsIn reports whether an arm is graded on the item.
func (i Item) CountsIn(arm Arm) bool { return arm == Green || !i.GreenOnly }
