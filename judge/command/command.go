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
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/proc"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/internal/secret"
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

var keyArgument = lazy.Regexp(`(?i)(\bBearer |[-_](?:key|token)(?:[= ]|: ))[^\s'"]{8,}|\bsk-[\w-]{16,}`)

// Redact makes a command line fit to show: it takes out the environment's keys,
// and whatever is written as one.
func Redact(line string) string {
	return keyArgument().ReplaceAllString(redact(line), "${1}[redacted]")
}

// redact goes by the environment alone, since an answer may show a sample key.
func redact(text string) string { return secret.Redact(text, secret.In(os.Environ())...) }

// find gives a path that holds in any folder.
func find(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("cannot run %s: %w", name, errors.Unwrap(err))
	}
	return filepath.Abs(path)
}

func run(ctx context.Context, dir, input, path string, args ...string) (judge.Response, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	name := filepath.Base(path)
	stdout := limitedBuffer{overflow: func() { cancel(fmt.Errorf("%s wrote more than %s", name, textfile.Size(maxOutput))) }}
	var stderr proc.Tail
	cmd := proc.Command(ctx, path, args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = dir, strings.NewReader(input), &stdout, &stderr
	err := cmd.Run()
	proc.Kill(cmd)
	text := redact(stdout.text.String())
	if decoded, _, err := textfile.Decode([]byte(text)); err == nil {
		text = string(decoded)
	}
	switch {
	case ctx.Err() != nil:
		return judge.Response{}, context.Cause(ctx)
	case cmd.Process == nil:
		return judge.Response{}, &judge.FatalError{Err: fmt.Errorf("cannot run %s: %w", name, err)}
	case !cmd.ProcessState.Success():
		said := cmp.Or(strings.TrimSpace(redact(stderr.String())), strings.TrimSpace(text), "it gave no reason")
		return judge.Response{}, fmt.Errorf("%s: %w: %s", name, err, lastLines(said))
	}
	return judge.Response{Text: strings.TrimRight(text, "\r\n"), Stop: judge.StopEnd}, nil
}

func lastLines(text string) string {
	lines := strings.Split(text, "\n")
	return plain.Cut(strings.Join(lines[max(len(lines)-3, 0):], " "), 500)
}

type limitedBuffer struct {
	text     strings.Builder
	overflow func()
}

func (b *limitedBuffer) Write(p []byte) (int, error) {
	if b.text.Len()+len(p) > maxOutput {
		b.overflow()
		return len(p), nil
	}
	return b.text.Write(p)
}
