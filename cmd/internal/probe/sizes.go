package probe

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/agent/facts"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/slice"
)

// A body is filled with a character that agents do not write, so counting it
// shows whether all of the body arrived.
const (
	filler     = "^"
	wideFiller = "種" // three bytes
	lastLine   = "lastq"
	lineSize   = 16
)

// unbroken matches filler up to the first sign of a cut. Lines may be numbered.
var unbroken = lazy.Regexp(`\^(?:\^|\n[ \d|:\t]*)*`)

// sizes finds the limits on a body: first on its size, and then, with bodies
// within that size, on the number and the length of its lines.
func (p *prober) sizes(ctx context.Context) error {
	const ceiling = 128 << 10
	head := "n0000q"
	if p.facts.Body.Frontmatter {
		head = "---\nname: n0000q\ndescription: D0000q.\n---\n\n"
	} else if p.facts.Body.Description {
		head += "D0000q."
	}
	most, err := p.limit(ctx, facts.Limit{Unit: facts.Characters}, ceiling, len(head+"\n"+lastLine+"\n"))
	room := cmp.Or(most, ceiling) * 9 / 10
	if err == nil {
		_, err = p.limit(ctx, facts.Limit{Unit: facts.Lines}, min(room/lineSize, 3000), strings.Count(head, "\n")+1)
	}
	if err == nil {
		_, err = p.limit(ctx, facts.Limit{Unit: facts.Characters, PerLine: true}, min(room, 6000), 0)
	}
	return err
}

// limit looks for one kind of limit, from the stored one of that kind, and returns the largest
// body that arrives whole. The rest of the skill adds extra to a body's size.
func (p *prober) limit(ctx context.Context, l facts.Limit, ceiling, extra int) (int, error) {
	var stored facts.Limit
	for _, other := range p.stored.Body.Limits {
		if other.PerLine == l.PerLine && (other.Unit == facts.Lines) == (l.Unit == facts.Lines) {
			stored = other
		}
	}
	most, err := largest(ceiling, stored.Most-extra, 3, func(sizes []int) (passed int, err error) {
		skills := slice.Map(sizes, func(size int) *skill { return p.sized(l, filler, size) })
		_, err = p.launch(ctx, skills...)
		for passed < len(skills) && skills[passed].arrivedWhole() {
			passed++
		}
		return passed, err
	})
	if most == 0 {
		return 0, err
	}
	// These show whether the limit counts bytes, and what arrives of a larger body.
	wide, large := p.sized(l, wideFiller, max(most/2, 1)), p.sized(l, filler, most*5/4)
	_, err = p.launch(ctx, wide, large)
	kept := unbroken().FindString(large.reply)
	l.Most, l.Keeps = most+extra, strings.Count(kept, filler)
	if l.Unit == facts.Lines {
		l.Keeps = strings.Count(strings.TrimSpace(kept), "\n")
	} else if !l.PerLine {
		l.Keeps += strings.Count(kept, "\n")
	}
	l.Keeps = min(settled(l.Keeps+extra, stored.Keeps), l.Most)
	l.End = !l.PerLine && strings.Contains(large.reply, lastLine)
	if l.Unit == facts.Characters && !wide.arrivedWhole() {
		l.Unit = facts.Bytes
	}
	p.facts.Body.Limits = append(p.facts.Body.Limits, l)
	return most, err
}

// sized returns a skill whose body has a size, as a kind of limit counts it.
func (p *prober) sized(l facts.Limit, fill string, size int) *skill {
	body := strings.Repeat(fill, size)
	if l.Unit == facts.Lines {
		body = strings.TrimSuffix(strings.Repeat(strings.Repeat(fill, lineSize-1)+"\n", size), "\n")
	} else if !l.PerLine {
		body = strings.Repeat(strings.Repeat(fill, 99)+"\n", size/100) + strings.Repeat(fill, size%100)
	}
	s := p.skill(edited("", "Sow thinly.", body+"\n"+lastLine))
	s.activate = true
	return s
}

