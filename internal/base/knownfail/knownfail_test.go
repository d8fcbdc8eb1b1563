package knownfail

import (
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func write(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "known.txt")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

func TestReadAsPeopleSaveIt(t *testing.T) {
	ids, err := Read(write(t, "\ufeff# why\r\n\r\n  a \t# reason\r\nfile.md#b"))
	require.NoError(t, err)
	assert.Equal(t, []string{"a", "file.md#b"}, ids)
}

func TestALaterVersionIsRefused(t *testing.T) {
	_, err := Read(write(t, "# skilltck known failures, version 2\n"))
	assert.ErrorContains(t, err, "version 2")
}

func TestUpdateKeepsWhatThePersonWrote(t *testing.T) {
	path := write(t, "# ours\nkept # see the tracker\nmended\n")
	require.NoError(t, Update(path, []Entry{{"kept", "x"}, {"new", "two\nlines"}, {"bare", ""}},
		func(id string) bool { return id == "mended" }))
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, header+"\n# ours\nkept # see the tracker\nnew  # two lines\nbare\n", string(data))
}

func TestSomeOtherFileIsRefusedAndLeftWhole(t *testing.T) {
	for text, want := range map[string]string{
		"#!/usr/bin/env python3\nimport sys\n": `known.txt:2: "import sys" is not a scenario's id`,
		`{"version":1}`:                        "known.txt:1: ",
		"a.b\na.c - see the tracker\n":         "known.txt:2: ",
	} {
		path := write(t, text)
		_, err := Read(path)
		require.ErrorContains(t, err, want)
		require.ErrorContains(t, Update(path, nil, func(string) bool { return true }), want)
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, text, string(data))
	}
}

func TestAFileOfSingleWordsIsNotOurs(t *testing.T) {
	isScenario := func(id string) bool { return id == "a.b" }
	assert.ErrorContains(t, CheckOurs(write(t, "# ignored\nbuild/\n*.log\n"), isScenario), `known.txt:2: "build/" and the other lines name no scenario`)
	for _, text := range []string{"", "# none yet\n", "gone\na.b\n", header + "\ngone\n"} {
		assert.NoError(t, CheckOurs(write(t, text), isScenario), text)
	}
	assert.NoError(t, CheckOurs(filepath.Join(t.TempDir(), "new.txt"), isScenario))
}

func TestUpdatesAtOnceLoseNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "known.txt")
	var want []string
	var updates sync.WaitGroup
	for i := range 16 {
		want = append(want, strconv.Itoa(i))
		updates.Go(func() {
			assert.NoError(t, Update(path, []Entry{{ID: strconv.Itoa(i)}}, func(string) bool { return false }))
		})
	}
	updates.Wait()
	got, err := Read(path)
	require.NoError(t, err)
	assert.ElementsMatch(t, want, got)
}
