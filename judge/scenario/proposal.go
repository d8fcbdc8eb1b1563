package scenario

// Proposal is a MUST NOT item and the baseline's words that it comes from, a
// trigger query, or a whole test.
type Proposal struct {
	Text  string `json:"text"`
	Quote string `json:"quote"`

	Whole      bool     `json:"whole,omitempty"`        // Text is a test in Markdown
	Trigger    *Trigger `json:"trigger,omitempty"`      // set for a query
	NearMissOf string   `json:"near_miss_of,omitempty"` // the neighbouring skill that a query is for, if any
}
