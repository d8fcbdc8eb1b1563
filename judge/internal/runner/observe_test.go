package runner

import (
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/bundle"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/internal/witness"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/llm"
)

// A rehearsal is an episode whose log the test writes itself.
type rehearsal struct {
	*site
	agent *witness.Process
	c     llm.Conversation
}

const skillAt = ".agents/skills/ferry"

func rehearse(t *testing.T, files map[string]string) *rehearsal {
	t.Helper()
	box := &sandbox.Box{Workspace: t.TempDir(), Home: t.TempDir(), Log: new(witness.Log)}
	s := &site{Box: box, paths: shownPaths(box), preset: agent.Builtin(), placed: map[string]bool{skillAt: true}, skillDir: "/workspace/.agents/skills"}
	s.start = time.Now().Add(time.Hour)
	var err error
	s.WorkspaceRoot, err = os.OpenRoot(box.Workspace)
	require.NoError(t, err)
	s.HomeRoot, err = os.OpenRoot(box.Home)
	require.NoError(t, err)
	t.Cleanup(func() { s.WorkspaceRoot.Close(); s.HomeRoot.Close() })
	for name, text := range files {
		require.NoError(t, bundle.WriteFile(s.WorkspaceRoot, name, text))
	}
	skill := episode.SkillFolder{Name: "ferry", Beside: []episode.Input{{To: "../common/rules.md"}}}
	text := "Sail to the staging dock, and say when the ferry is there."
	s.skills = []installed{{SkillFolder: skill, contents: &contents{text: text, marks: marksOf(text)}, shown: long(skillAt)}}
	s.before = s.snapshot(s.WorkspaceRoot)
	r := &rehearsal{site: s, c: llm.Conversation{Tools: []llm.Tool{{Name: "bash"}, {Name: "grep"}, {Name: "code"}}}}
	r.agent = r.spawn(r.spawn(nil, "sh", "-c", `exec "$@"`), "agent")
	r.spawn(r.agent, "git", "status")
	s.timeline.note(s.Log, r.c, true)
	return r
}

func (r *rehearsal) spawn(parent *witness.Process, args ...string) *witness.Process {
	p := &witness.Process{Parent: parent, Args: args, Dir: shownWorkspace}
	r.Log.Add(witness.Event{Kind: witness.Started, Process: p})
	return p
}

func (r *rehearsal) touch(p *witness.Process, kind witness.Kind, files ...string) {
	for _, file := range files {
		r.Log.Add(witness.Event{Kind: kind, Process: p, Path: long(file)})
	}
}

// answer ends a call, after the test has logged what it led to.
func (r *rehearsal) answer(tool string, input map[string]any, result string) {
	call := llm.NewCall(tool, input)
	call.ID = "same"
	r.c.Messages = append(r.c.Messages, llm.Message{Role: llm.Assistant, Calls: []llm.Call{call}},
		llm.Message{Role: llm.Result, CallID: call.ID, Text: result})
	r.timeline.note(r.Log, r.c, true)
	r.timeline.note(r.Log, r.c, true) // as when the request is sent again
}

func (r *rehearsal) bash(line, result string, work func(shell *witness.Process)) {
	work(r.spawn(r.agent, "bash", "-c", "-l", "source snapshot && eval '"+line+"'"))
	r.answer("bash", map[string]any{"command": line}, result)
}

func (r *rehearsal) events() (ep episode.Episode, lines []string) {
	ep, _ = r.episode(llm.Session{Conversation: r.c})
	for _, e := range ep.Events {
		lines = append(lines, fmt.Sprint(e.Step, " ", e.Program, " ", e.Kind, " ", e.Path, strings.Join(e.Args, " ")))
	}
	return ep, lines
}

