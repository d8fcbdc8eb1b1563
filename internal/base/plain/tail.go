package plain

// Tail gives the last n characters of a text, on one line.
func Tail(text string, n int) string {
	letters := []rune(OneLine(text))
	if len(letters) <= n {
		return string(letters)
	}
	return "…" + string(letters[len(letters)-n:])
}
