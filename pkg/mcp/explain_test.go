package mcp

import (
	"io"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/base/proc"
)

func TestCleanLeavesOnlyTheHostOfAURL(t *testing.T) {
	got := new(link).clean(`Post "https://me:hunter2@example.com:8443/hunter2?key=hunter2": refused by HTTP://example.com?hunter2 too`)
	assert.Equal(t, `Post "https://example.com:8443": refused by HTTP://example.com too`, got)
}

func TestALogLineInMidSessionIsNamed(t *testing.T) {
	_, discard := io.Pipe()
	stream := io.NopCloser(strings.NewReader(`{"jsonrpc":"2.0","method":"a"}` + "\nserving\n"))
	conn, err := (&sdk.IOTransport{Reader: stream, Writer: discard}).Connect(t.Context())
	require.NoError(t, err)
	defer conn.Close()
	_, err = conn.Read(t.Context())
	require.NoError(t, err)
	_, err = conn.Read(t.Context())
	assert.Contains(t, (&link{child: new(proc.Child)}).cause(err), "logs belong on stderr")
}
