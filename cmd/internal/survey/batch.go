package survey

import (
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/plain"
)

// maxLaunchBytes keeps the bodies of one launch within a model's context, so that no agent compacts them.
const maxLaunchBytes = 480 << 10

// batch is skills that can share a launch without being taken for each other.
type batch struct {
	skills       []*Sample
	bytes        int
	holders      map[string]*Sample // of each name, folder and body
	descriptions map[*Sample]string // folded
}

// batches shares skills out among launches of at most size skills.
func batches(skills []*Sample, size int, bytes func(*Sample) int) [][]*Sample {
	var all []*batch
	for _, s := range skills {
		marks := marksOf(s)
		at := slices.IndexFunc(all, func(b *batch) bool {
			return len(b.skills) < size && b.bytes+bytes(s) <= maxLaunchBytes && b.admits(marks)
		})
		if at < 0 {
			at, all = len(all), append(all, &batch{holders: map[string]*Sample{}, descriptions: map[*Sample]string{}})
		}
		all[at].add(s, marks, bytes(s))
	}
	var lists [][]*Sample
	for _, b := range all {
		lists = append(lists, b.skills)
	}
	return lists
}

// mark is what tells one skill from another.
type mark struct {
	skill       *Sample
	keys        []string
	description string
}

func marksOf(s *Sample) []mark {
	var marks []mark
	for _, member := range append([]*Sample{s}, s.Company...) {
		m := mark{skill: member, description: plain.OneLine(member.Description)}
		for _, name := range member.aliases() {
			m.keys = append(m.keys, "name "+strings.ToLower(name))
		}
		if body := strings.TrimSpace(member.Body); body != "" {
			m.keys = append(m.keys, "body "+body)
		}
		marks = append(marks, m)
	}
	return marks
}

func (b *batch) admits(marks []mark) bool {
	for _, m := range marks {
		if _, present := b.descriptions[m.skill]; present {
			continue
		}
		if slices.ContainsFunc(m.keys, func(key string) bool { return b.holders[key] != nil }) {
			return false
		}
		for other, description := range b.descriptions {
			if overlap(description, m.description) || encloses(other, m.skill) || encloses(m.skill, other) {
				return false
			}
		}
	}
	return true
}

func overlap(a, b string) bool {
	return a != "" && b != "" && (strings.Contains(a, b) || strings.Contains(b, a))
}

// encloses reports whether one skill's folder holds the other's.
func encloses(outer, inner *Sample) bool {
	dir := outer.Path[:strings.LastIndexByte(outer.Path, '/')+1]
	return len(inner.Path) > len(dir) && strings.EqualFold(inner.Path[:len(dir)], dir)
}

func (b *batch) add(s *Sample, marks []mark, bytes int) {
	b.skills, b.bytes = append(b.skills, s), b.bytes+bytes
	for _, m := range marks {
		b.descriptions[m.skill] = m.description
		for _, key := range m.keys {
			b.holders[key] = m.skill
		}
	}
}
