package steps

import (
	"errors"
	"strings"

	"github.com/skilltck/conformance/pkg/contract"
)

// validated is the validator's last answer.
type validated struct{ answer *contract.Validation }

func validationSteps() []step {
	return []step{
		{`the folder {name} is validated`, func(w *World, name string) error {
			dir, err := w.path(name)
			if err != nil {
				return err
			}
			answer, err := ask(w, contract.Validator.Validate, contract.ValidateRequest{Dir: dir})
			state[validated](w).answer = &answer
			return err
		}},
		{`it is valid`, withValidation(func(v contract.Validation) error {
			if !v.Valid {
				return failf("got invalid, with the errors %s, want valid", show(v.Errors))
			}
			return nil
		})},
		{`it is invalid`, withValidation(isInvalid)},
		{`it is valid, or invalid with a reason`, withValidation(func(v contract.Validation) error {
			if !v.Valid && strings.TrimSpace(strings.Join(v.Errors, "")) == "" {
				return failf("got invalid with no error, want valid or a reason")
			}
			return nil
		})},
		{`it is invalid, and the errors mention {name}`, func(w *World, words string) error {
			return withValidation(func(v contract.Validation) error {
				err := isInvalid(v)
				// A path in a message must not stand in for the word.
				text := strings.ReplaceAll(strings.Join(v.Errors, "\n"), w.dir, "")
				for _, word := range splitList(words) {
					if err == nil {
						err = mentions("the errors", text, word)
					}
				}
				return err
			})(w)
		}},
	}
}

func withValidation(check func(contract.Validation) error) func(*World) error {
	return func(w *World) error {
		answer := state[validated](w).answer
		if answer == nil {
			return errors.New("no step has validated a folder yet")
		}
		return check(*answer)
	}
}

func isInvalid(v contract.Validation) error {
	if v.Valid {
		return failf("got valid, want invalid")
	}
	return nil
}
