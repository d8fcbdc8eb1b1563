// Package suggest finds the word that a user probably meant.
package suggest

import "strings"

// Nearest returns the first of the known words that are fewest edits from word,
// and whether it is near enough to be a slip of the hand. Letter case is
// ignored, and - counts as _.
func Nearest(word string, known []string) (nearest string, likely bool) {
	const longest = 64 // more says nothing, and costs time
	typed := fold(word[:min(len(word), longest)])
	best := 0
	for _, candidate := range known {
		if d := distance(typed, fold(candidate)); nearest == "" || d < best {
			nearest, best = candidate, d
		}
	}
	return nearest, nearest != "" && best <= max(len(nearest)/3, 1)
}

func fold(word string) string { return strings.ReplaceAll(strings.ToLower(word), "-", "_") }

// distance counts the insertions, deletions, replacements and swaps of
// neighbours that turn a into b.
func distance(a, b string) int {
	var before, previous []int
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		before, previous, row = previous, row, make([]int, len(b)+1)
		row[0] = i + 1
		for j := range len(b) {
			replace := previous[j]
			if a[i] != b[j] {
				replace++
			}
			row[j+1] = min(replace, previous[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], before[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
