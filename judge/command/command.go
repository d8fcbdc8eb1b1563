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
// in API_KEY or _TOKEN are taken out of its output.
package command

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/proc"
	"github.com/skilltck/conformance/internal/base/redact"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge"
)

const maxOutput = 8 << 20

// New returns a client that runs a program with these arguments, and no shell.
func New(name string, args ...string) (judge.Client, error) {
	path, err := find(name)
	if err != nil {
		return nil, err
	}
	return judge.ClientFunc(func(ctx context.Context, req judge.Request) (judge.Response, error) {
		var input bytes.Buffer
		encoder := json.NewEncoder(&input)
		encoder.SetEscapeHTML(false)
		err := encoder.Encode(struct {
			Version int `json:"version"`
			judge.Request
		}{1, req})
		if err != nil {
			return judge.Response{}, err
		}
		return run(ctx, "", input.String(), path, args...)
	}), nil
}

// Redact makes a command line fit to show: it takes out the environment's keys,
// and whatever is written as one.
func Redact(line string) string { return redact.CommandLine(line) }

// find gives a path that holds in any folder.
func find(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("cannot run %s: %w", name, errors.Unwrap(err))
	}
	return filepath.Abs(path)
}

func run(ctx context.Context, dir, input, path string, args ...string) (judge.Response, error) {
	name, keys := filepath.Base(path), redact.Environment()
	cmd := exec.Command(path, args...)
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(input)
	result, err := proc.Run(ctx, cmd, maxOutput)
	text := keys.Hide(string(result.Stdout))
	if decoded, _, err := textfile.Decode([]byte(text)); err == nil {
		text = string(decoded)
	}
	switch {
	case errors.Is(err, proc.ErrTooMuch):
		return judge.Response{}, fmt.Errorf("%s wrote more than %s", name, textfile.Size(maxOutput))
	case ctx.Err() != nil:
		return judge.Response{}, context.Cause(ctx)
	case err != nil:
		return judge.Response{}, &judge.FatalError{Err: fmt.Errorf("cannot run %s: %w", name, err)}
	case !result.State.Success():
		said := cmp.Or(strings.TrimSpace(keys.Hide(result.Stderr)), strings.TrimSpace(text), "it gave no reason")
		lines := strings.Split(said, "\n")
		said = plain.Cut(strings.Join(lines[max(len(lines)-3, 0):], " "), 500)
		return judge.Response{}, fmt.Errorf("%s: %w: %s", name, &exec.ExitError{ProcessState: result.State}, said)
	}
	return judge.Response{Text: strings.TrimRight(text, "\r\n"), Stop: judge.StopEnd}, nil
}
