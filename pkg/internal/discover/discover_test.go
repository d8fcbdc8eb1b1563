package discover

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/skilltck/conformance/internal/base/testdir"
)

// inTree makes empty files, and links written "name -> target", and goes there.
func inTree(t *testing.T, paths ...string) {
	t.Helper()
	files := map[string]string{}
	for _, entry := range paths {
		path, _, _ := strings.Cut(entry, " ")
		files[path] = strings.TrimSpace(entry[len(path):])
	}
	testdir.Enter(t, files)
}

func walked(roots ...string) (got []string) {
	for e := range Walk(roots) {
		kind := [...]string{"", "miscased ", "yaml ", "other ", ""}[e.Kind]
		if e.Kind == Fault {
			kind = e.Fault.Rule + " "
		}
		got = append(got, kind+filepath.ToSlash(e.Location))
	}
	return got
}

func TestWalk(t *testing.T) {
	deep := strings.Repeat("d/", MaxDepth)
	for _, tc := range []struct {
		why                string
		paths, roots, want []string
	}{
		{
			"segments are compared bytewise, so a/ comes before a-b/ and Z before a",
			[]string{"a-b/SKILL.md", "a/x/SKILL.md", "a/SKILL.md", "Z/SKILL.md"}, []string{"."},
			[]string{"Z/SKILL.md", "a/SKILL.md", "a/x/SKILL.md", "a-b/SKILL.md"},
		},
		{
			"roots keep their order, and a missing one stops nothing",
			[]string{"a/SKILL.md", "b/SKILL.md"}, []string{"b/", "gone", "./a"},
			[]string{"b/SKILL.md", "root-missing gone", "a/SKILL.md"},
		},
		{
			"only node_modules and .git are left out, unless they are named",
			[]string{".git/SKILL.md", "node_modules/SKILL.md", "x/node_modules/SKILL.md", ".agents/SKILL.md"}, []string{".", "node_modules"},
			[]string{".agents/SKILL.md", "node_modules/SKILL.md"},
		},
		{
			"a real file is given once, however it is reached",
			[]string{"a/SKILL.md", "a/again -> ..", "b -> a", "c/SKILL.md -> ../a/SKILL.md"}, []string{".", "a", "a/SKILL.md"},
			[]string{"a/SKILL.md"},
		},
		{
			"a link of another name does not use up the file",
			[]string{"a/skill.md -> ../b/SKILL.md", "b/SKILL.md", "c.YML", "d.txt"}, []string{".", "d.txt"},
			[]string{"miscased a/skill.md", "b/SKILL.md", "yaml c.YML", "other d.txt"},
		},
		{
			"a broken link matters where it could be a skill, but not among a skill's files",
			[]string{"a/SKILL.md -> gone", "a/venv/python -> gone", "b -> gone", "loop -> loop"}, []string{"."},
			[]string{"a/SKILL.md", "symlink-broken b", "symlink-broken loop"},
		},
		{
			"a broken SKILL.md that is named is a candidate, not a missing root",
			[]string{"a/SKILL.md -> gone"}, []string{"a/SKILL.md"}, []string{"a/SKILL.md"},
		},
		{
			"a folder named SKILL.md is a candidate, and is not entered",
			[]string{"SKILL.md/x/SKILL.md"}, []string{"."}, []string{"SKILL.md"},
		},
		{
			".. after a link means what it means to the system",
			[]string{"far/a/SKILL.md", "link -> far/a", "near/SKILL.md"}, []string{"link/../"}, []string{"link/../a/SKILL.md"},
		},
		{
			"the depth is limited",
			[]string{deep + "SKILL.md", deep + "e/SKILL.md"}, []string{"."}, []string{deep + "SKILL.md", "folder-unreadable " + deep + "e"},
		},
	} {
		t.Run(tc.why, func(t *testing.T) {
			inTree(t, tc.paths...)
			assert.Equal(t, tc.want, walked(tc.roots...))
		})
	}
}

func TestMapKeepsTheOrder(t *testing.T) {
	var paths, got []string
	for i := range 400 {
		paths = append(paths, fmt.Sprintf("%03d.yaml", i))
	}
	inTree(t, paths...)
	for _, location := range Map(Search{}, []string{"."}, func(e Entry) string { return e.Location }) {
		got = append(got, *location)
	}
	assert.Equal(t, paths, got)
}
