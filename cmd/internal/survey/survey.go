package survey

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"github.com/skilltck/conformance/pkg/compare"
)

// Outcome is what one agent does with one skill, as if no other were installed.
type Outcome struct {
	Offered     bool   // whether the model is told of the skill
	Name        string // the name under which it is listed
	Description Match  // how the description arrives in the listing
	Body        Match  // how the body arrives on activation
	Answer      string // the start of the reply to the activation, if the body was absent from it
	TooDeep     bool   // set if the agent finds no skill at this depth
	Contagious  bool   // set if the agent offers no other skill beside this one
	Err         error  // how the agent broke on this skill alone; then nothing else is known
}

// Findings are the outcomes of a survey.
type Findings struct {
	Outcomes map[*Sample]Outcome // one for each skill
	// Plain is the outcome for a small valid skill of our own, which shows what the agent does to every skill.
	Plain Outcome
	// Launches counts the agent's launches.
	Launches int
}

// firstBatch is the most skills in one launch. Each later round has half as many, or fewer.
const firstBatch = 128

// leftOver is how few skills are not worth a launch in the first round. They wait
// for the second, which most surveys need anyway.
const leftOver = 4

// smallCrowd is the most skills among which a description is believed to be cut for its own sake.
const smallCrowd = 10

// turnBytes bounds the bodies that one turn of the first round activates. In later rounds a turn activates one skill.
const turnBytes = 180 << 10

// Survey puts skills through the agent, many to a launch.
//
// A crowd has effects of its own: a listing has a budget, and so have one turn's
// results. These can only take text away, so what arrives whole is settled. Any
// other skill is tried again in a smaller crowd, until it is alone, or has had
// the same outcome twice while two control skills, listed first and last, came
// through as they do by themselves. For a description, that crowd must be small.
//
// An error that wraps [ErrAgent] means that the agent cannot be surveyed at all.
func (s *Surveyor) Survey(ctx context.Context, skills []*Sample) (Findings, error) {
	r := &run{Surveyor: s, first: control("0", 1, 1), last: control("z", 1, 22), outcomes: map[*Sample]Outcome{}, size: firstBatch}
	pending, err := r.calibrate(ctx, skills)
	for round := 0; err == nil && len(pending) > 0; round++ {
		pending, err = r.round(ctx, pending, round)
	}
	return Findings{Outcomes: r.outcomes, Plain: r.controls[r.first], Launches: r.launches}, err
}

// run is the state of one survey.
type run struct {
	*Surveyor
	first, last *Sample             // the controls
	controls    map[*Sample]Outcome // their outcomes without the user's skills
	empty       string              // the listing without the user's skills
	byLocation  bool                // whether the agent's listing gives the paths that activate
	outcomes    map[*Sample]Outcome // the latest for each skill
	size        int                 // the most skills in a launch of the next round
	launches    int
}

// control returns a valid skill that sorts by a letter. A description of 22
// sentences is near the longest allowed, so it is the first not to fit a budget.
// It also has a second line, which is what some agents drop from a full listing.
func control(letter string, depth, sentences int) *Sample {
	name := fmt.Sprintf("%s-skilltck-control-%d", strings.Repeat(letter, 4), depth)
	description := fmt.Sprintf("Shows how a plain skill is listed under %s at depth %d.", letter, depth)
	for i := 1; i < sentences; i++ {
		description += fmt.Sprintf(" Tray %d holds the seeds for bed %d as well.", i, i+40)
	}
	if sentences > 1 {
		description = strconv.Quote(description + "\nThis too is how a plain skill is listed.")
	}
	text := fmt.Sprintf("---\nname: %s\ndescription: %s\n---\n\nThis one line is the body under %s at depth %d.\n", name, description, letter, depth)
	return NewSample(strings.Repeat("skilltck-group/", depth-1)+name+"/SKILL.md", []byte(text))
}

