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
}

// Differs reports whether a loader dropped or changed the skill.
func (s Skill) Differs() bool {
	return slices.ContainsFunc(s.Results, func(r Result) bool { return r.Status != Loaded && r.Status != Error })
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
