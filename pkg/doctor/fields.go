package doctor

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/agent/facts"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/suggest"
	"github.com/skilltck/conformance/pkg/internal/rule"
)

const hidingKey = "disable-model-invocation"

// keysForPeople are keys that no author expects an agent to act on.
var keysForPeople = strings.Fields("version author authors tags category homepage repository source created updated")

// honouredKeys are the keys beyond the open format that some agent reads.
var honouredKeys = sync.OnceValue(func() (keys []string) {
	for _, a := range facts.All() {
		keys = append(keys, a.Honours()...)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
})

func (all agents) honouring(key string) agents {
	return all.where(func(a *facts.Agent) bool { return slices.Contains(a.Honours(), key) })
}

// reviseKeys holds the findings about form against what agents do.
// Where the targets do not mind, there is nothing to say.
func (e *examined) reviseKeys() {
	onlyAgents := e.agents != nil && !e.upload
	e.drop(func(f Finding) bool {
		switch f.Rule {
		case rule.UnknownKey.ID:
			return onlyAgents && (slices.Contains(keysForPeople, subject(f)) || e.agents.honouring(subject(f)) != nil)
		case rule.MetadataValue.ID, rule.AllowedToolsFormat.ID, rule.BodyLength.ID:
			return onlyAgents && f.Severity != diag.Error
		}
		return false
	})
	for i, f := range e.findings {
		if f.Rule == rule.UnknownKey.ID {
			e.reviseUnknown(&e.findings[i], subject(f))
		}
	}
}

func (t *targets) reviseUnknown(f *Finding, key string) {
	readers := agents(facts.All()).honouring(key)
	foreign := fmt.Sprintf("the key %q is not in the open format", key)
	switch {
	case t.upload:
		f.Severity, f.Message = diag.Error, foreign+"; "+claudeAPI+" refuses the upload"
		if readers != nil {
			f.Fix = "leave it out of the copy that you upload; " + readers.do("reads", "read") + " it only where it is"
		}
	case readers != nil:
		f.Message = foreign + ", so strict validators refuse it, but " + readers.do("reads", "read") + " it"
		f.Fix = "keep it where it is, and name the agents that you write for, as in --target " + readers[0].Name
	case strings.HasPrefix(f.Fix, "if you meant"):
	case t.nearMiss(key) != "":
		meant := t.nearMiss(key)
		readers = agents(facts.All()).honouring(meant)
		f.Message = fmt.Sprintf("%s, and is a near miss of %q, which %s", foreign, meant, readers.do("reads", "read"))
		f.Fix = "write " + meant
	case t.agents != nil:
		f.Message = fmt.Sprintf(unreadKey+" %q, and strict validators refuse it", key)
	}
}

const unreadKey = "no target is known to read the key"

// noteConventions makes a note of the keys that no target reads, if they are in so many
// skills that they serve the repository's own tools. A key for triggers is meant for agents.
func noteConventions(all []*examined) {
	counts, most := map[string]int{}, 0
	for _, e := range all {
		for _, f := range e.findings {
			if strings.HasPrefix(f.Message, unreadKey) && !strings.Contains(strings.ToLower(subject(f)), "trigger") {
				counts[f.Message]++
				most = max(most, counts[f.Message])
			}
		}
	}
	isConvention := func(f Finding) bool { return counts[f.Message] > 0 }
	for _, e := range all {
		if i := slices.IndexFunc(e.findings, isConvention); i >= 0 && most > fewFiles {
			e.note(e.findings[i].Diagnostic, "no target reads this repository's own keys, and strict validators refuse them")
			e.drop(isConvention)
		}
	}
}

// nearMiss returns the honoured key that a key is a slip for, or "".
func (t *targets) nearMiss(key string) string {
	const short = 8 // a shorter key is too near to other words, as context is to content
	if known, asked := t.nearMisses.Load(key); asked {
		return known.(string)
	}
	nearest, likely := suggest.Nearest(key, honouredKeys())
	letters := func(word string) string { return string(slices.Sorted(slices.Values([]byte(word)))) }
	if !likely || len(nearest) <= short && letters(strings.ToLower(key)) != letters(nearest) {
		nearest = ""
	}
	t.nearMisses.Store(key, nearest)
	return nearest
}

// checkHiding reports the agents that offer the model a skill which asks not to be offered.
func (e *examined) checkHiding(doc *document) {
	if !doc.Tree.Get("paths").IsNull() {
		e.befalls(Hidden, e.agents.honouring("paths")...)
	}
	pair := doc.Tree.Pair(hidingKey)
	if hides, _ := pair.Value.Bool(); !hides {
		return
	}
	e.befalls(Hidden, e.agents.where(func(a *facts.Agent) bool { return a.Hides })...)
	if ignoring := e.offering().where(func(a *facts.Agent) bool { return !a.Hides }); ignoring != nil {
		e.drop(func(f Finding) bool { return f.Rule == rule.UnknownKey.ID && f.Line == pair.Key.Line && !e.upload })
		e.add(doc.at(pair.Key), rule.AgentIgnoresKey,
			ignoring.do("ignores", "ignore")+" "+hidingKey+", so there the model may use the skill unasked",
			"say in the description and in the body's first line that the skill is only for when the user names it")
	}
}

// closingTag matches a tag that ends an element of a listing.
var closingTag = lazy.Regexp(`</(?:description|skill|available_skills)>`)

// checkDescription reports what agents do to a description that they list.
func (e *examined) checkDescription(all agents) {
	size := utf8.RuneCountInString(e.description)
	for _, a := range all {
		longest := a.Listing.Longest
		if longest == 0 || size <= longest || e.fates[a.Name] == Hidden {
			continue
		}
		e.befalls(Cut, a)
		message := fmt.Sprintf("%s lists only the first %s", a, number(longest))
		if longest < shortestDescription {
			e.note(e.descriptionAt, message+" characters of a description")
			continue
		}
		e.add(e.descriptionAt, rule.AgentCutsDescription, message+" of the description's "+number(size)+" characters",
			"shorten it, and put the words that should trigger the skill first")
		if longest < allowedDescription {
			e.blame(a.Name, 0)
		}
	}
	raw := all.where(func(a *facts.Agent) bool { return a.Listing.RawMarkup })
	if tag := closingTag().FindString(e.description); tag != "" && raw != nil {
		message := raw.do("writes", "write") + " " + tag + " into the XML list of skills unescaped, so the entry ends there"
		e.add(e.descriptionAt, rule.AgentListingMarkup, message, "leave the tag out")
	}
}
