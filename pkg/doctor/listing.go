package doctor

import (
	"fmt"
	"path"
	"unicode/utf8"

	"github.com/skilltck/conformance/internal/agent/facts"
	"github.com/skilltck/conformance/pkg/internal/rule"
)

// listing is the skills that an agent would be given together.
type listing struct {
	names    map[string]bool
	size     int
	fitting  int
	overflow *examined // the first skill that does not fit
}

// checkListings reports each set of skills that is past an agent's room for
// their names and descriptions. A set is a project's, a plugin's, or all the rest.
// Nobody need install a whole catalogue, so that gets a note.
func checkListings(all []*examined, a *facts.Agent) (notes []string) {
	if a.Listing.Budget == 0 {
		return nil
	}
	var listings []*listing
	bySet := map[string]*listing{}
	for _, e := range all {
		if !e.isListedBy(a) || e.home.dir != "" && !reads(a, e.home.folder) {
			continue
		}
		set := "plugin " + e.Plugin
		if e.home.dir != "" {
			set = path.Dir(path.Dir(e.home.dir))
		}
		if bySet[set] == nil {
			bySet[set] = &listing{names: map[string]bool{}}
			listings = append(listings, bySet[set])
		}
		bySet[set].add(e, a.Listing)
	}
	for _, l := range listings {
		e := l.overflow
		if e == nil {
			continue
		}
		message := fmt.Sprintf("%s has room to list about %d of these %d skills in full", a, l.fitting, len(l.names))
		if e.inCatalogue && e.Plugin == "" {
			notes = append(notes, message)
			continue
		}
		message += fmt.Sprintf(": installed together they take %s characters of its %s",
			number(l.size), number(a.Listing.Budget))
		e.add(e.descriptionAt, rule.AgentListingFull, message,
			"shorten the descriptions (--tokens lists them), or divide the skills into sets that are installed apart")
		e.blame("room", 0)
	}
	return notes
}

func (l *listing) add(e *examined, room facts.Listing) {
	if l.names[e.name] {
		return
	}
	l.names[e.name] = true
	l.size += utf8.RuneCountInString(e.name) + room.PerSkill
	if described := utf8.RuneCountInString(e.description); room.Descriptions && room.Longest > 0 {
		l.size += min(described, room.Longest)
	} else if room.Descriptions {
		l.size += described
	}
	if l.size <= room.Budget {
		l.fitting++
	} else if l.overflow == nil {
		l.overflow = e
	}
}
