package survey

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/pkg/compare"
)

// outcome is what one agent does with one skill, as if no other were installed.
type outcome struct {
	Offered     bool   // whether the model is told of the skill
	Name        string // the name under which it is listed
	Description Match  // how the description arrives in the listing
	Body        Match  // how the body arrives on activation
	Answer      string // the start of the reply to the activation, if the body was absent from it
	TooDeep     bool   // set if the agent finds no skill at this depth
	Shadowed    bool   // set if it loses to another skill of its name
	Contagious  bool   // set if the agent offers no other skill beside this one
	Err         error  // how the agent broke on this skill alone; then nothing else is known
}

var notOffered = outcome{Description: absent, Body: absent}

const (
	firstBatch  = 128       // the most skills in one launch; each later round has half as many, or fewer
	leftOver    = 4         // so few wait for the second round, which most surveys need anyway
	smallBatch  = 10        // the most skills among which a description is believed to be cut for its own sake
	turnBytes   = 180 << 10 // of the bodies that one turn of the first round activates; later, a turn activates one
	launchBytes = 480 << 10 // of the bodies of one launch; they fit a model's context, so no agent compacts them
)

// survey is what has been found out about one agent.
type survey struct {
	*Surveyor
	slots       chan struct{}       // its capacity limits the launches at one time
	first, last *Sample             // the controls: valid skills of our own, which are listed first and last
	controls    map[*Sample]outcome // their outcomes without the user's skills
	empty       string              // the listing without any skill
	byLocation  bool                // whether the agent's listing gives the paths that activate
	outcomes    map[*Sample]outcome // the latest for each skill
	size        int                 // the most skills in a launch of the next round
	launches    int
}

// survey puts skills through the agent, many to a launch.
//
// A batch has effects of its own: a listing has a budget, and so have one turn's
// results. These can only take text away, so what arrives whole is settled. Any
// other skill is tried again in a smaller batch, until it is alone, or has had
// the same outcome twice while the controls came through as they do by
// themselves. For a description, that batch must be small.
//
// An error that wraps [ErrAgent] means that the agent cannot be surveyed at all.
func (s *Surveyor) survey(ctx context.Context, skills []*Sample, slots chan struct{}) (*survey, error) {
	r := &survey{Surveyor: s, slots: slots, outcomes: map[*Sample]outcome{}, size: firstBatch, launches: 1}
	r.first, r.last = control("0", 1, 1), control("z", 1, 22)
	pending, err := r.calibrate(ctx, skills)
	for round := 0; err == nil && len(pending) > 0; round++ {
		pending, err = r.round(ctx, pending, round)
	}
	return r, err
}

// control returns a valid skill that sorts by a letter. A description of 22
// sentences is near the longest allowed, so it is the first not to fit a budget.
// It also has a second line, which is what some agents drop from a full listing.
func control(letter string, depth, sentences int) *Sample {
	name := fmt.Sprintf("%s-skilltck-control-%d", strings.Repeat(letter, 4), depth)
	place := fmt.Sprintf("under %s at depth %d", letter, depth)
	description := "Shows how a plain skill is listed " + place + "."
	for i := 1; i < sentences; i++ {
		description += fmt.Sprintf(" Tray %d holds the seeds for bed %d as well.", i, i+40)
	}
	if sentences > 1 {
		description = strconv.Quote(description + "\nThis too is how a plain skill is listed.")
	}
	text := fmt.Sprintf("---\nname: %s\ndescription: %s\n---\n\nThis one line is the body %s.\n", name, description, place)
	return NewSample(strings.Repeat("skilltck-group/", depth-1)+name+"/SKILL.md", []byte(text))
}

var controlLine = lazy.Regexp(`.*(-skilltck-control-|how a plain skill is listed).*\n?`)

// calibrate launches the agent with the controls alone, and one more at each depth
// that a skill has. It returns the skills that lie within the agent's reach.
func (r *survey) calibrate(ctx context.Context, skills []*Sample) (within []*Sample, _ error) {
	controls, atDepth := []*Sample{r.first, r.last}, map[int]*Sample{1: r.first}
	for _, s := range skills {
		if atDepth[s.depth()] == nil {
			atDepth[s.depth()] = control("m", s.depth(), 1)
			controls = append(controls, atDepth[s.depth()])
		}
	}
	l, err := r.look(ctx, controls, nil, 0)
	if err := cmp.Or(err, l.broke); err != nil {
		return nil, err
	}
	r.controls, r.empty = l.found, controlLine().ReplaceAllString(l.text, "")
	if !r.controls[r.first].Offered {
		return nil, fmt.Errorf("%w: it does not offer even a plain skill in %s; check skills and activate in its preset",
			ErrAgent, slices.Concat(r.Agent.Skills.Project, r.Agent.Skills.User)[0])
	}
	for _, s := range skills {
		if r.controls[atDepth[s.depth()]].Offered {
			within = append(within, s)
		} else {
			r.outcomes[s] = outcome{TooDeep: true}
		}
	}
	return within, nil
}

