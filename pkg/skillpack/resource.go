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

func (b *builder) reportResource(r resource, broken diag.Rule, message, fix string) {
	if r.key == nil {
		b.reportFile(r.written, broken, message, fix)
	} else {
		b.Report(r.key, broken, message, fix)
	}
}

func (b *builder) refusePath(r resource, fault, fix string) {
	b.reportResource(r, rule.PackagePath, "the resource path "+quote(r.written)+" "+fault, fix)
}

func (b *builder) addResource(r resource) {
	name := norm.NFC.String(r.written)
	if fault, fix := checkPath(name); fault != "" {
		b.refusePath(r, fault, fix)
	} else if first, taken := b.resources[path.Clean(name)]; taken {
		b.refusePath(r, "is the same as "+quote(first.written)+" once normalised", "keep one of the two")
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
				b.refusePath(r, "needs a folder where the file "+quote(file.written)+" is", "rename one of the two")
			}
		}
		if twin, taken := folded[strings.ToLower(name)]; taken {
			message := quote(twin) + " and " + quote(name) + " are one file on most Windows and macOS disks"
			b.reportResource(r, rule.PackagePath.AsWarning(), message, "rename one of the two")
		}
		folded[strings.ToLower(name)] = name
	}
	return classified
}
