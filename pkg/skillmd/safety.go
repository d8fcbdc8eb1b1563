package skillmd

import (
	"bytes"
	"fmt"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/skilltck/conformance/internal/base/frontmatter"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/slice"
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
	c := scan{source: s, number: 1}
	for rest := s.text; len(rest) > 0 && s.counts[rule.HiddenCharacter.ID] < maxPerRule; c.number++ {
		if c.line, rest = frontmatter.CutLine(rest); !mayHide(c.line) {
			continue
		}
		runes := bytes.Runes(c.line)
		if at, what := firstHidden(runes); at >= 0 {
			message := fmt.Sprintf("the line holds %U, %s, which a model reads and a person does not see", runes[at], what)
			if spelled := spellTags(runes[at:]); spelled != "" {
				message += "; the hidden text is " + show(spelled)
			}
			c.reportInLine(len(string(runes[:at])), rule.HiddenCharacter, message,
				"delete the hidden characters; if you did not put them there, do not trust this skill")
		}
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
			// The flag of a region, such as Scotland's, is this and a few tags.
			const longest, cancel = 7, 0xE007F
			tags := line[i+1 : min(i+1+longest, len(line))]
			if end := slices.Index(tags, cancel); end >= 0 && len(spellTags(tags[:end])) == end {
				i += end + 1
			}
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

// spellTags returns the ASCII text that the tag characters among runes stand for.
func spellTags(runes []rune) string {
	tags := slice.Filter(runes, func(r rune) bool { return r >= 0xE0020 && r < 0xE007F })
	return string(slice.Map(tags, func(r rune) rune { return r - 0xE0000 }))
}

var (
	// runsDownload matches a command that gives a download to an interpreter as its program.
	runsDownload = lazy.Regexp(`\b(?:curl|wget)\s[^|;` + "`" + `]*\|\s*(?:sudo\s+(?:-\w+\s+)*)?(?:env\s+(?:\w+=\S+\s+)*)?(?:/\S*/)?` +
		`(?:(?:ba|z|da)?sh\b(?:[^.\w-]|\.\s|\.?$)|(?:python3?|node|perl|ruby)(?:\s+-\s|\s*(?:$|` + "`" + `)))` +
		`|\b(?:(?:ba|z)?sh|source|eval)\s+(?:-\w+\s+)*["']?[<$]\(\s*(?:curl|wget)\s[^)]*` +
		`|(?i:\b(?:irm|iwr|Invoke-RestMethod|Invoke-WebRequest)\s[^|]*\|\s*(?:iex|Invoke-Expression)\b|\biex\s*\(.*(?:DownloadString|irm|iwr)[^)]*)`)
	// address matches what a download is of. A command without one only illustrates.
	address = lazy.Regexp(`https?://[\w.-]+|\b[a-z][\w-]*(?:\.[\w-]+)+/|\$\{?\w+`)
	// warnsAgainst matches the words with which a text forbids a command.
	warnsAgainst = lazy.Regexp(`(?i)\b(?:never|avoid|do not|don't|dangerous|malicious|unsafe|blocked|forbidden|attacker|evil|bad)\b|❌`)
)

// mayDownload spares most texts the patterns. It looks at what follows each pipe
// and each parenthesis, which is far quicker than a search for words.
func mayDownload(text []byte) bool {
	return follows(text, '|', "sh", "bas", "zsh", "das", "sud", "env", "pyt", "nod", "per", "rub", "iex", "IEX", "Inv",
		"/bi", "/us") || follows(text, '(', "cur", "wge", "irm", "iwr", "New")
}

func follows(text []byte, mark byte, starts ...string) bool {
	for at := bytes.IndexByte(text, mark); at >= 0; at = bytes.IndexByte(text, mark) {
		text = bytes.TrimLeft(text[at+1:], " ")
		for _, start := range starts {
			if len(text) >= len(start) && text[0] == start[0] && string(text[:len(start)]) == start {
				return true
			}
		}
	}
	return false
}

// checkDownload reports a line that runs a download, and whether it did.
func (c *scan) checkDownload() bool {
	line, previous := c.line, c.lastText
	if len(line) > maxSource {
		return false
	}
	if text := bytes.TrimSpace(line); len(text) > 0 && !bytes.HasPrefix(text, []byte("```")) {
		c.lastText = line
	}
	command := line
	if text := bytes.TrimSpace(previous); bytes.HasSuffix(text, []byte(`\`)) {
		command = slices.Concat(text, line)
	}
	if !mayDownload(command) {
		return false
	}
	at := runsDownload().FindIndex(command)
	if at == nil || warnsAgainst().Match(line) || warnsAgainst().Match(previous) {
		return false
	}
	from := address().Find(command[at[0]:at[1]])
	if from != nil {
		c.reportInLine(max(at[0]-len(command)+len(line), 0), rule.DownloadToShell,
			"an agent that follows this runs whatever "+show(string(from))+" sends, unread",
			"install a pinned version with a package manager, check a checksum first, or leave the step to the user")
	}
	return from != nil
}
