// Package textfile reads text files as people save them, within a size limit.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The causes, beside the system's own, that Read wraps in an [fs.PathError].
var (
	ErrNotRegular = errors.New("not a regular file")
	ErrTooLarge   = errors.New("too large")
)

// Read returns the bytes of a regular file of at most limit bytes. It never
// blocks on a FIFO or a device.
func Read(path string, limit int64) ([]byte, error) { return ReadInto(nil, path, limit) }

// ReadInto is like Read, but overwrites buffer if that has the room.
func ReadInto(buffer []byte, path string, limit int64) ([]byte, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, &fs.PathError{Op: "read", Path: path, Err: ErrNotRegular}
	case info.Size() <= limit:
		data := bytes.NewBuffer(buffer[:0])
		data.Grow(int(info.Size()) + bytes.MinRead)
		// A file may hold more than its size says.
		if n, err := data.ReadFrom(io.LimitReader(f, limit+1)); err != nil || n <= limit {
			return data.Bytes(), err
		}
	}
	return nil, &fs.PathError{Op: "read", Path: path, Err: fmt.Errorf("%w: the limit is %s", ErrTooLarge, Size(limit))}
}

// ReadText is Read and Decode together, with CRLF and CR turned into LF.
func ReadText(path string, limit int64) (string, error) {
	data, err := Read(path, limit)
	if err != nil {
		return "", err
	}
	text, _, err := Decode(data)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return LF(string(text)), nil
}

// Size writes a limit as the docs do.
func Size(n int64) string {
	switch {
	case n%(1<<20) == 0:
		return fmt.Sprintf("%d MiB", n>>20)
	case n%(1<<10) == 0:
		return fmt.Sprintf("%d KiB", n>>10)
	}
	return fmt.Sprintf("%d bytes", n)
}

// Cause drops the path from an error that is shown beside its file.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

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
