//go:build unix

package command_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/command"
)

func Example() {
	client, err := command.New("cat") // it replies with what it was sent
	if err != nil {
		log.Fatal(err)
	}
	resp, _ := client.Complete(context.Background(), judge.Request{System: "<skill>", Prompt: "Why?", MaxTokens: 100, Trial: 2})
	fmt.Println(resp.Text)
	// Output: {"version":1,"model":"","system":"<skill>","prompt":"Why?","max_tokens":100}
}

func shell(ctx context.Context, t *testing.T, script string) (judge.Response, error) {
	t.Helper()
	client, err := command.New("sh", "-c", script)
	require.NoError(t, err)
	return client.Complete(ctx, judge.Request{Prompt: strings.Repeat("unread ", 1<<15)})
}

func TestOutputIsDecodedAndHoldsNoKey(t *testing.T) {
	t.Setenv("SOME_API_KEY", "not-a-real-key")
	resp, err := shell(t.Context(), t, `printf '\357\273\277a %s\r\n' "$SOME_API_KEY"`)
	require.NoError(t, err)
	assert.Equal(t, "a [redacted]", resp.Text)
}

func TestFailures(t *testing.T) {
	t.Setenv("SOME_API_KEY", "not-a-real-key")
	for script, want := range map[string]string{
		`echo fine; echo "bad $SOME_API_KEY" >&2; exit 3`: "sh: exit status 3: bad [redacted]",
		"exit 1": "sh: exit status 1: it gave no reason",
		"yes":    "sh wrote more than 8 MiB",
	} {
		_, err := shell(t.Context(), t, script)
		assert.EqualError(t, err, want)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err := shell(ctx, t, "sleep 1000 & wait")
	assert.ErrorIs(t, err, context.DeadlineExceeded)
}

// standIn makes a script the only program on PATH.
func standIn(t *testing.T, name, text string) {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o777))
	t.Setenv("PATH", dir)
}

func TestAProgramThatCannotStart(t *testing.T) {
	standIn(t, "broken", "no interpreter line")
	client, err := command.New("broken")
	require.NoError(t, err)
	_, err = client.Complete(t.Context(), judge.Request{})
	assert.ErrorAs(t, err, new(*judge.FatalError))
	_, err = command.New("gone")
	assert.ErrorContains(t, err, "cannot run gone")
	_, err = command.Codex()
	assert.ErrorContains(t, err, "cannot run codex")
}

// reporter prints its folder and what is in it, its arguments, the system
// prompt's file and its input, and leaves a file behind.
const reporter = `#!/bin/sh
echo "$PWD"; echo * .[!.]*; : > litter
for arg; do
  case $arg in *system.txt*) file=/${arg#*/}; file=${file%\"}; arg=FILE;; esac
  printf '[%s]' "$arg"
done
echo; /bin/cat "$file"; echo; /bin/cat
`

func TestPresetsRunCleanInAFreshFolder(t *testing.T) {
	for name, preset := range map[string]struct {
		connect func() (judge.Client, error)
		flags   []string
	}{
		"claude": {command.Claude, []string{"[-p]", "[--system-prompt-file][FILE]", "[--tools][]", "[--disable-slash-commands]", "[--setting-sources][]", "[--strict-mcp-config]"}},
		"codex":  {command.Codex, []string{"[exec]", "[-c][FILE]", "[--sandbox][read-only]", "[skills.include_instructions=false]", "[features.shell_tool=false]", "[-]"}},
	} {
		standIn(t, name, reporter)
		t.Setenv("CODEX_HOME", t.TempDir())
		client, err := preset.connect()
		require.NoError(t, err)
		var arms [2][]string
		for i, system := range []string{"", "A skill."} {
			resp, err := client.Complete(t.Context(), judge.Request{Model: "small", System: system, Prompt: "--help $(me)"})
			require.NoError(t, err)
			arms[i] = strings.SplitN(resp.Text, "\n", 4)
			assert.NoDirExists(t, arms[i][0])
			assert.Equal(t, "* .[!.]*", arms[i][1], "the folder is empty")
		}
		for _, flag := range append(preset.flags, "[--model][small]") {
			assert.Contains(t, arms[0][2], flag)
		}
		assert.Equal(t, arms[0][2], arms[1][2])
		assert.Equal(t, "You are a helpful assistant.\n--help $(me)", arms[0][3])
		assert.Equal(t, "A skill.\n\n"+arms[0][3], arms[1][3])
	}
}

func TestAPresetThatIsNotSetUpStopsTheRun(t *testing.T) {
	standIn(t, "claude", "#!/bin/sh\necho 'Not logged in'; exit 1")
	client, err := command.Claude()
	require.NoError(t, err)
	for _, temp := range []string{t.TempDir(), filepath.Join(t.TempDir(), "gone")} {
		t.Setenv("TMPDIR", temp)
		_, err = client.Complete(t.Context(), judge.Request{})
		assert.ErrorAs(t, err, new(*judge.FatalError))
	}
}
