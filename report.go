package conformance

import (
	"github.com/skilltck/conformance/internal/reach"
	"github.com/skilltck/conformance/pkg/contract"
)

// reportVersion is the version of a Report's JSON form.
const reportVersion = 1

// Report is the result of a run. Its JSON form is what certify --json prints.
type Report struct {
	Version        int            `json:"version"`
	Kit            Kit            `json:"kit"`
	Implementation Implementation `json:"implementation"`
	Selection      Selection      `json:"selection"`
	// Certifies is false for a filtered or custom run, in which no profile is conformant.
	Certifies bool             `json:"certifies"`
	Profiles  []ProfileResult  `json:"profiles"`
	Scenarios []ScenarioResult `json:"scenarios"`
	// Stale holds the known failures that passed, or that name no scenario.
	Stale []StaleFailure `json:"stale"`
	// Problems say why the run has no result, whatever its scenarios did.
	Problems []string `json:"problems"`
	// Warnings fail nothing. They name the known failures that pass only because
	// the kit now allows more than it did.
	Warnings []string `json:"warnings,omitempty"`
	// Notice is to be read before any failure. It says that an agent is not the
	// version for which its preset was written.
	Notice string `json:"notice,omitempty"`
	// Strict repeats the option that makes a failed should scenario fail the run.
	Strict bool `json:"strict,omitempty"`
}

// Kit identifies the features that ran.
type Kit struct {
	Version string `json:"version"`
	Digest  string `json:"digest"`
}

// Implementation identifies what was tested, in its own words.
type Implementation struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

// Selection repeats the Options that chose the scenarios.
type Selection struct {
	Features string             `json:"features,omitempty"`
	Profiles []contract.Profile `json:"profiles,omitempty"`
	IDs      []string           `json:"ids,omitempty"`
	Name     string             `json:"name,omitempty"`
}

// ProfileResult sums up one profile. Totals count all its scenarios in the
// features, also those that a filter left out.
type ProfileResult struct {
	Name       contract.Profile `json:"name"`
	Claimed    bool             `json:"claimed"`
	Conformant bool             `json:"conformant"`
	Count                       // all levels together
	Must       Count            `json:"must"`
	Should     Count            `json:"should"`
	Selected   int              `json:"selected"`
	Known      int              `json:"known_failures"`
	Declined   int              `json:"declined,omitempty"`
	Errors     int              `json:"errors"`
	// Follows names the one library whose API the profile follows, if it does.
	Follows string `json:"follows,omitempty"`
	// Reach is set for loading, when all the kit's scenarios of it ran.
	Reach *Reach `json:"reach,omitempty"`
}

// Reach predicts what a loader does with published skills. Each shape that
// their files have is a scenario, and the kit knows how many files have each
// combination of shapes.
type Reach struct {
	// Share is the part of the skills, from 0 to 1, that the loader would load
	// with the right name and description, if it were given each one alone.
	Share float64 `json:"share"`
	// Contagious says that one file that the loader refuses hides the others in
	// its folder. It may then load none of a real collection, whatever its Share.
	Contagious bool `json:"contagious"`
	// HiddenBy holds the ids of the scenarios that showed it.
	HiddenBy []string `json:"hidden_by,omitempty"`
	// Skills is how many published skills the prediction rests on.
	Skills int `json:"skills"`
	// Gains are the failures that cost skills, with the most rewarding first.
	Gains []Gain `json:"gains"`
}

// Gain says what mending one scenario is worth: the skills that it Wins alone, and all that it Affects.
type Gain = reach.Gain

// Count is how many scenarios there are, and how many passed.
type Count struct {
	Total  int `json:"total"`
	Passed int `json:"passed"`
	// Unobserved counts the scenarios that the implementation gave no way to check.
	Unobserved int `json:"unobserved"`
}

// Level says whether a scenario decides conformance.
type Level string

// The levels.
const (
	Must   Level = "must"
	Should Level = "should"
	May    Level = "may" // an option that a guide only suggests; it counts in neither score
)

// Status is how a scenario ended.
type Status string

// The statuses.
const (
	Passed       Status = "passed"
	Failed       Status = "failed"        // a wrong answer
	KnownFailure Status = "known-failure" // a wrong answer that was expected
	Error        Status = "error"         // no answer to judge
	Declined     Status = "declined"      // the implementation does not take the option of a may scenario
	NotClaimed   Status = "not-claimed"
	Unobserved   Status = "unobserved" // nothing was wrong, but the implementation does not show what is checked
)

// Scenario is one scenario, or one row of an outline.
type Scenario struct {
	ID          string           `json:"id"`
	Profile     contract.Profile `json:"profile"`
	Name        string           `json:"name"`
	Level       Level            `json:"level"`
	Requirement string           `json:"requirement,omitempty"`
	File        string           `json:"file"`
	Line        int              `json:"line"`
}

// ScenarioResult is how one scenario ended. In its texts, $ROOT stands for the
// scenario's folder.
type ScenarioResult struct {
	Scenario
	Status   Status `json:"status"`
	Message  string `json:"message"`             // got against want, or what broke
	Cause    string `json:"cause,omitempty"`     // a few words, the same for the results that likely have one cause
	Relaxed  string `json:"relaxed,omitempty"`   // why an answer passed that kit 0.1.0 failed
	Step     string `json:"step,omitempty"`      // the step that did not pass
	StepLine int    `json:"step_line,omitempty"` // its line in File
	Input    string `json:"input,omitempty"`     // the files and requests that the implementation got
	Log      string `json:"log,omitempty"`       // the end of the implementation's own log
	Fixture  string `json:"fixture,omitempty"`   // the scenario's folder, if it was kept
	Diff     string `json:"-"`                   // long values, want against got; its layout may change
}

// StaleFailure is an entry that should leave the known failures.
type StaleFailure struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`
}
