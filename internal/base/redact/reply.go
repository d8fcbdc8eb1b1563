package redact

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/llm"
)

// checks are what an answer is graded by: the texts of the test, and its patterns.
type checks struct{ texts, patterns []string }

// For returns a redactor under which these checks decide as they would on the whole
// reply. A provider cannot read them out of it, so no model sees them.
func For(texts, patterns []string) llm.Redactor { return checks{texts, patterns}.redact }

// word matches a value such as "production" or "placeholder". No service makes
// keys of so few letters, and an answer may use the word by chance.
var word = lazy.Regexp(`^(?:\p{Lu}?\p{Ll}{1,19}|\p{Lu}{1,19})$`)

// Real returns the keys less those that are plain words.
func Real(keys *Secrets) *Secrets { return keys.except(word().MatchString) }

// Reply takes the keys out of what a model said, by the redactor if there is one, so
// that no verdict changes. A value that stands in asked is kept: reports show those anyway.
func Reply(redactor llm.Redactor, keys *Secrets, text string, asked ...string) (string, error) {
	if keys.Hide(text) == text {
		return text, nil
	}
	if redactor == nil {
		redactor = checks{}.redact
	}
	return redactor(text, Real(keys).except(standsIn(asked)).forms)
}

func standsIn(texts []string) func(key string) bool {
	return func(key string) bool {
		return slices.ContainsFunc(texts, func(text string) bool {
			return strings.Contains(strings.ToLower(text), strings.ToLower(key))
		})
	}
}

// redact keeps a value that a check looks for. Where a pattern would match
// differently on the usual mark, the key gives way to a blank one of the same
// shape. If that does not do either, the reply cannot be graded.
func (c checks) redact(text string, values []string) (string, error) {
	keys := Keys(values...).except(standsIn(slices.Concat(c.texts, c.patterns)))
	for _, hidden := range []string{keys.Hide(text), keys.replace(text, blank)} {
		if c.agree(text, hidden) {
			return hidden, nil
		}
	}
	return "", errors.New("it holds a key, and a pattern of the test would decide otherwise without it; take the key out of the model's reach")
}

// agree reports whether each pattern matches as often in one text as in the other.
func (c checks) agree(a, b string) bool {
	for _, source := range c.patterns {
		pattern, err := regexp.Compile(source)
		if source != "" && err == nil && len(pattern.FindAllStringIndex(a, -1)) != len(pattern.FindAllStringIndex(b, -1)) {
			return false
		}
	}
	return true
}

// maker matches the start of a key that says who issued it, such as "sk-ant-".
var maker = lazy.Regexp(`^(?:[a-z]{2,6}[-_]){0,2}`)

// blank returns a key's shape: its maker's prefix, and then only the kind of each character.
func blank(key string) string {
	kept := min(len(maker().FindString(key)), len(key)/2)
	return key[:kept] + strings.Map(func(r rune) rune {
		switch {
		case unicode.IsDigit(r):
			return '0'
		case unicode.IsUpper(r):
			return 'A'
		case unicode.IsLetter(r):
			return 'a'
		}
		return r
	}, key[kept:])
}
