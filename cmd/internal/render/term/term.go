// Package term colours text for a terminal, and only for a terminal.
package term

import (
	"io"
	"os"

	"github.com/fatih/color"
	"golang.org/x/term"
)

// descriptor is a file, or an [Output].
type descriptor interface{ Fd() uintptr }

// Is reports whether w is a terminal.
func Is(w io.Writer) bool {
	f, ok := w.(descriptor)
	return ok && term.IsTerminal(int(f.Fd()))
}

// Width is the width of the terminal w, or 100 for anything else.
func Width(w io.Writer) int {
	if f, ok := w.(descriptor); ok {
		if n, _, err := term.GetSize(int(f.Fd())); err == nil && n > 0 {
			return n
		}
	}
	return 100
}

// Style colours text. The zero Style leaves it as it is.
type Style struct{ on bool }

// For returns the style for output to w, honouring NO_COLOR.
func For(w io.Writer) Style {
	return Style{Is(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// Good marks a success.
func (s Style) Good(text string) string { return s.In(Good, text) }

// Bad marks a failure.
func (s Style) Bad(text string) string { return s.In(Bad, text) }

// Warn marks what needs a look but fails nothing.
func (s Style) Warn(text string) string { return s.In(Warn, text) }

// Dim marks detail.
func (s Style) Dim(text string) string { return s.In(Dim, text) }

// Bold marks a heading.
func (s Style) Bold(text string) string { return s.paint(color.Bold, text) }

// Tone is how a verdict is coloured. Its values are CSS classes of the page frame too.
type Tone string

// The tones.
const (
	Good Tone = "good"
	Bad  Tone = "bad"
	Warn Tone = "warn"
	Dim  Tone = "dim"
)

var colours = map[Tone]color.Attribute{Good: color.FgGreen, Bad: color.FgRed, Warn: color.FgYellow, Dim: color.Faint}

// In colours text in a tone. With none, it leaves the text as it is.
func (s Style) In(tone Tone, text string) string { return s.paint(colours[tone], text) }

func (s Style) paint(a color.Attribute, text string) string {
	if !s.on || a == color.Reset {
		return text
	}
	c := color.New(a)
	c.EnableColor()
	return c.Sprint(text)
}
