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

// Item is one line of a checklist. How it is graded depends on no response: by
// Pattern if it has one, and otherwise by the judge, who needs a quote to call
// it present.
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
	// FinalOnly keeps Pattern to an agent's final answer. Otherwise a pattern with
	// no anchor sees all that the agent said to the user.
	FinalOnly bool `json:"-"`
	// Rubric marks a text that says when to pass and when to fail. Its "if" is no
	// condition, so it always applies.
	Rubric bool `json:"-"`
	// Weight is the item's share in its scenario's score. Zero stands for 1.
	Weight float64 `json:"weight,omitempty"`
	// Reading is set in a report, for a MUST that the judge took to be more than
	// a plain requirement.
	Reading Reading `json:"reading,omitzero"`
}

// Reading is how the judge understood an item, in the item's own words.
type Reading struct {
	Forbids   string `json:"forbids,omitempty"`   // the words that make it a prohibition
	Condition string `json:"condition,omitempty"` // the words that say when it applies
}

// ReadAs returns the item as it is graded under a reading.
func (i Item) ReadAs(reading Reading) Item {
	i.Reading = reading
	if reading.Forbids != "" {
		i.Kind, i.Prohibition = MustNot, true
	}
	return i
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

	// Inapplicable is set if the item has a condition, which did not arise.
	Inapplicable bool `json:"does_not_apply,omitempty"`
	// FromSkill is set if the evidence is a step that only loads or reads the skill.
	FromSkill bool `json:"from_skill,omitempty"`
}

// Span is a range of bytes in a response.
type Span struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// Met reports whether the response did as the item asks, or did not have to.
func (f Finding) Met() bool { return f.Inapplicable || f.Present != f.Forbidden() }

// Proposal is a MUST NOT item and the baseline's words that it comes from, a
// trigger query, or a whole test.
type Proposal struct {
	Text  string `json:"text"`
	Quote string `json:"quote"`

	Whole      bool     `json:"whole,omitempty"`        // Text is a test in Markdown
	Trigger    *Trigger `json:"trigger,omitempty"`      // set for a query
	NearMissOf string   `json:"near_miss_of,omitempty"` // the neighbouring skill that a query is for, if any
}