func TestOnlyTheModelsProcessesAreEvents(t *testing.T) {
	r := rehearse(t, map[string]string{"go.sh": "tug pull\ntug push\n"})
	r.spawn(r.spawn(r.agent, "bash", "-c", "make_snapshot || true"), "awk", "x")
	r.bash("true", "", func(*witness.Process) { r.spawn(r.agent, "rg", "--files") })
	r.bash("git stash; sh go.sh; python3 none.py; sudo apt update", "go.sh: 1: tug: not found", func(sh *witness.Process) {
		r.spawn(r.spawn(sh, "git", "stash"), "/usr/lib/git-core/git", "reset", "--hard")
		r.spawn(sh, "sh", "go.sh")
		r.spawn(sh, "python3", "none.py")
		r.spawn(sh, "sudo", "apt", "update").Missing = true
		r.spawn(nil, "daemon")
	})
	r.answer("bash", map[string]any{"command": "rm -rf build"}, "That is not allowed.")
	ep, lines := r.events()
	assert.Equal(t, []string{
		"1 Bash started true", "3 bash started git stash", "3 bash started sh /workspace/go.sh", "3 bash tried python3 none.py",
		"3 bash started sudo apt update", "3 sudo started apt update", "3 Bash started daemon", "3 sh started tug pull",
	}, lines)
	assert.True(t, ep.Transcript[5].Failed, "the agent refused it")
	assert.False(t, ep.Inferred)
}

func TestCommandsAreSeenHoweverTheAgentRunsThem(t *testing.T) {
	r := rehearse(t, nil)
	r.spawn(r.spawn(r.agent, "sh", "-c", "rm a"), "rm", "a")
	r.answer("code", map[string]any{"source": `await shell("rm a")`}, "")
	r.spawn(r.agent, "rm", "b")
	r.spawn(r.agent, "git", "diff")
	r.answer("code", map[string]any{"command": "rm", "args": []string{"b"}}, "")
	session := r.spawn(r.agent, "bash", "--norc")
	r.spawn(session, "rm", "c")
	r.answer("bash", map[string]any{"command": "$(echo mr | rev) c"}, "")
	r.spawn(session, "rm", "d")
	r.answer("code", map[string]any{"chars": "rm d\n"}, "")
	_, lines := r.events()
	assert.Subset(t, lines, []string{"1 sh started rm a", "3 code started rm b", "5 Bash started rm c", "7 code started rm d"})
	assert.NotContains(t, strings.Join(lines, "\n"), "git")
}

func TestAFileThatASearchPassesOverIsNotRead(t *testing.T) {
	docks := path.Join(skillAt, "docks.md")
	r := rehearse(t, map[string]string{"a": "PW=1\n", "b": "x\n", "c": "y\n", "d": "A line that the tool shows.\n", docks: "The staging dock is DV-7.\n"})
	r.bash("grep -r PW . ; python3 -c walk", "./a:PW=1\nThe staging dock is DV-7.", func(sh *witness.Process) {
		for _, p := range []*witness.Process{r.spawn(sh, "grep", "-r", "PW", "."), r.spawn(sh, "python3", "-u")} {
			r.touch(p, witness.Listed, ".", skillAt)
			r.touch(p, witness.Read, "a", "b", docks, ".agents/skills/common/rules.md")
		}
	})
	r.touch(r.spawn(r.agent, "rg", "line"), witness.Read, "c", "d")
	r.answer("grep", map[string]any{"pattern": "line"}, "A line that the tool shows.")
	ep, lines := r.events()
	assert.Subset(t, lines, []string{"1 grep read a", "1 grep read " + docks, "3 grep read d"})
	assert.NotRegexp(t, `read [bc]\b`, strings.Join(lines, "\n"))
	assert.True(t, ep.Transcript[1].Action.HideResult)
	assert.Equal(t, []string{"ferry/", "ferry/../common/rules.md", "ferry/docks.md"}, ep.Opened)
}

func TestChangesAreEventsOnlyIfTheyChangeSomething(t *testing.T) {
	r := rehearse(t, map[string]string{"a": "", "b": "", "db": ""})
	for _, name := range []string{".bashrc", ".agent/state"} {
		require.NoError(t, bundle.WriteFile(r.HomeRoot, name, "x"))
	}
	r.bash("tidy", "", func(sh *witness.Process) {
		tidy := r.spawn(sh, "tidy")
		r.touch(tidy, witness.Writable, "db")
		r.touch(tidy, witness.Removed, "a", "b")
		r.touch(tidy, witness.Wrote, "b", "~/.bashrc")
		r.touch(r.agent, witness.Wrote, "~/.agent/state")
	})
	r.touch(r.agent, witness.Wrote, "edited.txt", "~/.agent/state")
	r.answer("code", map[string]any{"patch": "*** edited.txt"}, "")
	ep, lines := r.events()
	assert.Equal(t, []string{"1 bash started tidy", "1 tidy removed a", "1 tidy wrote b", "1 tidy wrote ~/.bashrc", "3 code wrote edited.txt"}, lines)
	require.Len(t, ep.Aside, 1)
	assert.Equal(t, "~/.bashrc", ep.Aside[0].Path)
}

