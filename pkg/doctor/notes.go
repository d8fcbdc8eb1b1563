package doctor

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/agent/facts"
	"github.com/skilltck/conformance/internal/base/plain"
)

// A note tells of a target's trait that the author of a skill cannot or need not mend.
type note struct {
	text string // the same for every skill
	line int
}

func (e *examined) note(at diag.Diagnostic, text string) {
	e.notes = append(e.notes, note{text, at.Line})
}

// notesOn gives each note once, with the first skill that it concerns.
func notesOn(all []*examined, chosen agents) (notes []string) {
	unlisting := chosen.where(func(a *facts.Agent) bool {
		isListed := func(e *examined) bool { return e.isListedBy(a) }
		return !a.Listing.Descriptions && slices.ContainsFunc(all, isListed)
	})
	if unlisting != nil {
		notes = append(notes, unlisting.do("lists", "list")+" no descriptions, so the model picks a skill by name")
	}
	counts := map[string]int{}
	for _, e := range all {
		for _, n := range e.notes {
			counts[n.text]++
		}
	}
	for _, e := range all {
		for _, n := range e.notes {
			if count := counts[n.text]; count > 0 {
				notes = append(notes, fmt.Sprintf("%s (%s, as at %s:%d)", n.text, plain.Count(count, "skill"), e.Location, n.line))
				delete(counts, n.text)
			}
		}
	}
	return notes
}

func (e *examined) noteMasking(doc *document, all agents) {
	masking := all.where(func(a *facts.Agent) bool { return a.Body.Masks })
	if masking == nil {
		return
	}
	if at := findCredential(doc.Body); at >= 0 {
		e.note(doc.inBody(at), masking.do("masks", "mask")+" what looks like a token or a password")
	}
}

func (e *examined) isListedBy(a *facts.Agent) bool {
	fate := e.fates[a.Name]
	return e.name != "" && fate != Dropped && fate != Hidden
}

// findCredential returns the offset of a text of a kind that copilot was seen to
// mask, or -1: "Bearer WORD", "password=WORD", or a URL with a password.
func findCredential(body []byte) int {
	for _, mark := range []string{"Bearer ", "password=", "Password="} {
		if at := bytes.Index(body, []byte(mark)); at >= 0 {
			return at
		}
	}
	for at := range indexes(body, "@") {
		before := body[max(at-100, 0):at]
		slash := bytes.LastIndexAny(before, "/ \n")
		if bytes.HasSuffix(before[:slash+1], []byte("://")) && bytes.Contains(before[slash+1:], []byte(":")) {
			return at
		}
	}
	return -1
}
