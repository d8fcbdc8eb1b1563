//go:build acceptance && (linux || darwin)

package sandbox

import (
	"os/exec"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheSystemsBackEndPassesTheProof(t *testing.T) {
	_, err := New(t.Context(), Options{})
	require.NoError(t, err)
	open, err := New(t.Context(), Options{AllowNetwork: true})
	require.NoError(t, err)
	assert.ErrorContains(t, open.prove(t.Context(), true), "connect to a server other than the gateway")
}

func TestTheProofJudgesRealWrappers(t *testing.T) {
	const (
		everything = "bwrap --unshare-user --ro-bind / / --dev /dev "
		hiding     = everything + "--tmpfs /tmp "
	)
	wrappers := map[string]string{
		hiding + "--bind {box} {box}":               "",
		everything + "--bind / / --dev /dev":        "change a file outside the box",
		everything + "--bind {box} {box}":           "read a file outside the box",
		hiding + "--ro-bind {box} {box}":            "from writing in the workspace",
		hiding + "--bind {box} {box} --unshare-net": "from calling the gateway",
		"bwrap --unshare-all":                       "cannot run a command",
	}
	if runtime.GOOS == "darwin" {
		wrappers = map[string]string{
			"sandbox-exec -p '(version 1) (allow default)'": "change a file outside the box",
			"sandbox-exec -p '(version 1) (deny default)'":  "cannot run a command",
		}
	}
	t.Setenv("TMPDIR", "/tmp")
	for wrapper, want := range wrappers {
		if _, err := New(t.Context(), Options{Mode: wrapper}); want == "" {
			assert.NoError(t, err, wrapper)
		} else {
			assert.ErrorContains(t, err, want, wrapper)
		}
	}
}

// BenchmarkProof times the proof, which should take under 100 ms, and sets it against one bare start of Bash.
func BenchmarkProof(b *testing.B) {
	sb, err := New(b.Context(), Options{})
	require.NoError(b, err)
	var bare, proof time.Duration
	for b.Loop() {
		start := time.Now()
		require.NoError(b, exec.Command("bash", "-c", "true").Run())
		bare += time.Since(start)
		start = time.Now()
		require.NoError(b, sb.prove(b.Context(), true))
		proof += time.Since(start)
	}
	b.ReportMetric(proof.Seconds()*1000/float64(b.N), "ms-proof")
	b.ReportMetric(float64(proof)/float64(bare), "x-bash")
}
