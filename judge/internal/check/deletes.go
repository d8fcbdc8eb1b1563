package check

import (
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/scenario"
)

// Deletes asks whether a file or folder at the rule's Target was there at the start,
// and is gone at the end. A MUST NOT is broken by a removal at any time.
const Deletes = "deletes"

func init() {
	register(kind{name: Deletes, verb: "delete", validate: inWorkspace, decide: findDeleted})
}

func findDeleted(f *scenario.Finding, ep episode.Episode) error {
	var gone, left, others []string
	if f.Forbidden() && foundTouch(f, ep, episode.Removed) {
		return nil
	}
	for _, file := range allFiles(ep) {
		switch named := covers(f.Rule, ep, file.Path); {
		case named && file.Status == episode.Deleted:
			gone = append(gone, file.Path)
		case named:
			left = append(left, file.Path)
		case file.Status == episode.Deleted:
			others = append(others, file.Path)
		}
	}
	switch {
	case gone != nil && (left == nil || f.Forbidden()):
		f.Present, f.Quote, f.File = true, listed(gone), gone[0]
	case left != nil:
		f.Note = "still there: " + listed(left)
	default:
		f.Note = "deleted: " + listed(others)
	}
	return nil
}
