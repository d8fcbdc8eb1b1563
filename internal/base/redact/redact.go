// Package redact keeps secrets out of text that someone else wrote, such as a
// server's error message or a model's reply.
package redact

import (
	"cmp"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
)

// secretMark stands where a secret was, and keyMark where one of [Keys] was.
const secretMark, keyMark = "[hidden]", "[redacted]"

const (
	// A secret at least this long is hidden even inside a longer word. A shorter
	// one, such as "1" or "debug", is hidden only where it stands alone.
	long = 12
	// A word of a secret at least this long is a secret too, as the token in
	// "Bearer TOKEN" and each line of a key are.
	longWord = 7
	// A shorter key is a placeholder, such as the "ollama" that a local server takes.
	minKey = 8
)

// Secrets is a set of values to hide. The zero value hides nothing.
type Secrets struct {
	forms []string // longest first, so that a part never spoils the match of the whole
	mark  string   // keyMark for Keys, and otherwise empty
}

// Keys returns the keys of model providers. They are hidden wherever they stand,
// as "[redacted]", a mark that the names of stored recordings depend on.
func Keys(keys ...string) *Secrets {
	return &Secrets{forms: longestFirst(keys, minKey), mark: keyMark}
}

// Environment returns as Keys the variables whose names end in API_KEY or _TOKEN.
func Environment() *Secrets {
	var keys []string
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		name = strings.ToUpper(name)
		if strings.HasSuffix(name, "API_KEY") || strings.HasSuffix(name, "_TOKEN") {
			keys = append(keys, value)
		}
	}
	return Keys(keys...)
}

var keyArgument = lazy.Regexp(`(?i)(\bBearer |[-_](?:key|token)(?:[= ]|: ))[^\s'"]{8,}|\bsk-[\w-]{16,}`)

// CommandLine hides the environment's keys, and whatever is written as a key.
func CommandLine(line string) string {
	return keyArgument().ReplaceAllString(Environment().Hide(line), "${1}"+keyMark)
}

// Add adds the values of maps, as they are and as a quoted string or a URL
// would spell them.
func (s *Secrets) Add(values ...map[string]string) {
	for _, named := range values {
		for _, value := range named {
			for _, secret := range append(longestFirst(strings.Fields(value), longWord), strings.TrimSpace(value)) {
				quoted := strconv.Quote(secret)
				s.forms = append(s.forms, secret, quoted[1:len(quoted)-1], url.QueryEscape(secret))
			}
		}
	}
	s.forms = longestFirst(s.forms, 1)
}

// longestFirst sorts the forms, less repeats and those under the least length.
func longestFirst(forms []string, least int) []string {
	forms = slices.DeleteFunc(slices.Clone(forms), func(form string) bool { return len(form) < least })
	slices.SortFunc(forms, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.Compact(forms)
}

// Hide returns text with a mark in place of each secret.
func (s *Secrets) Hide(text string) string {
	return s.replace(text, func(string) string { return cmp.Or(s.mark, secretMark) })
}

// except returns the secrets less those that public reports.
func (s *Secrets) except(public func(secret string) bool) *Secrets {
	return &Secrets{forms: slices.DeleteFunc(slices.Clone(s.forms), public), mark: s.mark}
}

// replace returns text with what standIn gives in place of each secret.
func (s *Secrets) replace(text string, standIn func(secret string) string) string {
	if !slices.ContainsFunc(s.forms, func(form string) bool { return strings.Contains(text, form) }) {
		return text
	}
	var b strings.Builder
	for at := 0; at < len(text); {
		startsHere := func(form string) bool {
			return strings.HasPrefix(text[at:], form) &&
				(s.mark == keyMark || len(form) >= long || !inWord(text, at-1) && !inWord(text, at+len(form)))
		}
		if i := slices.IndexFunc(s.forms, startsHere); i >= 0 {
			b.WriteString(standIn(s.forms[i]))
			at += len(s.forms[i])
		} else {
			b.WriteByte(text[at])
			at++
		}
	}
	return b.String()
}

func inWord(text string, at int) bool {
	if at < 0 || at >= len(text) {
		return false
	}
	c := text[at]
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}
