package cli

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/pkg/doctor"
	"github.com/skilltck/conformance/pkg/skills"
)

func TestDoctorScripts(t *testing.T) { testscript.Run(t, scriptParams(t, "doctor")) }

func TestJSONPathsHaveSlashesOnWindows(t *testing.T) {
	const path = `skills\a\SKILL.md`
	toSlash := strings.NewReplacer(`\`, "/").Replace
	found := func() []doctor.Finding { return []doctor.Finding{{Diagnostic: diag.Diagnostic{Location: path}}} }
	report := &doctor.Report{Findings: found(), Fixed: found(), Repeats: found(), Skills: []doctor.Skill{{Location: path}}}
	useSlashes(report, toSlash)
	inventory := &skills.SkillInventory{
		Skills: []skills.SkillInfo{{Location: path}}, Skipped: []skills.SkillSkip{{Location: path, Winner: path}},
		Warnings: diag.List{{Location: path}},
	}
	useSlashesInList(inventory, toSlash)
	var out strings.Builder
	require.NoError(t, printJSON(&out, []any{report, inventory}))
	assert.Equal(t, 8, strings.Count(out.String(), "skills/a/SKILL.md"))
}

func TestAPipedPatchKeepsItsBytesButNoEscapeCodes(t *testing.T) {
	var out strings.Builder
	require.NoError(t, printPatch(&out, "-\ufeff---\r\n+---\r\n \u200fא\n \tred: \x1b[31m\n"))
	assert.Equal(t, "-\ufeff---\r\n+---\r\n \u200fא\n \tred: \\x1b[31m\n", out.String())
}
