// Package suggest finds the word that a user probably meant.
package suggest

import (
	"strings"

	"github.com/hbollon/go-edlib"
)

// Nearest returns the first of the known words that are fewest edits from word,
// and whether it is near enough to be a slip of the hand. A swap of neighbours is
// one edit, letter case is ignored, and - counts as _.
func Nearest(word string, known []string) (nearest string, likely bool) {
	const longest = 64 // more says nothing, and costs time
	typed := fold(word[:min(len(word), longest)])
	best := 0
	for _, candidate := range known {
		if d := edlib.OSADamerauLevenshteinDistance(typed, fold(candidate)); nearest == "" || d < best {
			nearest, best = candidate, d
		}
	}
	return nearest, nearest != "" && best <= max(len(nearest)/3, 1)
}

func fold(word string) string { return strings.ReplaceAll(strings.ToLower(word), "-", "_") }
