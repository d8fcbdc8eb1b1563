// Package tokens estimates how much of a model's context a text takes.
//
// Each model counts in its own way, so the estimate is for comparing skills and
// for budgets, not for bills. Of 313 real SKILL.md files, nine in ten were
// estimated at between 0.84 and 1.19 times their count in o200k_base.
package tokens

import "unicode/utf8"

// Estimate returns about how many tokens text has: four for 17 ASCII
// characters, and three for four of any other. Only an empty text has none.
func Estimate[T string | []byte](text T) int {
	ascii, other := 0, 0
	for i := range len(text) {
		switch c := text[i]; {
		case c < utf8.RuneSelf:
			ascii++
		case utf8.RuneStart(c):
			other++
		}
	}
	const parts = 17 * 4
	return (ascii*16 + other*51 + parts - 1) / parts
}
