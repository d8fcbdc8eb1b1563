//go:build acceptance

package acceptance

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/skilltck/conformance/internal/base/yamldoc"
)

// actionJob plays GitHub's runner for the steps of action.yml that are scripts.
// Its uses share one temporary folder, so only the first builds the binary.
type actionJob struct {
	t               *testing.T
	temp, workspace string
}

// actionUse is what one use of the action left behind.
type actionUse struct {
	result
	annotations []string
	summary     string // as HTML
	outputs     map[string]string
}

func (j actionJob) use(inputs map[string]string) (u actionUse) {
	t, files := j.t, j.t.TempDir()
	read := func(path string) string {
		data, _ := os.ReadFile(path)
		return string(data)
	}
	action, faults := yamldoc.Parse(read(repo(t, "action.yml")))
	require.Empty(t, faults)
	values := map[string]string{}
	for _, input := range action.Get("inputs").Pairs {
		value, given := inputs[input.Key.Text]
		if !given {
			value = input.Value.Get("default").Text
		}
		values["${{ inputs."+input.Key.Text+" }}"] = value
	}
	for i, step := range action.Get("runs").Get("steps").Items {
		if step.Get("run") == nil || u.code != 0 {
			continue
		}
		output := filepath.Join(files, strconv.Itoa(i))
		command := []string{
			"GITHUB_ACTION_PATH=" + repo(t, "."), "RUNNER_TEMP=" + j.temp, "GITHUB_OUTPUT=" + output,
			"GITHUB_PATH=" + files + "/path", "GITHUB_STEP_SUMMARY=" + files + "/summary",
			"PATH=" + strings.ReplaceAll(read(files+"/path"), "\n", ":") + os.Getenv("PATH"),
		}
		if env := step.Get("env"); env != nil {
			for _, variable := range env.Pairs {
				require.Contains(t, values, variable.Value.Text)
				command = append(command, variable.Key.Text+"="+values[variable.Value.Text])
			}
		}
		u.result = run(t, j.workspace, "env", append(command, "bash", "-eo", "pipefail", "-c", step.Get("run").Text)...)
		for line := range strings.Lines(read(output)) {
			name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
			values["${{ steps."+step.Get("id").Text+".outputs."+name+" }}"] = value
		}
	}
	require.Len(t, values["${{ steps.source.outputs.digest }}"], 40, u.stderr)
	u.outputs = map[string]string{}
	for _, output := range action.Get("outputs").Pairs {
		u.outputs[output.Key.Text] = values[output.Value.Get("value").Text]
	}
	var page bytes.Buffer
	markdown := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	require.NoError(t, markdown.Convert([]byte(read(files+"/summary")), &page))
	u.summary, u.annotations = page.String(), workflowCommands(u.stdout)
	return u
}

// workflowCommands returns the lines of a log that the runner would act on.
func workflowCommands(log string) []string {
	if m := regexp.MustCompile(`(?m)^::stop-commands::(\w+)$`).FindStringSubmatch(log); m != nil {
		_, log, _ = strings.Cut(log, "\n::"+m[1]+"::\n")
	}
	return regexp.MustCompile(`(?m)^\s*::.*$`).FindAllString(log, -1)
}

