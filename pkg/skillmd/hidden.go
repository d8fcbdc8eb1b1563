package skillmd

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skilltck/conformance/internal/base/frontmatter"
	"github.com/skilltck/conformance/pkg/internal/rule"
)

// mayHide looks only for the first bytes of the characters that may be hidden,
// so that most files are never decoded.
func mayHide(text []byte) bool {
	for _, first := range []byte("\x00\x08\x1b\xc2\xe2\xef\xf3") {
		for rest := text; ; rest = rest[1:] {
			at := bytes.IndexByte(rest, first)
			if at < 0 {
				break
			}
			rest = rest[at:]
			r, size := utf8.DecodeRune(rest)
			// One U+FE0F follows many an emoji.
			isPair := r == 0xFE0F && bytes.HasPrefix(rest[size:], []byte("\xef\xb8"))
			if r < ' ' || r >= 0xE0000 || isZeroWidth(r) || isDirection(r) || r >= 0xFE00 && r < 0xFE0F || isPair {
				return true
			}
		}
	}
	return false
}

// checkHidden reports the first character on each line that a model reads and a
// reviewer does not see.
func (s *source) checkHidden() {
	if !mayHide(s.text) {
		return
	}
	for number, rest := 1, s.text; len(rest) > 0 && s.counts[rule.HiddenCharacter.ID] < maxPerRule; number++ {
		var line []byte
		line, rest = frontmatter.CutLine(rest)
		if !mayHide(line) {
			continue
		}
		runes := bytes.Runes(line)
		at, what := firstHidden(runes)
		if at < 0 {
			continue
		}
		message := fmt.Sprintf("the line holds %U, %s, which a model reads and a person does not see", runes[at], what)
		if spelled := spellTags(runes[at:]); spelled != "" {
			message += "; the hidden text is " + show(spelled)
		}
		fault := rule.HiddenCharacter.At(number, at+1, message, "delete the hidden characters; if you did not put them there, do not trust this skill")
		fault.Source = sourceOf(line)
		s.report(fault)
	}
}

// firstHidden returns the index and the kind of a line's first hidden character,
// or -1. It passes over the uses that emoji and scripts have for them.
func firstHidden(line []rune) (at int, what string) {
	rightToLeft := slices.ContainsFunc(line, func(r rune) bool { return unicode.In(r, unicode.Arabic, unicode.Hebrew) })
	padded := slices.Concat([]rune{' '}, line, []rune{' '})
	for i := 0; i < len(line); i++ {
		switch before, r, after := padded[i], padded[i+1], padded[i+2]; {
		case r == '\U0001F3F4':
			i += flagLength(line[i+1:])
		case r >= 0xE0000 && r <= 0xE007F:
			return i, "a tag character"
		case r == 0 || r == '\b' || r == 0x1b:
			return i, "a control character"
		case r == 0x202D || r == 0x202E, !rightToLeft && isDirection(r):
			return i, "a change of the text's direction"
		case isSelector(r) && (isSelector(after) && after != r || r > 0xFFFF && !unicode.Is(unicode.Han, before)):
			return i, "a variation selector with nothing to vary"
		case before == '`' || after == '`':
			// This is how people write a fence inside a code block.
		case isZeroWidth(r) && before < utf8.RuneSelf && (after < utf8.RuneSelf || isZeroWidth(after)):
			return i, "a character with no width"
		}
	}
	return -1, ""
}

func isSelector(r rune) bool { return r >= 0xFE00 && r <= 0xFE0F || r >= 0xE0100 && r <= 0xE01EF }

func isDirection(r rune) bool { return r >= 0x202A && r <= 0x202E || r >= 0x2066 && r <= 0x2069 }

func isZeroWidth(r rune) bool {
	return r >= 0x200B && r <= 0x200D || r >= 0x2060 && r <= 0x2064 || r == 0xFEFF || r == 0xAD
}

// flagLength counts the tags that make the flag of a region, such as Scotland's.
func flagLength(tags []rune) int {
	const longest, cancel = 7, 0xE007F
	end := slices.Index(tags[:min(len(tags), longest)], cancel)
	if end < 0 || len(spellTags(tags[:end])) != end {
		return 0
	}
	return end + 1
}

// spellTags returns the ASCII text that the tag characters among runes stand for.
func spellTags(runes []rune) string {
	var text strings.Builder
	for _, r := range runes {
		if r >= 0xE0020 && r < 0xE007F {
			text.WriteRune(r - 0xE0000)
		}
	}
	return text.String()
}
