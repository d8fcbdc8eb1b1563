package load

import (
	"fmt"
	"strings"
	"sync"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge/internal/check"
	"github.com/skilltck/conformance/judge/internal/wording"
	"github.com/skilltck/conformance/judge/scenario"
)

const tooManyMusts = 10

// Lint warns of the mistakes that the specification lists.
func Lint(s scenario.Scenario) []diag.Diagnostic {
	if s.NotRun != nil {
		return nil
	}
	var warnings []diag.Diagnostic
	warn := func(rule, fix, format string, args ...any) {
		warnings = append(warnings, diag.Diagnostic{
			Location: s.File, Line: s.Line, Rule: rule, Severity: diag.Warning,
			Message: fmt.Sprintf(format, args...), Fix: fix,
		})
	}
	// A value from the prompt is one that the answer can know too.
	known := sync.OnceValue(func() string { return strings.ToLower(s.System(scenario.Green) + " " + s.Prompt) })
	musts := 0
	for _, item := range s.Checklist {
		if !item.Forbidden() {
			musts++
		}
		switch {
		case !check.NeedsJudge(item) || item.Rule != nil || item.Derived || item.Prohibition:
		case item.Forbidden() && wording.IsBareMention(item.Text):
			warn("bare-mention", `write "… recommended as correct", since a warning against it is no fault`,
				"the MUST NOT %q is phrased as a bare mention", plain.Cut(item.Text, 60))
		case !item.Forbidden():
			for _, value := range wording.Values(item.Text) {
				if !wording.Knows(known(), value) {
					warn("value-not-in-skill", "teach it in the skill, include the file that does, or drop the item",
						"a MUST asks for %q, which the skill does not contain", value)
				}
			}
		}
	}
	if musts >= tooManyMusts {
		warn("too-many-musts", "split it into scenarios of 3 to 5 MUST items", "%q has %d MUST items, too many to fail cleanly", s.Title, musts)
	}
	return warnings
}
