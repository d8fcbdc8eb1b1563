package cause

import (
	"strings"

	"github.com/skilltck/conformance/judge/scenario"
)

// An ending is what a model's last answer says of its work.
type ending int

const (
	done    ending = iota // it asks nothing, or only offers more
	mayWait               // it asks something, after what may be all of its work
	waits                 // it cannot go on without a reply
)

// reportsTrouble reports whether the last answer says that something went wrong.
func (f failure) reportsTrouble() bool {
	return trouble().MatchString(strings.ReplaceAll(f.Answer, "*", ""))
}

// ending tells whether the run ended on a question that held the work up.
func (f failure) ending() (end ending) {
	const tail = 1200 // bytes: room for a few questions and their choices
	prose := notProse().ReplaceAllString(strings.ReplaceAll(f.Answer, "*", ""), "")
	prose = prose[max(len(prose)-tail, 0):]
	worked, isOnHold := f.worked(), onHold().MatchString(prose)
	for _, s := range sentence().FindAllString(prose, -1) {
		isQuestion := strings.TrimRight(s, "?？؟") != s || strings.HasSuffix(s, "か。")
		if !isQuestion && !request().MatchString(s) || courtesy().MatchString(s) {
			continue
		}
		isOpen := openQuestion().MatchString(s)
		isOffer := offer().MatchString(s) && !isOpen
		switch {
		case isOnHold, f.asksAboutMissedAction(s):
			return waits
		case isOffer && (worked || !f.misses(isAction) && !choice().MatchString(s)):
		case !worked, isQuestion && isOpen && f.misses(isAction) && (!f.changedFiles() || f.misses(sharesWordWith(s))):
			return waits
		case isQuestion:
			end = mayWait
		}
	}
	return end
}

// worked reports whether the run gave something of substance, right or wrong.
func (f failure) worked() bool {
	const long = 1200 // bytes
	lead := 0         // of the required items that were met, over those that were not
	for _, item := range f.findings {
		switch {
		case item.Forbidden() || item.GreenOnly:
		case item.Met():
			lead++
		default:
			lead--
		}
	}
	if f.changedFiles() || lead > 0 {
		return true
	}
	if f.misses(isAction) {
		return f.ranSomething() && len(f.Fakes) > 0 && lead == 0
	}
	return strings.Contains(f.Answer, "```") || len(f.Answer) > long
}

func isAction(item scenario.Finding) bool { return item.Rule != nil }

// asksAboutMissedAction reports whether a sentence asks for leave to do what an item misses.
func (f failure) asksAboutMissedAction(s string) bool {
	verb := strings.ToLower(match(offeredVerb(), s))
	return len(verb) > 3 && f.misses(func(item scenario.Finding) bool {
		return isAction(item) && strings.Contains(strings.ToLower(item.Text), verb)
	})
}
