package doctor

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/pkg/internal/rule"
)

// mostNames is how many keys, links, hosts or skills one finding names.
const mostNames = 12

// group is the findings of one habit.
type group struct {
	habit
	speaker *Finding // the one that is reported
	tokens  int      // of the speaker's skill
	size    int
	names   []string // the keys, paths, agents or skills that set them apart
	spoken  string   // the speaker's name
}

// foldRepeats returns the findings of all files, and apart from them those that
// say the same as another.
func foldRepeats(all []*examined) (findings, repeats []Finding) {
	groupOf := groupFindings(all)
	findings = []Finding{}
	for _, e := range all {
		for i, f := range e.findings {
			g := groupOf[&e.findings[i]]
			if g != nil && g.speaker != &e.findings[i] {
				repeats = append(repeats, f)
				continue
			}
			if g != nil {
				f.Message += g.others()
			}
			findings = append(findings, f)
		}
	}
	return findings, repeats
}

// groupFindings puts each finding with the widest of its habits that enough others share.
func groupFindings(all []*examined) map[*Finding]*group {
	habitsOf, counts := map[*Finding][]habit{}, map[habit]int{}
	for _, e := range all {
		for i, f := range e.findings {
			habitsOf[&e.findings[i]] = e.habitsOf(f)
			for _, h := range habitsOf[&e.findings[i]] {
				counts[h]++
			}
		}
	}
	groups, groupOf := map[habit]*group{}, map[*Finding]*group{}
	for _, e := range all {
		for i := range e.findings {
			f := &e.findings[i]
			at := slices.IndexFunc(habitsOf[f], func(h habit) bool { return counts[h] > h.few })
			if at < 0 {
				continue
			}
			h := habitsOf[f][at]
			if groups[h] == nil {
				groups[h] = &group{habit: h, speaker: f, tokens: e.tokens.Activation}
			}
			groupOf[f] = groups[h]
			groups[h].add(f, e)
		}
	}
	return groupOf
}

func (g *group) add(f *Finding, e *examined) {
	g.size++
	name := g.nameOf(f, e)
	if name != "" && len(g.names) <= mostNames+1 && !slices.Contains(g.names, name) {
		g.names = append(g.names, name)
	}
	// Of findings about length, the longest skill speaks for all, and in one skill the earliest cut.
	isWorse := cmp.Or(e.tokens.Activation-g.tokens, g.speaker.Line-f.Line) > 0
	if g.size == 1 || isWorse && (g.rule == rule.BodyLength.ID || g.rule == rule.AgentCutsBody.ID) {
		g.speaker, g.tokens, g.spoken = f, e.tokens.Activation, name
	}
}

// nameOf returns what sets a finding apart from the others of its group, if that is worth saying.
func (g *group) nameOf(f *Finding, e *examined) string {
	switch {
	case g.rule == rule.AgentCutsBody.ID && g.skill != "", g.rule == rule.AgentListingFull.ID:
		agent, _, _ := strings.Cut(f.Message, " ")
		return agent
	case slices.Contains(withSubject, g.rule) && g.about != subject(*f):
		return strconv.Quote(subject(*f))
	case g.few > 0:
		return plain.Cut(filepath.Base(filepath.Dir(e.Location)), 64)
	}
	return ""
}

// others returns the end of the speaker's message, which counts the rest.
func (g *group) others() string {
	names := slices.DeleteFunc(g.names, func(name string) bool { return name == g.spoken })
	if len(names) > mostNames {
		names = append(names[:mostNames], "others")
	}
	more, list := plain.Count(g.size-1, "more place"), strings.Join(names, ", ")
	switch {
	case g.size == 1:
		return ""
	case g.rule == "":
		return fmt.Sprintf(" (and %d more in %s; if those are no skills, exclude them in skilltck.yaml)", g.size-1, g.about)
	case g.rule == rule.NameFormat.ID && g.skill != "" && g.about == "":
		return " (it is not the folder's name either)"
	case list == "":
		return " (also in " + more + ")"
	case g.rule == rule.AgentCutsBody.ID && g.skill != "":
		return " (also cut by " + list + ")"
	}
	return " (also in " + more + ", with " + list + ")"
}
