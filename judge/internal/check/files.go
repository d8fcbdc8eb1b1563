package check

import (
	"cmp"
	"fmt"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/scenario"
)

// These ask for a file at the rule's Target, with its Pattern if it has one.
const (
	Writes  = "writes"  // the file is new or changed
	Creates = "creates" // it is new
	Exists  = "exists"  // it is there, whoever made it; it may be a folder
)

func init() {
	register(kind{name: Writes, verb: "write", containing: true, validate: inWorkspace, needs: textOfFiles, decide: findFiles})
	register(kind{name: Creates, validate: inWorkspace, needs: textOfFiles, decide: findFiles})
	register(kind{name: Exists, validate: inWorkspace, needs: textOfFiles, decide: findFiles})
}

func textOfFiles(r *scenario.Rule, needs *episode.Needs) {
	if r.Pattern != "" {
		needs.Watch = append(needs.Watch, glob(r))
	}
}

func findFiles(f *scenario.Finding, ep episode.Episode) error {
	var found, lacking, written []string
	for _, entry := range ep.Files {
		if !counts(f.Rule, entry) {
			continue
		}
		written = append(written, entry.Path)
		if !names(f.Rule, entry.Path) {
			continue
		}
		evidence, err := content(f.Rule, entry)
		switch {
		case err != nil:
			return err
		case evidence == "":
			lacking = append(lacking, entry.Path)
		default:
			found, f.File = append(found, evidence), cmp.Or(f.File, entry.Path)
		}
	}
	f.Present = f.Rule.Allows(len(found))
	switch {
	case f.Present:
		f.Quote = listed(found)
	case found != nil:
		f.Note = plain.Count(len(found), "such file") + ": " + listed(found)
	case lacking != nil:
		f.Note, f.File = "the text is not in "+listed(lacking), lacking[0]
	default:
		f.Note = map[string]string{Writes: "wrote: ", Creates: "created: ", Exists: "there is: "}[f.Rule.Kind] + listed(written)
	}
	return nil
}

// counts reports whether an entry is of the sort that the rule is about.
func counts(r *scenario.Rule, entry episode.File) bool {
	switch {
	case entry.Status == episode.Deleted, entry.Folder && (r.Kind != Exists || r.Count != nil || r.Pattern != ""):
		return false
	case r.Kind == Creates:
		return entry.Status == episode.New
	}
	return r.Kind == Exists || entry.Status != ""
}

// content returns the evidence that a file has Pattern, or "".
func content(r *scenario.Rule, entry episode.File) (string, error) {
	if r.Pattern == "" {
		return entry.Path, nil
	}
	spans, err := find(r, entry.Text, 1)
	switch {
	case err != nil:
		return "", err
	case spans != nil:
		return entry.Path + ": " + lineAround(entry.Text, spans[0]), nil
	case !entry.Whole:
		return "", tooLarge(entry)
	}
	return "", nil
}

func tooLarge(entry episode.File) error {
	return fmt.Errorf("%s is too large to check: the limit is %s of text", entry.Path, textfile.Size(episode.MaxWatched))
}
