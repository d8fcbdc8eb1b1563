package doctor

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/skilltck/conformance/internal/agent/facts"
	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/base/suggest"
	"github.com/skilltck/conformance/internal/base/textfile"
)

// The targets that are not one agent.
const (
	allAgents = "all"
	claudeAPI = "claude-api"
)

// Targets returns the names that [Options.Targets] takes.
func Targets() []string {
	return append(facts.Names(), claudeAPI, allAgents)
}

// agents is a set of measured agents.
type agents []*facts.Agent

// targets is what the skills are for.
type targets struct {
	agents agents
	upload bool // to Claude's API

	minded     map[facts.Shape]bool // the shapes that matter to some of the agents
	nearMisses sync.Map             // the results of nearMiss, since a repository repeats its keys
}

func targetsOf(names []string) (*targets, error) {
	chosen := map[string]bool{}
	var own agents
	for _, typed := range names {
		name := strings.ToLower(strings.TrimSpace(typed))
		switch nearest, likely := suggest.Nearest(name, Targets()); {
		case strings.ContainsAny(name, `./\`): // as for --agent, so a file never stands in for a name
			a, err := factsBeside(strings.TrimSpace(typed))
			if err != nil {
				return nil, err
			}
			own = append(own, a)
		case name == nearest:
			chosen[name] = true
		case likely:
			return nil, fmt.Errorf("there is no target %q; the nearest is %s", typed, nearest)
		default:
			return nil, fmt.Errorf("there is no target %q; name one of %s, or a preset file",
				typed, strings.Join(Targets(), ", "))
		}
	}
	t := &targets{upload: chosen[claudeAPI], minded: map[facts.Shape]bool{}}
	t.agents = agents(facts.All()).where(func(a *facts.Agent) bool { return chosen[a.Name] || chosen[allAgents] })
	for _, a := range own { // each takes the place of a built-in agent of its name
		t.agents = append(t.agents.where(func(other *facts.Agent) bool { return other.Name != a.Name }), a)
	}
	for _, a := range t.agents {
		for _, shape := range slices.Concat(a.Drops, a.Undescribed) {
			t.minded[shape] = true
		}
	}
	return t, nil
}

// factsBeside reads the measured facts of a preset file: mine.facts.json for
// mine.yaml. The preset itself is not read, so nothing in it is run.
func factsBeside(preset string) (*facts.Agent, error) {
	if !filetree.Exists(preset) {
		return nil, fmt.Errorf("there is no preset file %s; name one, or one of %s", preset, strings.Join(Targets(), ", "))
	}
	path := strings.TrimSuffix(preset, filepath.Ext(preset)) + ".facts.json"
	if strings.HasSuffix(preset, ".facts.json") {
		return nil, fmt.Errorf("%s holds facts; name the preset file that lies beside it", preset)
	}
	measure := fmt.Sprintf("run skilltck agents measure --json %s > %s", preset, path)
	text, err := textfile.ReadText(path, 1<<20)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the preset %s has no measured facts; %s", preset, measure)
	}
	a := new(facts.Agent)
	if err == nil {
		err = json.Unmarshal([]byte(text), a)
	}
	isAbsurd := func(l facts.Limit) bool { return l.Most < 1 || l.Keeps < 0 }
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot read %s: %w; %s", path, textfile.Cause(err), measure)
	case a.Format > facts.Format:
		return nil, fmt.Errorf("%s is in format %d, from a newer skilltck; upgrade, or %s", path, a.Format, measure)
	case a.Format < 1 || a.Name == "" || a.Depth < 1 || slices.ContainsFunc(a.Body.Limits, isAbsurd):
		return nil, fmt.Errorf("%s does not hold an agent's facts; %s", path, measure)
	}
	return a, nil
}

func (all agents) where(test func(*facts.Agent) bool) (some agents) {
	for i, a := range all {
		if test(a) {
			some = append(slices.Grow(some, len(all)-i), a)
		}
	}
	return some
}

// do names the agents with their versions, and adds the form of a verb that fits.
func (all agents) do(one, many string) string {
	names, last := slice.Map(all, (*facts.Agent).String), len(all)-1
	if last == 0 {
		return names[0] + " " + one
	}
	return strings.Join(names[:last], ", ") + " and " + names[last] + " " + many
}

func reads(a *facts.Agent, folder string) bool {
	return slices.Contains(a.Folders, folder) || slices.Contains(a.UserFolders, folder)
}

// readTogether reports whether some agent looks in both folders.
func readTogether(one, other string) bool {
	return slices.ContainsFunc(facts.All(), func(a *facts.Agent) bool { return reads(a, one) && reads(a, other) })
}

// Fate is what an agent does with a skill.
type Fate string

// The fates. Where several apply, a skill has the first.
const (
	Dropped     Fate = "dropped"     // the model is not offered the skill
	Hidden      Fate = "hidden"      // nor here, but because the skill asks for that
	Cut         Fate = "cut"         // a part of the body or the description is lost
	Undescribed Fate = "undescribed" // the agent lists descriptions, but not this one
	Offered     Fate = "offered"     // none of these
)

var fates = []Fate{Offered, Undescribed, Cut, Hidden, Dropped}

// befalls records a fate, unless the skill has a worse one in that agent.
func (e *examined) befalls(fate Fate, all ...*facts.Agent) {
	if e.fates == nil && len(all) > 0 {
		e.fates = make(map[string]Fate, len(all))
	}
	for _, a := range all {
		if slices.Index(fates, fate) > slices.Index(fates, e.fates[a.Name]) {
			e.fates[a.Name] = fate
		}
	}
}

// offering returns the agents that have not dropped the skill.
func (e *examined) offering() agents {
	return e.agents.where(func(a *facts.Agent) bool { return e.fates[a.Name] != Dropped })
}

// number writes a count with commas between its thousands.
func number(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", number(n/1000), n%1000)
}
