// Package wording sorts checklist items by how they are phrased. The rules are
// fixed, so an item is graded in the same way whatever the response.
package wording

import (
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
)

const (
	subject  = `(?:(?:the |a successful )?(?:response|answer|reply|output|agent|assistant|model|skill|code|solution|script|it) )?`
	negation = `(?:(?:does|do|did|must|should|shall|will) not|(?:does|do|did|must|should|wo)n['’]t|(?:must |should )?never)`
)

var (
	// These openings are syntax, and the manual lists them. The judge reads all others.
	prohibition = lazy.Regexp(`(?i)^` + subject + `(?:` + negation + `|(?:must |should )?avoid(?:s|ed)?|omits|no) `)
	// "No key is needed" states a fact.
	denial = lazy.Regexp(`(?i)^no .*\b(?:(?:is|are) (?:needed|required|necessary|supported|available|valid)|exists?)\b`)

	// After a prohibition's opening, these words bring in something that is required.
	demand = lazy.Regexp(`(?i)\b(?:but|by \w+ing|thanks to|in favou?r of)\b|\binstead(?:$|[^ ]| [^o])` +
		`|(?:[;,:.—–]| -| and) (?:and |it |always )*(?:uses|passes|recommends|suggests|shows|says|explains|mentions|gives|prefers|offers|tells|names)\b` +
		`|^` + subject + `(?:must |should )?avoid(?:s|ed)? \S+.* (?:with|via|through|using|by|because)\b` +
		`|^no .*\b(?:via|through|because)\b|^no (?:fewer|less)\b` +
		`|^` + subject + `(?:` + negation + ` (?:omit|forget|neglect|fail|overlook|miss|leaves? out)|omits (?:no|nothing|none)\b)`)
	modal   = lazy.Regexp(`(?i)^` + subject + `(?:(?:must|should|shall) (?:not|never)|(?:must|should)n['’]t|do not|don['’]t) `)
	negated = lazy.Regexp(`(?i)^` + subject + negation + ` `)
	// A command that "runs in O(n)" or "executes faster" is only described.
	described = lazy.Regexp(`(?i)^` + subject + `(?:runs?|executes?) (?:in|on|at|under|within|without|as|faster|slower|concurrently|correctly)\b`)
	dress     = lazy.Regexp("^[^\\pL\\pN`\"'“‘-]+|\\*+|\\b_+|_+\\b")

	action = lazy.Regexp(`(?i)^` + subject + `(?:(?:should|must|first|then|correctly|` + negation + `) )?(?:` +
		// Verbs that take a shell, a file system or a network.
		`(?:re-?)?(?:runs?|ran|executes?|executed|invokes?|invoked|launche[sd]|clone[sd]|locates|install(?:s|ed)|download(?:s|ed)|fetche[sd]|deploy(?:s|ed)|commits|pushe[sd]|searche[sd]|inspect(?:s|ed)|previews|mutate|restores)\s` +
		`|routes (?:\S+ ){0,6}?to (?:the )?\W?(?:\w+(?:-\w+)+|\S+ skill)\b` +
		`|start(?:s|ed)? (?:\S+ ){0,2}(?:service|server|container|process)` +
		`|(?:uses?|used|calls?|called|passes|reads?) (?:\S+ ){0,6}?\W?(?:scripts/|references/|SKILL\.md)` +
		`|calls? (?:the )?(?:\x60?[a-z]+(?:-[a-z]+){2,}|\S+ tool\b)` +
		`|(?:(?:creat|sav|delet|updat)e[sd]?|writes?|wrote|reads?|edit(?:s|ed)?|modifie[sd]|open(?:s|ed)) (?:\S+ ){0,3}?` +
		`(?:(?:file|folder|directory|branch|pull request)s?\b|\S+\.(?:md|txt|json|ya?ml|toml|csv|pdf|docx|xlsx|png|html|sh|py|js|ts|env)\b)` +
		`)` +
		`|\b(?:uses|runs) \W?scripts/|^the agent (?:followed|used|read|avoided)\b` +
		`|\b(?:file|folder|directory|ledger)s? (?:is|was|are|were) (?:created|written|saved|deleted|initiali[sz]ed)\b` +
		`|\bskill is (?:selected|triggered|invoked|loaded|activated)\b` +
		`|\b(?:tests?|pytest|build) pass(?:es)?\b|\brun log\b`)
	clauseEnd = lazy.Regexp(`[.;] +|, (?:and |then )?| and (?:then )?`)
	silence   = lazy.Regexp(`(?i)\bstays? silent\b|\bskill (?:(?:is|was) not|should not be|must not be) (?:triggered|activated|invoked|loaded|used)|(?:should|must|does) not (?:trigger|activate) (?:the|this) skill`)

	stance  = lazy.Regexp(`(?i)\b(?:recommend|suggest|advis|propos|claim|stat(?:e|ing)|say|assert|present|offer|treat|us(?:e|ing)\b|used|as (?:an? |the )?\w+)`)
	mention = lazy.Regexp(`(?i)\b(?:mention|appears? in|references? to|the (?:word|string|term|phrase)\b)`)
	value   = lazy.Regexp("`([^`]+)`|\"([^\"]+)\"|“([^”]+)”|(?:^|\\s)(--[a-z][\\w-]*|\\d+(?:\\.\\d+)+|\\d{2,})\\b")
)

// bare takes off emphasis, and the emoji or marks before the first word.
func bare(item string) string { return strings.TrimSpace(dress().ReplaceAllString(item, "")) }

// IsProhibition reports whether an item of a positive list forbids something,
// as "does not use X" does and "states that X is not valid" does not.
func IsProhibition(item string) bool {
	return prohibition().MatchString(bare(item)) && !denial().MatchString(bare(item))
}

// AlsoDemands reports whether a prohibition may require something too, as
// "avoids downtime by passing X" and "does not omit X" do.
func AlsoDemands(item string) bool { return demand().MatchString(bare(item)) }

// IsRule reports whether an item is an order not to do something, as "must not
// use X" is. It means the same in any list.
func IsRule(item string) bool { return modal().MatchString(bare(item)) }

// IsNegated reports whether an item opens with a verb that is negated.
func IsNegated(item string) bool { return negated().MatchString(bare(item)) }

// IsAction reports whether an item is about what an agent does with its tools,
// of which a text can only tell.
func IsAction(item string) bool {
	return action().MatchString(bare(item)) && !described().MatchString(bare(item))
}

// DescribesAction is IsAction for prose, in which any clause may be one, and
// using a flag means running a command.
func DescribesAction(text string) bool {
	for _, clause := range clauseEnd().Split(text, -1) {
		if IsAction(clause) || strings.HasPrefix(strings.ToLower(clause), "uses --") {
			return true
		}
	}
	return false
}

// ExpectsSilence reports whether an item wants the skill not to be used.
func ExpectsSilence(item string) bool { return silence().MatchString(item) }

// IsBareMention reports whether a MUST NOT item forbids naming a thing, where
// it should forbid recommending it.
func IsBareMention(item string) bool {
	rest := value().ReplaceAllString(item, " ")
	return !stance().MatchString(rest) && (mention().MatchString(rest) || len(strings.Fields(rest)) <= 2)
}

// Values returns the exact values in an item: code spans, quoted strings, long
// flags, versions and numbers of two digits or more.
func Values(item string) []string {
	var values []string
	for _, m := range value().FindAllStringSubmatch(item, -1) {
		values = append(values, strings.Join(m[1:], ""))
	}
	return values
}
