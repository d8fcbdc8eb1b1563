package doctor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/discover"
	"github.com/skilltck/conformance/internal/rule"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// examineMiscased checks a file such as skill.md. It may be a page about skills
// and no skill at all, so it is renamed only if it would then load.
func examineMiscased(entry discover.Entry) examined {
	_, err := skillmd.Parser{Lenient: true, NoBody: true}.Read(entry.Location)
	_, findings := skillmd.Validate(entry.Location)
	isPage := slices.ContainsFunc(findings, func(f Finding) bool { return f.Rule == rule.FrontmatterMissing.ID })
	rival := rivalOf(entry.Location)
	if entry.InSkill && isPage || filepath.Base(rival) == skillmd.FileName && sameFile(rival, entry.Location) {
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
