package doctor

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"iter"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skilltck/conformance/internal/agent/facts"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/pkg/internal/rule"
)

// What the open format allows or advises. An agent that has less room cuts skills
// that are written as they should be, so that is its trait, and is said once.
const (
	allowedDescription = 1024 // characters
	advisedLines       = 500
	advisedBody        = 20_000 // bytes or characters, for 5,000 tokens
)

// shortestDescription is how many characters it takes to say what a skill does and when
// to use it. No author can write for an agent that lists fewer.
const shortestDescription = 100

const breakLine = "break the line"

// checkLimits reports each agent that sends only a part of the body.
func (e *examined) checkLimits(doc *document, all agents) {
	var tooLong []string // the messages about limits that follow the advice
	for _, a := range all {
		// What the agent counts is these words, and then this text, which ends with the body.
		words, text := e.name, bytes.TrimLeft(doc.Body, "\r\n")
		if a.Body.Frontmatter {
			words, text = "", doc.Text
		} else if a.Body.Description {
			words += e.description
		}
		for _, limit := range a.Body.Limits {
			offset, message := cutBy(limit, words, text)
			if message == "" {
				continue
			}
			offset, message = max(offset-len(text)+len(doc.Body), 0), a.String()+message
			fix := "move what is not needed every time into files under references/"
			if limit.PerLine {
				fix = breakLine
			} else if heading := headingBefore(doc.Body, offset); heading != "" {
				message += fmt.Sprintf("; the cut falls in %q", heading)
			}
			e.befalls(Cut, a)
			e.add(doc.inBody(offset), rule.AgentCutsBody, message, fix)
			switch {
			case limit.PerLine:
				e.blame("lines in "+a.Name, fewFiles)
			case limit.Most < advisedLines, limit.Most < advisedBody && limit.Unit != facts.Lines:
				e.blame(a.Name, 0)
			default:
				tooLong = append(tooLong, message)
			}
			break
		}
	}
	// A skill that several agents cut is too long. One agent that cuts many has a trait.
	if len(tooLong) == 1 {
		e.blamed[tooLong[0]] = habit{about: "length", few: fewFiles}
	}
}

func sizeOf(text []byte, unit facts.Unit) int {
	switch unit {
	case facts.Lines:
		return bytes.Count(bytes.TrimRight(text, "\n"), []byte("\n")) + 1
	case facts.Characters:
		return countCharacters(text)
	}
	return len(text)
}

// countCharacters is utf8.RuneCount for valid text, eight bytes at a time.
func countCharacters(text []byte) int {
	count := len(text)
	for len(text) > 0 {
		if len(text) < 8 {
			text = append(slices.Clip(text), make([]byte, 8-len(text))...)
		}
		word := binary.LittleEndian.Uint64(text)
		count -= bits.OnesCount64(word &^ (word << 1) & 0x8080808080808080) // a byte 10xxxxxx continues a character
		text = text[8:]
	}
	return count
}

// advance returns the offset at which the first n units of a text end.
func advance(text []byte, unit facts.Unit, n int) (offset int) {
	for n > 0 && offset < len(text) {
		// No unit is smaller than a byte, so n more bytes are never too many.
		end := min(offset+n, len(text))
		if unit == facts.Lines {
			n -= bytes.Count(text[offset:end], []byte("\n"))
		} else {
			n -= sizeOf(text[offset:end], unit)
		}
		offset = end
	}
	for offset < len(text) && !utf8.RuneStart(text[offset]) {
		offset++
	}
	return offset
}

// cutBy returns where a limit cuts a text, and the rest of a sentence that says
// so. That is empty if the text arrives whole.
func cutBy(limit facts.Limit, words string, text []byte) (offset int, message string) {
	if len(words)+len(text) <= limit.Most {
		return 0, "" // no unit is smaller than a byte
	}
	if limit.PerLine {
		for len(text)-offset > limit.Most {
			// All the lines that end within the limit are passed at once.
			if end := bytes.LastIndexByte(text[offset:offset+limit.Most], '\n'); end >= 0 {
				offset += end + 1
				continue
			}
			line, _, _ := bytes.Cut(text[offset:], []byte("\n"))
			if sizeOf(bytes.TrimRight(line, "\r\n"), limit.Unit) > limit.Most {
				message = fmt.Sprintf(" sends only the first %s %s of this line", number(limit.Keeps), limit.Unit)
				return offset + advance(line, limit.Unit, limit.Keeps), message
			}
			offset += len(line) + 1
		}
		return 0, ""
	}
	before := 0
	if limit.Unit != facts.Lines {
		before = sizeOf([]byte(words), limit.Unit)
	}
	size := before + sizeOf(text, limit.Unit)
	if size <= limit.Most {
		return 0, ""
	}
	message = fmt.Sprintf(" sends only the first %s of the skill's %s %s", number(limit.Keeps), number(size), limit.Unit)
	if limit.End {
		message += ", and its end"
	}
	if limit.Keeps < limit.Most*9/10 {
		message += fmt.Sprintf(" (up to %s would arrive whole)", number(limit.Most))
	}
	return advance(text, limit.Unit, limit.Keeps-before), message
}

