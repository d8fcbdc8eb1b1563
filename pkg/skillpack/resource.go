package skillpack

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/yamldoc"
	"github.com/skilltck/conformance/pkg/internal/rule"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// Class is the kind of a resource, which follows from its path alone.
type Class string

// The classes. Their values are part of the JSON output.
const (
	Reference   Class = "reference"    // under references/
	Asset       Class = "asset"        // under assets/
	Script      Class = "script"       // under scripts/
	NonStandard Class = "non-standard" // under any other top-level folder
	RootFile    Class = "root-file"    // in no folder
)

// Resource is one file that a skill carries beside its instructions.
type Resource struct {
	Path  string `json:"path"` // relative to the skill, with forward slashes
	Class Class  `json:"class"`
}

// Classify gives the class of a clean, slash-separated path that is relative to
// the skill. Only the first segment counts, and its letter case does:
// "Scripts/run.py" is [NonStandard], and a file named "scripts" is a [RootFile].
func Classify(path string) Class {
	folder, _, nested := strings.Cut(path, "/")
	switch {
	case !nested:
		return RootFile
	case folder == "references":
		return Reference
	case folder == "assets":
		return Asset
	case folder == "scripts":
		return Script
	}
	return NonStandard
}

// maxPath is more than any system allows a path.
const maxPath = 4096

// resource is a file of the package being built.
type resource struct {
	written string        // its path before normalisation
	digest  []byte        // SHA-256
	key     *yamldoc.Node // where a document names it; nil for a file
}

// quote names a resource in a message as it was written, backslashes included.
func quote(name string) string { return `"` + plain.Line(plain.Cut(name, 200)) + `"` }

// reportFile notes a fault of a file in the folder.
func (b *builder) reportFile(name string, broken diag.Rule, message, fix string) {
	b.Add(broken.In(filepath.Join(b.dir, filepath.FromSlash(name)), message, fix))
}

// reportPath notes a fault of a resource's path, where the document or the folder has it.
func (b *builder) reportPath(r resource, broken diag.Rule, fault, fix string) {
	message := "the resource path " + quote(r.written) + " " + fault
	if r.key == nil {
		b.reportFile(r.written, broken, message, fix)
	} else {
		b.Report(r.key, broken, message, fix)
	}
}

func (b *builder) addResource(r resource) {
	name := norm.NFC.String(r.written)
	if fault, fix := checkPath(name); fault != "" {
		b.reportPath(r, rule.PackagePath, fault, fix)
	} else if first, taken := b.resources[path.Clean(name)]; taken {
		b.reportPath(r, rule.PackagePath, "is the same as "+quote(first.written)+" once normalised", "keep one of the two")
	} else {
		b.resources[path.Clean(name)] = r
	}
}

// checkPath says what keeps a path from naming one file inside the package on
// every system.
func checkPath(name string) (fault, fix string) {
	const relative = "write it relative to the skill, as in scripts/run.py"
	clean := path.Clean(name)
	drive := len(clean) > 1 && clean[1] == ':' && unicode.IsLetter(rune(clean[0]))
	switch {
	case len(name) > maxPath:
		return fmt.Sprintf("is longer than %d bytes", maxPath), "shorten it"
	case strings.Contains(name, `\`):
		return "holds a backslash", "separate folders with /"
	case path.IsAbs(name) || drive:
		return "is absolute", relative
	case slices.Contains(strings.Split(name, "/"), ".."):
		return `holds ".."`, relative
	case name == "" || strings.HasSuffix(name, "/") || path.Base(name) == ".":
		return "names no file", relative
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return "holds a control character, or bytes that are not UTF-8", "rename the file"
	case clean == skillmd.FileName:
		return "is the skill's own file", "put its text under instructions"
	}
	return "", ""
}

// classify returns the resources in order. It also finds the paths that could
// not stand side by side on a disk.
func (b *builder) classify() []Resource {
	classified := make([]Resource, 0, len(b.resources))
	folded := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(b.resources)) {
		r := b.resources[name]
		classified = append(classified, Resource{name, Classify(name)})
		for i := range len(name) {
			if name[i] != '/' {
				continue
			}
			if file, taken := b.resources[name[:i]]; taken {
				b.reportPath(r, rule.PackagePath, "needs a folder where the file "+quote(file.written)+" is",
					"rename one of the two")
			}
		}
		if twin, taken := folded[strings.ToLower(name)]; taken {
			fault := "and " + quote(twin) + " are one file on most Windows and macOS disks"
			b.reportPath(r, rule.PackagePath.AsWarning(), fault, "rename one of the two")
		}
		folded[strings.ToLower(name)] = name
	}
	return classified
}
