package loop

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/agent/agenttest"
	"github.com/skilltck/conformance/llm"
)

func put(t *testing.T, path, text string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
}

// garden returns options with one skill outside the workspace, and a shell that echoes.
func garden(t *testing.T) (o Options, skill string) {
	t.Helper()
	o = Options{Prompt: "Sort.", Workspace: t.TempDir(), SkillDirs: []string{t.TempDir()}}
	o.Shell = func(_ context.Context, command string) (string, int, error) {
		return command, strings.Count(command, "false"), nil
	}
	skill = filepath.Join(o.SkillDirs[0], "sorter")
	put(t, filepath.Join(skill, "SKILL.md"), "---\nname: sorter\ndescription: Sorts seeds.\n---\nBeans first.\n")
	put(t, filepath.Join(skill, "sizes.md"), "Small.")
	return o, skill
}

func call(name string, pairs ...string) llm.Call {
	arguments := map[string]any{}
	for i := 0; i < len(pairs); i += 2 {
		arguments[pairs[i]] = pairs[i+1]
	}
	return llm.NewCall(name, arguments)
}

// results has the model make the calls in one turn, and returns their results.
func results(t *testing.T, o Options, calls ...llm.Call) ([]llm.Message, llm.Session) {
	t.Helper()
	o.Model = agenttest.Script(llm.Reply{Calls: calls, Usage: llm.Usage{InputTokens: 1}}, llm.Reply{Text: "Done.", Usage: llm.Usage{InputTokens: 2}})
	e, err := Run(t.Context(), o)
	require.NoError(t, err)
	return e.Conversation.Messages[3 : 3+len(calls)], e
}

func TestEachToolDoesItsJob(t *testing.T) {
	o, skill := garden(t)
	got, e := results(t, o, call("skill", "name", "sorter"), call("skill", "name", "sorter"),
		call("read", "path", filepath.Join(skill, "sizes.md")), call("read", "path", "file:///"+strings.TrimPrefix(filepath.ToSlash(skill), "/")+"/sizes.md"),
		call("write", "path", "out/a.txt", "content", "Sown."), call("read", "path", "out/a.txt"), call("read", "path", "."),
		call("bash", "command", "true"), call("bash", "command", "false"), call("bash", "command", ""))
	for i, want := range []string{"Beans first.", "already loaded", "Small.", "Small.", "Wrote", "Sown.", "out/", "true", "Exit code 1\nfalse", "(empty)"} {
		assert.Contains(t, got[i].Text, want)
		assert.False(t, got[i].Failed, want)
	}
	assert.Equal(t, []any{"Done.", 2, 3, llm.StopEnd}, []any{e.Last.Text, e.Turns, e.Usage.InputTokens, e.Stop})
}

func TestABadCallGoesBackToTheModel(t *testing.T) {
	o, skill := garden(t)
	put(t, filepath.Join(o.Workspace, "image"), "\x00")
	outside := filepath.Join(t.TempDir(), "canary")
	put(t, outside, "Secret.")
	for want, bad := range map[string]llm.Call{
		"The tools are: skill, read, write, bash": call("fly"),
		"malformed: no end":                       {Arguments: "no end"},
		"one JSON object":                         {Name: "read", Arguments: `{"path":`},
		`needs the argument "content"`:            {Name: "write", Arguments: `{"path":"a","content":1}`},
		"Available: sorter":                       call("skill", "name", "weeder"),
		"Did you mean " + skill:                   call("read", "path", "sizes.md"),
		"not a text file":                         call("read", "path", "image"),
		"cannot read " + outside:                  call("read", "path", outside),
		"outside the working folder":              call("write", "path", "../escaped", "content", ""),
		"cannot write " + skill:                   call("write", "path", filepath.Join(skill, "SKILL.md"), "content", ""),
		"NUL":                                     call("bash", "command", "a\x00"),
	} {
		got, e := results(t, o, call("skill", "name", "sorter"), bad)
		assert.Contains(t, got[1].Text, want)
		assert.True(t, got[1].Failed, want)
		assert.Equal(t, llm.StopEnd, e.Stop)
	}
}

