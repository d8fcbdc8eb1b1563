package doctor

import (
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/skilltck/conformance/internal/base/testdir"
)

func manifestWith(fields string) string {
	return `{"$schema": "` + pluginSchema + `",` + "\n" + fields + "}"
}

func TestARootManifest(t *testing.T) {
	const named = `"name": "acme.seeds-2",` + "\n"
	for text, want := range map[string][]string{
		manifestWith(named + `"version": "x", "author": {"name": "Ada"}, "keywords": [], "extensions": {"a.b": {}}`): nil,
		"\ufeff" + strings.ReplaceAll(manifestWith(`"name": "a"`), "\n", "\r\n"):                                     nil,

		`{"name": "a",}`:                    {"error plugin-manifest: .*not valid JSON"},
		"":                                  {"not valid JSON"},
		"[]":                                {"not a JSON object"},
		`{"name": "A", "skills": "./gone"}`: {`warning plugin-field: "\$schema"`, `"./gone", which does not exist`},
		strings.Replace(manifestWith(`"name": "a"`), "1.0.0", "1.0", 1): {`error plugin-field: "\$schema"`},

		manifestWith(`"version": "1"`):                            {`error plugin-field: "name" is missing`},
		manifestWith(`"name": "Seeds"`):                           {`:2 error .*"name"`},
		manifestWith(`"name": "a--b"`):                            {`"name"`},
		manifestWith(`"name": "a..b"`):                            {`"name"`},
		manifestWith(`"name": "a."`):                              {`"name"`},
		manifestWith(`"name": "` + strings.Repeat("a", 65) + `"`): {`"name"`},
		manifestWith(named + `"version": 1`):                      {`:3 error .*"version" is not a string, so clients reject`},
		manifestWith(named + `"author": "Ada"`):                   {`error .*"author"`},
		manifestWith(named + `"author": {"handle": "ada"}`):       {`error .*"author"`},
		manifestWith(named + `"keywords": [1]`):                   {`error .*"keywords"`},
		manifestWith(named + `"extensions": []`):                  {`warning .*"extensions".*ignore`},
		manifestWith(named + `"hooks": {}, "skills": "./more"`):   {`warning .*"hooks"`, `warning .*"skills"`},
	} {
		assertSaid(t, said(t, files{"plugin.json": text, "skills/a/SKILL.md": skillText("a", "Sows.")}, Options{}), want)
	}
}

func TestWhereAPluginsSkillsLie(t *testing.T) {
	a, b := skillText("a", "Sows."), skillText("b", "Reaps.")
	for reason, tc := range map[string]struct {
		tree files
		want []string
	}{
		"in a category": {files{"p/skills/garden/a/SKILL.md": a, "p/more/b/SKILL.md": b},
			[]string{"warning plugin-layout: .*also in 1 more place.*move it to skills/b/SKILL.md"}},
		"at the root":                {files{"p/SKILL.md": skillText("p", "Sows.")}, []string{"plugin-layout"}},
		"a link within the plugin":   {files{"p/lib/a/SKILL.md": a, "p/skills/a": "-> ../lib/a"}, nil},
		"a link out of it":           {files{"a/SKILL.md": a, "p/skills/a": "-> ../../a"}, []string{`error plugin-layout: "skills/a/SKILL.md" leads out`}},
		"the whole folder linked":    {files{"all/a/SKILL.md": a, "p/skills": "-> ../all"}, []string{`"skills" leads out`}},
		"skills is a file":           {files{"p/skills": "a"}, []string{"not a folder"}},
		"one client's own":           {files{"p/.claude/skills/a/SKILL.md": a, "p/com.example/skills/b/SKILL.md": b}, nil},
		"an example in a skill":      {files{"p/skills/a/SKILL.md": a, "p/skills/a/b/SKILL.md": b}, []string{"skill-nested"}},
		"two plugins do not clash":   {files{"p/skills/a/SKILL.md": a, "q/plugin.json": manifestWith(`"name": "q"`), "q/skills/a/SKILL.md": a + "Dig."}, nil},
		"another program's manifest": {files{"panel/plugin.json": "{,"}, nil},
	} {
		t.Run(reason, func(t *testing.T) {
			maps.Copy(tc.tree, files{"p/plugin.json": manifestWith(`"name": "p"`)})
			assertSaid(t, said(t, tc.tree, Options{}), tc.want)
		})
	}
}

func TestAManifestMayBeNamed(t *testing.T) {
	testdir.Enter(t, files{"plugin.json": manifestWith(`"name": 1`)})
	assert.Equal(t, []string{"plugin.json:2 plugin-field"}, briefs(mustCheck(t, "plugin.json").Findings))
}
