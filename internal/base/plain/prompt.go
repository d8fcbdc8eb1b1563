package plain

import (
	"fmt"
	"strings"

	"github.com/skilltck/conformance/internal/base/digest"
)

// Fence sets text off as data in a prompt, unchanged. The tag holds the text's own
// digest, so the text cannot close it, and the same text always gets the same tag.
func Fence(name, text string) string {
	tag := name + "-" + digest.Short(text)
	return "<" + tag + ">\n" + text + "\n</" + tag + ">"
}

// OneLine joins the words of a text with single spaces.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// Shorten keeps the start and the end of a text that is over so many bytes. What
// it returns then shares no memory with the text.
func Shorten(text string, most int) string {
	if len(text) <= most {
		return text
	}
	head, tail := text[:most*3/4], text[len(text)-most/4:]
	return strings.ToValidUTF8(fmt.Sprintf("%s\n[%d bytes left out]\n%s", head, len(text)-len(head)-len(tail), tail), "")
}
