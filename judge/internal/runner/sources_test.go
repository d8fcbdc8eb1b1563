package runner

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/base/testdir"
	"github.com/skilltck/conformance/judge/episode"
)

func TestAnEpisodeDependsOnWhatItCouldSee(t *testing.T) {
	testdir.Enter(t, map[string]string{
		"s/SKILL.md": "Text.", "s/ref/a.md": "first", "s/ref/b.md": "See a.md.", "s/size.py": "getsize('ref/a.md')",
	})
	describe := func(text string) Sources {
		require.NoError(t, os.WriteFile("s/ref/a.md", []byte(text), 0o600))
		d, err := new(Library).Describe(episode.World{Skills: []episode.SkillFolder{{Name: "s", Dir: "s"}}}, "")
		require.NoError(t, err)
		return d
	}
	before, sameSize, longer := describe("first"), describe("other"), describe("much longer")
	assert.Equal(t, before.Outline, longer.Outline)
	opens := func(name string) episode.Episode { return episode.Episode{Opened: []string{name}} }
	step := func(s episode.Step) episode.Episode { return episode.Episode{Transcript: []episode.Step{s}} }
	nothing, size, content := []bool{true, true}, []bool{true, false}, []bool{false, false}
	for reason, c := range map[string]struct {
		episode.Episode
		unchanged []bool
	}{
		"there was no witness":          {episode.Episode{Inferred: true}, content},
		"it was opened":                 {opens("s/ref/a.md"), content},
		"its folder was moved":          {opens("s/ref"), content},
		"a call named it":               {step(episode.Step{Action: &episode.Action{Command: "stat x/a.md"}}), content},
		"a program was given it":        {episode.Episode{Events: []episode.Event{{Args: []string{"a.md"}}}}, content},
		"its folder was listed":         {opens("s/ref/"), size},
		"a script names it":             {opens("s/size.py"), size},
		"a result has its size":         {step(episode.Step{Text: "a.md (5 bytes)"}), size},
		"a result only has its name":    {step(episode.Step{Text: "a.md\nb.md 5"}), nothing},
		"a page names it":               {opens("s/ref/b.md"), nothing},
		"the folder above was listed":   {opens("s/"), nothing},
		"a call named one that ends so": {step(episode.Step{Action: &episode.Action{Command: "cat data.md"}}), nothing},
	} {
		seen := before.Seen(c.Episode)
		assert.Equal(t, c.unchanged, []bool{sameSize.Unchanged(seen), longer.Unchanged(seen)}, reason)
	}
	if os.Symlink("ref/a.md", "s/link.md") == nil {
		assert.NotEqual(t, describe("first").Outline, describe("other").Outline, "a link gives a file a second name")
	}
}
