// Package redact keeps secrets out of text that someone else wrote, such as a
// server's error message.
package redact

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Mark stands where a secret was.
const Mark = "[hidden]"

const (
	// A secret at least this long is hidden even inside a longer word. A shorter
	// one, such as "1" or "debug", is hidden only where it stands alone.
	long = 12
	// A word of a secret at least this long is a secret too, as the token in
	// "Bearer TOKEN" and each line of a key are.
	longWord = 7
)

// Secrets is a set of values to hide. The zero value hides nothing.
type Secrets struct {
	forms []string // longest first, so that a part never spoils the match of the whole
}

// Add adds the values of maps, as they are and as a quoted string or a URL
// would spell them.
func (s *Secrets) Add(values ...map[string]string) {
	for _, named := range values {
		for _, value := range named {
			s.add(strings.TrimSpace(value))
			for word := range strings.FieldsSeq(value) {
				if len(word) >= longWord {
					s.add(word)
				}
			}
		}
	}
	slices.SortFunc(s.forms, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	s.forms = slices.Compact(s.forms)
}

func (s *Secrets) add(secret string) {
	if secret != "" {
		quoted := strconv.Quote(secret)
		s.forms = append(s.forms, secret, quoted[1:len(quoted)-1], url.QueryEscape(secret))
	}
}

// Hide returns text with Mark in place of each secret.
func (s *Secrets) Hide(text string) string {
	var b strings.Builder
	for at := 0; at < len(text); {
		if n := s.match(text, at); n > 0 {
			b.WriteString(Mark)
			at += n
		} else {
			b.WriteByte(text[at])
			at++
		}
	}
	return b.String()
}

// match returns the length of the secret that starts at text[at], or 0.
func (s *Secrets) match(text string, at int) int {
	for _, form := range s.forms {
		if strings.HasPrefix(text[at:], form) && (len(form) >= long || !inWord(text, at-1) && !inWord(text, at+len(form))) {
			return len(form)
		}
	}
	return 0
}

func inWord(text string, at int) bool {
	if at < 0 || at >= len(text) {
		return false
	}
	c := text[at]
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}
