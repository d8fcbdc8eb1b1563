package survey

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/pkg/compare"
)

// A launch is one start of the agent with a batch of skills, and what it showed.
type launch struct {
	*survey
	listing
	text  string               // of the listing
	tried map[*Sample][]Target // the activations of each skill, in order

	found  map[*Sample]outcome // without the skills that the agent broke before
	listed bool                // the controls were in the listing
	intact bool                // they were there as they are by themselves
	broke  error
}

// boxMark stands for a box's folder, which may be new in each launch.
const boxMark = "/…"

// look launches the agent with some skills and controls, and activates the skills.
func (r *survey) look(ctx context.Context, skills, controls []*Sample, round int) (*launch, error) {
	r.slots <- struct{}{}
	defer func() { <-r.slots }()
	l := &launch{survey: r, tried: map[*Sample][]Target{}, found: map[*Sample]outcome{}}
	installed := withCompany(slices.Concat(skills, controls)...)
	var turns [][]Target
	var root string
	observed, err := r.Observe(ctx, func(box *sandbox.Box) error {
		for _, s := range installed {
			if err := s.install(r.Agent.SkillDir(box)); err != nil {
				return fmt.Errorf("cannot copy the skill %s: %w", s.Path, err)
			}
		}
		return nil
	}, func(box *sandbox.Box, text string) [][]Target {
		root = filepath.Dir(box.Workspace)
		l.text = strings.ReplaceAll(text, root, boxMark)
		l.listing = readListing(l.text, r.empty, installed)
		if r.controls == nil { // the skill folder itself may be abbreviated
			r.byLocation = r.Agent.Activate.Uses("location") && l.hasWord(r.first.Path)
		}
		turns = l.plan(skills, r.Agent.SkillDir(box), round)
		return turns
	})
	if errors.Is(err, ErrAgent) {
		l.broke, err = err, nil
	}
	if l.text == "" {
		return l, err
	}
	replies := map[Target]string{}
	for t, turn := range observed.Replies {
		for i, reply := range turn {
			replies[turns[t][i]] = strings.ReplaceAll(reply, root, boxMark)
		}
	}
	for _, s := range skills {
		if o, known := l.outcome(s, replies); known {
			l.found[s] = o
		}
	}
	l.listed, l.intact = true, true
	for _, c := range controls {
		if alone := r.controls[c]; alone.Offered { // or else it shows nothing about this agent
			l.listed = l.listed && (l.described[c] || len(l.names(c)) > 0 && alone.Description != whole)
			l.intact = l.intact && l.listed && alike(l.description(c), alone.Description)
		}
	}
	return l, err
}

// plan activates each listed skill whose body is not yet known to arrive whole.
func (l *launch) plan(skills []*Sample, dir string, round int) [][]Target {
	var turns, retries [][]Target
	room := 0
	for _, s := range skills {
		before := l.outcomes[s].Body.Delivery
		names := l.listedNames(s)
		if len(names) == 0 || before == compare.Whole {
			continue
		}
		if !l.Agent.Activate.Uses("name") || before != compare.Absent && len(skills) > 1 {
			names = names[:1]
		}
		for _, name := range names {
			l.tried[s] = append(l.tried[s], Target{Name: name, Location: filepath.Join(dir, filepath.FromSlash(s.Path))})
		}
		size := len(s.Body) + 1500 // every call costs some bytes, which also bounds the calls of one turn
		if size > room || round > 0 {
			turns, room = append(turns, nil), turnBytes
		}
		turns[len(turns)-1], room = append(turns[len(turns)-1], l.tried[s][0]), room-size
		retries = slices.AppendSeq(retries, slices.Chunk(l.tried[s][1:], 1))
	}
	return append(turns, retries...)
}

// listedNames returns the names by which the model could ask for a skill, or none if it is not listed.
func (l *launch) listedNames(s *Sample) []string {
	names := l.names(s)
	// A short description may be words that are there for another reason, and a namesake may have the same one.
	shared := slices.ContainsFunc(s.Company, func(c *Sample) bool { return overlap(c.Description, s.Description) })
	described := l.described[s] && len(s.Description) >= anchor && !shared
	switch {
	case l.byLocation && !l.hasWord(s.Path) && !described:
		return nil
	case len(names) == 0 && described:
		return s.aliases
	}
	return names
}

// outcome says what became of a skill. That is not known if the agent broke before it answered the activation.
func (l *launch) outcome(s *Sample, replies map[Target]string) (o outcome, known bool) {
	names, before := l.listedNames(s), l.outcomes[s]
	if len(names) == 0 {
		return notOffered, true
	}
	o = outcome{Offered: true, Name: names[0], Description: l.description(s), Body: absent}
	if before.Description == whole {
		o.Description = before.Description
	}
	if before.Body == whole {
		o.Name, o.Body = before.Name, before.Body
	}
	for _, target := range l.tried[s] {
		reply, answered := replies[target]
		if !answered {
			return o, false
		}
		if o.Body = find(s.Body, reply); o.Body.Delivery != compare.Absent {
			o.Name = target.Name
			break
		}
		line, _, _ := strings.Cut(strings.TrimSpace(reply), "\n")
		o.Answer = cmp.Or(o.Answer, plain.Cut(line, 200))
	}
	if !l.byLocation && !l.shows(s, o) {
		return notOffered, true
	}
	return o, true
}

// shows reports whether a skill whose name is in the listing is really offered. The
// name alone is no proof: some agents also list the files of the workspace.
func (l *launch) shows(s *Sample, o outcome) bool {
	switch {
	case o.Description.Delivery != compare.Absent && 2*o.Description.Missing < utf8.RuneCountInString(s.Description):
		return true
	case l.Agent.Activate.Uses("name") && strings.TrimSpace(s.Body) != "":
		return o.Body.Delivery != compare.Absent
	}
	// With no text to go by, the name has to do.
	return s.Description == "" || l.controls == nil || l.controls[l.first].Description.Delivery == compare.Absent
}
