package packages

import (
	"archive/zip"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/world"
)

// These stand in for the clients. The acceptance tests meet the real ones.
const (
	fakePip = `#!/bin/sh
echo "$*" >> "$STOCK/log"
command=$3
while [ "$1" != -- ]; do to=$1; shift; done; shift
mkdir -p "$to"
[ $command = install ] && mkdir "$to/sheet-1.0.dist-info" && exit
for name; do
  case $name in *'os_name == ""'*) continue;; esac
  cp "$STOCK/${name%%[!a-z]*}"-*.whl "$to" || exit
done
`
	fakeNPM = `#!/bin/sh
echo "$*" >> "$STOCK/log"
[ $1 = config ] && echo "$ALLOW" && exit
echo '{"packages": {"": {}, "node_modules/docx": {"version": "9.5.1"}, "node_modules/b": {"optional": true}}}' > package-lock.json
`
)

func stock(t *testing.T, wheels map[string]string) (log func() string) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the stand-ins are shell scripts")
	}
	dir := t.TempDir()
	t.Setenv("STOCK", dir)
	t.Setenv(sandbox.InstallVariable, t.TempDir())
	t.Setenv("PATH", dir+":/usr/bin:/bin")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "python3"), []byte(fakePip), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "npm"), []byte(fakeNPM), 0o700))
	for name, metadata := range wheels {
		file, err := os.Create(filepath.Join(dir, name+"-1.0-py3-none-any.whl"))
		require.NoError(t, err)
		archive := zip.NewWriter(file)
		member, _ := archive.Create(name + "-1.0.dist-info/METADATA")
		_, _ = io.WriteString(member, "Name: "+name+"\n"+metadata)
		require.NoError(t, archive.Close())
		require.NoError(t, file.Close())
	}
	return func() string {
		text, _ := os.ReadFile(filepath.Join(dir, "log"))
		return string(text)
	}
}

func TestASecondRunFetchesNothing(t *testing.T) {
	log := stock(t, map[string]string{
		"sheet": "Requires-Dist: xml (>=1.0)\nRequires-Dist: chart; extra == 'Charts'\nRequires-Dist: lint; extra == 'dev'\n",
		"xml":   "\nRequires-Dist: only in the description", "chart": "",
	})
	wanted := world.Packages{PyPI: []string{"sheet[charts]"}, NPM: []string{"docx"}}
	first, err := new(Cache).Get(t.Context(), wanted)
	require.NoError(t, err)
	assert.Equal(t, []string{"sheet==1.0", "docx@9.5.1"}, first.Versions)
	assert.Contains(t, log(), `-- xml (>=1.0) chart; os_name != "" lint; os_name == ""`)
	assert.NotContains(t, log(), ownNPM)
	before := log()
	second, err := new(Cache).Get(t.Context(), wanted)
	require.NoError(t, err)
	assert.Equal(t, first, second)
	assert.Equal(t, before, log())
}

func TestAnOldNPMFetchesANewOne(t *testing.T) {
	log := stock(t, nil)
	t.Setenv("ALLOW", "undefined")
	_, err := new(Cache).Get(t.Context(), world.Packages{NPM: []string{"docx"}})
	require.NoError(t, err)
	assert.Contains(t, log(), "exec --yes --package "+ownNPM)
}

func TestWhatIsNoNameIsNeverPassedOn(t *testing.T) {
	for _, need := range []string{"a @ https://canary.test/a.zip", "a@file:a", "--pre", "canary.zip"} {
		log := stock(t, map[string]string{"sheet": "Requires-Dist: " + need + "\n"})
		_, err := new(Cache).Get(t.Context(), world.Packages{PyPI: []string{"sheet"}})
		require.ErrorContains(t, err, "only packages by name")
		_, err = new(Cache).Get(t.Context(), world.Packages{PyPI: []string{need}})
		require.ErrorContains(t, err, "never fetched")
		assert.Equal(t, 1, strings.Count(log(), "\n"))
	}
}

func TestAFailedFetchIsTriedAgainByTheNextRun(t *testing.T) {
	log := stock(t, nil)
	for range 2 {
		_, err := new(Cache).Get(t.Context(), world.Packages{PyPI: []string{"absent"}})
		require.ErrorContains(t, err, "cannot fetch the world's packages (absent): python3 failed")
	}
	assert.Equal(t, 2, strings.Count(log(), "\n"))
}

func TestAMissingClientSetsTheScenarioAside(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for _, wanted := range []world.Packages{{PyPI: []string{"a"}}, {NPM: []string{"a"}}} {
		_, err := new(Cache).Get(t.Context(), wanted)
		var unfit *episode.Unfit
		require.ErrorAs(t, err, &unfit)
		assert.True(t, unfit.Program)
	}
}
