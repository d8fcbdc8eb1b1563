package steps

import (
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/skilltck/conformance/pkg/contract"
)

// activation is the skill tool's answer for the skill of a name.
type activation struct {
	contract.Activation
	name string
}

var activationSteps = []step{
	{`{int} numbered files in {name}`, func(w *World, count int, dir string) {
		for i := range count {
			w.write(path.Join(dir, fmt.Sprintf("numbered-%03d.txt", i+1)), "A resource.\n")
		}
	}},
	{`the catalogue is built`, buildCatalogue},
	{`the skill tool is asked for {text}`, activate},
	{`the (prompt|answer) holds {text}`, func(w *World, what, part string) {
		if text := w.shown(what); !strings.Contains(text, part) {
			failf("the %s: got %s, want it to hold %s", what, show(text), show(part))
		}
	}},
	{`the (prompt|answer) does not hold {text}`, func(w *World, what, part string) {
		if text := w.shown(what); strings.Contains(text, part) {
			failf("the %s: got %s, want it without %s", what, show(text), show(part))
		}
	}},
	{`the answer is an error`, func(w *World) { w.answerIsError(true) }},
	{`the answer is no error`, func(w *World) { w.answerIsError(false) }},
	{`the answer names the folder {name}`, func(w *World, folder string) {
		if text := w.shown("answer"); !w.holdsFolder(text, folder) {
			failf("the answer: got %s, want it to hold the absolute path of %q", show(text), folder)
		}
	}},
	{`the answer or the catalogue names the folder {name}`, eitherNamesFolder},
	{`the answer names no folder on disk`, func(w *World) {
		text := w.shown("answer")
		if strings.Contains(text, "file:/") || strings.Contains(asPaths(text), filepath.ToSlash(w.dir)) {
			failf("the answer: got %s, want no path of the host", show(text))
		}
	}},
	{`the answer lists {int} numbered files`, func(w *World, want int) {
		files := regexp.MustCompile(`numbered-\d+\.txt`).FindAllString(w.shown("answer"), -1)
		same("the number of files listed", distinct(files), want)
	}},
	// This asks often enough that an order left to chance shows itself.
	{`asking again gives the same answer`, func(w *World) {
		const repeats = 8
		first := w.shown("answer")
		for range repeats {
			w.aside(func() { activate(w, w.activation.name) })
			same("a later answer", w.shown("answer"), first)
		}
	}},
}

// shown returns the "prompt" or the "answer" that a model would have been given.
func (w *World) shown(what string) string {
	if what == "prompt" {
		return strings.ReplaceAll(earlier(w.prompt, "asked for the prompt"), "\r\n", "\n")
	}
	return strings.ReplaceAll(earlier(w.activation, "asked for the answer").Output, "\r\n", "\n")
}

func buildCatalogue(w *World) {
	catalogue := ask(w, as[contract.Activator](w).Catalogue, w.chosen())
	w.found, w.prompt = &contract.LoadResult{Skills: catalogue.Skills}, &catalogue.Prompt
}

func activate(w *World, name string) {
	req := contract.ActivateRequest{Sources: w.chosen(), Name: name}
	w.activation = &activation{ask(w, as[contract.Activator](w).Activate, req), name}
}

func (w *World) answerIsError(want bool) {
	what := "whether the answer " + show(w.shown("answer")) + " is an error"
	same(what, w.activation.IsError, want)
}

// asPaths undoes the ways in which a path may be written: as a URL, or with
// backslashes.
func asPaths(text string) string {
	words := strings.Split(strings.ReplaceAll(text, `\`, "/"), " ")
	for i, word := range words {
		if decoded, err := url.PathUnescape(word); err == nil {
			words[i] = decoded
		}
	}
	return strings.Join(words, " ")
}

// holdsFolder looks for the end of the folder's absolute path, since the start
// differs once links are resolved.
func (w *World) holdsFolder(text, folder string) bool {
	return strings.Contains(asPaths(text), "/"+filepath.Base(w.dir)+"/"+folder)
}

func eitherNamesFolder(w *World, folder string) {
	text := w.shown("answer")
	if w.holdsFolder(text, folder) {
		return
	}
	buildCatalogue(w)
	if !w.holdsFolder(w.shown("prompt"), folder) {
		failf("the answer: got %s, want it to hold the absolute path of %q, or the catalogue to hold it",
			show(text), folder)
	}
	w.Relaxed = "the catalogue may give the skill's folder"
}
