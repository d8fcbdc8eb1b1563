package textfile

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// Encoding is how a file's text was stored.
type Encoding int

// The encodings that Decode reads.
const (
	UTF8 Encoding = iota
	UTF8BOM
	UTF16LE
	UTF16BE
)

var encodings = [...]struct {
	encoding.Encoding
	name, mark string
}{
	UTF8:    {unicode.UTF8, "UTF-8", ""},
	UTF8BOM: {unicode.UTF8BOM, "UTF-8", "\xef\xbb\xbf"},
	UTF16LE: {unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "UTF-16", "\xff\xfe"},
	UTF16BE: {unicode.UTF16(unicode.BigEndian, unicode.UseBOM), "UTF-16", "\xfe\xff"},
}

// EncodingError is the place of the first bytes that are not text.
type EncodingError struct {
	Line, Column int    // from 1; the column counts characters
	Want         string // "UTF-8" or "UTF-16"
}

func (e *EncodingError) Error() string {
	return fmt.Sprintf("line %d, column %d is not valid %s; save the file as UTF-8", e.Line, e.Column, e.Want)
}

// Decode returns data as UTF-8 with no byte order mark, sharing its memory
// where it can. UTF-16 needs its mark. Line ends stay as they are. The error
// is an [*EncodingError].
func Decode(data []byte) ([]byte, Encoding, error) {
	if utf8.Valid(data) && !bytes.HasPrefix(data, []byte(encodings[UTF8BOM].mark)) {
		return data, UTF8, nil
	}
	stored := UTF16BE
	for !bytes.HasPrefix(data, []byte(encodings[stored].mark)) {
		stored--
	}
	// A decoder never fails, but puts U+FFFD for bad bytes. So they are where the
	// text, encoded again, first differs from data.
	codec := encodings[stored]
	text, _ := codec.NewDecoder().Bytes(data)
	back, same := Encode(string(text), stored), 0
	if bytes.Equal(back, data) {
		return text, stored, nil
	}
	for same < min(len(back), len(data)) && back[same] == data[same] {
		same++
	}
	good, _ := codec.NewDecoder().Bytes(data[:same])
	good = bytes.TrimRight(good, "\ufffd") // what the cut left of a character
	line := good[bytes.LastIndexByte(good, '\n')+1:]
	return nil, stored, &EncodingError{Line: bytes.Count(good, []byte("\n")) + 1, Column: utf8.RuneCount(line) + 1, Want: codec.name}
}

// Encode is the inverse of Decode.
func Encode(text string, encoding Encoding) []byte {
	if text == "" {
		return []byte(encodings[encoding].mark) // x/text would leave it out
	}
	data, _ := encodings[encoding].NewEncoder().Bytes([]byte(text)) // these encodings have every character
	return data
}

// LF turns CRLF and a lone CR into LF.
func LF(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}
