package skillpack

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/pkg/internal/discover"
	"github.com/skilltck/conformance/pkg/internal/rule"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// loadFolder converts a skill folder to a package.
func loadFolder(dir string) (*Package, error) {
	w := newWalker(dir)
	entries, err := os.ReadDir(w.root)
	if err != nil {
		return nil, err
	}
	// The listing, unlike an open, tells SKILL.md from skill.md on every system.
	if !discover.HoldsSkill(entries) {
		w.Add(rule.PackageDocument.At(0, 0, "the folder has no SKILL.md", "name the folder of one skill; letter case matters"))
		return w.finish(dir)
	}
	if file, info := w.follow(skillmd.FileName, filepath.Join(w.root, skillmd.FileName)); info != nil {
		w.skillFile(file)
	}
	w.folder(".", []string{w.root})
	return w.finish(filepath.Join(dir, skillmd.FileName))
}

// skillFile takes the document's keys from the frontmatter, and its
// instructions from the body.
func (b *builder) skillFile(path string) {
	file, err := skillmd.Read(path)
	if faults, ok := errors.AsType[diag.List](err); ok {
		for _, fault := range faults {
			fault.Location = "" // which is the real path, and not the user's
			b.Add(fault)
		}
		return
	}
	root := b.Load([]byte(file.Frontmatter), rule.PackageDocument) // which has parsed once
	b.header(root)
	b.pack.Instructions = strings.Trim(file.Body, " \t\n")

	// A frontmatter key that has the name of a key of the document gives way.
	for _, pair := range root.Pairs {
		if key := pair.Key; key.Text == keyInstructions || key.Text == keyResources {
			key.Text = "frontmatter." + key.Text
		}
	}
	b.fields = b.canonicalFields(root)
	b.fields[keyInstructions] = norm.NFC.String(b.pack.Instructions)
}
