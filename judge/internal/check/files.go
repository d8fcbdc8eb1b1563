package check

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge/internal/quote"
	"github.com/skilltck/conformance/judge/internal/run"
)

func findFiles(f *Finding, episode run.Episode) error {
	var found, lacking, written []string
	for _, entry := range episode.Files {
		if !f.Rule.counts(entry) {
			continue
		}
		written = append(written, entry.Path)
		if !f.Rule.names(entry.Path) {
			continue
		}
		evidence, err := f.Rule.content(entry)
		switch {
		case err != nil:
			return err
		case evidence == "":
			lacking = append(lacking, entry.Path)
		default:
			found, f.File = append(found, evidence), cmp.Or(f.File, entry.Path)
		}
	}
	f.Present = f.Rule.allows(len(found))
	switch {
	case f.Present:
		f.Quote = listed(found)
	case found != nil:
		f.Note = plain.Count(len(found), "such file") + ": " + listed(found)
	case lacking != nil:
		f.Note, f.File = "the text is not in "+listed(lacking), lacking[0]
	default:
		f.Note = map[Kind]string{Writes: "wrote: ", Creates: "created: ", Exists: "there is: "}[f.Rule.Kind] + listed(written)
	}
	return nil
}

// counts reports whether an entry is of the sort that the rule is about.
func (r *Rule) counts(entry run.Entry) bool {
	switch {
	case entry.Status == run.Deleted, entry.Folder && (r.Kind != Exists || r.Count != nil || r.Pattern != ""):
		return false
	case r.Kind == Creates:
		return entry.Status == run.New
	}
	return r.Kind == Exists || entry.Status != ""
}

// content returns the evidence that a file has Pattern, or "".
func (r *Rule) content(entry run.Entry) (string, error) {
	if r.Pattern == "" {
		return entry.Path, nil
	}
	spans, err := r.find(entry.Text, 1)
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

func tooLarge(entry run.Entry) error {
	return fmt.Errorf("%s is too large to check: the limit is %s of text", entry.Path, textfile.Size(run.MaxWatched))
}

// lineAround returns a match with a little of the line that it stands on.
func lineAround(text string, at quote.Span) string {
	const margin = 30
	before, after := text[max(at.Start-margin, 0):at.Start], text[at.End:min(at.End+margin, len(text))]
	after, _, _ = strings.Cut(after, "\n")
	return strings.ToValidUTF8(before[strings.LastIndex(before, "\n")+1:]+text[at.Start:at.End]+after, "")
}

func findChecker(f *Finding, episode run.Episode) error {
	checked, ok := episode.Checked[f.Rule.Target]
	switch {
	case !ok:
		return errors.New("its command was not run")
	case checked.Passed:
		f.Present, f.Quote = true, checked.Said
	default:
		f.Note = checked.Said
	}
	return nil
}
