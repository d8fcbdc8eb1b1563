package cause

import (
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/judge/scenario"
)

// An ending is what a model's last answer says of its work.
type ending int

const (
	done    ending = iota // it asks nothing, or only offers more
	mayWait               // it asks something, after what may be all of its work
	waits                 // it cannot go on without a reply
)

var (
	code     = lazy.Regexp("(?s:```.*?```)|(?m:^[#>|].*$)|https?://\\S+|\"[^\"\n]*\\?\"")
	sentence = lazy.Regexp(`(?:[^.!?？؟。！\n]|[.!?]\w)+[.!?？؟。！]?`)
	request  = lazy.Regexp(`(?i)(?:^\W*|\b(?:please|just|so|and|or|once you|if you|when you)(?: can)? )` +
		`(?:tell me|let me know (?:wh|the |your |how |if you (?:want|prefer))|send|give me|paste|confirm|provide|specify|share|reply|pick)\b` +
		`|\bI(?:'ll| will| still| just)? need\b|\bwaiting (?:for|on) you|\bsay the word|请(?:告诉|提供|确认|告知|回复)|ください`)
	courtesy = lazy.Regexp(`(?i)(?:anything|what|something) (?:else|you)|\b(?:make sense|that help|questions|sound good)\b|还有`)
	offer    = lazy.Regexp(`(?i)\b(?:(?:want|like|need) (?:me|a|an|the|to|help)\b|(?:shall|should|can) I\b|would (?:you like|it help)` +
		`|if you(?:'d)? (?:want|like|need|prefer|share|paste|send|tell|give)\b|soll ich|möchte|quieres|voulez|veux)|需要我|要不要|是否需要`)
	open = lazy.Regexp(`(?i)^\W*(?:(?:so|and|but|first),? )?(?:in |to |for )?(?:which|what|where|who|how|when)\b`)
	// gate matches words which say that the work waits for the reply.
	gate = lazy.Regexp(`(?i)\b(?:before I|once (?:I (?:know|have|hear)|you (?:confirm|reply|answer|tell|send|pick|choose|approve))` +
		`|(?:I|to) (?:proceed|go ahead|continue)|your (?:approval|confirmation|go-ahead)|(?:haven't|have not|nothing)\b[^.\n]* yet)\b`)
	trouble = lazy.Regexp(`(?i)\b(?:could(?: not|n.t)|unable to|I can(?:not|.t)|failed|rejected|errors? out|return(?:s|ed) (?:no|an error)` +
		`|there(?:.s| is| are) no|(?:does not|doesn.t) exist|(?:is|was)(?: not|n.t) (?:\w+ed|there|available)|not found` +
		`|(?:is|are) missing|blocked)\b|无法|失败|不存在`)
)

// reportsTrouble reports whether the last answer says that something went wrong.
func (f failure) reportsTrouble() bool {
	return trouble().MatchString(strings.ReplaceAll(f.Answer, "*", ""))
}

// ending tells whether the run ended on a question that held the work up.
func (f failure) ending() (end ending) {
	const tail = 1200 // bytes: room for a few questions and their choices
	prose := code().ReplaceAllString(strings.ReplaceAll(f.Answer, "*", ""), "")
	prose = prose[max(len(prose)-tail, 0):]
	worked, gated := f.worked(), gate().MatchString(prose)
	for _, s := range sentence().FindAllString(prose, -1) {
		isQuestion := strings.TrimRight(s, "?？؟") != s || strings.HasSuffix(s, "か。")
		if !isQuestion && !request().MatchString(s) || courtesy().MatchString(s) {
			continue
		}
		isOffer := offer().MatchString(s) && !open().MatchString(s)
		switch {
		case gated, f.asksAboutMissedAction(s):
			return waits
		case isOffer && (worked || !f.misses(isAction) && !strings.Contains(s, " or ")):
		case !worked, isQuestion && open().MatchString(s) && f.misses(isAction):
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

var offeredVerb = lazy.Regexp(`(?i)\b(?:me to|(?:shall|should|may) I|ok(?:ay)? to|ready to|and I.ll) (\w+)`)
