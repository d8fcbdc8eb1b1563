package skillmd

import "bytes"

// codeFence follows Markdown's fenced code blocks, line by line.
type codeFence struct {
	mark   byte // ` or ~ while a block is open
	length int
	indent int // how far a closing fence may be indented
}

// inside takes the next line, and reports whether it belongs to a code block.
func (c *codeFence) inside(line []byte) bool {
	// A block may stand in a list or a quotation.
	indent := 0
	for indent < len(line) && isContainerMark(line[indent], c.mark == 0) {
		indent++
	}
	if indent == len(line) || line[indent] != '`' && line[indent] != '~' {
		return c.mark != 0
	}
	mark, length := line[indent], runLength(line[indent:])
	info := line[indent+length:]
	switch {
	case c.mark != 0:
		if mark == c.mark && length >= c.length && indent <= c.indent && len(bytes.TrimSpace(info)) == 0 {
			c.mark = 0
		}
		return true
	case length >= 3 && (mark == '~' || bytes.IndexByte(info, '`') < 0):
		*c = codeFence{mark, length, indent + 3}
	}
	return c.mark != 0
}

func isContainerMark(c byte, listMarks bool) bool {
	return c == ' ' || c == '\t' || c == '>' || listMarks && (c == '-' || c == '*' || c == '.' || '0' <= c && c <= '9')
}

// runLength counts how often text repeats its first byte.
func runLength(text []byte) int {
	n := 1
	for n < len(text) && text[n] == text[0] {
		n++
	}
	return n
}
