package probe

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/agent/facts"
	"github.com/skilltck/conformance/internal/base/lazy"
)

// A body is filled with a character that agents do not write, so counting it
// shows whether all of the body arrived.
const (
	filler     = "^"
	wideFiller = "種" // three bytes
	lastLine   = "lastq"
)

// unbroken matches filler up to the first sign of a cut. Lines may be numbered.
var unbroken = lazy.Regexp(`\^(?:\^|\n[ \d|:\t]*)*`)

// ruler is a kind of body that can be made in any size, to find one limit.
type ruler struct {
	*search
	limit  facts.Limit // what is known of it beforehand
	stored facts.Limit
	extra  int // what the rest of the skill adds to a body's size
}

// ruler starts a search from the stored limit of its kind.
func (p *prober) ruler(limit facts.Limit, ceiling, extra int) *ruler {
	r := &ruler{limit: limit, extra: extra}
	for _, l := range p.stored.Body.Limits {
		if l.PerLine == limit.PerLine && (l.Unit == facts.Lines) == (limit.Unit == facts.Lines) {
			r.stored = l
		}
	}
	r.search = newSearch(ceiling, max(r.stored.Most-extra, 0), 3)
	return r
}

const lineSize = 16

// sized returns a skill whose body has a size, in the ruler's unit.
func (p *prober) sized(r *ruler, fill string, size int) *skill {
	body := strings.Repeat(fill, size)
	if r.limit.Unit == facts.Lines {
		body = strings.TrimSuffix(strings.Repeat(strings.Repeat(fill, lineSize-1)+"\n", size), "\n")
	} else if !r.limit.PerLine {
		body = strings.Repeat(strings.Repeat(fill, 99)+"\n", size/100) + strings.Repeat(fill, size%100)
	}
	s := p.skill(edited("", "Sow thinly.", body+"\n"+lastLine))
	s.activate = true
	return s
}

// sizes finds the limits on a body: first on its size, and then, with bodies
// within that size, on the number and the length of its lines.
func (p *prober) sizes(ctx context.Context) error {
	head := "n0000q"
	if p.facts.Body.Frontmatter {
		head = "---\nname: n0000q\ndescription: D0000q.\n---\n\n"
	} else if p.facts.Body.Description {
		head += "D0000q."
	}
	whole := p.ruler(facts.Limit{Unit: facts.Characters}, 128<<10, len(head+"\n"+lastLine+"\n"))
	if err := p.run(ctx, whole); err != nil {
		return err
	}
	room := cmp.Or(whole.result(), whole.ceiling) * 9 / 10
	lines := p.ruler(facts.Limit{Unit: facts.Lines}, min(room/lineSize, 3000), strings.Count(head, "\n")+1)
	line := p.ruler(facts.Limit{Unit: facts.Characters, PerLine: true}, min(room, 6000), 0)
	if err := p.run(ctx, lines, line); err != nil {
		return err
	}
	return p.limits(ctx, whole, lines, line)
}

func (s *skill) arrivedWhole() bool {
	count := func(text string) int { return strings.Count(text, filler) + strings.Count(text, wideFiller) }
	return count(s.reply) >= count(string(s.data)) && strings.Contains(s.reply, lastLine)
}

// run takes searches to their ends. They share their launches.
func (p *prober) run(ctx context.Context, rulers ...*ruler) error {
	for {
		var skills []*skill
		var record []func()
		for _, r := range rulers {
			for _, size := range r.next() {
				s := p.sized(r, filler, size)
				skills, record = append(skills, s), append(record, func() { r.record(size, s.arrivedWhole()) })
			}
		}
		if len(skills) == 0 {
			return nil
		}
		if _, err := p.launch(ctx, skills...); err != nil {
			return err
		}
		for _, note := range record {
			note()
		}
	}
}

// limits describes the limits that were found: whether each counts bytes, and
// what arrives of a body that is a quarter larger.
func (p *prober) limits(ctx context.Context, rulers ...*ruler) error {
	rulers = slices.DeleteFunc(rulers, func(r *ruler) bool { return r.result() == 0 })
	if len(rulers) == 0 {
		return nil
	}
	var skills []*skill
	for _, r := range rulers {
		skills = append(skills, p.sized(r, wideFiller, max(r.result()/2, 1)), p.sized(r, filler, r.result()*5/4))
	}
	if _, err := p.launch(ctx, skills...); err != nil {
		return err
	}
	for i, r := range rulers {
		wide, large, l := skills[2*i], skills[2*i+1], r.limit
		kept := unbroken().FindString(large.reply)
		l.Most, l.Keeps = r.result()+r.extra, strings.Count(kept, filler)
		if l.Unit == facts.Lines {
			l.Keeps = strings.Count(strings.TrimSpace(kept), "\n")
		} else if !l.PerLine {
			l.Keeps += strings.Count(kept, "\n")
		}
		l.Keeps = min(settled(l.Keeps+r.extra, r.stored.Keeps), l.Most)
		l.End = !l.PerLine && strings.Contains(large.reply, lastLine)
		if l.Unit == facts.Characters && !wide.arrivedWhole() {
			l.Unit = facts.Bytes
		}
		p.facts.Body.Limits = append(p.facts.Body.Limits, l)
	}
	return nil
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
	s := newSearch(most, stored.Budget/(size+stored.PerSkill), 1)
	step := most * size
	for counts := s.next(); counts != nil; counts = s.next() {
		for _, count := range counts {
			var skills []*skill
			for range count {
				skills = append(skills, p.skill(edited("", "{d}", strings.Repeat("Sow. ", padding/5)+"{d}")))
			}
			text, err := p.launch(ctx, skills...)
			if err != nil && !errors.Is(err, errHidden) {
				return err
			}
			places := placesOf(text, skills, listing.Descriptions)
			s.record(count, len(places) == count)
			for i := 1; i < len(places); i++ {
				step = min(step, places[i]-places[i-1])
			}
		}
	}
	if s.result() > 0 {
		listing.PerSkill = settled(max(step-size, 1), stored.PerSkill)
		listing.Budget = s.result() * (size + listing.PerSkill)
	}
	return nil
}

// placesOf returns where a listing has each skill that it has in full, in order.
func placesOf(listing string, skills []*skill, described bool) (places []int) {
	for _, s := range skills {
		at := strings.Index(listing, s.name)
		if described {
			at = strings.Index(listing, s.description)
		}
		if at >= 0 {
			places = append(places, at)
		}
	}
	return slices.Sorted(slices.Values(places))
}