func (s *skill) arrivedWhole() bool {
	count := func(text string) int { return strings.Count(text, filler) + strings.Count(text, wideFiller) }
	return count(s.reply) >= count(string(s.data)) && strings.Contains(s.reply, lastLine)
}

// budget finds how many skills of one size fit the listing, and from that its size.
func (p *prober) budget(ctx context.Context) error {
	const most = 400
	listing, stored := &p.facts.Listing, p.stored.Listing
	padding := 300
	if listing.Longest > 0 { // the word at a description's end has to arrive
		padding = min(padding, max(listing.Longest-len("D0000q."), 0)/5*5)
	}
	size := len("n0000q")
	if listing.Descriptions {
		size += len("D0000q.") + padding
	}
	step := most * size // the least distance between two skills in a listing
	fit, err := largest(most, stored.Budget/(size+stored.PerSkill), 1, func(counts []int) (int, error) {
		for passed, count := range counts {
			places, err := p.listed(ctx, count, padding)
			for i := 1; i < len(places); i++ {
				step = min(step, places[i]-places[i-1])
			}
			if len(places) < count || err != nil {
				return passed, err
			}
		}
		return len(counts), nil
	})
	if fit > 0 {
		listing.PerSkill = settled(max(step-size, 1), stored.PerSkill)
		listing.Budget = fit * (size + listing.PerSkill)
	}
	return err
}

// listed launches a number of skills, and returns where the listing has each that it has in full, in order.
func (p *prober) listed(ctx context.Context, count, padding int) (places []int, _ error) {
	var skills []*skill
	for range count {
		skills = append(skills, p.skill(edited("", "{d}", strings.Repeat("Sow. ", padding/5)+"{d}")))
	}
	listing, err := p.launch(ctx, skills...)
	if err != nil && !errors.Is(err, errHidden) {
		return nil, err
	}
	for _, s := range skills {
		at := strings.Index(listing, s.name)
		if p.facts.Listing.Descriptions {
			at = strings.Index(listing, s.description)
		}
		if at >= 0 {
			places = append(places, at)
		}
	}
	return slices.Sorted(slices.Values(places)), nil
}

// largest returns the largest size that passes a test, to within 0.2%, or 0 if even the ceiling
// does. A guess that is within 1% stands. Each step tries up to width sizes, which rise, and is
// told how many of them pass before the first that fails.
func largest(ceiling, guess, width int, try func(sizes []int) (passed int, err error)) (int, error) {
	margin := func(size int) int { return max(size/100, 1) }
	guess = min(guess, ceiling-margin(ceiling))
	around := []int{guess - margin(guess), guess + margin(guess)}
	passes, fails, sizes := 0, ceiling+1, []int{ceiling}
	if guess > 1 {
		sizes = around
	}
	for {
		passed, err := try(sizes)
		if passed > 0 {
			passes = sizes[passed-1]
		}
		if passed < len(sizes) {
			fails = sizes[passed]
		}
		switch {
		case err != nil, passes == ceiling:
			return 0, err
		case guess > 0 && passes == around[0] && fails == around[1]:
			return guess, nil
		case fails > ceiling:
			sizes = []int{ceiling}
		case fails-passes <= max(passes/500, 1):
			return passes, nil
		default:
			sizes = nil
			for i := range width {
				sizes = append(sizes, max(passes+(fails-passes)*(i+1)/(width+1), passes+1))
			}
			sizes = slices.Compact(sizes)
		}
	}
}

// settled returns the stored value of a size if the measured one is close to it.
func settled(measured, stored int) int {
	const slack = 8 // the digits of a temporary path, and of a count of what was cut
	if measured > 0 && stored > 0 && max(measured-stored, stored-measured) <= max(stored/25, slack) {
		return stored
	}
	return measured
}