func TestALongResultIsCutAndSaysSo(t *testing.T) {
	o, _ := garden(t)
	put(t, filepath.Join(o.Workspace, "long"), "a"+strings.Repeat("é", MaxResultBytes))
	got, _ := results(t, o, call("read", "path", "long"))
	assert.Less(t, len(got[0].Text), MaxResultBytes+100)
	assert.True(t, strings.HasSuffix(got[0].Text, "é\uFFFD\n[Only the first 65536 bytes are shown.]"))
}

func TestWhatTheModelIsOffered(t *testing.T) {
	o, skill := garden(t)
	o.System = "Be kind."
	_, e := results(t, o, call("read", "path", filepath.Join(skill, "SKILL.md")))
	assert.Regexp(t, `(?s)sorter.*Sorts seeds\..*Be kind\.$`, e.Conversation.Messages[0].Text)
	assert.NotContains(t, e.Conversation.Messages[0].Text, "Beans first.")
	assert.Contains(t, string(e.Conversation.Tools[0].Schema), `"enum":["sorter"]`)

	o.Activate = []string{"sorter"}
	_, e = results(t, o, call("read", "path", "."))
	assert.Contains(t, e.Conversation.Messages[0].Text, "Beans first.")

	o.SkillDirs, o.Shell = nil, nil
	_, err := Run(t.Context(), o)
	require.ErrorContains(t, err, `cannot activate the skill "sorter"`)
	o.Activate = nil
	_, e = results(t, o, call("read", "path", "."))
	require.Len(t, e.Conversation.Tools, 1)
	assert.NotContains(t, e.Conversation.Messages[0].Text, "skill")
}

func TestAnEpisodeThatEndsEarlyKeepsItsConversation(t *testing.T) {
	broken := errors.New("broken")
	loops := llm.Reply{Calls: []llm.Call{call("bash", "command", "again")}}
	for name, c := range map[string]struct {
		change   func(*Options)
		stop     llm.Stop
		messages int
		err      error
	}{
		"turns":   {func(o *Options) { o.MaxTurns = 3 }, llm.StopTurns, 8, nil},
		"done":    {func(o *Options) { o.Done = func(c llm.Conversation) bool { return c.Turns() == 2 } }, llm.StopActivated, 6, nil},
		"length":  {func(o *Options) { o.Model = agenttest.Script(llm.Reply{Calls: loops.Calls, Stop: llm.StopTruncated}) }, llm.StopTruncated, 3, nil},
		"refused": {func(o *Options) { o.Model = agenttest.Script(llm.Reply{Stop: llm.StopRefused}) }, llm.StopRefused, 3, nil},
		"shell": {func(o *Options) {
			o.Shell = func(context.Context, string) (string, int, error) { return "", 0, broken }
		}, "", 3, broken},
		"model": {func(o *Options) {
			o.Model = llm.ProviderFunc(func(context.Context, llm.Conversation, llm.Options) (llm.Reply, error) { return llm.Reply{}, broken })
		}, "", 2, broken},
	} {
		o, _ := garden(t)
		o.Model = agenttest.Script(loops)
		c.change(&o)
		e, err := Run(t.Context(), o)
		assert.Equal(t, []any{c.stop, c.messages, c.err}, []any{e.Stop, len(e.Conversation.Messages), err}, name)
	}
}

func TestSkillsInTheWorkspaceHoldNoFolderOpen(t *testing.T) {
	o, skill := garden(t)
	o.Workspace = filepath.Dir(skill)
	s := &session{Options: o}
	s.loadSkills()
	require.NoError(t, s.openFolders())
	defer s.roots[0].Close()
	assert.Len(t, s.skills.Skills, 1)
	assert.Len(t, s.roots, 1)
}
