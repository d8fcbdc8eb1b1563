package steps

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/pkg/contract"
)

// Input describes the files that the scenario made and what it sent to the
// implementation, for a failure's report. The fixture's folder is written $ROOT.
func (w *World) Input() string {
	const maxFiles = 12
	var b strings.Builder
	for _, name := range w.paths[:min(len(w.paths), maxFiles)] {
		path := filepath.Join(w.dir, filepath.FromSlash(name))
		if target, err := os.Readlink(path); err == nil {
			fmt.Fprintf(&b, "link %s -> %s\n", name, filepath.ToSlash(target))
		} else if data, err := os.ReadFile(path); err == nil {
			b.WriteString(listing("file "+name, string(data)))
		}
	}
	if len(w.paths) > maxFiles {
		fmt.Fprintf(&b, "and %d more files\n", len(w.paths)-maxFiles)
	}
	for _, request := range w.requests {
		b.WriteString(describe(request))
	}
	return strings.TrimSuffix(strings.ReplaceAll(b.String(), w.dir, "$ROOT"), "\n")
}

func describe(request any) string {
	switch r := request.(type) {
	case contract.ConfigRequest:
		if r.Input != nil && !r.IsPath {
			title := "text"
			if len(r.Env) > 0 {
				title += " with the environment " + show(r.Env)
			}
			return listing(title, *r.Input)
		}
	case contract.PackageRequest:
		if r.Text != "" {
			return listing("text", r.Text)
		}
	}
	return "request " + show(request) + "\n"
}

// listing shows text line by line, or quoted where lines would hide something.
func listing(title, text string) string {
	const maxLines, maxWidth = 40, 160
	hidden := !utf8.ValidString(text) || !strings.HasSuffix(text, "\n") || strings.Contains(text, " \n") ||
		strings.ContainsAny(text, "\t\r\x00\ufeff\u00a0")
	if hidden {
		return title + ": " + plain.Cut(strconv.Quote(text), 4*maxWidth) + "\n"
	}
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	if len(lines) > maxLines {
		lines = append(lines[:maxLines], "…")
	}
	out := title + ":\n"
	for _, line := range lines {
		out += strings.TrimRight("  | "+plain.Cut(line, maxWidth), " ") + "\n"
	}
	return out
}
