package evals

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
)

// Check is one assertion of a case.
type Check struct {
	Text    string
	Pattern string // a regular expression, if code can decide it
	Negated bool   // the pattern must not match
	Fault   string // why it cannot be graded
}

func parseCheck(raw json.RawMessage) Check {
	var o object
	if json.Unmarshal(raw, &o) != nil {
		return sentence(strings.TrimSpace(text(raw)))
	}
	description := o.text("text", "description", "assertion", "check", "criterion", "name")
	kind := strings.ReplaceAll(strings.ToLower(o.text("type")), "-", "_")
	positive, negated := strings.CutPrefix(kind, "not_")
	c := Check{Negated: negated}
	phrase := text(o.first("phrase", "value", "pattern"))
	switch positive {
	case "contains", "contains_phrase":
		c.Pattern = regexp.QuoteMeta(phrase)
	case "icontains":
		c.Pattern = "(?i)" + regexp.QuoteMeta(phrase)
	case "contains_pattern", "regex", "matches":
		phrase = text(o.first("pattern", "regex", "value"))
		c.Pattern = phrase
	default:
		if kind == "" || kind == "semantic" || kind == "llm" || kind == "llm_rubric" {
			return sentence(cmp.Or(description, o.text("value")))
		}
		return Check{Text: cmp.Or(description, kind), Fault: fmt.Sprintf("no rule grades a check of type %q", o.text("type"))}
	}
	c.Text = cmp.Or(description, kind+" "+phrase)
	if _, err := regexp.Compile(c.Pattern); err != nil {
		c.Fault = fmt.Sprintf("the pattern of %q is not one that Go's regexp reads: %v", c.Text, err)
	} else if phrase == "" {
		c.Fault = fmt.Sprintf("the check of type %q has no phrase or pattern", kind)
	}
	return c
}

var containsPhrase = lazy.Regexp(`^(?i:(does not contain)|contains) (?:['‘]([^'’]+)['’]|["“]([^"”]+)["”])$`)

// sentence reads a check in words. "contains 'a' or contains 'b'" and "does not
// contain 'a'" need no judge.
func sentence(s string) Check {
	if s == "" {
		return Check{Fault: "a check has no text"}
	}
	c := Check{Text: s}
	alternatives := strings.Split(strings.ReplaceAll(s, "\u00a0", " "), " or ")
	for i, alternative := range alternatives {
		m := containsPhrase().FindStringSubmatch(alternative)
		if m == nil || m[1] != "" && len(alternatives) > 1 {
			return Check{Text: s}
		}
		alternatives[i], c.Negated = regexp.QuoteMeta(m[2]+m[3]), m[1] != ""
	}
	c.Pattern = strings.Join(alternatives, "|")
	return c
}
