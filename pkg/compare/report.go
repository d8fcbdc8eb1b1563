package compare

import "slices"

// Status is what one loader did with one file. Its values are part of the JSON.
type Status string

// The statuses.
const (
	// Loaded means that the loader has the skill, with its name and description.
	Loaded Status = "loaded"
	// Changed means that it has the skill with another name or description.
	Changed Status = "changed"
	// Rejected means that it does not load the file, even alone.
	Rejected Status = "rejected"
	// NotFound means that it loads the file alone, but did not find it where it lies.
	NotFound Status = "not-found"
	// Shadowed means that it loads the file alone, but took another of the same name.
	Shadowed Status = "shadowed"
	// Blocked means that it loads the file alone, but refused the whole listing.
	Blocked Status = "blocked"
	// Hidden means that an agent keeps the skill from the model, as its frontmatter asks.
	Hidden Status = "hidden"
	// Error means that the loader broke, so nothing is known.
	Error Status = "error"
)

// Report is the result of a comparison.
type Report struct {
	Version int       `json:"version"`
	Loaders []Summary `json:"loaders"` // in the order given
	Skills  []Skill   `json:"skills"`  // in the order of the paths, then by location
}

// Summary is how one loader did.
type Summary struct {
	Name           string         `json:"name"`
	Implementation string         `json:"implementation"` // the name that it gives itself
	Version        string         `json:"version"`
	Agent          bool           `json:"agent,omitempty"` // whether it is a real agent, whose results have Delivered
	Counts         map[Status]int `json:"counts"`
	Refusal        string         `json:"refusal,omitempty"` // why it refused the whole listing
	Error          string         `json:"error,omitempty"`   // how it first broke
	// AlsoLoaded holds the files that it took for skills, and skilltck does not.
	AlsoLoaded []string `json:"also_loaded,omitempty"`
}

// Skill is one SKILL.md, and what each loader made of it.
type Skill struct {
	Location    string `json:"location"` // as reached from the path given
	Name        string `json:"name"`
	Description string `json:"description"`
	// Fault is what skilltck itself finds in the way of loading the file. If
	// that has no sure repair, Name and Description are empty.
	Fault   string   `json:"fault,omitempty"`
	Results []Result `json:"results"` // one for each of Report.Loaders
}

// Result is what one loader did with one file.
type Result struct {
	Loader string `json:"loader"`
	Status Status `json:"status"`
	// Name and Description are what the loader read, trimmed, if either differs
	// from the skill's. Unless the status is Changed, it read them from the file alone.
	Name        string `json:"name,omitempty"`
	Description string `json:"description,omitempty"`
	// TooDeep is set with NotFound if the loader finds no skill at that depth.
	// Otherwise something else hid the file, such as a dot in a folder's name.
	TooDeep bool `json:"too_deep,omitempty"`
	// Detail is the loader's message, where it gave one.
	Detail string `json:"detail,omitempty"`
	// Delivered is what a real agent sent the model. Other loaders leave it empty.
	Delivered Delivered `json:"delivered,omitzero"`
	// Why explains each way in which a real agent's result differs from the file.
	Why Why `json:"why,omitzero"`
}

// Delivery is how a text reached the model. Its values are part of the JSON.
type Delivery string

// The deliveries. White space, escapes and line numbers do not count as changes.
const (
	Whole   Delivery = "whole"
	Cut     Delivery = "cut"     // a part was left out
	Altered Delivery = "changed" // a part was replaced
	Absent  Delivery = "absent"
)

// Delivered says how a skill's two texts reached the model.
type Delivered struct {
	Description Delivery `json:"description"` // in the listing
	Body        Delivery `json:"body"`        // on activation
}

// Why has a cause for each part of a result that differs from the file.
type Why struct {
	Status      Cause `json:"status,omitzero"`      // why the skill is not offered, or has another name
	Description Cause `json:"description,omitzero"` // why the description of an offered skill is not whole
	Body        Cause `json:"body,omitzero"`        // why its body is not
}

// Cause is one reason for a difference.
type Cause struct {
	Summary string `json:"summary"`          // the same for all the skills that share the cause
	Rule    string `json:"rule,omitempty"`   // the doctor's rule, if the cause is a fault of the file
	Detail  string `json:"detail,omitempty"` // where it shows in this skill
	// Everywhere is set if the agent does this to every skill, so that no change to the file would help.
	Everywhere bool `json:"everywhere,omitempty"`
}

// Differs reports whether the loader dropped or changed the skill, or did not deliver it whole.
func (r Result) Differs() bool {
	if r.Status == Loaded {
		return r.Delivered != Delivered{} && r.Delivered != Delivered{Whole, Whole}
	}
	return r.Status != Error
}

// Differs reports whether a loader dropped or changed the skill.
func (s Skill) Differs() bool {
	return slices.ContainsFunc(s.Results, Result.Differs)
}

// ExitCode is 1 if a loader dropped or changed a skill. Otherwise it is 2 if a
// loader broke, and otherwise 0.
func (r *Report) ExitCode() int {
	switch {
	case slices.ContainsFunc(r.Skills, Skill.Differs):
		return 1
	case slices.ContainsFunc(r.Loaders, func(s Summary) bool { return s.Error != "" }):
		return 2
	}
	return 0
}
