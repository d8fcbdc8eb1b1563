package registry

import (
	"fmt"
	"slices"
	"strings"
)

// Status is the state in which a refresh left a skill.
type Status string

// The states, which the package comment explains. Their values are part of the
// JSON output.
const (
	Refreshed Status = "refreshed"
	Failed    Status = "failed"
	Skipped   Status = "skipped"
	Removed   Status = "removed" // only in the change that [Skills.Remove] returns
)

// ToolSet is what a refresh found for one skill. Its slices are shared: do not
// change them.
type ToolSet struct {
	Skill    string   `json:"name"`
	Status   Status   `json:"status"`
	Tools    []Tool   `json:"tools"`    // sorted by name; empty if the skill failed
	Problems []string `json:"problems"` // why the skill failed, or was skipped
	Warnings []string `json:"warnings"` // what looks wrong but fails nothing
}

// Counts says how many skills a refresh left in each state.
type Counts struct {
	Refreshed int `json:"refreshed"`
	Failed    int `json:"failed"`
	Skipped   int `json:"skipped"`
}

// Summary gives the counts as "refreshed: 3, failed: 1, skipped: 2".
func (c Counts) Summary() string {
	return fmt.Sprintf("refreshed: %d, failed: %d, skipped: %d", c.Refreshed, c.Failed, c.Skipped)
}

// Result is the outcome of one refresh. Its lists are sorted by skill.
type Result struct {
	Counts
	Sets     []ToolSet              // one for each skill that was asked for
	Failures []*SkillExecutionError // one for each that failed
	Changes  []Change               // one for each whose tools, state or problems differ from before
}

func (r *Result) add(before, after ToolSet) {
	r.Sets = append(r.Sets, after)
	switch after.Status {
	case Refreshed:
		r.Refreshed++
	case Skipped:
		r.Skipped++
	case Failed:
		r.Failed++
		r.Failures = append(r.Failures, &SkillExecutionError{after.Skill, strings.Join(after.Problems, "; ")})
	}
	if change, differs := compare(before, after); differs {
		r.Changes = append(r.Changes, change)
	}
}

// Change is how a refresh altered one skill. Tools are given by name.
type Change struct {
	Skill    string   `json:"name"`
	Status   Status   `json:"status"`
	Problems []string `json:"problems"`
	Added    []string `json:"added"`
	Removed  []string `json:"removed"`
	Changed  []string `json:"changed"` // still there, with another description, schema or flag
}

func byName(a, b Tool) int { return strings.Compare(a.Name, b.Name) }

func compare(before, after ToolSet) (Change, bool) {
	change := Change{
		Skill: after.Skill, Status: after.Status, Problems: after.Problems,
		Added: []string{}, Removed: []string{}, Changed: []string{},
	}
	for _, tool := range after.Tools {
		if i, found := slices.BinarySearchFunc(before.Tools, tool, byName); !found {
			change.Added = append(change.Added, tool.Name)
		} else if !before.Tools[i].sameAs(tool) {
			change.Changed = append(change.Changed, tool.Name)
		}
	}
	for _, tool := range before.Tools {
		if _, found := slices.BinarySearchFunc(after.Tools, tool, byName); !found {
			change.Removed = append(change.Removed, tool.Name)
		}
	}
	return change, len(change.Added)+len(change.Removed)+len(change.Changed) > 0 ||
		before.Status != after.Status || !slices.Equal(before.Problems, after.Problems)
}

// SkillExecutionError says why a skill could not be refreshed.
type SkillExecutionError struct {
	Skill, Reason string
}

func (e *SkillExecutionError) Error() string { return "skill " + e.Skill + ": " + e.Reason }
