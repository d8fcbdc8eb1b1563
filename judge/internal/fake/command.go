package fake

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/skilltck/conformance/internal/base/proc"
	"github.com/skilltck/conformance/judge/internal/shell"
	"github.com/skilltck/conformance/judge/world"
)

const (
	commandPath = "/world/command"
	programDir  = ".local/opt/bin" // below HOME
)

// script stands in for a program. It sends the path of the real one, if there is
// one, and its own command line, and runs what it is sent back. It uses only what
// is built into Bash 3.2, so it starts nothing that would count as the model's.
const script = `#!/bin/bash -p
ask() {
  local LC_ALL=C IFS=: size=0 word
  set -f
  for word in $PATH; do
    [[ -f $word/$1 && -x $word/$1 && ! $word/$1 -ef $0 ]] && _real=$word/$1 && break
  done
  for word in "$_real" "$@"; do size=$((size + ${#word} + 1)); done
  {
    printf 'POST ` + commandPath + ` HTTP/1.0\r\nContent-Length: %d\r\n\r\n' "$size" >&9
    printf '%s\0' "$_real" "$@" >&9
    IFS= read -r -d '' _reply <&9
  } 9<>/dev/tcp/{address}
}
_real= _reply=
ask {name} "$@"
[[ $_reply == HTTP/1.?\ 200* ]] || exit 126
eval "${_reply#*$'\r\n\r\n'}"
`

func (f *Fakes) serveCommand(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxInput))
	words := strings.Split(strings.TrimSuffix(string(body), "\x00"), "\x00")
	if err != nil || len(words) < 2 {
		http.Error(w, "this is no command line", http.StatusBadRequest)
		return
	}
	_, _ = io.WriteString(w, f.command(words[1:], words[0] != "")) // the program may have been killed
}

// command returns the Bash with which a stand-in ends.
func (f *Fakes) command(args []string, installed bool) string {
	call := world.Call{Kind: world.CommandCall, Asked: proc.Join(args...)}
	byModel := sync.OnceValue(func() bool { return f.Cause(&call, args) })
	for i, fake := range f.World.Commands {
		want, err := fake.Words()
		if err == nil && shell.Command(args).Has(want) && byModel() && f.take(call.Kind, i, fake.Times) {
			call.Answer, call.Code = line(fake.Stdout)+line(fake.Stderr), fake.Exit
			f.note(call)
			return ending(line(fake.Stdout), line(fake.Stderr), fake.Exit)
		}
	}
	if installed {
		return `exec "$_real" "$@"`
	}
	if !byModel() {
		return ending("", "", 127)
	}
	call.Answer, call.Code, call.Unmatched = noAnswer(call.Asked), 1, true
	f.note(call)
	return ending("", call.Answer, call.Code)
}

// line ends a text with a newline, as programs do.
func line(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}

var forPrintf = strings.NewReplacer(`\`, `\\`, "\x00", `\0000`, `'`, `\0047`)

func ending(stdout, stderr string, code int) string {
	stdout, stderr = forPrintf.Replace(stdout), forPrintf.Replace(stderr)
	return fmt.Sprintf("printf %%b '%s'; printf %%b '%s' >&2; exit %d", stdout, stderr, code)
}
