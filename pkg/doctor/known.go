package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/knownfail"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/pkg/internal/rule"
)

// withSubject are the rules that one file may break for several things, each of
// which is known apart.
var withSubject = []string{
	rule.UnknownKey.ID, rule.MetadataValue.ID, rule.LinkMissing.ID, rule.LinkOutside.ID, rule.PathMissing.ID,
	rule.HiddenCharacter.ID, rule.DownloadToShell.ID, rule.PluginManifest.ID, rule.AgentKeepsVariable.ID,
	rule.AgentRunsCommand.ID, rule.UploadRefused.ID, rule.PluginField.ID, rule.PluginLayout.ID,
}

// betweenFiles are the rules whose findings depend on which other files are checked.
var betweenFiles = []string{
	rule.NameDuplicate.ID, rule.DescriptionDuplicate.ID, rule.SkillNested.ID, rule.AgentListingFull.ID,
	rule.PluginLayout.ID,
}

// knownFile gives ids to findings. An id is FILE:RULE or FILE:RULE:SUBJECT, with
// the file's path from the known-failures file's folder. It holds no line, so it
// outlasts edits.
type knownFile struct {
	Options
	dir string // absolute
}

// relative returns a path from the known-failures file's folder, by either of
// its names if a symlink leads to it.
func (k knownFile) relative(location string) string {
	absolute, _ := filepath.Abs(location)
	path, err := filepath.Rel(k.dir, absolute)
	if err != nil || !filepath.IsLocal(path) {
		if resolved, err := filepath.Rel(filetree.Real(k.dir), filetree.Real(location)); err == nil {
			path = resolved
		}
	}
	return escape(filepath.ToSlash(path))
}

// escape leaves no blank, # or colon in a part of an id.
func escape(text string) string {
	return strings.NewReplacer("%2F", "/", ":", "%3A").Replace(url.PathEscape(text))
}

func (k knownFile) id(f Finding) string {
	id := k.relative(f.Location) + ":" + f.Rule
	if f.Rule == rule.AgentListingFull.ID {
		id = ".:" + f.Rule // the skill at which a listing overflows changes with any edit
	}
	if about := subject(f); about != "" && slices.Contains(withSubject, f.Rule) {
		id += ":" + escape(about)
	}
	return id
}

// lookedFor reports whether this check would have found the finding of an id.
func (k knownFile) lookedFor(id string) bool {
	file, rest, _ := strings.Cut(id, ":")
	ruleID, _, _ := strings.Cut(rest, ":")
	noTarget := strings.HasPrefix(ruleID, "agent-") && k.targets.agents == nil ||
		ruleID == rule.UploadRefused.ID && !k.targets.upload
	if noTarget || ruleID == "" || slices.Contains(k.Ignore, ruleID) {
		return false
	}
	return slices.ContainsFunc(k.Paths, func(root string) bool {
		dir := k.relative(root)
		holdsAll := dir == "." || filepath.Base(dir) == ".."
		return holdsAll || strings.HasPrefix(file+"/", dir+"/") && !slices.Contains(betweenFiles, ruleID)
	})
}

// namesARule reports whether an id has the form of a finding's.
func namesARule(id string) bool {
	parts := strings.Split(id, ":")
	return len(parts) > 1 && rule.ByID[parts[1]].ID != ""
}

// setKnownAside takes the known findings out of all, and counts them. It returns
// a finding for each entry of the file that no longer applies.
func (r *Report) setKnownAside(all []*examined) (stale []Finding, err error) {
	path := r.opts.KnownFailures
	if path == "" {
		return nil, nil
	}
	dir, _ := filepath.Abs(filepath.Dir(path))
	k, found := knownFile{r.opts, dir}, map[string]bool{}
	var entries []knownfail.Entry
	complete := r.Files > 0
	for _, e := range all {
		complete = complete && !breaks(e.findings, rule.RootMissing)
		for _, id := range slice.Map(e.findings, k.id) {
			found[id], entries = true, append(entries, knownfail.Entry{ID: id})
		}
	}
	isStale := func(id string) bool { return complete && !found[id] && k.lookedFor(id) }
	if r.opts.UpdateKnownFailures && complete {
		if err := knownfail.CheckOurs(path, namesARule); err != nil {
			return nil, err
		}
		if err := knownfail.Update(path, entries, isStale); err != nil {
			return nil, err
		}
	}
	ids, err := knownfail.Read(path)
	if errors.Is(err, fs.ErrNotExist) && r.opts.UpdateKnownFailures {
		return nil, nil // the findings say why nothing was written
	} else if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; --update-known-failures makes the file", err)
	}
	listed := map[string]bool{}
	for _, id := range ids {
		listed[id] = true
		if isStale(id) && !slices.Contains(r.opts.Ignore, rule.KnownStale.ID) {
			stale = append(stale, Finding{Diagnostic: rule.KnownStale.In(path, id+" is listed, but no longer found",
				"remove the line, or run with --update-known-failures")})
		}
	}
	for _, e := range all {
		before := len(e.findings)
		e.drop(func(f Finding) bool { return f.Rule != rule.RootMissing.ID && listed[k.id(f)] })
		r.Known += before - len(e.findings)
	}
	return stale, err
}
