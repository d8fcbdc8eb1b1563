package survey

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/pkg/compare"
)

// sight is what one launch showed.
type sight struct {
	outcomes       map[*Sample]Outcome // without the skills that the agent broke before
	text           string              // the listing
	byLocation     bool                // whether skills were known by their paths
	controlsListed bool                // whether the controls were in the listing
	controlsIntact bool                // whether they were there as they are by themselves
	described      int                 // how many whole descriptions the listing had
	broke          error
}

// boxMark stands for a box's folder, which is new in each launch.
const boxMark = "/…"

// look launches the agent with some skills and controls, and activates the skills.
func (r *run) look(ctx context.Context, skills, controls []*Sample, round int) (sight, error) {
	installed := slices.Concat(skills, controls)
	for _, s := range skills {
		installed = append(installed, slices.DeleteFunc(slices.Clone(s.Company), func(c *Sample) bool { return slices.Contains(installed, c) })...)
	}
	var seen sight
	var listed listing
	var turns [][]activation
	var root string
	observed, err := r.Observe(ctx, func(box *sandbox.Box) error {
		root = filepath.Dir(box.Workspace)
		return installAll(installed, r.Agent.SkillDir(box))
	}, func(box *sandbox.Box, text string) [][]Target {
		seen.text = strings.ReplaceAll(text, root, boxMark)
		// The controls are in both listings, so their lines must not be taken away.
		listed = readListing(seen.text, withoutControls(r.empty), installed)
		seen.byLocation = r.byLocation || r.controls == nil && r.Agent.Activate.Uses("location") && listed.locates(r.first)
		turns = r.plan(skills, listed, seen.byLocation, round)
		return targets(turns, r.Agent.SkillDir(box))
	})
	if observed.Listing == "" {
		return seen, err
	}
	seen.outcomes, seen.described = map[*Sample]Outcome{}, len(listed.described)
	for _, s := range skills {
		outcome, known := r.read(s, listed, seen.byLocation, turns, observed.Replies, root)
		if known {
			seen.outcomes[s] = outcome
		}
	}
	seen.controlsListed, seen.controlsIntact = true, true
	for _, c := range controls {
		if !r.controls[c].Offered { // it shows nothing about this agent
			continue
		}
		present := listed.described[c] || len(listed.names(c)) > 0 && r.controls[c].Description.Delivery != compare.Whole
		seen.controlsListed = seen.controlsListed && present
		seen.controlsIntact = seen.controlsIntact && present && alike(listed.description(c), r.controls[c].Description)
	}
	return seen, err
}

// withoutControls takes the lines about the controls out of a listing.
func withoutControls(text string) string {
	lines := slices.DeleteFunc(strings.SplitAfter(text, "\n"), func(line string) bool {
		return strings.Contains(line, "-skilltck-control-") || strings.Contains(line, "how a plain skill is listed")
	})
	return strings.Join(lines, "")
}

func installAll(skills []*Sample, dir string) error {
	for _, s := range skills {
		err := s.install(dir)
		if err != nil {
			return fmt.Errorf("cannot copy the skill %s: %w", s.Path, err)
		}
	}
	return nil
}

// activation is one call of the model.
type activation struct {
	skill *Sample
	name  string
}

// plan activates each listed skill whose body is not yet known to arrive whole.
func (r *run) plan(skills []*Sample, listed listing, byLocation bool, round int) [][]activation {
	limit := 0
	if round == 0 {
		limit = turnBytes
	}
	var turns, retries [][]activation
	room := 0
	for _, s := range skills {
		names := r.listedNames(s, listed, byLocation)
		if len(names) == 0 || r.outcomes[s].Body.Delivery == compare.Whole {
			continue
		}
		// Every call costs some bytes, which also bounds the calls of one turn.
		size := len(s.Body) + 1500
		if size > room {
			turns, room = append(turns, nil), limit
		}
		turns[len(turns)-1], room = append(turns[len(turns)-1], activation{s, names[0]}), room-size
		absentBefore := r.outcomes[s].Body.Delivery == compare.Absent
		if r.Agent.Activate.Uses("name") && (absentBefore || len(skills) == 1) {
			for _, name := range names[1:] {
				retries = append(retries, []activation{{s, name}})
			}
		}
	}
	return append(turns, retries...)
}

// listedNames returns the names by which the model could ask for a skill, or none if it is not listed.
func (r *run) listedNames(s *Sample, listed listing, byLocation bool) []string {
	names := listed.names(s)
	// A short description may be words that are there for another reason, and a namesake may have the same one.
	shared := slices.ContainsFunc(s.Company, func(c *Sample) bool { return overlap(c.Description, s.Description) })
	described := listed.described[s] && len(s.Description) >= anchor && !shared
	switch {
	case byLocation && !listed.locates(s) && !described:
		return nil
	case len(names) == 0 && described:
		return s.aliases()
	}
	return names
}

func targets(turns [][]activation, dir string) [][]Target {
	all := make([][]Target, len(turns))
	for i, turn := range turns {
		for _, a := range turn {
			all[i] = append(all[i], Target{Name: a.name, Location: filepath.Join(dir, filepath.FromSlash(a.skill.Path))})
		}
	}
	return all
}

// read gives a skill's outcome. It is not known if the agent broke before it answered the activation.
func (r *run) read(s *Sample, listed listing, byLocation bool, turns [][]activation, replies [][]string, root string) (o Outcome, known bool) {
	absent := Outcome{Description: Match{Delivery: compare.Absent}, Body: Match{Delivery: compare.Absent}}
	names := r.listedNames(s, listed, byLocation)
	before := r.outcomes[s]
	if len(names) == 0 {
		return absent, true
	}
	o = Outcome{Name: names[0], Description: listed.description(s), Body: absent.Body}
	if before.Offered && before.Description.Delivery == compare.Whole {
		o.Description = before.Description
	}
	if before.Body.Delivery == compare.Whole {
		o.Name, o.Body = before.Name, before.Body
	}
	for t, turn := range turns {
		i := slices.IndexFunc(turn, func(a activation) bool { return a.skill == s })
		if i < 0 || o.Body.Delivery != compare.Absent {
			continue
		}
		if t >= len(replies) {
			return o, false
		}
		reply := strings.ReplaceAll(replies[t][i], root, boxMark)
		o.Body = find(s.Body, reply)
		if o.Body.Delivery != compare.Absent {
			o.Name, o.Answer = turn[i].name, ""
			continue
		}
		line, _, _ := strings.Cut(strings.TrimSpace(reply), "\n")
		o.Answer = cmp.Or(o.Answer, plain.Cut(line, 200))
	}
	o.Offered = byLocation || r.shows(s, o)
	if !o.Offered {
		return absent, true
	}
	return o, true
}

// shows reports whether a skill whose name is in the listing is really offered. The
// name alone is no proof: some agents also list the files of the workspace.
func (r *run) shows(s *Sample, o Outcome) bool {
	switch {
	case o.Description.Delivery != compare.Absent && 2*o.Description.Missing < utf8.RuneCountInString(s.Description):
		return true
	case r.Agent.Activate.Uses("name") && strings.TrimSpace(s.Body) != "":
		return o.Body.Delivery != compare.Absent
	}
	// With no text to go by, the name has to do.
	return s.Description == "" || r.controls == nil || r.controls[r.first].Description.Delivery == compare.Absent
}