// calibrate launches the agent with the controls alone, and one more at each depth
// that a skill has. It returns the skills that lie within the agent's reach.
func (r *run) calibrate(ctx context.Context, skills []*Sample) ([]*Sample, error) {
	controls, atDepth := []*Sample{r.first, r.last}, map[int]*Sample{1: r.first}
	for _, s := range skills {
		if atDepth[s.depth()] == nil {
			atDepth[s.depth()] = control("m", s.depth(), 1)
			controls = append(controls, atDepth[s.depth()])
		}
	}
	seen, err := r.look(ctx, controls, nil, 0)
	r.launches++
	if err != nil {
		return nil, err
	}
	r.controls, r.empty, r.byLocation = seen.outcomes, seen.text, seen.byLocation
	if !r.controls[r.first].Offered {
		return nil, fmt.Errorf("%w: it does not offer even a plain skill in %s; check skills and activate in its preset",
			ErrAgent, slices.Concat(r.Agent.Skills.Project, r.Agent.Skills.User)[0])
	}
	var within []*Sample
	for _, s := range skills {
		if r.controls[atDepth[s.depth()]].Offered {
			within = append(within, s)
		} else {
			r.outcomes[s] = Outcome{TooDeep: true, Description: Match{Delivery: compare.Absent}, Body: Match{Delivery: compare.Absent}}
		}
	}
	return within, nil
}

// round launches the agent for each batch of skills, and returns the skills that are not yet settled.
func (r *run) round(ctx context.Context, skills []*Sample, round int) ([]*Sample, error) {
	lists := batches(skills, r.size, func(s *Sample) int {
		if r.outcomes[s].Body.Delivery == compare.Whole {
			return 0
		}
		return len(s.Body)
	})
	var pending []*Sample
	if last := len(lists) - 1; round == 0 && last > 0 && len(lists[last]) <= leftOver {
		lists, pending = lists[:last], lists[last]
	}
	sights := make([]sight, len(lists))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(cap(r.Slots), 1))
	for i, list := range lists {
		group.Go(func() error {
			controls := []*Sample{r.first, r.last}
			if len(list) == 1 {
				controls = controls[:1] // the long one would take from the listing's budget
			}
			var err error
			sights[i], err = r.look(ctx, list, controls, round)
			if errors.Is(err, ErrAgent) {
				sights[i].broke = err
				return nil
			}
			return err
		})
	}
	err := group.Wait()
	if err != nil {
		return nil, err
	}
	r.launches, r.size = r.launches+len(lists), nextSize(r.size, sights)
	for i, list := range lists {
		for _, s := range list {
			if !r.settle(s, sights[i], len(list)) {
				pending = append(pending, s)
			}
		}
	}
	return pending, nil
}

// nextSize halves the crowd, or goes straight to somewhat less than what a full listing held.
func nextSize(size int, sights []sight) int {
	var held []int
	for _, seen := range sights {
		if !seen.controlsIntact && seen.described > 0 {
			held = append(held, seen.described)
		}
	}
	if len(held) > 0 {
		size = min(size, slices.Max(held)*3/2)
	}
	return max(size/2, 1)
}

// settle keeps a skill's outcome in one launch, and reports whether it is final.
func (r *run) settle(s *Sample, seen sight, crowd int) bool {
	alone := crowd == 1
	now, known := seen.outcomes[s]
	if !known {
		if alone {
			r.outcomes[s] = Outcome{Err: seen.broke}
		}
		return alone
	}
	before, triedBefore := r.outcomes[s]
	now.Contagious = alone && !seen.controlsListed
	r.outcomes[s] = now
	plain := r.controls[r.first]
	asPlain := func(got, plain Match) bool {
		return got.Delivery == compare.Whole || got.Delivery == compare.Absent && plain.Delivery == compare.Absent
	}
	// Only a skill that is missing from the listing, wholly or in part, can be its budget's victim.
	listed := now.Offered && (asPlain(now.Description, plain.Description) || r.cutAsAlone(s, now.Description))
	if listed && asPlain(now.Body, plain.Body) {
		return true
	}
	repeated := triedBefore && now.Offered == before.Offered && alike(now.Description, before.Description) && alike(now.Body, before.Body)
	// A budget may shorten descriptions in ways that the controls do not show.
	trusted := seen.controlsIntact && (!now.Offered || crowd <= smallCrowd)
	return alone || repeated && (listed || trusted)
}

// cutAsAlone reports whether a description is cut where the long control's is with no
// crowd, as in an agent that keeps the same number of characters of each.
func (r *run) cutAsAlone(s *Sample, got Match) bool {
	const slack = 10 // the agent may cut at a word, and fold white space first
	control := r.controls[r.last].Description
	if got.Delivery != compare.Cut || control.Delivery != compare.Cut {
		return false
	}
	kept := utf8.RuneCountInString(s.Description[:got.At])
	return max(kept-control.At, control.At-kept) <= slack
}

// alike allows for a cut that moves a little with the length of the workspace's path.
func alike(a, b Match) bool {
	return a.Delivery == b.Delivery && max(a.At-b.At, b.At-a.At) < 100
}
