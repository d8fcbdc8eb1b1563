package doctor

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skilltck/conformance/internal/agent/facts"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/pkg/internal/rule"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// compareSkills adds the findings that concern two skills.
func compareSkills(all []*examined) {
	byLocation := map[string]*examined{}
	var live, fixtures []*examined
	for _, e := range all {
		byLocation[e.Location] = e
		if e.loads && e.fixtures != "" {
			fixtures = append(fixtures, e)
		} else if e.loads {
			live = append(live, e)
		}
	}
	byName, byDescription := map[string][]*examined{}, map[string][]*examined{}
	// Of two skills that clash, the one among fixtures is to blame.
	for _, e := range append(live, fixtures...) {
		if outer := byLocation[e.Outer]; outer != nil {
			e.checkNesting(outer)
		}
		if winner := e.rivalIn(byName, e.name, func(o *examined) bool { return o.digest != e.digest }); winner != nil {
			message := fmt.Sprintf("the name %q is taken by %s:%d, whose text differs; only one of the two loads",
				e.name, winner.Location, winner.nameAt.Line)
			e.add(e.nameAt, rule.NameDuplicate, message, "rename or remove one of the two, or make the copies identical")
			// A translation or a build of a whole folder repeats every name in it.
			e.blame(commonFolder(e.Location, winner.Location), fewFiles)
		}
		if e.description == "" || breaks(e.findings, rule.DescriptionPlaceholder) {
			continue
		}
		if twin := e.rivalIn(byDescription, e.gist, func(o *examined) bool { return o.name != e.name }); twin != nil {
			message := fmt.Sprintf("the skill %q (%s) has the same description, so a model cannot tell which to use",
				twin.name, twin.Location)
			e.add(e.descriptionAt, rule.DescriptionDuplicate, message, "say in each description what only that skill is for")
		}
	}
}

// commonFolder returns the deepest folder that holds two files.
func commonFolder(a, b string) string {
	dir := filepath.Dir(a)
	for !strings.HasPrefix(b, dir+string(filepath.Separator)) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	return dir
}

// checkNesting reports a skill inside another. If the outer one sends the model there, it is meant.
func (e *examined) checkNesting(outer *examined) {
	const differ = "some agents list it as a skill of its own, and others never do"
	if outer.text == nil {
		outer.text, _ = textfile.Read(outer.Location, skillmd.MaxSize) // its own findings say why it cannot be read
	}
	if bytes.Contains(outer.text, []byte(filepath.Base(filepath.Dir(e.Location))+"/"+skillmd.FileName)) {
		e.note(start, "where one skill leads to another inside it, "+differ)
		return
	}
	e.add(start, rule.SkillNested,
		fmt.Sprintf("this lies inside the skill %q, so %s", cmp.Or(outer.name, e.Outer), differ),
		"move it beside that skill; if it is only an example or a template, give the file another name")
	e.blame("nesting", 0)
}

// rivalIn returns the first earlier skill under a key that differs from e, and that one agent
// could be given with it. If there is none, it files e under the key.
func (e *examined) rivalIn(index map[string][]*examined, key string, differs func(*examined) bool) *examined {
	const most = 64 // keeps thousands of copies of one skill from taking quadratic time
	for _, other := range index[key] {
		// A plugin's skills bear its name too, and an agent reads only its own folders.
		a, b := e.home.folder, other.home.folder
		if differs(other) && e.Plugin == other.Plugin && (a == b || readTogether(a, b)) {
			return other
		}
	}
	if len(index[key]) < most {
		index[key] = append(index[key], e)
	}
	return nil
}

// checkListings reports each set of skills that is past an agent's room for
// their names and descriptions. A set is a project's, a plugin's, or all the rest.
// Nobody need install a whole catalogue, so that gets a note.
func checkListings(all []*examined, a *facts.Agent) (notes []string) {
	room := a.Listing
	listed := slice.Filter(all, func(e *examined) bool {
		return room.Budget > 0 && e.isListedBy(a) && (e.home.project == "" || reads(a, e.home.folder))
	})
	setOf := func(e *examined) string { return cmp.Or(e.home.project, "plugin "+e.Plugin) }
	for _, set := range slice.GroupBy(listed, setOf) {
		skills := slice.GroupBy(set, func(e *examined) string { return e.name }) // it lists the first of each name
		size, fitting := 0, 0
		for _, copies := range skills {
			size += utf8.RuneCountInString(copies[0].name) + room.PerSkill
			if room.Descriptions {
				size += min(utf8.RuneCountInString(copies[0].description), cmp.Or(room.Longest, math.MaxInt))
			}
			if size <= room.Budget {
				fitting++
			}
		}
		if fitting == len(skills) {
			continue
		}
		e := skills[fitting][0]
		message := fmt.Sprintf("%s has room to list about %d of these %d skills in full", a, fitting, len(skills))
		if e.inCatalogue && e.Plugin == "" {
			notes = append(notes, message)
			continue
		}
		message += fmt.Sprintf(": installed together they take %s characters of its %s", number(size), number(room.Budget))
		e.add(e.descriptionAt, rule.AgentListingFull, message,
			"shorten the descriptions (--tokens lists them), or divide the skills into sets that are installed apart")
		e.blame("room", 0)
	}
	return notes
}

// notesOn gives each note once, with the first skill that it concerns.
func notesOn(all []*examined, chosen agents) (notes []string) {
	unlisting := chosen.where(func(a *facts.Agent) bool {
		return !a.Listing.Descriptions && slices.ContainsFunc(all, func(e *examined) bool { return e.isListedBy(a) })
	})
	if unlisting != nil {
		notes = append(notes, unlisting.do("lists", "list")+" no descriptions, so the model picks a skill by name")
	}
	told := slices.Concat(slice.Map(all, func(e *examined) []note { return e.notes })...)
	for _, same := range slice.GroupBy(told, func(n note) string { return n.text }) {
		notes = append(notes, fmt.Sprintf("%s (%s, as at %s)", same[0].text, plain.Count(len(same), "skill"), same[0].place))
	}
	return notes
}

func (e *examined) isListedBy(a *facts.Agent) bool {
	fate := e.fates[a.Name]
	return e.name != "" && fate != Dropped && fate != Hidden
}