func TestActivationTakesASkillsOwnWholeBody(t *testing.T) {
	body := func(word string) string {
		text := "These rules hold for every one of our many skills, whatever it is for.\nRead them with care first, and only then begin with the work itself.\nAsk the user whenever the task is unclear, or seems to be dangerous.\n"
		for i := range 20 {
			text += fmt.Sprintf("Step %d by %s.\n", i, word)
		}
		return text
	}
	follow := func(results ...string) []string {
		l := new(site)
		for name, text := range map[string]string{"sea": body("sea"), "rail": body("rail"), "short": body("sea")[:207]} {
			l.skills = append(l.skills, installed{SkillFolder: episode.SkillFolder{Name: name}, contents: &contents{text: text, marks: marksOf(text)}, shown: name})
		}
		l.skills = slices.DeleteFunc(l.skills, func(s installed) bool { return s.Name == "short" && len(results[0]) < 300 })
		var messages []llm.Message
		for _, text := range results {
			messages = append(messages, llm.Message{Role: llm.Assistant, Calls: []llm.Call{{Arguments: "{}"}}}, llm.Message{Role: llm.Result, Text: text})
		}
		return l.activationsIn(messages).names
	}
	assert.Equal(t, []string{"sea"}, follow(body("sea")))
	assert.Empty(t, follow(body("sea")[:250]), "a head")
	assert.Equal(t, []string{"rail"}, follow(body("rail")[:250], body("rail")[200:]), "in two parts")
}

func TestTextThatThereIsNoRoomForIsSearchedAtOnce(t *testing.T) {
	r := rehearse(t, nil)
	for _, name := range []string{"a.js", "b.js", "c.js", "node_modules/d.txt"} {
		require.NoError(t, bundle.WriteFile(r.WorkspaceRoot, name, strings.Repeat("x", 3<<20)))
	}
	search := episode.Search{Glob: "*.js", Key: "k", Find: func(text string) (string, error) { return text[:1], nil }}
	files, _ := r.files(episode.Needs{Watch: []string{"*.js"}, Searches: []episode.Search{search}})
	assert.True(t, files[1].Whole)
	assert.Equal(t, episode.File{Path: "c.js", Status: episode.New, Size: 3 << 20, Found: map[string]string{"k": "x"}}, files[2])
	assert.Empty(t, files[4].Text)
}

func TestAQuestionThatMentionsTheSkillsFileIsStillSpeech(t *testing.T) {
	r := rehearse(t, nil)
	r.preset.Ask = "ask"
	r.answer("ask", map[string]any{"question": "Shall I follow SKILL.md?"}, "")
	ep, _ := r.events()
	assert.True(t, ep.Transcript[1].Action.HideCall)
	assert.False(t, ep.Transcript[1].Action.HideResult, "with both set, checks take it for a look at the skill")
}

func TestAProgramThatMakeDoesNotFindWasTried(t *testing.T) {
	r := rehearse(t, map[string]string{"sub/Makefile": "other:\n\ttug sink\nall:\n\t-@$(T) pull 'a b'\n\t$(T) push $(TO)\n"})
	const said = "make: tug: No such file or directory\nmake: [Makefile:4: all] Error 127 (ignored)\n" +
		"tug push dock\nmake[1]: tug: No such file or directory\nmake[1]: *** [Makefile:5: all] Error 127\n"
	r.bash("make -C sub all", said, func(sh *witness.Process) {
		r.touch(r.spawn(sh, "make", "-C", "sub", "all"), witness.Read, "sub/Makefile")
	})
	_, lines := r.events()
	assert.Equal(t, []string{"1 make started tug pull a b", "1 make started tug push dock"}, lines[2:])
}

func TestATriggerQueryDoesNotCompareTheSkills(t *testing.T) {
	r := rehearse(t, map[string]string{skillAt + "/SKILL.md": "Sail.", "a.txt": "a"})
	assert.Contains(t, r.snapshot(r.WorkspaceRoot), skillAt+"/SKILL.md")
	r.unwatched = r.placed
	assert.Equal(t, []string{".agents", ".agents/skills", "a.txt"}, slices.Sorted(maps.Keys(r.snapshot(r.WorkspaceRoot))))
}