// round launches the agent for each batch of skills, and returns the skills that are not yet settled.
func (r *survey) round(ctx context.Context, skills []*Sample, round int) (pending []*Sample, _ error) {
	lists := r.batches(skills)
	if last := len(lists) - 1; round == 0 && last > 0 && len(lists[last]) <= leftOver {
		lists, pending = lists[:last], lists[last]
	}
	launches := make([]*launch, len(lists))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(cap(r.slots))
	for i, list := range lists {
		controls := []*Sample{r.first, r.last}
		if len(list) == 1 {
			controls = controls[:1] // the long one would take from the listing's budget
		}
		group.Go(func() (err error) {
			launches[i], err = r.look(ctx, list, controls, round)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	held := 0 // the most descriptions in a listing that was full
	for i, l := range launches {
		if !l.intact {
			held = max(held, len(l.described))
		}
		for _, s := range lists[i] {
			if !r.settle(s, l, len(lists[i])) {
				pending = append(pending, s)
			}
		}
	}
	// The next batches are half as large, or somewhat less than what a full listing held.
	r.size = max(min(r.size, cmp.Or(held*3/2, r.size))/2, 1)
	r.launches += len(lists)
	return pending, nil
}

// settle keeps a skill's outcome in a batch of some size, and reports whether it is final.
func (r *survey) settle(s *Sample, l *launch, size int) bool {
	now, known := l.found[s]
	if !known {
		if size == 1 {
			r.outcomes[s] = outcome{Err: l.broke}
		}
		return size == 1
	}
	before, triedBefore := r.outcomes[s]
	now.Contagious = size == 1 && !l.listed
	r.outcomes[s] = now
	plain := r.controls[r.first]
	asPlain := func(got, plain Match) bool {
		return got == whole || got.Delivery == compare.Absent && plain.Delivery == compare.Absent
	}
	// Only a skill that is missing from the listing, wholly or in part, can be its budget's victim.
	listed := now.Offered && (asPlain(now.Description, plain.Description) || r.cutAsAlone(s, now.Description))
	same := now.Offered == before.Offered && alike(now.Description, before.Description) && alike(now.Body, before.Body)
	// A budget may shorten descriptions in ways that the controls do not show.
	trusted := l.intact && (!now.Offered || size <= smallBatch)
	return size == 1 || listed && asPlain(now.Body, plain.Body) || triedBefore && same && (listed || trusted)
}

// cutAsAlone reports whether a description is cut where the long control's is with no
// other skill, as in an agent that keeps the same number of characters of each.
func (r *survey) cutAsAlone(s *Sample, got Match) bool {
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

// batches shares skills out among the launches of a round.
func (r *survey) batches(skills []*Sample) (lists [][]*Sample) {
	var room []int
	for _, s := range skills {
		at, bytes := 0, len(s.Body)
		if r.outcomes[s].Body == whole { // it is not activated again
			bytes = 0
		}
		for at < len(lists) && (len(lists[at]) >= r.size || room[at] < bytes || clashes(s, lists[at])) {
			at++
		}
		if at == len(lists) {
			lists, room = append(lists, nil), append(room, launchBytes)
		}
		lists[at], room[at] = append(lists[at], s), room[at]-bytes
	}
	return lists
}

// withCompany returns all that is installed for some skills, each once.
func withCompany(skills ...*Sample) []*Sample {
	all := slices.Clone(skills)
	for _, s := range skills {
		for _, other := range s.Company {
			if !slices.Contains(all, other) {
				all = append(all, other)
			}
		}
	}
	return all
}

// clashes reports whether a skill or its company could be taken for one in a batch.
func clashes(s *Sample, batch []*Sample) bool {
	installed := withCompany(batch...)
	return slices.ContainsFunc(withCompany(s), func(added *Sample) bool {
		return !slices.Contains(installed, added) && slices.ContainsFunc(installed, added.resembles)
	})
}
