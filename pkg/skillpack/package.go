package skillpack

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/internal/base/yamldoc"
	"github.com/skilltck/conformance/pkg/internal/rule"
	"github.com/skilltck/conformance/pkg/skillmd"
)

const maxDocumentSize = 16 << 20

// Package is a valid skill package.
type Package struct {
	ID           string
	Name         string
	Description  string
	Instructions string
	SafeMode     bool       // the effective value: true unless the package says false
	Resources    []Resource // sorted by path, bytewise; never nil
	Canonical    []byte     // the JSON whose hash is the ID
	Warnings     diag.List
}

// ValidationError is the refusal of a package, with every fault found.
type ValidationError struct {
	Faults diag.List
}

func (e *ValidationError) Error() string { return e.Faults.Error() }

// Parse reads a package document. The error is a [*ValidationError].
func Parse(data []byte) (*Package, error) {
	b := newBuilder()
	b.document(data)
	return b.finish("")
}

// Load reads the package at path: a document, a skill folder, or the SKILL.md
// that stands for its folder. The error is a [*ValidationError], unless path
// itself cannot be read.
func Load(path string) (*Package, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return loadFolder(path)
	case filepath.Base(path) == skillmd.FileName:
		return loadFolder(filepath.Dir(path))
	}
	b := newBuilder()
	data, err := textfile.Read(path, maxDocumentSize)
	switch {
	case errors.Is(err, textfile.ErrTooLarge):
		b.tooLarge()
	case err != nil:
		return nil, err
	case strings.EqualFold(filepath.Ext(path), ".md"):
		b.Add(rule.PackageDocument.In(path, "this is Markdown, not a package document",
			"name the skill's folder, with this file in it as "+skillmd.FileName))
	default:
		b.document(data)
	}
	return b.finish(path)
}

// builder gathers a package from a document or a folder, and every fault on the way.
type builder struct {
	yamldoc.Reader
	dir       string // the folder as the user named it, if there is one
	pack      *Package
	fields    map[string]any      // the canonical document, but for its resources
	resources map[string]resource // by normalised path
}

func newBuilder() *builder {
	return &builder{pack: &Package{SafeMode: true}, resources: map[string]resource{}}
}

// finish takes the location of the YAML.
func (b *builder) finish(location string) (*Package, error) {
	b.pack.Resources = b.classify()
	faults := b.Finish(location)
	if failures := faults.Of(diag.Error); failures != nil {
		return nil, &ValidationError{failures}
	}
	b.pack.Warnings = faults
	return b.pack, b.identify()
}
