package skillconfig

import (
	"os"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/pkg/internal/rule"
)

func TestLoadAll(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.CopyFS(".", fstest.MapFS{
		"a.yaml":         {Data: []byte("name: x/a\ndescription: ${UNSET}")},
		"b.YML":          {Data: []byte("name: x/b")},
		"broken.yaml":    {Data: []byte("name: broken")},
		"c.yaml":         {Data: []byte("name: x/a")},
		".hidden.yaml":   {Data: []byte("not a skill")},
		"SKILL.md":       {Data: []byte("---\nname: a\n---\nBody.")},
		"notes/deep.txt": {Data: []byte("not a skill")},
	}))
	skills, faults := LoadAll([]string{"./b.YML", ".", "notes", "SKILL.md"}, nil)
	var names, found []string
	for _, skill := range skills {
		names = append(names, skill.Name)
	}
	for _, fault := range faults {
		found = append(found, fault.Location+" "+fault.Rule)
	}
	assert.Equal(t, []string{"x/b", "x/a"}, names)
	assert.Equal(t, []string{"a.yaml " + rule.ConfigUnsetVariable.ID, "broken.yaml " + rule.ConfigName.ID, "c.yaml " + rule.ConfigDuplicate.ID, "notes " + RuleFile, "SKILL.md " + RuleFile}, found)
	assert.Contains(t, faults[3].Message, "has no .yaml or .yml file")
}
