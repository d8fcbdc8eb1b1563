package scenario

// Proposal is a MUST NOT item and the baseline's words that it comes from, or
// else a trigger query.
type Proposal struct {
	Text  string `json:"text"`
	Quote string `json:"quote"`

	Trigger    *Trigger `json:"trigger,omitempty"`      // set for a query
	NearMissOf string   `json:"near_miss_of,omitempty"` // the neighbouring skill that a query is for, if any
}
