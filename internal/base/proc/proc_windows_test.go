package proc

import (
	"io"
	"net"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// generation returns the command of a process in a family of three.
func generation(t *testing.T, role string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.Command(self, "-test.run=^TestFamilyMember$")
	cmd.Env = append(os.Environ(), "FAMILY_ROLE="+role)
	return cmd
}

// TestFamilyMember is the other processes of the next test. The grandchild holds a
// connection for as long as it lives, and the others wait for their children.
func TestFamilyMember(t *testing.T) {
	switch os.Getenv("FAMILY_ROLE") {
	case "parent":
		child, err := Start(t.Context(), generation(t, "child"))
		require.NoError(t, err)
		child.State(time.Minute)
	case "child":
		require.NoError(t, generation(t, "grandchild").Run())
	case "grandchild":
		conn, err := net.Dial("tcp", os.Getenv("FAMILY_ADDRESS"))
		require.NoError(t, err)
		_, _ = io.Copy(io.Discard, conn)
	}
}

func TestTheJobObjectEndsAGrandchild(t *testing.T) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	defer listener.Close()
	t.Setenv("FAMILY_ADDRESS", listener.Addr().String())
	survives := func(end func(), patience time.Duration) bool {
		require.NoError(t, listener.SetDeadline(time.Now().Add(time.Minute)))
		conn, err := listener.Accept()
		require.NoError(t, err)
		defer conn.Close()
		end()
		require.NoError(t, conn.SetDeadline(time.Now().Add(patience)))
		_, err = conn.Read(make([]byte, 1))
		return os.IsTimeout(err)
	}
	startBare := func(role string) (kill func()) {
		cmd := generation(t, role)
		require.NoError(t, cmd.Start())
		return func() {
			require.NoError(t, cmd.Process.Kill())
			_ = cmd.Wait()
		}
	}

	assert.True(t, survives(startBare("child"), time.Second), "with no Job Object")
	child, err := Start(t.Context(), generation(t, "child"))
	require.NoError(t, err)
	assert.False(t, survives(func() { child.Stop(0) }, 30*time.Second), "when the child is stopped")
	assert.False(t, survives(startBare("parent"), 30*time.Second), "when the program that started the child is killed")
}
