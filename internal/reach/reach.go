// Package reach predicts how many published skills a loader would load, from
// the scenarios that it passed.
//
// A shape is something about a SKILL.md that a loader may trip on, such as a
// list under metadata, and it is named by the id of the scenario that has it.
// The kit holds no published file, only how many have each combination of
// shapes. A file is predicted to load if the loader passed the scenario of every
// shape that it has. cmd/internal/countshapes makes the counts.
package reach

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Plain is the shape that every skill has.
const Plain = "loading.minimal"

// Counts maps a combination of shapes, as [Key] writes it, to a number of skills.
type Counts map[string]int

// Key names a combination of shapes. Plain is a part of every one, and is left out.
func Key(shapes []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(shapes))), " ")
}

const (
	header = "# Published skills by their shapes, version 1. Made by scripts/measure-reach."
	prefix = "loading." // of every shape, and left out in the file
)

//go:embed counts.txt
var published string

// Published returns the counts that the kit was built with. Callers share them.
var Published = sync.OnceValue(func() Counts {
	counts := Counts{}
	for line := range strings.Lines(published) {
		fields := strings.Fields(strings.ReplaceAll(line, " ", " "+prefix))
		if n, err := strconv.Atoi(fields[0]); err == nil {
			counts[Key(fields[1:])] = n
		}
	}
	return counts
})

// String is the form of counts.txt: a line for each combination, the commonest first.
func (c Counts) String() string {
	commonest := func(a, b string) int { return cmp.Or(c[b]-c[a], strings.Compare(a, b)) }
	lines := []string{header}
	for _, key := range slices.SortedFunc(maps.Keys(c), commonest) {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%d %s", c[key], strings.ReplaceAll(key, prefix, ""))))
	}
	return strings.Join(lines, "\n") + "\n"
}

// Gain is what mending one shape is worth.
type Gain struct {
	ID      string `json:"id"`      // the shape's scenario
	Wins    int    `json:"wins"`    // the skills that would load if only this were mended
	Affects int    `json:"affects"` // all the skills of this shape, some of which fail for other reasons too
}

// Predict counts the skills, and those all of whose shapes passed. It ranks the shapes
// that failed by the skills that mending each would win.
func (c Counts) Predict(passed map[string]bool) (total, loaded int, _ []Gain) {
	gains := map[string]Gain{}
	for key, skills := range c {
		failing := slices.DeleteFunc(append(strings.Fields(key), Plain), func(id string) bool { return passed[id] })
		total += skills
		if len(failing) == 0 {
			loaded += skills
		}
		for _, id := range failing {
			gain := gains[id]
			gain.ID, gain.Affects = id, gain.Affects+skills
			if len(failing) == 1 {
				gain.Wins += skills
			}
			gains[id] = gain
		}
	}
	return total, loaded, slices.SortedFunc(maps.Values(gains), func(a, b Gain) int {
		return cmp.Or(b.Wins-a.Wins, b.Affects-a.Affects, strings.Compare(a.ID, b.ID))
	})
}