// headingBefore returns the title of the section that holds a byte of a body.
func headingBefore(body []byte, offset int) string {
	var title []byte
	inCode, passed := false, 0
	for line := range bytes.Lines(body) {
		if passed > offset {
			break
		}
		passed += len(line)
		text, trimmed := bytes.TrimLeft(line, "#"), bytes.TrimLeft(line, " ")
		if bytes.HasPrefix(trimmed, []byte("```")) || bytes.HasPrefix(trimmed, []byte("~~~")) {
			inCode = !inCode
		} else if !inCode && len(text) < len(line) && bytes.HasPrefix(text, []byte(" ")) {
			title = text
		}
	}
	return plain.Cut(string(bytes.TrimSpace(title)), 60)
}

func (all agents) replacing(text string, want bool) agents {
	return all.where(func(a *facts.Agent) bool { return slices.Contains(a.Body.Replaces, text) == want })
}

// checkVariables reports a variable that the author counts on, and a target leaves as it is.
func (e *examined) checkVariables(doc *document, all agents) {
	for _, v := range []struct{ text, fix string }{
		{"${CLAUDE_SKILL_DIR}", "write the path from the skill's folder, without the variable"},
		{"$ARGUMENTS", "say in words what to take from the user's request"},
	} {
		if at, keeping := bytes.Index(doc.Body, []byte(v.text)), all.replacing(v.text, false); at >= 0 && keeping != nil {
			message := keeping.do("sends", "send") + ` "` + v.text + `" to the model as it is, with no value in its place`
			e.add(doc.inBody(at), rule.AgentKeepsVariable, message, v.fix)
		}
	}
}

// checkArguments reports the first $1 that is not meant as an argument of the
// skill: any, if the skill takes none, and otherwise one in a price or in awk.
func (e *examined) checkArguments(doc *document, all agents) {
	body, replacing := doc.Body, all.replacing("$1", true)
	takesArguments := doc.Tree.Get("argument-hint") != nil || doc.Tree.Get("arguments") != nil ||
		bytes.Contains(body, []byte("$ARGUMENTS"))
	for at := range indexes(body, "$") {
		text := body[at:min(at+4, len(body))]
		if replacing == nil || !argument().Match(text) || at > 0 && body[at-1] == '\\' {
			continue
		}
		near := body[max(at-80, 0):at]
		inAwk := bytes.Contains(near[bytes.LastIndexByte(near, '\n')+1:], []byte("awk"))
		if !takesArguments || inAwk || price().Match(text) {
			message := fmt.Sprintf("%s %s with word %d of the skill's arguments, if it is given that many",
				replacing.do("replaces", "replace"), text[:2], text[1]-'0'+1)
			e.add(doc.inBody(at), rule.AgentReplacesText, message,
				`write \`+string(text[:2])+" here and for each other $ before one digit, or move the code into a script")
			return
		}
	}
}

var argument, price = lazy.Regexp(`^\$\d\b`), lazy.Regexp(`^\$\d[.,]\d`)

// checkCommands reports the first command that an agent runs as it loads the
// skill. A skill that allows itself the shell is taken to mean it.
func (e *examined) checkCommands(doc *document, all agents) {
	for at := range indexes(doc.Body, "!") {
		before, after := doc.Body[:at], doc.Body[at+1:]
		form, closer := facts.Command, "`"
		switch {
		case bytes.HasSuffix(before, []byte("```")):
			form, closer = facts.CommandBlock, "```"
		case bytes.HasPrefix(after, []byte("`")) && (at == 0 || before[at-1] <= ' '):
			after = after[1:]
		default:
			continue
		}
		command, _, closed := bytes.Cut(after, []byte(closer))
		running := all.replacing(form, true)
		if running == nil || !closed || len(command) == 0 {
			continue
		}
		if !strings.Contains(fmt.Sprint(doc.Tree.Get("allowed-tools").Value()), "Bash") {
			message := fmt.Sprintf("because of the !, %s %q as a command whenever the skill loads",
				running.do("runs", "run"), plain.Cut(string(bytes.TrimSpace(command)), 60))
			e.add(doc.inBody(at), rule.AgentRunsCommand, message,
				"if that is not meant, put a space after the !; if it is, allow the command in allowed-tools")
		}
		return
	}
}

// indexes gives each offset of a mark in a text.
func indexes(text []byte, mark string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; ; from++ {
			at := bytes.Index(text[from:], []byte(mark))
			if from += at; at < 0 || !yield(from) {
				return
			}
		}
	}
}

func (e *examined) noteMasking(doc *document, all agents) {
	masking := all.where(func(a *facts.Agent) bool { return a.Body.Masks })
	if at := findCredential(doc.Body); at >= 0 && masking != nil {
		e.note(doc.inBody(at), masking.do("masks", "mask")+" what looks like a token or a password")
	}
}

// findCredential returns the offset of a text of a kind that copilot was seen to
// mask, or -1: "Bearer WORD", "password=WORD", or a URL with a password.
func findCredential(body []byte) int {
	for _, mark := range []string{"Bearer ", "assword="} { // after a small or a capital P
		if at := bytes.Index(body, []byte(mark)); at >= 0 {
			return at
		}
	}
	for at := range indexes(body, "@") {
		before := body[max(at-100, 0):at]
		slash := bytes.LastIndexAny(before, "/ \n")
		if bytes.HasSuffix(before[:slash+1], []byte("://")) && bytes.Contains(before[slash+1:], []byte(":")) {
			return at
		}
	}
	return -1
}
