// Package toyagent is a small agent with habits that a test chooses. Importing
// it makes the test binary that agent when a preset from [Preset] starts it, so
// tests of launching and comparing need only Go.
package toyagent

import (
	"context"
	"encoding/json"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/agent/agenttest"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// Habits are the ways in which the agent differs from a faultless one.
type Habits struct {
	ByPath      bool   // the model reads a skill's file, with line numbers, and has no skill tool
	NamesOnly   bool   // the listing has no descriptions
	FolderNames bool   // a skill is listed under its folder's name
	Shallow     bool   // skills in category folders are not found
	FileTree    bool   // the prompt names every file of the workspace
	Budget      int    // the bytes of description that the listing holds
	Longest     int    // the bytes of each description that are listed
	MostSkills  int    // the skills that the listing holds
	FirstLines  int    // with more skills than this, the listing has each description's first line only
	TurnBudget  int    // the bytes of results that one turn holds
	BodyCap     int    // the bytes of a body that are sent
	Replaces    string // text that is taken out of a body
	Contagious  bool   // a file that does not load hides all the others
	CrashesOn   string // the name of a skill whose activation ends the agent
	HangsOn     string // the name of a skill whose activation never returns
}

const variable = "SKILLTCK_TEST_AGENT"

// Preset writes a preset file for the agent, and returns its path.
func Preset(t testing.TB, name string, habits Habits) string {
	t.Helper()
	program, err := os.Executable()
	require.NoError(t, err)
	activate := `{tool: load, input: {which: "{name}"}}`
	if habits.ByPath {
		activate = `{tool: load, input: {which: "{location}"}}`
	}
	settings, _ := json.Marshal(habits) // plain fields always marshal
	text := fmt.Sprintf("version: 1\nname: %s\ncommand: [%q, '{url}', '{prompt}']\nwire: chat\n"+
		"env: {%s: %q, GORACE: atexit_sleep_ms=0}\nskills: {project: [.toy/skills]}\nactivate: %s\n",
		name, program, variable, settings, activate)
	path := filepath.Join(t.TempDir(), name+".yaml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func init() {
	var a toy
	if json.Unmarshal([]byte(os.Getenv(variable)), &a.Habits) != nil {
		return
	}
	if err := a.run(os.Args[1], os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

type toy struct {
	Habits
	bodies map[string]string // by what the model asks for
}

func (a *toy) run(url, prompt string) error {
	c := llm.Conversation{
		Messages: []llm.Message{{Role: llm.System, Text: a.listing()}, {Role: llm.User, Text: prompt}},
		Tools:    []llm.Tool{{Name: "load", Description: "Loads a skill."}},
	}
	for {
		reply, err := agenttest.Client{URL: url, Format: wire.Chat}.Reply(context.Background(), c, llm.Options{})
		if err != nil || len(reply.Calls) == 0 {
			fmt.Print(reply.Text)
			return err
		}
		c.Messages = append(c.Messages, reply.Message())
		spent := 0
		for _, call := range reply.Calls {
			text, err := a.load(call)
			if err != nil {
				return err
			}
			spent += len(text)
			if a.TurnBudget > 0 && spent > a.TurnBudget {
				text = "There is no room for this result."
			}
			c.Messages = append(c.Messages, llm.Message{Role: llm.Result, CallID: call.ID, Text: text})
		}
	}
}

func (a *toy) listing() string {
	a.bodies = map[string]string{}
	var entries, tree []string
	spent, faulty, taken := 0, false, map[string]bool{}
	root, _ := filepath.Abs(".toy/skills")
	paths, _ := doublestar.FilepathGlob(root + "/**/" + skillmd.FileName) // a missing folder holds no skills
	slices.Sort(paths)
	for _, path := range paths {
		tree = append(tree, "|- "+filepath.Base(filepath.Dir(path)))
		file, err := skillmd.Read(path)
		faulty = faulty || err != nil
		tooDeep := a.Shallow && filepath.Dir(filepath.Dir(path)) != root
		if err != nil || tooDeep || a.MostSkills > 0 && len(entries) == a.MostSkills {
			continue
		}
		key, description := file.Name, file.Description
		if a.FolderNames {
			key = filepath.Base(filepath.Dir(path))
		}
		entry := "<skill name='" + key + "'"
		name := key
		if a.ByPath {
			key, entry = path, entry+" file='"+path+"'"
		}
		manual, _ := file.Field("disable-model-invocation")
		if taken[name] || manual == true {
			continue
		}
		taken[name] = true
		if a.FirstLines > 0 && len(paths) > a.FirstLines {
			description, _, _ = strings.Cut(description, "\n")
		}
		if a.Longest > 0 {
			description = description[:min(a.Longest, len(description))]
		}
		if a.NamesOnly || a.Budget > 0 && spent+len(description) > a.Budget {
			description = ""
		}
		spent, a.bodies[key] = spent+len(description), file.Body
		entries = append(entries, entry+">"+html.EscapeString(description)+"</skill>")
	}
	if faulty && a.Contagious {
		entries = nil
	}
	if !a.FileTree {
		tree = nil
	}
	return strings.Join(slices.Concat([]string{"You review, plan and commit."}, entries, tree), "\n")
}

func (a *toy) load(call llm.Call) (string, error) {
	var input struct{ Which string }
	err := json.Unmarshal([]byte(call.Arguments), &input)
	body, known := a.bodies[input.Which]
	switch {
	case err != nil || input.Which == a.CrashesOn:
		return "", fmt.Errorf("the toy fell over on %s", call.Arguments)
	case input.Which == a.HangsOn:
		time.Sleep(time.Hour)
	case !known:
		return "There is no such skill.", nil
	case a.BodyCap > 0 && len(body) > a.BodyCap:
		body = body[:a.BodyCap]
	case a.Replaces != "":
		body = strings.ReplaceAll(body, a.Replaces, "")
	}
	if !a.ByPath {
		return body, nil
	}
	var numbered strings.Builder
	for i, line := range strings.Split(body, "\n") {
		fmt.Fprintf(&numbered, "%6d|%s\n", i+1, line)
	}
	return numbered.String(), nil
}
