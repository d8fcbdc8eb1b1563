package steps

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/skilltck/conformance/pkg/contract"
)

// shown is the texts that a model has been given so far.
type shown struct {
	texts   map[string]string // "prompt" and "answer"
	isError bool
	request contract.ActivateRequest
}

func activationSteps() []step {
	return []step{
		{`{int} numbered files in {name}`, func(w *World, count int, dir string) (err error) {
			for i := 1; i <= count && err == nil; i++ {
				err = w.write(path.Join(dir, fmt.Sprintf("numbered-%03d.txt", i)), "A resource.\n")
			}
			return err
		}},
		{`the catalogue is built`, buildCatalogue},
		{`the skill tool is asked for {text}`, activate},
		{`the (prompt|answer) holds {text}`, func(w *World, what, part string) error {
			text, err := w.shownText(what)
			if err == nil && !strings.Contains(text, part) {
				return failf("the %s: got %s, want it to hold %s", what, show(text), show(part))
			}
			return err
		}},
		{`the (prompt|answer) does not hold {text}`, func(w *World, what, part string) error {
			text, err := w.shownText(what)
			if strings.Contains(text, part) {
				return failf("the %s: got %s, want it without %s", what, show(text), show(part))
			}
			return err
		}},
		{`the answer is an error`, func(w *World) error { return w.answerIsError(true) }},
		{`the answer is no error`, func(w *World) error { return w.answerIsError(false) }},
		{`the answer names the folder {name}`, namesFolder},
		{`the answer or the catalogue names the folder {name}`, eitherNamesFolder},
		{`the answer names no folder on disk`, func(w *World) error {
			text, err := w.shownText("answer")
			if strings.Contains(text, "file:/") || strings.Contains(asPaths(text), filepath.ToSlash(w.dir)) {
				return failf("the answer: got %s, want no path of the host", show(text))
			}
			return err
		}},
		{`the answer lists {int} numbered files`, func(w *World, want int) error {
			text, err := w.shownText("answer")
			if err != nil {
				return err
			}
			files := regexp.MustCompile(`numbered-\d+\.txt`).FindAllString(text, -1)
			return same("the number of files listed", len(slices.Compact(slices.Sorted(slices.Values(files)))), want)
		}},
		{`asking again gives the same answer`, answersAlikeAgain},
	}
}

func (w *World) setShown(what, text string) {
	s := state[shown](w)
	if s.texts == nil {
		s.texts = map[string]string{}
	}
	s.texts[what] = strings.ReplaceAll(text, "\r\n", "\n")
}

func (w *World) shownText(what string) (string, error) {
	text, ok := state[shown](w).texts[what]
	if !ok {
		return "", errors.New("no step has asked for the " + what + " yet")
	}
	return text, nil
}

func buildCatalogue(w *World) error {
	sources, err := w.sources()
	if err != nil {
		return err
	}
	catalogue, err := ask(w, contract.Activator.Catalogue, sources)
	w.setFound(catalogue.Skills, "")
	w.setShown("prompt", catalogue.Prompt)
	return err
}

func activate(w *World, name string) error {
	sources, err := w.sources()
	if err != nil {
		return err
	}
	s := state[shown](w)
	s.request = contract.ActivateRequest{Sources: sources, Name: name}
	answer, err := ask(w, contract.Activator.Activate, s.request)
	s.isError = answer.IsError
	w.setShown("answer", answer.Output)
	return err
}

func (w *World) answerIsError(want bool) error {
	text, err := w.shownText("answer")
	if err != nil {
		return err
	}
	return same("whether the answer "+show(text)+" is an error", state[shown](w).isError, want)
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

func namesFolder(w *World, folder string) error {
	text, err := w.shownText("answer")
	if err == nil && !w.holdsFolder(text, folder) {
		return failf("the answer: got %s, want it to hold the absolute path of %q", show(text), folder)
	}
	return err
}

func eitherNamesFolder(w *World, folder string) error {
	wrong, ok := errors.AsType[*Mismatch](namesFolder(w, folder))
	if !ok {
		_, err := w.shownText("answer")
		return err
	}
	if err := buildCatalogue(w); err != nil {
		return err
	}
	if !w.holdsFolder(state[shown](w).texts["prompt"], folder) {
		return failf("%s, or the catalogue to hold it", wrong.Message)
	}
	w.leniency = "the catalogue may give the skill's folder"
	return nil
}

// answersAlikeAgain asks often enough that an order left to chance shows itself.
func answersAlikeAgain(w *World) error {
	const repeats = 8
	first, err := w.shownText("answer")
	requests := w.requests
	for i := 0; i < repeats && err == nil; i++ {
		if err = activate(w, state[shown](w).request.Name); err == nil {
			err = same("a later answer", state[shown](w).texts["answer"], first)
		}
		w.requests = requests // a failure's report needs the request only once
	}
	return err
}
