package scenario

// Kind says whether an item has to be in a response, or out of it.
type Kind string

// The kinds of item.
const (
	Must    Kind = "must"
	MustNot Kind = "must-not"
)

// KindOf returns MustNot for what is forbidden, and otherwise Must.
func KindOf(forbidden bool) Kind {
	if forbidden {
		return MustNot
	}
	return Must
}

// Item is one line of a checklist. How it is graded is fixed before any
// response is seen: by Pattern if it has one, and otherwise by the judge, who
// needs a quote to call it present.
type Item struct {
	Kind Kind   `json:"kind"`
	Text string `json:"text"`
	// Pattern is a regular expression that decides whether the item is present.
	Pattern string `json:"pattern,omitempty"`
	// Prohibition marks a MUST NOT whose text is a rule ("does not use X"). It
	// is present when the response breaks the rule.
	Prohibition bool `json:"prohibition,omitempty"`
	// Derived marks a MUST made from an eval's expected output.
	Derived bool `json:"derived,omitempty"`
	// Rule is set for an item about an agent's episode. A report has only its kind.
	Rule *Rule `json:"check,omitempty"`
	// GreenOnly marks an item that no baseline could meet, as it names the skill or
	// one of its files. It counts for GREEN's verdict, and not for the lift.
	GreenOnly bool `json:"green_only,omitempty"`
}

// Forbidden reports whether the item is a MUST NOT.
func (i Item) Forbidden() bool { return i.Kind == MustNot }

// CountsIn reports whether an arm is graded on the item.
func (i Item) CountsIn(arm Arm) bool { return arm == Green || !i.GreenOnly }

// MustFirst returns the items in the order in which they are numbered. One with no
// kind becomes a MUST.
func MustFirst(items []Item) []Item {
	musts, mustNots := []Item{}, []Item{}
	for _, item := range items {
		if item.Forbidden() {
			mustNots = append(mustNots, item)
			continue
		}
		item.Kind = Must
		musts = append(musts, item)
	}
	return append(musts, mustNots...)
}

// Finding is what was found of one item in one response.
type Finding struct {
	Item
	Present bool   `json:"present"`
	Quote   string `json:"quote"`           // the evidence, if present
	Spans   []Span `json:"spans,omitempty"` // where the quote stands in the response
	Note    string `json:"note,omitempty"`  // what a check in code saw instead, if absent
	Step    int    `json:"step,omitempty"`  // the step of the transcript that decided it, from 1
	File    string `json:"file,omitempty"`  // or the file that did
}

// Span is a range of bytes in a response.
type Span struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// Met reports whether the response did as the item asks.
func (f Finding) Met() bool { return f.Present != f.Forbidden() }
