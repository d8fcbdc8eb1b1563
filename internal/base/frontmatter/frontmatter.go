// Package frontmatter finds the block between two lines of "---" at the top of a
// Markdown file. Package skillmd builds its diagnostics on the same two rules, for
// where a line ends and what a fence is.
package frontmatter

import (
	"bytes"
	"strings"
)

// CutLine splits text after its first line, which may end in LF, CRLF or CR.
func CutLine(text []byte) (line, rest []byte) {
	// Searching in windows keeps a file of lone CRs from taking quadratic time.
	const window = 512
	for from := 0; from < len(text); from += window {
		part := text[from:min(from+window, len(text))]
		end := bytes.IndexByte(part, '\n')
		if end >= 0 {
			part = part[:end]
		}
		if cr := bytes.IndexByte(part, '\r'); cr >= 0 {
			if end = cr; bytes.HasPrefix(text[from+cr:], []byte("\r\n")) {
				end++
			}
		}
		if end >= 0 {
			return text[:from+end+1], text[from+end+1:]
		}
	}
	return text, nil
}

// IsFence reports whether a line, with its end, opens or closes the block.
func IsFence(line []byte) bool {
	return len(line) >= 3 && string(line[:3]) == "---" && len(bytes.TrimLeft(line[3:], " \t\r\n")) == 0
}

// Cut splits a text after its closing fence. A BOM and blank lines may come before
// the opening one. If there is no closed block, front is empty.
func Cut(text string) (front, body string) {
	_, body, _ = Split(text)
	return text[:len(text)-len(body)], body
}

// Split returns what stands before the closing fence, and the body. The first is a
// YAML document with the file's own line numbers.
func Split(text string) (document, body string, found bool) {
	line, rest := CutLine([]byte(strings.TrimLeft(strings.TrimPrefix(text, "\ufeff"), " \t\r\n")))
	if !IsFence(line) {
		return "", text, false
	}
	for len(rest) > 0 {
		start := len(text) - len(rest)
		line, rest = CutLine(rest)
		if IsFence(line) {
			return text[:start], text[start+len(line):], true
		}
	}
	return "", text, false
}
