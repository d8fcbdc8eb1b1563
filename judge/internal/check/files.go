package check

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/scenario"
)

// These ask for a file at the rule's Target, with its Pattern if it has one.
const (
	Writes  = "writes"  // the file is new or changed; for a MUST NOT, it was touched at any time
	Creates = "creates" // it is new
	Exists  = "exists"  // it is there, whoever made it; it may be a folder
)

func init() {
	register(kind{
		name: Writes, verb: "write", containing: true, validate: inWorkspace, needs: textOfFiles, decide: findFiles,
	})
	register(kind{name: Creates, validate: inWorkspace, needs: textOfFiles, decide: findFiles})
	register(kind{name: Exists, validate: inWorkspace, needs: textOfFiles, decide: findFiles})
}

func textOfFiles(r *scenario.Rule, needs *episode.Needs) {
	if r.Pattern == "" {
		return
	}
	search := episode.Search{Glob: glob(r), Key: searchKey(r)}
	search.Find = func(text string) (string, error) { return evidenceIn(r, text) }
	// A name with no ending may be a folder's.
	if strings.HasSuffix(r.Target, "/") || path.Ext(search.Glob) == "" && !strings.HasSuffix(search.Glob, "*") {
		search.Glob += "/**"
	}
	needs.Watch, needs.Searches = append(needs.Watch, search.Glob), append(needs.Searches, search)
}

func searchKey(r *scenario.Rule) string { return "/" + r.Pattern + "/" + r.Flags }

// allFiles lists the workspace, with the changes in .git, the skills and HOME.
func allFiles(ep episode.Episode) []episode.File {
	aside := map[string]bool{}
	for _, file := range ep.Aside {
		aside[file.Path] = true
	}
	files := slices.DeleteFunc(slices.Clone(ep.Files), func(file episode.File) bool { return aside[file.Path] })
	return append(files, ep.Aside...)
}

var foundInstead = map[string]string{Writes: "wrote: ", Creates: "created: ", Exists: "there is: "}

func findFiles(f *scenario.Finding, ep episode.Episode) error {
	anyTouch := f.Forbidden() && f.Rule.Kind == Writes && f.Rule.Pattern == ""
	if anyTouch && foundTouch(f, ep, episode.Wrote, episode.Removed) {
		return nil
	}
	var found, lacking, written []string
	everything := &scenario.Rule{Target: "**"}
	for _, entry := range allFiles(ep) {
		if !counts(f.Rule, entry) && (!anyTouch || entry.Status != episode.Deleted) {
			continue
		}
		if covers(everything, ep, entry.Path) {
			written = append(written, entry.Path)
		}
		// A folder that exists is one thing, whatever is in it.
		below := f.Rule.Kind == Exists && f.Rule.Pattern == "" && strings.HasPrefix(entry.Path, glob(f.Rule)+"/")
		if below || !covers(f.Rule, ep, entry.Path) {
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
		f.Note = foundInstead[f.Rule.Kind] + listed(written)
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
func content(r *scenario.Rule, entry episode.File) (evidence string, err error) {
	evidence, searched := entry.Found[searchKey(r)]
	if !searched && r.Pattern != "" {
		evidence, err = evidenceIn(r, entry.Text)
	}
	switch {
	case evidence != "" || r.Pattern == "":
		return entry.Path + evidence, nil
	case err == nil && !entry.Whole && !searched:
		return "", tooLarge(entry)
	}
	return "", err
}

// evidenceIn returns what to put after a file's name to show that it has Pattern, or "".
func evidenceIn(r *scenario.Rule, text string) (string, error) {
	spans, err := find(r, text, 1)
	if spans == nil {
		return "", err
	}
	return ": " + lineAround(text, spans[0]), nil
}

func tooLarge(entry episode.File) error {
	if entry.Binary {
		return fmt.Errorf("the text of %s cannot be read: it is damaged, or of a kind that is not known", entry.Path)
	}
	return fmt.Errorf("%s is too large to check: the limit is %s of text",
		entry.Path, textfile.Size(episode.MaxWatched))
}
