package doctor

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/skilltck/conformance/internal/agent/facts"
	"github.com/skilltck/conformance/internal/base/plain"
)

// notesOn tells of the targets' traits that no edit of a file would mend.
func notesOn(all []*examined, chosen agents) (notes []string) {
	unlisting := chosen.where(func(a *facts.Agent) bool {
		isListed := func(e *examined) bool { return e.isListedBy(a) }
		return !a.Listing.Descriptions && slices.ContainsFunc(all, isListed)
	})
	if unlisting != nil {
		notes = append(notes, unlisting.do("lists", "list")+" no descriptions, so the model picks a skill by name")
	}
	for _, a := range chosen {
		if !a.Body.Masks {
			continue
		}
		masked := slices.DeleteFunc(slices.Clone(all), func(e *examined) bool {
			return e.credentialLine == 0 || e.fates[a.Name] == Dropped
		})
		if len(masked) > 0 {
			notes = append(notes, fmt.Sprintf("%s masks what looks like a token or a password in %s, as at %s:%d",
				a, plain.Count(len(masked), "skill"), masked[0].Location, masked[0].credentialLine))
		}
	}
	return notes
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
