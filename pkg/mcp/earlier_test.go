package mcp

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/pkg/skillconfig"
)

// handmade is a server of the earlier protocol, written without the SDK, which
// could neither fail on server/discover nor send an empty cursor.
type handmade struct {
	Discover string            // "die", "hang", or "" to refuse it properly
	Pages    map[string]string // by cursor, with "first" for none: the tools, a colon, the next cursor as JSON
}

const handmadeVariable = "MCPTEST_HANDMADE"

func init() {
	var server handmade
	if json.Unmarshal([]byte(os.Getenv(handmadeVariable)), &server) != nil {
		return
	}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		reply, alive := server.answer(lines.Bytes())
		switch {
		case alive:
			fmt.Print(reply)
		case server.Discover == "hang":
			_, _ = io.Copy(io.Discard, os.Stdin)
		default:
			os.Exit(1)
		}
	}
	os.Exit(0)
}

func (h handmade) answer(line []byte) (reply string, alive bool) {
	var request struct {
		ID     json.RawMessage
		Method string
		Params struct{ Cursor *string }
	}
	_ = json.Unmarshal(line, &request)
	cursor := "first"
	if request.Params.Cursor != nil {
		cursor = *request.Params.Cursor
	}
	answer := `"error":{"code":-32601,"message":"unknown"}`
	switch page, known := h.Pages[cursor]; {
	case request.ID == nil:
		return "", true
	case request.Method == "server/discover" && h.Discover != "":
		return "", false
	case request.Method == "initialize":
		answer = `"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"old","version":"1"}}`
	case request.Method == "tools/list" && known:
		name, next, _ := strings.Cut(page, ":")
		answer = fmt.Sprintf(`"result":{"tools":[{"name":%q,"inputSchema":{"type":"object"}}],"nextCursor" : %s}`, name, next)
	}
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,%s}`+"\n", request.ID, answer), true
}

func (h handmade) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	line, _ := io.ReadAll(req.Body)
	switch reply, alive := h.answer(line); {
	case req.Method != http.MethodPost:
		w.WriteHeader(http.StatusMethodNotAllowed)
	case !alive:
		panic(http.ErrAbortHandler)
	case reply == "":
		w.WriteHeader(http.StatusAccepted)
	default:
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, reply)
	}
}

func (h handmade) serve(t *testing.T, way string) skillconfig.MCPServer {
	t.Helper()
	if way != stdio {
		config, _ := listen(t, way, h)
		return config
	}
	self, err := os.Executable()
	require.NoError(t, err)
	spec, err := json.Marshal(h)
	require.NoError(t, err)
	env := map[string]string{handmadeVariable: string(spec), "GORACE": "atexit_sleep_ms=0"}
	return skillconfig.MCPServer{Name: "shed", Transport: skillconfig.Stdio, Command: self, Env: env}
}

func TestAServerThatDiesOnDiscoverIsDialledTheOldWay(t *testing.T) {
	t.Parallel()
	for _, way := range []string{stdio, streamable} {
		r := newRig(t, 0)
		require.NoError(t, r.connect(t, handmade{"die", map[string]string{"first": "hoe:null"}}.serve(t, way)), way)
		assert.Equal(t, "shed/hoe", r.state(), way)
	}
}

func TestAServerThatHangsOnDiscoverIsDialledTheOldWay(t *testing.T) {
	t.Parallel()
	config := handmade{"hang", map[string]string{"first": "hoe:null"}}.serve(t, stdio)
	// The first try uses up the timeout, which a slow machine may need to be longer.
	var err error
	for timeout := 200 * time.Millisecond; timeout < patience; timeout *= 4 {
		err = newRig(t, timeout).connect(t, config)
		if err == nil {
			break
		}
	}
	assert.NoError(t, err)
}

func TestAnEmptyCursorIsFollowed(t *testing.T) {
	t.Parallel()
	for reason, tc := range map[string]struct {
		pages map[string]string
		want  string
	}{
		"it leads on":               {map[string]string{"first": `axe:""`, "": `hoe:"b"`, "b": "saw:null"}, "shed/axe shed/hoe shed/saw"},
		"it leads to the one page":  {map[string]string{"first": `axe:""`, "": `axe:""`}, "shed/axe"},
		"it leads back to the top":  {map[string]string{"first": `axe:"b"`, "b": `hoe:""`, "": `axe:"b"`}, "shed/axe shed/hoe"},
		"the server cannot read it": {map[string]string{"first": `axe:""`}, "shed/axe"},
		"none was sent":             {map[string]string{"first": "axe:null", "": "hoe:null"}, "shed/axe"},
	} {
		for _, way := range []string{stdio, streamable} {
			r := newRig(t, 0)
			require.NoError(t, r.connect(t, handmade{Pages: tc.pages}.serve(t, way)), reason)
			assert.Equal(t, tc.want, r.state(), "%s, on %s", reason, way)
		}
	}
}

func TestEmptyCursorsAreCountedOnceHoweverTheyArrive(t *testing.T) {
	const sent = `{"nextCursor":""} {"nextCursor":"a","text":"\"nextCursor\":\"\""} {"nextCursor": ""}`
	for _, r := range []io.Reader{strings.NewReader(sent), iotest.OneByteReader(strings.NewReader(sent))} {
		var count atomic.Int64
		got, err := io.ReadAll(&cursorCounter{ReadCloser: io.NopCloser(r), count: &count})
		require.NoError(t, err)
		assert.Equal(t, sent, string(got))
		assert.EqualValues(t, 2, count.Load())
	}
}
