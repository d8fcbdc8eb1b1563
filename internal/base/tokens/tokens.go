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
	for len(text) > 0 {
		if len(text) >= 8 && text[0]|text[1]|text[2]|text[3]|text[4]|text[5]|text[6]|text[7] < utf8.RuneSelf {
			ascii, text = ascii+8, text[8:]
			continue
		}
		if text[0] < utf8.RuneSelf {
			ascii++
		} else if utf8.RuneStart(text[0]) {
			other++
		}
		text = text[1:]
	}
	const parts = 17 * 4
	return (ascii*16 + other*51 + parts - 1) / parts
}
