package command

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/scratch"
	"github.com/skilltck/conformance/judge"
)

// neutralSystem ends every system prompt. Given an empty one, a CLI would use
// its own, and the arms would differ in more than the skill.
const neutralSystem = "You are a helpful assistant."

// setupFault matches the CLIs' complaints that every call would meet.
var setupFault = lazy.Regexp(`(?i)not logged in|/login|invalid api key|failed to authenticate|401 unauthorized|authentication_error|` +
	`missing environment variable|unknown option|unexpected argument|unknown configuration field|error loading config|` +
	`issue with the selected model|model_not_found|model is not supported|` +
	`credit balance|quota exceeded|insufficient_quota|(usage|spend) limit|hit your .{0,20}limit`)

// call is one run of an agent CLI.
type call struct {
	*exec.Cmd
	temp       string // a folder that lasts as long as the call
	systemFile string
	prompt     string
}

// preset makes a client of a CLI. The prompt goes on stdin and the system prompt
// in a file, so that neither is read as a flag or meets the system's limit on
// arguments. Read finds the answer in the JSON that the CLI prints.
func preset(name string, prepare func(context.Context, *call) error, read func(output) answer) (judge.Client, error) {
	path, err := find(name)
	if err != nil {
		return nil, err
	}
	return judge.ClientFunc(func(ctx context.Context, req judge.Request) (judge.Response, error) {
		temp, remove, err := scratch.Dir("skilltck-")
		if err != nil {
			return judge.Response{}, &judge.FatalError{Err: err}
		}
		defer remove()
		c := &call{Cmd: exec.Command(path), temp: temp, systemFile: filepath.Join(temp, "system.txt"), prompt: req.Prompt}
		c.Dir = filepath.Join(temp, "work")
		c.Env = c.Environ()
		system := strings.TrimPrefix(req.System+"\n\n"+neutralSystem, "\n\n")
		err = errors.Join(os.Mkdir(c.Dir, 0o700), os.WriteFile(c.systemFile, []byte(system), 0o600))
		if err == nil {
			err = prepare(ctx, c)
		}
		if err != nil {
			return judge.Response{}, &judge.FatalError{Err: err}
		}
		if req.Model != "" {
			c.Args = append(c.Args, "--model", req.Model)
		}
		resp, err := complete(ctx, c.Cmd, c.prompt, req, read)
		if err != nil && setupFault().MatchString(err.Error()) {
			err = &judge.FatalError{Err: err}
		}
		return resp, err
	}), nil
}
