// Package command makes a [judge.Client] of any program, and has presets for
// two agent CLIs.
//
// The program of [New] is started once for each call, in the current folder.
// It reads one JSON object on stdin and writes the reply's text to stdout:
//
//	{"version":1,"model":"","system":"…","prompt":"…","schema":{…},"max_tokens":8192}
//
// "schema" is there only in a call to a judge. An exit code other than 0 is an
// error, shown with the end of stderr. When a call's context ends, the program
// and all that it started are killed. The values of variables whose names end
// in API_KEY or _TOKEN are taken out of its output, but for plain words and
// values that the prompt holds too.
package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/proc"
	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/internal/base/redact"
	"github.com/skilltck/conformance/internal/base/scratch"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/llm"
)

const maxOutput = 8 << 20

// New returns a client that runs a program with these arguments, and no shell.
func New(name string, args ...string) (judge.Client, error) {
	path, err := find(name)
	if err != nil {
		return nil, err
	}
	return judge.ClientFunc(func(ctx context.Context, req judge.Request) (judge.Response, error) {
		input := rawjson.Of(struct {
			Version int `json:"version"`
			judge.Request
		}{1, req})
		return complete(ctx, exec.Command(path, args...), string(input)+"\n", req, output.plain)
	}), nil
}

// find gives a path that holds in any folder.
func find(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("cannot run %s: %w", name, errors.Unwrap(err))
	}
	return filepath.Abs(path)
}

// output is what a program left behind. It may hold keys.
type output struct {
	stdout, stderr string
	state          *os.ProcessState
}

// run fails if the program did not run to its own end, whatever its exit code.
func run(ctx context.Context, cmd *exec.Cmd, input string) (output, error) {
	name := filepath.Base(cmd.Path)
	cmd.Stdin = strings.NewReader(input)
	result, err := proc.Run(ctx, cmd, maxOutput)
	switch {
	case errors.Is(err, proc.ErrTooMuch):
		return output{}, fmt.Errorf("%s wrote more than %s", name, textfile.Size(maxOutput))
	case ctx.Err() != nil:
		return output{}, context.Cause(ctx)
	case err != nil:
		return output{}, &judge.FatalError{Err: fmt.Errorf("cannot run %s: %w", name, err)}
	}
	if decoded, _, err := textfile.Decode(result.Stdout); err == nil {
		result.Stdout = decoded
	}
	return output{string(result.Stdout), result.Stderr, result.State}, nil
}

// answer is what was read from an output.
type answer struct {
	text    string
	usage   llm.Usage
	failure string // why there is no whole answer, if the output says so
}

func (o output) plain() answer { return answer{text: strings.TrimRight(o.stdout, "\r\n")} }

// complete runs a program, and returns the answer that read finds if it succeeded, with no key in it.
func complete(
	ctx context.Context, cmd *exec.Cmd, input string, req judge.Request, read func(output) answer,
) (judge.Response, error) {
	out, err := run(ctx, cmd, input)
	if err != nil {
		return judge.Response{}, err
	}
	a, keys := read(out), redact.Environment()
	if a.failure == "" && out.state.Success() {
		text, err := redact.Reply(req.Redact, keys, a.text, req.Prompt)
		return judge.Response{Text: text, Stop: llm.StopEnd, Usage: a.usage}, err
	}
	said := cmp.Or(a.failure, strings.TrimSpace(out.stderr), strings.TrimSpace(a.text), "it gave no reason")
	lines := strings.Split(keys.Hide(said), "\n")
	err = errors.New(plain.Cut(strings.Join(lines[max(len(lines)-3, 0):], " "), 500))
	if !out.state.Success() {
		err = fmt.Errorf("%w: %w", &exec.ExitError{ProcessState: out.state}, err)
	}
	return judge.Response{Usage: a.usage}, fmt.Errorf("%s: %w", filepath.Base(cmd.Path), err)
}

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
