package skillpack

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/suggest"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/internal/base/yamldoc"
	"github.com/skilltck/conformance/pkg/internal/rule"
)

// The keys that mean something here. Any other is kept, and counts in the ID.
const (
	keyName         = "name"
	keyDescription  = "description"
	keyInstructions = "instructions"
	keyResources    = "resources"
	keySafeMode     = "safe_mode"
)

func (b *builder) tooLarge() {
	b.Add(rule.PackageLimit.At(0, 0, "the document is larger than "+textfile.Size(maxDocumentSize),
		"keep the skill as a folder, where resources may be larger"))
}

// document reads a package document.
func (b *builder) document(data []byte) {
	if len(data) > maxDocumentSize {
		b.tooLarge()
		return
	}
	root := b.Load(data, rule.PackageDocument)
	if root == nil {
		return
	}
	if root.Kind != yamldoc.Mapping {
		b.Report(root, rule.PackageDocument, "a package must be a mapping, but this is "+root.Describe(),
			"write name, description and instructions as keys")
		return
	}
	b.header(root)
	b.pack.Instructions = b.text(root, keyInstructions)
	switch node := root.Get(keyResources); {
	case node == nil:
		b.warnOfNearMiss(root, keyResources, rule.PackageField)
	case node.Kind == yamldoc.Mapping:
		b.inlineResources(node)
	case !node.IsNull():
		b.Report(node, rule.PackageField, "resources must be a mapping, but is "+node.Describe(),
			`write each as "path: content"`)
	}
	b.fields = b.canonicalFields(root, keyResources)
}

// header reads what a document and a SKILL.md's frontmatter have in common.
func (b *builder) header(root *yamldoc.Node) {
	b.pack.Name = strings.TrimSpace(b.text(root, keyName))
	b.pack.Description = strings.TrimSpace(b.text(root, keyDescription))
	if node := root.Get(keySafeMode); node != nil {
		var ok bool
		if b.pack.SafeMode, ok = node.Bool(); !ok {
			b.Report(node, rule.PackageSafeMode, "safe_mode must be a boolean, but is "+node.Describe(),
				"write true or false, without quotes")
		}
	}
	b.warnOfNearMiss(root, keySafeMode, rule.PackageSafeMode)
	// The open format sends a skill's own keys to metadata, so people put this one there.
	if node := root.Get("metadata").Get(keySafeMode); node != nil {
		b.Report(node, rule.PackageSafeMode.AsWarning(), "safe_mode has no effect under metadata", "move it to the top level")
	}
}

// warnOfNearMiss is for an optional key: misspelt, it would pass as one of the author's own.
func (b *builder) warnOfNearMiss(root *yamldoc.Node, key string, broken diag.Rule) {
	for _, pair := range root.Pairs {
		if _, likely := suggest.Nearest(pair.Key.Text, []string{key}); likely && pair.Key.Text != key {
			b.Report(pair.Key, broken.AsWarning(), fmt.Sprintf("the key %q has no effect on %s", pair.Key.Text, key),
				"did you mean "+key+"?")
		}
	}
}

// text reads a required scalar. Only the instructions may be blank.
func (b *builder) text(root *yamldoc.Node, key string) string {
	switch node := root.Get(key); {
	case node == nil:
		b.Report(root, rule.PackageField, fmt.Sprintf("the required key %s is missing", key), fmt.Sprintf(`add "%s: …"`, key))
	case node.Kind != yamldoc.Scalar:
		b.Report(node, rule.PackageField, fmt.Sprintf("%s must be text, but is %s", key, node.Describe()),
			"put the value in quotes")
	case key != keyInstructions && strings.TrimSpace(node.Text) == "":
		b.Report(node, rule.PackageField, key+" must not be empty", "write the skill's "+key)
	default:
		return node.Text
	}
	return ""
}

// inlineResources reads the mapping from path to content.
func (b *builder) inlineResources(node *yamldoc.Node) {
	for _, pair := range node.Pairs {
		name, content := pair.Key.Text, []byte(pair.Value.Text)
		switch {
		case pair.Value.Kind != yamldoc.Scalar:
			b.Report(pair.Value, rule.PackageResource,
				fmt.Sprintf("the content of %s must be text, but is %s", quote(name), pair.Value.Describe()),
				`give a file's whole path as one key, and its content under "|"`)
		case pair.Value.Tag == "!!binary":
			var err error
			if content, err = base64.StdEncoding.DecodeString(strings.Join(strings.Fields(pair.Value.Text), "")); err != nil {
				b.Report(pair.Value, rule.PackageResource, fmt.Sprintf("the content of %s is not valid base64", quote(name)),
					"encode the file again, or remove !!binary")
			}
		}
		digest := sha256.Sum256(content)
		b.addResource(resource{name, digest[:], pair.Key})
	}
}
