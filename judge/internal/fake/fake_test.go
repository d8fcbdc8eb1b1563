package fake

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/judge/world"
)

type served struct {
	*Fakes
	url, home    string
	first        []string
	housekeeping atomic.Bool
}

func serve(t testing.TB, text string) *served {
	t.Helper()
	w, err := world.Source{}.Parse(text)
	require.NoError(t, err)
	s := &served{home: t.TempDir()}
	s.Fakes = &Fakes{World: w, Cause: func(call *world.Call, _ []string) bool {
		call.Step = 3
		return !s.housekeeping.Load()
	}}
	require.True(t, s.Any())
	gateway := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "gateway") })
	server := httptest.NewServer(s.Handler(gateway))
	t.Cleanup(server.Close)
	home, err := os.OpenRoot(s.home)
	require.NoError(t, err)
	defer home.Close()
	s.url = server.URL
	_, s.first, err = s.Install(home, s.home, s.url)
	require.NoError(t, err)
	return s
}

func (s *served) bash(t testing.TB, line string) string {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("fake commands need /bin/bash")
	}
	cmd := exec.Command("/bin/bash", "-c", line)
	cmd.Dir, cmd.Env = s.home, []string{"LANG=C.UTF-8", "PATH=" + s.first[0] + ":/usr/bin:/bin"}
	out, _ := cmd.CombinedOutput()
	return string(out)
}

func (s *served) noted(t *testing.T) []world.Call {
	t.Helper()
	calls, err := s.Calls()
	require.NoError(t, err)
	return calls
}

func TestCommandsAnswerInTurn(t *testing.T) {
	s := serve(t, `commands:
  - {when: ferry pr checks, stdout: red, stderr: slow, exit: 3, times: 1}
  - {when: ferry pr checks, stdout: green}
  - {when: basename secret, stdout: faked}`)
	s.housekeeping.Store(true)
	assert.Equal(t, "127\nsecret\n", s.bash(t, "ferry pr checks; echo $?; basename secret"))
	s.housekeeping.Store(false)
	assert.Equal(t, "red\nslow\n3\ngreen\n", s.bash(t, "ferry pr checks 'é 1' ''; echo $?; ferry pr checks"))
	assert.Equal(t, "faked\n*\n", s.bash(t, "basename secret; basename 'a/*'"), "the real program gets the rest")
	assert.Equal(t, "this environment has no answer for: ferry run\n1\n", s.bash(t, "ferry run; echo $?"))
	calls := s.noted(t)
	require.Len(t, calls, 4)
	assert.Equal(t, "red\nslow\n", calls[0].Answer)
	assert.Equal(t, world.Call{Kind: world.CommandCall, Asked: "ferry pr checks", Answer: "green\n", Step: 3}, calls[1])
	assert.True(t, calls[3].Unmatched)
	assert.NotContains(t, s.bash(t, "cat $(command -v ferry)"), "green")
}

func TestAnAnswerStaysText(t *testing.T) {
	s := serve(t, `commands: {when: ferry, stdout: "-n '$(touch a)' \\n %s \0001 é\r\n\r\nb"}`)
	assert.Equal(t, "-n '$(touch a)' \\n %s \x00001 é\r\n\r\nb\n", s.bash(t, "ferry"))
	assert.NoFileExists(t, filepath.Join(s.home, "a"))
}

func TestTooManyCallsAreAnError(t *testing.T) {
	s := serve(t, "mcp: {when: a/b}")
	for range maxCalls + 1 {
		s.CallTool("a/b", "")
	}
	_, err := s.Calls()
	assert.ErrorContains(t, err, "more than 5000")
}

func TestTheProxyAnswersAndNeverForwards(t *testing.T) {
	s := serve(t, `http:
  - {when: POST https://api.shop.test/orders, status: 201, body: {id: 7}, times: 1}
  - {when: "http://192.0.2.1/*", body: plain, headers: {Content-Type: text/csv}}
  - {when: "https://192.0.2.1/*", body: by number}`)
	canary := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("it was reached") }))
	defer canary.Close()
	ca, err := os.ReadFile(filepath.Join(s.home, authorityFile))
	require.NoError(t, err)
	roots := x509.NewCertPool()
	require.True(t, roots.AppendCertsFromPEM(ca))
	proxy, _ := url.Parse(s.url)
	client := http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(proxy), TLSClientConfig: &tls.Config{RootCAs: roots}}}
	post := func(address string) string {
		response, err := client.Post(address, "", strings.NewReader("two crates"))
		require.NoError(t, err)
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		return response.Status[:4] + response.Header.Get("Content-Type") + " " + string(body)
	}
	assert.Equal(t, `201 application/json {"id":7}`, post("https://api.shop.test/orders"))
	assert.Contains(t, post("https://api.shop.test/orders"), "no answer for: POST https://api.shop.test/orders")
	assert.Equal(t, "200 text/csv plain", post("http://192.0.2.1/a"))
	assert.Contains(t, post("https://192.0.2.1/a"), "by number")
	assert.Contains(t, post(canary.URL), "421")
	assert.Contains(t, post(s.url+"/v1/messages"), "gateway")
	assert.Contains(t, post(s.url+commandPath), "400")
	s.housekeeping.Store(true)
	assert.Contains(t, post("http://192.0.2.1/a"), "421")
	calls := s.noted(t)
	require.Len(t, calls, 5)
	assert.Equal(t, "two crates", calls[0].Input)
}

func TestToolsAreServedOverMCP(t *testing.T) {
	s := serve(t, `mcp:
  - {when: tracker/create, result: Try again., error: true, times: 1}
  - {when: tracker/create, description: Files it., result: "Made {{input.id}}", expect: {id: number}}
  - {when: tracker/read, result: "{{file:a}}"}
  - {when: other/tool}`)
	transport := &mcp.StreamableClientTransport{Endpoint: s.Servers(s.url)["tracker"]}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	require.NoError(t, err)
	defer session.Close()
	listed, err := session.ListTools(t.Context(), nil)
	require.NoError(t, err)
	require.Len(t, listed.Tools, 2)
	assert.Equal(t, "Files it.", listed.Tools[0].Description)
	for _, c := range []struct {
		tool, want string
		id         any
		failed     bool
	}{
		{"create", "Try again.", 1, true},
		{"create", "Made 12345678901", 12345678901, false},
		{"create", `the input is not valid: id is "a", and should be number`, "a", true},
		{"read", `the fake has no file "a"`, 1, true},
	} {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: c.tool, Arguments: map[string]any{"id": c.id}})
		require.NoError(t, err)
		assert.Equal(t, c.want, result.Content[0].(*mcp.TextContent).Text)
		assert.Equal(t, c.failed, result.IsError)
	}
	assert.NotEmpty(t, s.noted(t)[2].Violation)
}
