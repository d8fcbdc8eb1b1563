package doctor

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/agent/facts"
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
func (e *examined) reviseKeys(t targets) {
	kept := e.findings[:0]
	for _, f := range e.findings {
		keep := true
		switch f.Rule {
		case rule.UnknownKey.ID:
			keep = reviseUnknown(&f, t)
		case rule.MetadataValue.ID, rule.AllowedToolsFormat.ID, rule.BodyLength.ID:
			keep = t.agents == nil || t.upload || f.Severity == diag.Error
		}
		if keep {
			kept = append(kept, f)
		}
	}
	e.findings = kept
}

func reviseUnknown(f *Finding, t targets) (keep bool) {
	key := subject(*f)
	readers := agents(facts.All()).honouring(key)
	switch {
	case t.upload:
		f.Severity, f.Message = diag.Error, fmt.Sprintf("the key %q is not in the open format; %s refuses the upload", key, claudeAPI)
		if readers != nil {
			f.Fix = "leave it out of the copy that you upload; " + readers.do("reads", "read") + " it only where it is"
		}
	case t.agents.honouring(key) != nil, t.agents != nil && slices.Contains(keysForPeople, key):
		return false
	case readers != nil:
		f.Message = fmt.Sprintf("the key %q is not in the open format, so strict validators refuse it, but %s it", key, readers.do("reads", "read"))
		f.Fix = "keep it where it is, and name the agents that you write for, as in --target " + readers[0].Name
	case !strings.HasPrefix(f.Fix, "if you meant") && t.nearMiss(key) != "":
		meant := t.nearMiss(key)
		f.Message = fmt.Sprintf("the key %q is not in the open format, and is a near miss of %q, which %s", key, meant, agents(facts.All()).honouring(meant).do("reads", "read"))
		f.Fix = "write " + meant
	case t.agents != nil && !strings.HasPrefix(f.Fix, "if you meant"):
		f.Message = fmt.Sprintf(unreadKey+" %q, and strict validators refuse it", key)
	}
	return true
}

const unreadKey = "no target is known to read the key"

// noteConventions makes a note of the keys that no target reads, if they are in so many
// skills that they serve the repository's own tools. A key for triggers is meant for agents.
func noteConventions(all []*examined) {
	counts := map[string]int{}
	for _, e := range all {
		for _, f := range e.findings {
			if strings.HasPrefix(f.Message, unreadKey) && !strings.Contains(strings.ToLower(subject(f)), "trigger") {
				counts[f.Message]++
			}
		}
	}
	if !slices.ContainsFunc(slices.Collect(maps.Values(counts)), func(count int) bool { return count > fewFiles }) {
		return
	}
	isConvention := func(f Finding) bool { return counts[f.Message] > 0 }
	for _, e := range all {
		if i := slices.IndexFunc(e.findings, isConvention); i >= 0 {
			e.note(e.findings[i].Diagnostic, "no target reads this repository's own keys, and strict validators refuse them")
			e.findings = slices.DeleteFunc(e.findings, isConvention)
		}
	}
}

// nearMiss returns the honoured key that a key is a slip for, or "".
func (t targets) nearMiss(key string) string {
	const short = 8 // a shorter key is too near to other words, as context is to content
	if known, asked := t.nearMisses.Load(key); asked {
		return known.(string)
	}
	nearest, likely := suggest.Nearest(key, honouredKeys())
	sameLetters := slices.Equal(slices.Sorted(slices.Values([]byte(strings.ToLower(key)))), slices.Sorted(slices.Values([]byte(nearest))))
	if !likely || len(nearest) <= short && !sameLetters {
		nearest = ""
	}
	t.nearMisses.Store(key, nearest)
	return nearest
}

// checkHiding reports the agents that offer the model a skill which asks not to be offered.
func (e *examined) checkHiding(doc *document, t targets) {
	all := t.agents
	if !doc.root.Get("paths").IsNull() {
		e.befalls(Hidden, all.honouring("paths")...)
	}
	pair := doc.root.Pair(hidingKey)
	if hides, _ := pair.Value.Bool(); !hides {
		return
	}
	e.befalls(Hidden, all.where(func(a *facts.Agent) bool { return a.Hides })...)
	ignoring := e.offering(all).where(func(a *facts.Agent) bool { return !a.Hides })
	if ignoring == nil {
		return
	}
	e.findings = slices.DeleteFunc(e.findings, func(f Finding) bool { return f.Rule == rule.UnknownKey.ID && f.Line == pair.Key.Line && !t.upload })
	e.add(doc.at(pair.Key), rule.AgentIgnoresKey, ignoring.do("ignores", "ignore")+" "+hidingKey+", so there the model may use the skill unasked",
		"say in the description and in the body's first line that the skill is only for when the user names it")
}
