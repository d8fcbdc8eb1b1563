// Package facts holds what each built-in agent was measured to do with a skill.
// Package probe measures it, and doctor's rules about agents read nothing else,
// so a new agent needs a file of facts and no new rule.
//
// It imports nothing of skilltck's, so that packages in any layer may use it.
package facts

import (
	"cmp"
	"embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// Format is the version of the files of facts.
const Format = 1

// Agent is what one version of one agent does, with its preset's settings.
type Agent struct {
	Format  int    `json:"format"`  // the version of this form
	Name    string `json:"name"`    // the preset's
	Version string `json:"version"` // the agent's

	Folders     []string `json:"folders,omitempty"`      // those of a project in which it finds skills
	UserFolders []string `json:"user_folders,omitempty"` // the same, below HOME
	Depth       int      `json:"depth"`                  // how deep it looks, from 1 (NAME/SKILL.md) to [Deepest]
	Nested      bool     `json:"nested"`                 // it lists a skill that lies inside another
	Flat        bool     `json:"flat"`                   // it lists FOLDER/NAME.md

	// Drops holds the shapes of file that it does not list, or cannot activate.
	Drops []Shape `json:"drops,omitempty"`
	// Undescribed holds the shapes that it lists, but without their description.
	Undescribed []Shape `json:"undescribed,omitempty"`
	// Keys holds the frontmatter keys beyond the open format that change what it does.
	Keys []string `json:"keys,omitempty"`
	// Hides is true if it keeps a skill with disable-model-invocation from the model.
	Hides bool `json:"hides"`

	Listing Listing `json:"listing"` // what the model is told of every skill
	Body    Body    `json:"body"`    // what it is sent on activation
}

// Deepest is the greatest depth that is probed.
const Deepest = 4

// Listing describes the list of skills in each request.
type Listing struct {
	Descriptions bool `json:"descriptions"`         // false if it holds only names
	Longest      int  `json:"longest,omitempty"`    // the most characters of a description that is not cut; 0 for all
	RawMarkup    bool `json:"raw_markup,omitempty"` // it is XML, and a description's tags are not escaped
	Budget       int  `json:"budget,omitempty"`     // the most characters that it has room for; 0 if no limit was found
	PerSkill     int  `json:"per_skill,omitempty"`  // how many of those each skill takes beyond its name and description
}

// Body describes the text of an activation.
type Body struct {
	Frontmatter bool `json:"frontmatter,omitempty"` // the whole file is sent, and counts towards the limits
	Description bool `json:"description,omitempty"` // the description is sent again, and counts
	// Masks is true if it hides what looks like a credential, such as the word after "Bearer".
	Masks bool `json:"masks,omitempty"`
	// Limits holds each size past which the text is cut.
	Limits []Limit `json:"limits,omitempty"`
	// Replaces holds the texts that it replaces, such as "$1". [Command] and
	// [CommandBlock] stand for a command that it runs and replaces by its output.
	Replaces []string `json:"replaces,omitempty"`
}

// The forms of a command in a body.
const (
	Command      = "!`command`"
	CommandBlock = "```!"
)

// Unit is what a limit counts.
type Unit string

// The units. Characters are those of Unicode.
const (
	Bytes      Unit = "bytes"
	Characters Unit = "characters"
	Lines      Unit = "lines"
)

// Limit is a size past which an agent cuts a text.
type Limit struct {
	Unit    Unit `json:"unit"`               // what Most and Keeps count
	PerLine bool `json:"per_line,omitempty"` // it applies to each line, and not to the whole
	Most    int  `json:"most"`               // the largest size that arrives whole
	Keeps   int  `json:"keeps"`              // how much of the start of a larger text arrives
	End     bool `json:"end,omitempty"`      // the end of a larger text arrives too
}

//go:embed *.json
var files embed.FS

// Names returns the names of the agents that have facts, and reads no file.
func Names() (names []string) {
	entries, _ := files.ReadDir(".")
	for _, entry := range entries {
		names = append(names, strings.TrimSuffix(entry.Name(), ".json"))
	}
	return names
}

// All returns the facts of every built-in agent, sorted by name. Callers share
// them, and must not change them.
var All = sync.OnceValue(func() (all []*Agent) {
	for _, name := range Names() {
		data, _ := files.ReadFile(name + ".json")
		a := new(Agent)
		_ = json.Unmarshal(data, a) // a test reads every file
		all = append(all, a)
	}
	return all
})

// Of returns the facts of a built-in agent, or nil.
func Of(name string) *Agent {
	if i := slices.Index(Names(), name); i >= 0 {
		return All()[i]
	}
	return nil
}

// String gives the agent's name and version.
func (a *Agent) String() string { return a.Name + " " + a.Version }

// JSON returns the facts as they are stored.
func (a *Agent) JSON() []byte {
	data, _ := json.MarshalIndent(a, "", "  ") // the type holds nothing that can fail
	return append(data, '\n')
}

// documented holds keys that an agent's makers document, and whose effect no
// request shows: they act on its menus, its permissions or its hooks.
var documented = map[string][]string{
	// https://code.claude.com/docs/en/skills#frontmatter-reference
	"claude": {
		"argument-hint", "arguments", "user-invocable", "disallowed-tools", "model", "effort", "context", "agent",
		"background", "hooks", "shell",
	},
}

// Honours returns the keys beyond the open format that the agent reads.
func (a *Agent) Honours() []string { return slices.Concat(a.Keys, documented[a.Name]) }

// Row is one fact, in a few words.
type Row struct {
	Label string // the same for every agent
	Value string // plain text
}

// Rows sums the facts up for people. Every agent has the same labels, in one order.
func (a *Agent) Rows() []Row {
	either := func(test bool, yes, no string) string {
		if test {
			return yes
		}
		return no
	}
	var limits []string
	for _, l := range a.Body.Limits {
		limits = append(limits, fmt.Sprintf("%d %s%s", l.Most, l.Unit, either(l.PerLine, " a line", "")))
	}
	described := either(a.Listing.Descriptions, "yes", "no")
	if a.Listing.Longest > 0 {
		described = fmt.Sprint("the first ", a.Listing.Longest, " characters")
	}
	rows := []Row{
		{"Version", cmp.Or(a.Version, "none")},
		{"Project folders", cmp.Or(strings.Join(a.Folders, ", "), "none")},
		{"Finds a skill in a category folder", either(a.Depth > 1, "yes", "no")},
		{"Lists descriptions", described},
		{"Room in the listing", either(a.Listing.Budget > 0, fmt.Sprint(a.Listing.Budget, " characters"), "no limit found")},
		{"Longest body sent whole", cmp.Or(strings.Join(limits, ", "), "no limit found")},
		{"Honours disable-model-invocation", either(a.Hides, "yes", "no")},
		{"Replaces in a body", cmp.Or(strings.Join(a.Body.Replaces, " "), "none")},
	}
	for _, shape := range []struct {
		Shape
		label string
	}{
		{BOM, "A byte order mark"}, {Colon, `An unquoted ": " in the description`}, {NameCapital, "A capital in the name"},
		{NameNotFolder, "A name that is not the folder's"}, {DescriptionLong, "A description over 1,024 characters"},
		{Typed(MetadataKey, Mapping), "Nested metadata"},
	} {
		rows = append(rows, Row{shape.label, either(slices.Contains(a.Drops, shape.Shape), "dropped", "loads")})
	}
	return rows
}
