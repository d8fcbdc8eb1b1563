//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMain(m *testing.M) {
	if os.Getenv("BE_SKILLTCK") != "" {
		main()
	}
	os.Exit(m.Run())
}

func TestStartUpRunsNoOtherProgramAndKeepsPath(t *testing.T) {
	dir := t.TempDir()
	for _, program := range []string{"go", "adapter"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, program), []byte("#!/bin/sh\n: >\"$0.ran\"\n"), 0o755))
	}
	cmd := exec.Command(os.Args[0], "certify", "--", "adapter")
	cmd.Env = []string{"BE_SKILLTCK=1", "PATH=" + dir}
	out, _ := cmd.CombinedOutput()
	assert.Contains(t, string(out), "ended without an answer")
	assert.FileExists(t, filepath.Join(dir, "adapter.ran"))
	assert.NoFileExists(t, filepath.Join(dir, "go.ran"))
}
