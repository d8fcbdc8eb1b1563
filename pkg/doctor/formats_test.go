package doctor

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/diag"
)

var awkward = &Report{Files: 2, Findings: []Finding{
	{Diagnostic: diag.Diagnostic{Location: "/far away/SKILL.md", Rule: "file-bom", Severity: diag.Warning, Message: "whole file"}},
	{Diagnostic: diag.Diagnostic{
		Location: "a:b,c#é/SKILL.md", Line: 3, Column: 9, Rule: "name-format", Severity: diag.Error,
		Message: "100% {0} [x](y)\n::stop-commands::z", Fix: "mend it",
	}},
}}

func TestGitHub(t *testing.T) {
	assert.Equal(t, "::error file=a%3Ab%2Cc#é/SKILL.md,line=3,col=9,title=name-format::100%25 {0} [x](y) ::stop-commands::z%0AFix: mend it\n"+
		"::warning file=/far away/SKILL.md,title=file-bom::whole file\n", awkward.GitHub())
}

func TestSARIF(t *testing.T) {
	data, err := awkward.SARIF()
	require.NoError(t, err)
	var log struct {
		Runs []struct{ Results json.RawMessage }
	}
	require.NoError(t, json.Unmarshal(data, &log))
	assert.JSONEq(t, `[
		{"ruleId": "file-bom", "level": "warning", "message": {"text": "whole file"},
		 "locations": [{"physicalLocation": {"artifactLocation": {"uri": "file:///far%20away/SKILL.md"},
		   "region": {"startLine": 1, "startColumn": 1, "endLine": 1, "endColumn": 2}}}]},
		{"ruleId": "name-format", "level": "error", "message": {"text": "100% {{0}} \\[x\\](y) ::stop-commands::z\nFix: mend it"},
		 "locations": [{"physicalLocation": {"artifactLocation": {"uri": "./a:b,c%23%C3%A9/SKILL.md"},
		   "region": {"startLine": 3, "startColumn": 9, "endLine": 3, "endColumn": 10}}}]}
	]`, string(log.Runs[0].Results))
}
