package skillpack

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/yamldoc"
	"github.com/skilltck/conformance/pkg/internal/discover"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// loadFolder converts a skill folder to a package.
func loadFolder(dir string) (*Package, error) {
	w, err := newWalker(newBuilder(filepath.Join(dir, skillmd.FileName)), dir)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(w.root)
	if err != nil {
		return nil, err
	}
	// The listing, unlike an open, tells SKILL.md from skill.md on every system.
	if !discover.HoldsSkill(entries) {
		w.fail(place{file: dir}, ruleDocument, "the folder has no "+skillmd.FileName, "name the folder of one skill; letter case matters")
		return w.finish()
	}
	if file, info := w.follow(skillmd.FileName, filepath.Join(w.root, skillmd.FileName)); info != nil {
		w.skillFile(file)
	}
	w.folder(".", []string{w.root})
	return w.finish()
}

// skillFile takes the document's keys from the frontmatter, and its
// instructions from the body.
func (b *builder) skillFile(path string) {
	file, err := skillmd.Read(path)
	faults, _ := errors.AsType[diag.List](err)
	var root *yamldoc.Node
	if err == nil {
		root, faults = yamldoc.Parse(file.Frontmatter)
	}
	if root == nil {
		b.adopt(faults)
		return
	}
	b.lines = strings.Split(file.Frontmatter, "\n")
	b.header(root)
	b.pack.Instructions = strings.Trim(file.Body, " \t\n")

	// A frontmatter key that has the name of a key of the document gives way.
	front := *root
	front.Pairs = slices.Clone(root.Pairs)
	for i, pair := range front.Pairs {
		if key := *pair.Key; key.Text == keyInstructions || key.Text == keyResources {
			key.Text = "frontmatter." + key.Text
			front.Pairs[i].Key = &key
		}
	}
	b.fields = b.canonicalFields(&front)
	b.fields[keyInstructions] = norm.NFC.String(b.pack.Instructions)
}
