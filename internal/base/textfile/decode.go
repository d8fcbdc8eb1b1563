package textfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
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
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}):
		text, err := decodeUTF16(data[2:], binary.LittleEndian)
		return text, UTF16LE, err
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		text, err := decodeUTF16(data[2:], binary.BigEndian)
		return text, UTF16BE, err
	}
	encoding := UTF8
	if rest, ok := bytes.CutPrefix(data, []byte("\ufeff")); ok {
		data, encoding = rest, UTF8BOM
	}
	if utf8.Valid(data) {
		return data, encoding, nil
	}
	good := 0
	for {
		r, size := utf8.DecodeRune(data[good:])
		if r == utf8.RuneError && size == 1 {
			return nil, encoding, errorAfter(data[:good], "UTF-8")
		}
		good += size
	}
}

func decodeUTF16(data []byte, order binary.ByteOrder) ([]byte, error) {
	text := make([]byte, 0, len(data)/2)
	for len(data) >= 2 {
		r := rune(order.Uint16(data))
		data = data[2:]
		if utf16.IsSurrogate(r) {
			if len(data) < 2 {
				return nil, errorAfter(text, "UTF-16")
			}
			if r = utf16.DecodeRune(r, rune(order.Uint16(data))); r == utf8.RuneError {
				return nil, errorAfter(text, "UTF-16")
			}
			data = data[2:]
		}
		text = utf8.AppendRune(text, r)
	}
	if len(data) > 0 {
		return nil, errorAfter(text, "UTF-16")
	}
	return text, nil
}

func errorAfter(good []byte, want string) error {
	line := good[bytes.LastIndexByte(good, '\n')+1:]
	return &EncodingError{Line: bytes.Count(good, []byte("\n")) + 1, Column: utf8.RuneCount(line) + 1, Want: want}
}

// Encode is the inverse of Decode.
func Encode(text string, encoding Encoding) []byte {
	var order binary.AppendByteOrder
	switch encoding {
	case UTF8:
		return []byte(text)
	case UTF8BOM:
		return []byte("\ufeff" + text)
	case UTF16LE:
		order = binary.LittleEndian
	case UTF16BE:
		order = binary.BigEndian
	}
	var data []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		data = order.AppendUint16(data, unit)
	}
	return data
}

// LF turns CRLF and a lone CR into LF.
func LF(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}
