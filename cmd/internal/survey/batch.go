package survey

import (
	"slices"
	"strings"
)

// maxLaunchBytes keeps the bodies of one launch within a model's context, so that no agent compacts them.
const maxLaunchBytes = 480 << 10

// batches shares skills out among launches of at most size skills.
func batches(skills []*Sample, size int, bytes func(*Sample) int) (lists [][]*Sample) {
	var room []int
	for _, s := range skills {
		at := 0
		for at < len(lists) && (len(lists[at]) >= size || room[at] < bytes(s) || clashes(s, lists[at])) {
			at++
		}
		if at == len(lists) {
			lists, room = append(lists, nil), append(room, maxLaunchBytes)
		}
		lists[at], room[at] = append(lists[at], s), room[at]-bytes(s)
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

func (s *Sample) resembles(other *Sample) bool {
	sameName := slices.ContainsFunc(s.aliases, func(name string) bool {
		return slices.ContainsFunc(other.aliases, func(theirs string) bool { return strings.EqualFold(name, theirs) })
	})
	body := strings.TrimSpace(s.Body)
	sameBody := body != "" && body == strings.TrimSpace(other.Body)
	return sameName || sameBody || overlap(s.folded, other.folded) || s.encloses(other) || other.encloses(s)
}

func overlap(a, b string) bool {
	return a != "" && b != "" && (strings.Contains(a, b) || strings.Contains(b, a))
}

// encloses reports whether the skill's folder holds another's.
func (s *Sample) encloses(inner *Sample) bool {
	dir := s.Path[:strings.LastIndexByte(s.Path, '/')+1]
	return len(inner.Path) > len(dir) && strings.EqualFold(inner.Path[:len(dir)], dir)
}
