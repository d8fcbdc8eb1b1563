package doctor

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/skilltck/conformance/diag"
)

func TestARegionEndsWithItsLineOrLink(t *testing.T) {
	for want, d := range map[int]diag.Diagnostic{
		12: {Rule: "name-format", Line: 2, Column: 7, Source: "name: Sé 🌱x \r"},
		10: {Rule: "link-missing", Line: 2, Column: 5, Source: "[a](é.txt) and more"},
		4:  {Rule: "body-length", Line: 2, Source: "abc"},
		21: {Rule: "yaml-syntax", Line: 2, Column: 20, Source: "short"},
	} {
		assert.Equal(t, object{"startLine": 2, "startColumn": max(d.Column, 1), "endLine": 2, "endColumn": want}, region(Finding{Diagnostic: d}), d.Rule)
	}
}

func TestEveryRuleIsExplainedInSARIF(t *testing.T) {
	for _, r := range Rules() {
		described := sarifRule(r)
		assert.Contains(t, described["fullDescription"].(object)["text"], string(r.Severity), r.ID)
		assert.Contains(t, described["help"].(object)["text"], "what to change", r.ID)
	}
}
