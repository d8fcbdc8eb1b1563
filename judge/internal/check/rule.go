package check

import (
	"fmt"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/dlclark/regexp2/v2"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/judge/scenario"
)

// matchTime bounds one search, since a JavaScript pattern can backtrack for ever.
const matchTime = 5 * time.Second

func glob(r *scenario.Rule) string { return path.Clean(r.Target) }

// compiled has each pattern by its searchKey, since one may be searched in many files.
var compiled sync.Map

// flags are those of a JavaScript pattern. The last two change no match.
var flags = map[rune]regexp2.RegexOptions{
	'i': regexp2.IgnoreCase, 'm': regexp2.Multiline, 's': regexp2.Singleline, 'u': regexp2.Unicode, 'g': 0, 'd': 0,
}

// compile compiles Pattern. With none, it matches every text.
func compile(r *scenario.Rule) (*regexp2.Regexp, error) {
	if pattern, ok := compiled.Load(searchKey(r)); ok {
		return pattern.(*regexp2.Regexp), nil
	}
	options := regexp2.ECMAScript
	for _, flag := range r.Flags {
		option, ok := flags[flag]
		if !ok {
			return nil, fmt.Errorf("the pattern has the flag %q: use i, m, s or u", flag)
		}
		options |= option
	}
	pattern, err := regexp2.Compile(source(r), options)
	if err != nil {
		return nil, err
	}
	pattern.MatchTimeout = matchTime
	compiled.Store(searchKey(r), pattern)
	return pattern, nil
}

// find returns where Pattern matches a text, up to so many times.
func find(r *scenario.Rule, text string, most int) (spans []scenario.Span, err error) {
	pattern, err := compile(r)
	if err != nil {
		return nil, err
	}
	searched := text
	if bySurrogates(r) {
		searched = splitEmoji(text)
	}
	found, err := pattern.FindAllStringIndex(searched, most)
	if err != nil {
		return nil, fmt.Errorf("the pattern found no end within %s: simplify it", matchTime)
	}
	for _, at := range found {
		if len(searched) != len(text) {
			at[0], at[1] = unsplit(text, at[0]), unsplit(text, at[1])
		}
		spans = append(spans, scenario.Span{Start: at[0], End: at[1]})
	}
	return spans, nil
}

// validGlob accepts a Target that is a glob, in which ** stands for any folders.
func validGlob(r *scenario.Rule) error {
	if !doublestar.ValidatePattern(glob(r)) {
		return fmt.Errorf("%q is not a valid glob: close each [ and {", r.Target)
	}
	return nil
}

// inWorkspace accepts a glob that stays in the workspace.
func inWorkspace(r *scenario.Rule) error {
	if err := validGlob(r); err != nil || filepath.IsLocal(glob(r)) {
		return err
	}
	return fmt.Errorf("%q is outside the workspace: give a path from its root", r.Target)
}

var surrogate = lazy.Regexp(`(?i)\\u(d[89ab][0-9a-f]{2})(?:\\u(d[c-f][0-9a-f]{2}))?`)

// In JavaScript, a pattern without the flag u sees an emoji as two surrogates, which
// Go's strings cannot hold. They are moved to a private part of Unicode, in the
// pattern and in the text.
const surrogateShift = 0x10F000 - 0xD800

func bySurrogates(r *scenario.Rule) bool {
	return !strings.Contains(r.Flags, "u") && surrogate().MatchString(r.Pattern)
}

// splitEmoji replaces each character above U+FFFF by two, and so four bytes by eight.
func splitEmoji(text string) string {
	var b strings.Builder
	for _, r := range text {
		if high, low := utf16.EncodeRune(r); r > 0xFFFF {
			b.WriteRune(high + surrogateShift)
			r = low + surrogateShift
		}
		b.WriteRune(r)
	}
	return b.String()
}

var surrogateEscape = lazy.Regexp(`(?i)\\\\|\\ud[89a-f][0-9a-f]{2}`)

// source returns Pattern as the library has to be given it.
func source(r *scenario.Rule) string {
	unit := func(digits string) rune {
		n, _ := strconv.ParseUint(digits, 16, 16) // the pattern has matched four digits
		return rune(n)
	}
	if bySurrogates(r) {
		return surrogateEscape().ReplaceAllStringFunc(splitEmoji(r.Pattern), func(escape string) string {
			if escape == `\\` {
				return escape
			}
			return string(unit(escape[2:]) + surrogateShift)
		})
	}
	return surrogate().ReplaceAllStringFunc(r.Pattern, func(pair string) string {
		if m := surrogate().FindStringSubmatch(pair); m[2] != "" {
			return string(utf16.DecodeRune(unit(m[1]), unit(m[2])))
		}
		return pair
	})
}

// unsplit turns an offset in splitEmoji(text) into one in the text.
func unsplit(text string, offset int) int {
	for at, r := range text {
		if offset <= 0 {
			return at
		}
		offset -= utf8.RuneLen(r) * utf16.RuneLen(r)
	}
	return len(text)
}
