package check

import (
	"fmt"
	"path"
	"path/filepath"
	"sync"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/dlclark/regexp2/v2"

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
