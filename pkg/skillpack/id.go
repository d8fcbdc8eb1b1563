package skillpack

import (
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/gowebpki/jcs"
	"golang.org/x/text/unicode/norm"

	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/internal/base/yamldoc"
	"github.com/skilltck/conformance/pkg/internal/rule"
)

// idPrefix also stands for the recipe: another recipe needs another prefix.
const idPrefix = "pkg_skl_"

// canonicalFields returns the top-level keys that count in the ID, without
// those that the caller deals with.
func (b *builder) canonicalFields(root *yamldoc.Node, without ...string) map[string]any {
	without = append(without, "version", "release_date", keySafeMode)
	fields := b.canonicalMapping(slices.DeleteFunc(slices.Clone(root.Pairs), func(pair yamldoc.Pair) bool {
		return slices.Contains(without, pair.Key.Text)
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
		items := make([]any, len(node.Items))
		for i, item := range node.Items {
			items[i] = b.canonical(item)
		}
		return items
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

// identify completes the canonical document with its resources, and hashes it.
func (b *builder) identify() error {
	if len(b.resources) > 0 {
		digests := make(map[string]string, len(b.resources))
		for name, r := range b.resources {
			digests[name] = hex.EncodeToString(r.digest)
		}
		b.fields[keyResources] = digests
	}
	canonical, err := jcs.Transform(rawjson.Of(b.fields))
	b.pack.Canonical, b.pack.ID = canonical, fmt.Sprintf("%s%x", idPrefix, sha1.Sum(canonical))
	return err
}
