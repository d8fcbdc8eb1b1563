package agent

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"github.com/skilltck/conformance/internal/base/lazy"
)

// plainPrompt matches a prompt that no agent, settings file or command line can take for anything but text.
var plainPrompt = lazy.Regexp(`^[A-Za-z][A-Za-z0-9,.?]* [A-Za-z0-9 ,.?-]+$`)

// asText keeps an agent from interpreting a prompt. Agents attach a file for
// @path, load a skill for $name, and run a command for /name or !line, each with
// its own rules and none with an escape. So the agent is given a stand-in, and
// the real prompt takes its place in each request, before the gateway sees it.
func asText(prompt string, gateway http.Handler) (string, http.Handler) {
	if len(prompt) < 1000 && plainPrompt().MatchString(prompt) {
		return prompt, gateway
	}
	// It has two words, since an agent may take one for a subcommand.
	standIn := fmt.Sprintf("Prompt %.12x", sha256.Sum256([]byte(prompt)))
	quoted, _ := json.Marshal(prompt) // any string can be written
	return standIn, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		const most = 64 << 20 // twice what a gateway takes, so that it is the one to refuse
		body, err := io.ReadAll(io.LimitReader(r.Body, most))
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		// An agent's command can send any request, and must not be able to blow one up.
		body = bytes.Replace(body, []byte(standIn), quoted[1:len(quoted)-1], max(most/len(quoted), 1))
		r = r.Clone(r.Context())
		r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
		r.Header.Del("Content-Length")
		gateway.ServeHTTP(w, r)
	})
}
