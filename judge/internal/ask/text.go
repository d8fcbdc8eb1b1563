package ask

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// Fence sets text off as data, unchanged. The tag holds the text's own digest,
// so the text cannot close it, and the same text always gets the same tag.
func Fence(name, text string) string {
	tag := name + "-" + Digest(text)
	return "<" + tag + ">\n" + text + "\n</" + tag + ">"
}

// OneLine joins the words of a text with single spaces.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// Digest is the first 12 hex digits of the SHA-256 of text.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:6])
}
