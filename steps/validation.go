package steps

import (
	"strings"

	"github.com/skilltck/conformance/pkg/contract"
)

var validationSteps = []step{
	{`the folder {name} is validated`, func(w *World, name string) {
		w.validation = new(ask(w, as[contract.Validator](w).Validate, contract.ValidateRequest{Dir: w.path(name)}))
	}},
	{`it is valid`, func(w *World) {
		if v := w.validated(); !v.Valid {
			failf("got invalid, with the errors %s, want valid", show(v.Errors))
		}
	}},
	{`it is invalid`, func(w *World) { isInvalid(w, "") }},
	{`it is valid, or invalid with a reason`, func(w *World) {
		if v := w.validated(); !v.Valid && strings.TrimSpace(strings.Join(v.Errors, "")) == "" {
			failf("got invalid with no error, want valid or a reason")
		}
	}},
	{`it is invalid, and the errors mention {name}`, isInvalid},
}

func (w *World) validated() contract.Validation { return earlier(w.validation, "validated a folder") }

func isInvalid(w *World, words string) {
	if w.validated().Valid {
		failf("got valid, want invalid")
	}
	// A path in a message must not stand in for the word.
	text := strings.ReplaceAll(strings.Join(w.validation.Errors, "\n"), w.dir, "")
	for _, word := range splitList(words) {
		mentions("the errors", text, word)
	}
}