func TestTheAction(t *testing.T) {
	t.Parallel()
	job := actionJob{t, t.TempDir(), t.TempDir()}
	writeFilesIn(t, job.workspace, map[string]string{
		"my skills/a,b/SKILL.md": "---\nname: a\ndescription: Sorts seeds.\n\"<img src=x> | [a](b) 100%\\n::error::forged\": 1\n---\nBody.\n",
	})
	succeed(t, repo(t, "."), "cp", "-R", "examples/behaviour", "examples/skills", job.workspace)

	clean := job.use(map[string]string{"working-directory": "behaviour"})
	require.Zero(t, clean.code, clean.stdout+clean.stderr)
	assert.Contains(t, clean.summary, "skilltck doctor: passed")
	assert.Contains(t, clean.summary, "<td>ferry-cli</td>")

	doctor := job.use(map[string]string{"args": "--ignore body-length\n'a,b'", "working-directory": "./my skills"})
	assert.Equal(t, []any{1, "1"}, []any{doctor.code, doctor.outputs["exit-code"]})
	assert.FileExists(t, doctor.outputs["report"])
	require.Len(t, doctor.annotations, 2)
	assert.Contains(t, doctor.annotations[0], "::error file=my skills/a%2Cb/SKILL.md,line=2,col=7,title=name-folder::the name")
	assert.Contains(t, doctor.annotations[1], "100%25")
	assert.Contains(t, doctor.summary, "&lt;img src=x&gt; | [a](b)")

	certify := job.use(map[string]string{"command": "certify", "args": "--profile package -- skilltck adapter"})
	assert.Zero(t, certify.code, certify.stdout)
	assert.Empty(t, certify.annotations)
	assert.Regexp(t, `(?s)<td>package</td>.*<td>conformant</td>`, certify.summary)

	// The adapter answers its first request, and dies on the next.
	dying := job.use(map[string]string{"command": "certify", "args": `--id loading.minimal -- sh -c "head -n 1 | skilltck adapter"`})
	assert.NotZero(t, dying.code)
	assert.Contains(t, strings.Join(dying.annotations, "\n"), "::error title=loading.minimal::", dying.stdout)

	example := job.use(map[string]string{"command": "test", "args": "--example"})
	assert.Zero(t, example.code, example.stdout)
	assert.Contains(t, example.summary, "GREEN")
	merged := job.use(map[string]string{"command": "merge", "args": example.outputs["report"]})
	assert.Zero(t, merged.code, merged.stdout)
	assert.Contains(t, merged.summary, "GREEN")

	broken := job.use(map[string]string{"command": "test", "args": "--model command:false behaviour"})
	assert.Equal(t, 2, broken.code)
	assert.Regexp(t, `^::error file=behaviour/\S+,line=\d+,title=`, strings.Join(broken.annotations, "\n"), broken.stdout)

	for _, inputs := range []map[string]string{{"command": "list"}, {"args": "'open"}, {"args": "--no-such-flag ."}, {"args": "'$(touch ran)'"}} {
		refused := job.use(inputs)
		assert.Equal(t, 2, refused.code, inputs)
		assert.Len(t, refused.annotations, 1, inputs)
	}
	assert.NoFileExists(t, filepath.Join(job.workspace, "ran"))

	many := map[string]string{}
	for i := range 12 {
		many[`a\b c/s`+strconv.Itoa(i)+"/SKILL.md"] = "---\nname: s" + strconv.Itoa(i) + "\n---\nBody.\n"
	}
	writeFilesIn(t, job.workspace, many)
	crowded := job.use(map[string]string{"args": `a\b" c"`})
	require.Len(t, crowded.annotations, 10, crowded.stdout)
	assert.Contains(t, crowded.annotations[9], "3 more are in the job's summary")
}

// sudo and skilltck are stand-ins here, which only say how they were called.
func TestTheActionSetsUpAgents(t *testing.T) {
	bin := t.TempDir()
	for _, name := range []string{"sudo", "skilltck"} {
		require.NoError(t, os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\necho "+name+` "$@"; [ "$4" != nobody ]`), 0o755))
	}
	step := func(agents, runner string) result {
		return run(t, bin, "env", "PATH="+bin+":"+os.Getenv("PATH"), "RUNNER_OS=Linux", "RUNNER_ENVIRONMENT="+runner,
			"INPUT_DIRECTORY=.", "INPUT_AGENTS="+agents, repo(t, "scripts/action/agents"))
	}
	assert.Equal(t, result{}, step(" ", "github-hosted"))
	assert.Equal(t, result{stdout: "skilltck agents install -- claude pi\n"}, step("claude, builtin\npi", "self-hosted"))
	assert.Regexp(t, `(?s)^sudo .*bubblewrap.*apparmor_restrict_unprivileged_userns=0\n$`, step("builtin", "github-hosted").stdout)
	assert.Equal(t, 2, step("nobody", "self-hosted").code)
}

// writeFilesIn writes files below dir by their relative paths.
func writeFilesIn(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for path, text := range files {
		path = filepath.Join(dir, path)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	}
}
