package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/base/proc"
)

// manual returns the text of the pages at the top, the docs and the example workflows.
func manual(t *testing.T) map[string]string {
	t.Helper()
	texts := map[string]string{}
	for _, pattern := range []string{"*.md", "docs/*.md", "examples/ci/*.yml"} {
		paths, err := filepath.Glob(filepath.Join("../../..", pattern))
		require.NoError(t, err)
		require.NotEmpty(t, paths, pattern)
		for _, path := range paths {
			data, err := os.ReadFile(path)
			require.NoError(t, err)
			texts[path] = string(data)
		}
	}
	return texts
}

// Some commands in the manual need a key or the reader's own files, so no test
// can run them. Their subcommands and flags must exist all the same.
func TestTheManualUsesRealCommandsAndFlags(t *testing.T) {
	commands := regexp.MustCompile("(?m)(?:^ *|[$`] ?|run: )skilltck ([a-z]+\\b[^`|>#\n]*)")
	for path, text := range manual(t) {
		for _, m := range commands.FindAllStringSubmatch(strings.ReplaceAll(text, "\\\n", " "), -1) {
			words, err := proc.Split(m[1])
			if err != nil || !strings.Contains(m[0], " -") && !strings.HasPrefix(m[0], "`") {
				continue // prose that starts with the project's name
			}
			root := newRoot()
			root.InitDefaultCompletionCmd()
			cmd, _, err := root.Find(words[:1])
			require.NoError(t, err, "%s: %s", path, m[0])
			cmd.InitDefaultHelpFlag()
			for _, word := range words[:slices.Index(append(words, "--"), "--")] {
				if name, ok := strings.CutPrefix(word, "--"); ok {
					name, _, _ = strings.Cut(name, "=")
					assert.NotNil(t, cmd.Flag(name), "%s: %s: no flag --%s", path, m[0], name)
				}
			}
		}
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	code := regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	links := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	notInAnchors := regexp.MustCompile(`[^\w \n#-]`)
	texts := manual(t)
	for path, text := range texts {
		for _, m := range links.FindAllStringSubmatch(code.ReplaceAllString(text, ""), -1) {
			target := path
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(path), m[1])
			}
			_, err := os.Stat(target)
			assert.NoError(t, err, path)
			if m[2] != "" {
				headings := strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(texts[target]), ""), " ", "-")
				assert.True(t, strings.Contains(headings, "#-"+m[2]+"\n"), "%s: no heading for %s", path, m[0])
			}
		}
	}
}
