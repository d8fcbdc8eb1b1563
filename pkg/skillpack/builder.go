package skillpack

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/yamldoc"
)

// The rules of this package's diagnostics, which never change. Faults of the
// YAML itself have yamldoc's rules.
const (
	ruleDocument = "package-document"
	ruleField    = "package-field"
	ruleSafeMode = "package-safe-mode"
	rulePath     = "package-resource-path"
	ruleResource = "package-resource"
	ruleLink     = "package-link"
	ruleLimit    = "package-limit"
)

const maxFaults = 100

// builder gathers a package from a document or a folder, and every fault on
// the way.
type builder struct {
	location string   // of the YAML
	lines    []string // of the file that holds it

	pack      Package
	fields    map[string]any      // the canonical document, but for its resources
	resources map[string]resource // by normalised path
	faults    diag.List
}

// place is where a fault is: a node of the YAML, or else another file.
type place struct {
	node *yamldoc.Node
	file string
}

func at(node *yamldoc.Node) place { return place{node: node} }

func newBuilder(location string) *builder {
	return &builder{location: location, pack: Package{SafeMode: true}, resources: map[string]resource{}}
}

func (b *builder) fail(p place, rule, message, fix string) {
	b.note(&b.faults, diag.Error, p, rule, message, fix)
}

func (b *builder) warn(p place, rule, message, fix string) {
	b.note(&b.pack.Warnings, diag.Warning, p, rule, message, fix)
}

func (b *builder) note(list *diag.List, severity diag.Severity, p place, rule, message, fix string) {
	if len(*list) == maxFaults {
		return
	}
	d := diag.Diagnostic{Location: cmp.Or(p.file, b.location), Rule: rule, Severity: severity, Message: message, Fix: fix}
	if p.node != nil {
		d.Line, d.Column, d.Source = p.node.Line, p.node.Column, b.lines[min(p.node.Line, len(b.lines))-1]
	}
	*list = append(*list, d)
}

// adopt takes over the faults that another package found in the YAML's file.
func (b *builder) adopt(faults diag.List) {
	for _, fault := range faults {
		fault.Location = b.location
		b.faults = append(b.faults, fault)
	}
}

func (b *builder) finish() (*Package, error) {
	b.pack.Resources = b.classify()
	if b.faults != nil {
		slices.SortStableFunc(b.faults, func(x, y diag.Diagnostic) int {
			return cmp.Or(strings.Compare(x.Location, y.Location), x.Line-y.Line)
		})
		return nil, &ValidationError{b.faults}
	}
	pack := b.pack // a copy, so that the builder can be freed
	var err error
	pack.ID, pack.Canonical, err = identify(b.fields, b.resources)
	return &pack, err
}
