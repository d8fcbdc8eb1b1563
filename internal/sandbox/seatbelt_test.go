//go:build unix

package sandbox

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/base/filetree"
)

// These tests show what Seatbelt is asked for. What it does is tested on a Mac, in confined_darwin_test.go.

// behindStandIn returns a sandbox whose sandbox-exec applies no profile.
func behindStandIn(t *testing.T, options Options) *Sandbox {
	t.Helper()
	sb, err := newUnproven(t.Context(), options, "darwin")
	require.NoError(t, err)
	require.Equal(t, "/usr/bin/sandbox-exec", sb.seatbelt)
	sb.seatbelt = writeFile(t, filepath.Join(t.TempDir(), "sandbox-exec"), `#!/bin/sh
[ -z "$OWN" ] || echo "a variable got outside"
while [ "$1" != -- ]; do shift; done; shift; exec "$@"`)
	return sb
}

// rulesOf returns a box's profile with its parameters filled in.
func rulesOf(t *testing.T, box *Box) string {
	t.Helper()
	words := box.seatbeltWords(nil)
	rules := regexp.MustCompile(`(?m)^;.*`).ReplaceAllString(words[2], "")
	require.Equal(t, strings.Count(rules, "("), strings.Count(rules, ")"))
	require.NotContains(t, rules, box.root, "paths are parameters")
	for _, word := range words[3:] {
		if name, path, _ := strings.Cut(word, "="); strings.HasPrefix(name, "-D") {
			rules = strings.ReplaceAll(rules, `(param "`+name[2:]+`")`, path)
		}
	}
	require.NotRegexp(t, `\(param |%!`, rules)
	return rules
}

func TestSeatbeltIsAskedToHideWhatLiesBetweenReadableFolders(t *testing.T) {
	outer := filetree.Real(t.TempDir())
	repository := filepath.Join(outer, `re") (allow default %s`)
	writeFile(t, filepath.Join(repository, ".git/HEAD"), "")
	agent := writeFile(t, filepath.Join(repository, "agent"), "")
	link := filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(agent, link))
	t.Chdir(repository)
	box, err := behindStandIn(t, Options{}).Box(link, outer)
	require.NoError(t, err)
	defer box.Close()

	assert.Contains(t, rulesOf(t, box), "(allow file-read* (subpath "+outer+"))\n"+
		"(deny file-read* (subpath "+repository+"))\n"+"(allow file-read* (subpath "+agent+"))\n")
	assert.NotContains(t, rulesOf(t, box), " ip ")

	url, err := box.Serve(http.NotFoundHandler())
	require.NoError(t, err)
	addresses := regexp.MustCompile(`\(\w+ ip .*?\)`).FindAllString(rulesOf(t, box), -1)
	assert.Equal(t, []string{`(remote ip "localhost:` + strings.TrimPrefix(url, "http://127.0.0.1:") + `")`}, addresses)
	box.sandbox.network = true
	assert.Contains(t, rulesOf(t, box), `(remote ip "*:*")`)
}

func TestACommandReachesSeatbeltWhole(t *testing.T) {
	sb := behindStandIn(t, Options{})
	box, err := sb.Box()
	require.NoError(t, err)
	defer box.Close()
	for _, linger := range []bool{false, true} {
		args := []string{"sh", "-c", `pwd; echo "$OWN $0 $CLAUDE_CODE_TMPDIR"; cat; exit 3`, "$(a) 'b'"}
		result, err := box.Run(t.Context(), Command{Args: args, Env: []string{"OWN=own"}, Stdin: "input", Linger: linger})
		require.NoError(t, err)
		assert.Equal(t, Result{Stdout: box.Workspace + "\nown $(a) 'b' " + box.temp() + "\ninput", ExitCode: 3}, result)
	}
	assert.ErrorContains(t, sb.prove(t.Context(), true), "it let a command", "a profile that is not applied is found out")
}

func TestDeveloperToolsComeBeforeTheirStubs(t *testing.T) {
	app := filepath.Join(filetree.Real(t.TempDir()), "Xcode.app")
	writeFile(t, app+"/Contents/Developer/usr/bin/git", "")
	sb := &Sandbox{path: "/opt/homebrew/bin:/usr/bin:/bin"}
	sb.addDeveloperTools(app+"/missing", app+"/Contents/Developer")
	assert.Equal(t, "/opt/homebrew/bin:"+app+"/Contents/Developer/usr/bin:/usr/bin:/bin", sb.path)
	assert.Equal(t, []string{app}, sb.read)
}
