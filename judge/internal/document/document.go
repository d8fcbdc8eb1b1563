// Package document gives the text of xlsx, docx, pptx and PDF files.
package document

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/ledongthuc/pdf"

	"github.com/skilltck/conformance/internal/base/lazy"
)

// MaxSize is the largest document that is read, and the most that one of its parts may unpack to.
const MaxSize = 128 << 20

// Is reports whether a file with this name and start is such a document.
func Is(name string, start []byte) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".xlsx", ".xlsm", ".docx", ".pptx":
		return bytes.HasPrefix(start, []byte("PK"))
	case ".pdf":
		return bytes.HasPrefix(start, []byte("%PDF-"))
	}
	return false
}

// Text returns a document's text, with a line for each paragraph or cell. It stops
// once it has so many bytes.
func Text(name string, data []byte, most int) (string, error) {
	var text strings.Builder
	read := readOffice
	if strings.EqualFold(path.Ext(name), ".pdf") {
		read = readPDF
	}
	err := read(&text, data, most)
	return text.String(), err
}

var textPart = lazy.Regexp(`^(?:word/(?:document|header|footer|footnotes|endnotes|comments)|` +
	`ppt/(?:slides/slide|notesSlides/notesSlide)|xl/(?:workbook|sharedStrings|worksheets/sheet))\d*\.xml$`)

func readOffice(text *strings.Builder, data []byte, most int) error {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return err
	}
	for _, file := range archive.File {
		if !textPart().MatchString(file.Name) {
			continue
		}
		part, err := file.Open()
		if err != nil {
			return err
		}
		if err := errors.Join(readPart(text, io.LimitReader(part, MaxSize), most), part.Close()); err != nil {
			return err
		}
	}
	return nil
}

// readPart joins the runs of a paragraph, since an editor may split a word between two.
func readPart(text *strings.Builder, part io.Reader, most int) error {
	decoder := xml.NewDecoder(part)
	var within string
	var shared bool // the cell's value is only the number of a shared string
	for text.Len() < most {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			switch within = token.Name.Local; within {
			case "c":
				shared = attribute(token, "t") == "s"
			case "sheet":
				text.WriteString(attribute(token, "name") + "\n")
			case "f":
				text.WriteString("=")
			case "tab", "br":
				text.WriteString(" ")
			}
		case xml.CharData:
			if within == "t" || within == "f" || within == "v" && !shared {
				text.Write(token)
			}
		case xml.EndElement:
			within = ""
			if slices.Contains([]string{"p", "si", "is", "f"}, token.Name.Local) || token.Name.Local == "v" && !shared {
				text.WriteString("\n")
			}
		}
	}
	return nil
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func readPDF(text *strings.Builder, data []byte, most int) (err error) {
	defer func() {
		if cause := recover(); cause != nil { // the library panics on a damaged file
			err = fmt.Errorf("the PDF is damaged: %v", cause)
		}
	}()
	reader, err := pdf.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return err
	}
	// A page takes more than a byte, which bounds a count that is false.
	for number := 1; number <= min(reader.NumPage(), len(data)) && text.Len() < most; number++ {
		var last pdf.Text
		for _, glyph := range reader.Page(number).Content().Text {
			// Some programs write no spaces, and only leave a gap.
			switch {
			case math.Abs(glyph.Y-last.Y) > glyph.FontSize/2:
				text.WriteString("\n")
			case last.W > 0 && last.S != " " && glyph.S != " " && glyph.X-last.X-last.W > glyph.FontSize/6:
				text.WriteString(" ")
			}
			if glyph.S != "\n" {
				text.WriteString(glyph.S)
				last = glyph
			}
		}
	}
	return nil
}
