package skillpack

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const skillText = "---\nname: sorter\ndescription: Sorts seeds.\n---\n\nSort.\n"

// folderWith makes a skill folder, with more files or another SKILL.md. A
// content that starts with "-> " makes a link.
func folderWith(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "sorter")
	write := func(name, content string) {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		if target, link := strings.CutPrefix(content, "-> "); link {
			require.NoError(t, os.Symlink(target, path))
		} else {
			require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
		}
	}
	if files["SKILL.md"] == "" && files["skill.md"] == "" {
		write("SKILL.md", skillText)
	}
	for name, content := range files {
		write(name, content)
	}
	return dir
}

func TestAFolderIsTheDocumentThatItConvertsTo(t *testing.T) {
	want, err := Parse([]byte(least + `resources: {scripts/run: "a\r\n", scripts/again: "a\r\n", bin/run: "a\r\n", bin/again: "a\r\n", caf` + "\u00e9" + `: b, in/SKILL.md: c}`))
	require.NoError(t, err)
	dir := folderWith(t, map[string]string{
		"SKILL.md":    "\ufeff" + strings.ReplaceAll(skillText, "\n", "\r\n"),
		"scripts/run": "a\r\n", "scripts/again": "-> run", "bin": "-> scripts",
		"cafe\u0301": "b", "in/SKILL.md": "c",
		".env": "left out", ".git/config": "left out", "scripts/.outside": "-> ../../nowhere",
		"../shortcut": "-> sorter",
	})
	for _, path := range []string{dir, filepath.Join(dir, "../shortcut")} {
		got, err := Load(path)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestRefusedFolders(t *testing.T) {
	for _, tc := range []struct {
		files map[string]string
		want  string
	}{
		{map[string]string{"skill.md": skillText}, "0 package-document the folder has no SKILL.md"},
		{map[string]string{"SKILL.md": "---\nname: a\nname: b\n---\n"}, `3 .* the key "name" is repeated.*`},
		{map[string]string{"SKILL.md": "---\nname: a\ndescription: b\nsafe_mode: 0\n---\n"}, "4 package-safe-mode .* is a number"},
		{map[string]string{"SKILL.md": "-> ../other.md", "../other.md": skillText}, `0 package-link the link "SKILL.md" leaves the skill's folder`},
		{map[string]string{"a/b": "-> ../../sorter-2/c", "../sorter-2/c": "x"}, `0 package-link the link "a/b" leaves the skill's folder`},
		{map[string]string{"a": "-> .hop", ".hop": "-> .."}, `0 package-link the link "a" leaves the skill's folder`},
		{map[string]string{"a": "-> gone"}, `0 package-link the link "a" leads to nothing`},
		{map[string]string{"a/b": "-> .."}, `0 package-link the link "a/b" leads back to a folder that holds it`},
		{map[string]string{strings.Repeat("a/", maxDepth) + "b": "x", "z": "-> gone"}, "0 package-limit folders are nested more than 100 deep"},
	} {
		pack, err := Load(folderWith(t, tc.files))
		assert.Regexp(t, "^"+tc.want+"$", faultsOf(t, pack, err))
	}
}

func TestFolderLimits(t *testing.T) {
	dir := folderWith(t, map[string]string{"a": "12345", "b": "12345", "c": "12345"})
	for want, lower := range map[string]func(*walker){
		"0 package-limit the skill has more than 100000 files and folders": func(w *walker) { w.entries = 2 },
		"0 package-limit the resources are larger than 1 GiB together":     func(w *walker) { w.bytes = 9 },
	} {
		w := newWalker(dir)
		lower(w)
		w.folder(".", []string{w.root})
		assert.Len(t, w.resources, 1, "it stops at the limit")
		pack, err := w.finish("")
		assert.Equal(t, want, faultsOf(t, pack, err))
	}
}

func TestAFolderThatChangesWhileItIsRead(t *testing.T) {
	w := newWalker(folderWith(t, map[string]string{"grown": "12345"}))
	_, err := hashFile(filepath.Join(w.root, "grown"), 4)
	assert.EqualError(t, err, "it changed while it was being read")

	gone := filepath.Join(w.root, "gone")
	_, err = hashFile(gone, 0)
	assert.ErrorIs(t, err, os.ErrNotExist)
	w.entry("file", gone, nil)
	w.folder("folder", []string{gone})
	pack, err := w.finish("")
	assert.Regexp(t, `^0 package-resource cannot read "file": .*\n0 package-resource cannot read "folder": `, faultsOf(t, pack, err))
}
