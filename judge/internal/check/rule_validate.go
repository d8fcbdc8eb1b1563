package check

import (
	"fmt"
	"path"
	"path/filepath"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/dlclark/regexp2/v2"

	"github.com/skilltck/conformance/judge/internal/quote"
	"github.com/skilltck/conformance/judge/internal/shell"
)

// matchTime bounds one search, since a JavaScript pattern can backtrack for ever.
const matchTime = 5 * time.Second

// Validate says why a rule could never be checked.
func (r *Rule) Validate() error {
	if _, err := r.pattern(); err != nil {
		return err
	}
	switch {
	case r.Then != nil:
		return r.Then.Validate()
	case r.Kind == Runs:
		_, err := r.command()
		return err
	case r.Kind == Passes:
		_, err := shell.Parse(r.Target)
		return err
	case r.Kind != Reads && r.Source != File && !r.aboutFiles():
	case !doublestar.ValidatePattern(r.glob()):
		return fmt.Errorf("%q is not a valid glob: close each [ and {", r.Target)
	case r.Kind != Reads && !filepath.IsLocal(r.glob()):
		return fmt.Errorf("%q is outside the workspace: give a path from its root", r.Target)
	}
	return nil
}

func (r *Rule) aboutFiles() bool { return r.Kind == Writes || r.Kind == Creates || r.Kind == Exists }

func (r *Rule) glob() string { return path.Clean(r.Target) }

// names reports whether Target is this path, as a glob or letter for letter.
func (r *Rule) names(file string) bool {
	return file == r.glob() || doublestar.MatchUnvalidated(r.glob(), file)
}

// command returns the one simple command that Target is.
func (r *Rule) command() (shell.Command, error) {
	commands, err := shell.Parse(r.Target)
	if err != nil {
		return nil, fmt.Errorf("%q is not a shell command: %w", r.Target, err)
	}
	if len(commands) == 0 || !shell.Simple(r.Target) {
		return nil, fmt.Errorf("%q is not one program with its arguments: give each command an item of its own", r.Target)
	}
	return commands[0], nil
}

// pattern compiles Pattern. With none, it matches every text.
func (r *Rule) pattern() (*regexp2.Regexp, error) {
	options := regexp2.ECMAScript
	for _, flag := range r.Flags {
		option, ok := map[rune]regexp2.RegexOptions{
			'i': regexp2.IgnoreCase, 'm': regexp2.Multiline, 's': regexp2.Singleline, 'u': regexp2.Unicode, 'g': 0, 'd': 0,
		}[flag]
		if !ok {
			return nil, fmt.Errorf("the pattern has the flag %q: use i, m, s or u", flag)
		}
		options |= option
	}
	pattern, err := regexp2.Compile(r.Pattern, options)
	if err != nil {
		return nil, err
	}
	pattern.MatchTimeout = matchTime
	return pattern, nil
}

// find returns where Pattern matches a text, up to so many times.
func (r *Rule) find(text string, most int) (spans []quote.Span, err error) {
	pattern, err := r.pattern()
	if err != nil {
		return nil, err
	}
	found, err := pattern.FindAllStringIndex(text, most)
	if err != nil {
		return nil, fmt.Errorf("the pattern found no end within %s: simplify it", matchTime)
	}
	for _, at := range found {
		spans = append(spans, quote.Span{Start: at[0], End: at[1]})
	}
	return spans, nil
}

// allows reports whether Count holds a number.
func (r *Rule) allows(n int) bool {
	if r.Count == nil {
		return n > 0
	}
	return n >= r.Count.Min && (r.Count.Max < 0 || n <= r.Count.Max)
}
