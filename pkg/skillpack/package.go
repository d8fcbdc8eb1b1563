// Package skillpack reads skill packages: it validates them, classifies their
// resources and computes their Package ID. It never runs anything in them.
//
// A package is a YAML document, or a skill folder that converts to one:
//
//	name: sorter
//	description: Sorts seeds.
//	instructions: Run scripts/sort.py.
//	safe_mode: false
//	resources:
//	  scripts/sort.py: print("sorted")
//	  assets/dot.gif: !!binary R0lGODlh
//
// safe_mode is true if it is absent, and must otherwise be a real boolean. Each
// resource has a [Class], so that a skill tool need not parse paths.
//
// The ID is "pkg_skl_" and the SHA-1 of [Package.Canonical]. It is the same
// whatever the order of keys, the comments, the quoting or the Unicode form,
// and changes with any byte of any resource. It names content; it is no proof
// against forgery.
//
// A document may be 16 MiB. A folder may have 100,000 entries, 100 levels and
// 1 GiB of resources, which are hashed without being held in memory. Faults
// stop at 100.
package skillpack

import (
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gowebpki/jcs"
	"golang.org/x/text/unicode/norm"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/internal/base/slice"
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
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return loadFolder(path)
	} else if err == nil && filepath.Base(path) == skillmd.FileName {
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

// idPrefix also stands for the recipe: another recipe needs another prefix.
const idPrefix = "pkg_skl_"

// finish completes the canonical document with its resources, and hashes it. It takes the
// location of the YAML.
func (b *builder) finish(location string) (*Package, error) {
	b.pack.Resources = b.classify()
	faults := b.Finish(location)
	if failures := faults.Of(diag.Error); failures != nil {
		return nil, &ValidationError{failures}
	}
	if len(b.resources) > 0 {
		digests := map[string]string{}
		for name, r := range b.resources {
			digests[name] = hex.EncodeToString(r.digest)
		}
		b.fields[keyResources] = digests
	}
	canonical, err := jcs.Transform(rawjson.Of(b.fields))
	b.pack.Warnings, b.pack.Canonical, b.pack.ID = faults, canonical, fmt.Sprintf("%s%x", idPrefix, sha1.Sum(canonical))
	return b.pack, err
}

// canonicalFields returns the top-level keys that count in the ID, without
// those that the caller deals with.
func (b *builder) canonicalFields(root *yamldoc.Node, without ...string) map[string]any {
	without = append(without, "version", "release_date", keySafeMode)
	fields := b.canonicalMapping(slice.Filter(root.Pairs, func(pair yamldoc.Pair) bool {
		return !slices.Contains(without, pair.Key.Text)
	}))
	if !b.pack.SafeMode {
		fields[keySafeMode] = false
	}
	return fields
}

// canonical gives a scalar as its text, so that neither quoting nor a parser's
// idea of a number or a date can change an ID.
func (b *builder) canonical(node *yamldoc.Node) any {
	switch node.Kind {
	case yamldoc.Mapping:
		return b.canonicalMapping(node.Pairs)
	case yamldoc.Sequence:
		return append([]any{}, slice.Map(node.Items, b.canonical)...)
	}
	return norm.NFC.String(node.Text)
}

func (b *builder) canonicalMapping(pairs []yamldoc.Pair) map[string]any {
	values := make(map[string]any, len(pairs))
	for _, pair := range pairs {
		key := norm.NFC.String(pair.Key.Text)
		if _, taken := values[key]; taken {
			b.Report(pair.Key, rule.PackageField, fmt.Sprintf("the key %s is repeated once normalised", quote(key)),
				"keep one of the two")
		}
		values[key] = b.canonical(pair.Value)
	}
	return values
}
