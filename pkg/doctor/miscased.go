package doctor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/pkg/internal/discover"
	"github.com/skilltck/conformance/pkg/internal/rule"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// examineMiscased checks a file such as skill.md. It may be a page about skills
// and no skill at all, so it is renamed only if it would then load. Inside a
// skill it may be a template too, so there it must also bear its folder's name.
func examineMiscased(entry discover.Entry) examined {
	_, err := skillmd.Parser{Lenient: true, NoBody: true}.Read(entry.Location)
	_, findings := skillmd.Validate(entry.Location)
	breaks := func(r rule.Rule) bool {
		return slices.ContainsFunc(findings, func(f Finding) bool { return f.Rule == r.ID })
	}
	isPage := breaks(rule.FrontmatterMissing)
	rival := rivalOf(entry.Location)
	inDocs := slices.Contains(strings.Split(filepath.ToSlash(entry.Location), "/"), "docs")
	if isPage && inDocs && !entry.IsRoot || entry.InSkill && (isPage || rival == "" && (err != nil || breaks(rule.NameFolder))) {
		return examined{checked: entry.IsRoot}
	}
	if filepath.Base(rival) == skillmd.FileName && sameFile(rival, entry.Location) {
		return examined{}
	}
	finding := Finding{Diagnostic: rule.FileNameCase.In(entry.Location,
		"only a file named exactly SKILL.md is loaded, not "+filepath.Base(entry.Location), "if it is a skill, rename it")}
	finding.Line, finding.Column = 1, 1
	switch {
	case rival != "":
		finding.Fix = filepath.Base(rival) + " is in the same folder, and macOS and Windows cannot hold both; keep one, as SKILL.md"
		findings = nil
	case err == nil:
		finding.Fix, finding.Fixable = "rename it to SKILL.md (skilltck doctor --fix does it)", true
	case isPage:
		findings = nil
	}
	return examined{checked: true, findings: append([]Finding{finding}, findings...)}
}

// withoutLinkTargets drops each skill.md that a SKILL.md links to. It loads
// through that link, which a new name would break.
func withoutLinkTargets(all []*examined) []*examined {
	if !slices.ContainsFunc(all, func(e *examined) bool { return e.Kind == discover.Miscased && e.checked }) {
		return all
	}
	var links []string
	for _, e := range all {
		if e.Kind == discover.Skill && isLink(e.Location) {
			links = append(links, e.Location)
		}
	}
	return slices.DeleteFunc(all, func(e *examined) bool {
		return e.Kind == discover.Miscased && !isLink(e.Location) &&
			slices.ContainsFunc(links, func(link string) bool { return sameFile(link, e.Location) })
	})
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

// rivalOf returns another file beside path whose name differs only in letter
// case, or "". It reads the folder, since some systems open a file by any case.
func rivalOf(path string) string {
	dir, name := filepath.Split(path)
	entries, _ := os.ReadDir(dir + ".")
	for _, entry := range entries {
		if entry.Name() != name && strings.EqualFold(entry.Name(), name) {
			return dir + entry.Name()
		}
	}
	return ""
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
