package textfile

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Encoding is how a file's text was stored. Its value is the byte order mark.
type Encoding string

// The encodings that Decode reads.
const (
	UTF8    Encoding = ""
	UTF8BOM Encoding = "\xef\xbb\xbf"
	UTF16LE Encoding = "\xff\xfe"
	UTF16BE Encoding = "\xfe\xff"
)

// EncodingError is the place of the first bytes that are not text.
type EncodingError struct {
	Line, Column int    // from 1; the column counts characters
	Want         string // "UTF-8" or "UTF-16"
}

func (e *EncodingError) Error() string {
	return fmt.Sprintf("line %d, column %d is not valid %s; save the file as UTF-8", e.Line, e.Column, e.Want)
}

// Decode returns data as UTF-8 with no byte order mark, and the mark that it had. Line ends
// stay as they are, and the text may be a part of data. The error is an [*EncodingError].
func Decode(data []byte) ([]byte, Encoding, error) {
	if mark := Encoding(data[:min(len(data), 2)]); mark == UTF16LE || mark == UTF16BE {
		text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
		// Half a character has become U+FFFD, which a rewrite of the file would keep.
		if good, _, found := strings.Cut(string(text), "\ufffd"); found && !bytes.Equal(Encode(string(text), mark), data) {
			line, column := Position(good)
			return nil, mark, &EncodingError{line, column, "UTF-16"}
		}
		return text, mark, nil
	}
	text := bytes.TrimPrefix(data, []byte(UTF8BOM))
	if !utf8.Valid(text) {
		good, _, _ := transform.String(encoding.UTF8Validator, string(text))
		line, column := Position(good)
		return nil, UTF8, &EncodingError{line, column, "UTF-8"}
	}
	return text, Encoding(data[:len(data)-len(text)]), nil
}

// Encode is the inverse of Decode.
func Encode(text string, mark Encoding) []byte {
	switch mark {
	case UTF16LE:
		text, _ = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(text)
	case UTF16BE:
		text, _ = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().String(text)
	}
	return []byte(string(mark) + text)
}

// LF turns CRLF and a lone CR into LF.
func LF(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// Position gives the line and the column, from 1, of the character that follows a text.
func Position(before string) (line, column int) {
	last := before[strings.LastIndexByte(before, '\n')+1:]
	return strings.Count(before, "\n") + 1, utf8.RuneCountInString(last) + 1
}

// Line returns a line, counted from 1, of a text with LF line ends. Past the end it is empty.
func Line(text string, number int) string {
	for range number - 1 {
		_, text, _ = strings.Cut(text, "\n")
	}
	line, _, _ := strings.Cut(text, "\n")
	return line
}
