// Package page is the frame of every HTML report: one self-contained file that
// runs no script and loads nothing.
package page

import (
	"bytes"
	_ "embed"
	"html/template"
)

//go:embed page.html
var frame string

// Render fills the frame. The template text defines "title" and "body", and may
// define "style" for CSS of its own; all three get data.
func Render(text string, funcs template.FuncMap, data any) ([]byte, error) {
	t, err := template.New("page").Funcs(funcs).Parse(frame)
	if err == nil {
		t, err = t.Parse(text)
	}
	if err != nil {
		return nil, err
	}
	var buf bytes.Buffer
	if err := t.Execute(&buf, data); err != nil {
		return nil, err
	}
	return buf.Bytes(), nil
}
