// Package cause finds out why a run failed although it had the skill.
//
// It reads wording, so it may miss a cause. Where the signs point two ways it
// names none, since wrong advice costs an author more than no advice.
package cause

import (
	"cmp"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/textsearch"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/wording"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/llm"
)

// A failure is a run of GREEN that did not pass.
type failure struct {
	*scenario.Scenario
	episode.Episode
	findings []scenario.Finding
	taught   string // the prompt, and all the skill's files
}

// Of returns the cause of a failed run of GREEN, or nil if it is not known.
func Of(sc *scenario.Scenario, ep episode.Episode, findings []scenario.Finding) *scenario.Cause {
	f := failure{sc, ep, findings, sc.Prompt + "\n" + strings.Join(ep.SkillText, "\n")}
	if violation := f.violation(); violation != nil {
		return violation
	}
	if sc.Setup != nil && len(ep.Activated) == 0 {
		return &scenario.Cause{Kind: scenario.NotLoaded}
	}
	obstacle := f.unanswered()
	if obstacle == nil || obstacle.Kind == scenario.CommandFailed {
		obstacle = cmp.Or(f.obstacle(), obstacle)
	}
	// Neither a question nor an obstacle makes an agent do what is forbidden.
	broke := slices.ContainsFunc(findings, func(item scenario.Finding) bool { return item.Present && item.Forbidden() })
	switch ending := f.ending(); {
	case broke && obstacle != nil:
		obstacle.Kind = scenario.CommandFailed
		return obstacle
	case broke:
		return f.ofTeaching(true)
	case obstacle != nil && obstacle.Kind != scenario.CommandFailed:
		return obstacle
	case ep.Stop == llm.StopTurns || ep.Stop == llm.StopTime:
		return &scenario.Cause{Kind: scenario.CutShort}
	case ending == waits && (obstacle == nil || !names(f.taught, obstacle.Subject)):
		return &scenario.Cause{Kind: scenario.Asked}
	case obstacle != nil || ep.Stop != llm.StopEnd:
		return obstacle
	default:
		// An agent that did nothing, or says that it could not go on, may have had a good reason.
		return f.ofTeaching(ending == done && (sc.Setup == nil || !f.reportsTrouble()))
	}
}

// changedFiles reports whether the run changed the workspace, or made a commit or a branch.
func (f failure) changedFiles() bool {
	return slices.ContainsFunc(f.Files, func(file episode.File) bool { return file.Status != "" }) ||
		slices.ContainsFunc(f.Aside, func(file episode.File) bool { return strings.HasPrefix(file.Path, ".git/refs/") })
}

// misses reports whether some item that was not met has a property.
func (f failure) misses(has func(scenario.Finding) bool) bool {
	return slices.ContainsFunc(f.findings, func(item scenario.Finding) bool { return !item.Met() && has(item) })
}

// match returns the one group of a pattern that took part in its first match, or "".
func match(pattern *regexp.Regexp, text string) string {
	if m := pattern.FindStringSubmatch(text); m != nil {
		return cmp.Or(m[1:]...)
	}
	return ""
}

// names reports whether a text has a name as a whole word, in any letter case.
func names(text, name string) bool {
	inWord := func(r rune) bool { return r == '-' || syntax.IsWordChar(r) }
	return len(name) > 1 && textsearch.HasWord(strings.ToLower(text), strings.ToLower(name), inWord)
}

// sharesWordWith returns a test of whether an item has one of the longer words of a text.
func sharesWordWith(text string) func(scenario.Finding) bool {
	words := wording.Words(text)
	return func(item scenario.Finding) bool {
		for word := range wording.Words(item.Text) {
			if len(word) > 4 && words[word] {
				return true
			}
		}
		return false
	}
}
