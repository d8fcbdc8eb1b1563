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

// Render fills the frame. The template text, which must be well formed, defines "title"
// and "body", and may define "style" for CSS of its own; all three get data.
func Render(text string, funcs template.FuncMap, data any) ([]byte, error) {
	t := template.Must(template.New("page").Funcs(funcs).Parse(frame))
	var page bytes.Buffer
	err := template.Must(t.Parse(text)).Execute(&page, data)
	return page.Bytes(), err
}
