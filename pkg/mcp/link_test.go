package mcp

import (
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/pkg/skillconfig"
)

func TestHeadersStayWithTheirOrigin(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	got := map[string]map[string]bool{"first": {}, "second": {}}
	noting := func(name string, next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			mu.Lock()
			got[name][req.Header.Get("X-Key")] = true
			mu.Unlock()
			next.ServeHTTP(w, req)
		})
	}
	second, _ := listen(t, stateless, noting("second", serve(t, stateless, "hoe").http.Config.Handler))
	first, _ := listen(t, stateless, noting("first", http.RedirectHandler(second.URL, http.StatusTemporaryRedirect)))
	first.Headers = map[string]string{"X-Key": "hunter2"}
	r := newRig(t, 0)
	require.NoError(t, r.connect(t, first))
	r.Close()
	mu.Lock()
	defer mu.Unlock()
	assert.Equal(t, map[string]map[string]bool{"first": {"hunter2": true}, "second": {"": true}}, got)
}

func TestServersThatCannotBeReached(t *testing.T) {
	t.Parallel()
	refusing, _ := listen(t, streamable, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		http.Error(w, "who is "+req.Header.Get("X-Key"), http.StatusUnauthorized)
	}))
	refusing.Headers = map[string]string{"X-Key": "hunter2"}
	hangingUp, _ := listen(t, sse, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	hangingUp.URL += "/hunter2?key=hunter2"
	for want, config := range map[string]skillconfig.MCPServer{
		"Unauthorized":                        refusing,
		"closed the connection":               hangingUp,
		"cannot start skilltck-no-such-thing": {Transport: skillconfig.Stdio, Command: "skilltck-no-such-thing", Args: []string{"hunter2"}},
		"arguments belong under args":         {Transport: skillconfig.Stdio, Command: "skilltck-no-such-thing --stdio"},
		"its url is not a valid address":      {Transport: skillconfig.SSE, URL: "${URL}/hunter2"},
		`unknown transport "pigeon"`:          {Transport: "pigeon"},
	} {
		err := newRig(t, 0).connect(t, config)
		require.Error(t, err)
		assert.Regexp(t, want, err.Error())
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
