// Package agenttest scripts a model that can work in any agent, for tests.
package agenttest

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"path"
	"strings"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
)

// Script returns a model that gives the nth reply to a conversation in which it
// has taken n turns, and the last reply from then on. It keeps no state, so one
// script can serve many conversations at once.
func Script(replies ...llm.Reply) llm.Provider {
	return llm.ProviderFunc(func(_ context.Context, c llm.Conversation, _ llm.Options) (llm.Reply, error) {
		return replies[min(c.Turns(), len(replies)-1)], nil
	})
}

// Actor returns a model that plays a plan in the agent of a preset: one move a
// turn, and the last one again from then on. The plan is made afresh for each
// turn, so one actor serves many conversations at once.
func Actor(preset *agent.Preset, plan func(Scene) []llm.Reply) llm.Provider {
	return llm.ProviderFunc(func(_ context.Context, c llm.Conversation, _ llm.Options) (llm.Reply, error) {
		if len(c.Tools) == 0 {
			return llm.Reply{Text: "A title"}, nil
		}
		scene := Scene{preset: preset}
		for _, tool := range c.Tools {
			scene.Opening += tool.Description + string(tool.Schema)
			scene.Tools = append(scene.Tools, tool.Name)
		}
		for _, m := range c.Messages {
			if c.Turns() == 0 || m.Role != llm.Assistant && scene.Later == "" {
				scene.Opening += "\n" + m.Text
			} else {
				scene.Later += "\n" + m.Text
			}
		}
		moves := plan(scene)
		move := moves[min(c.Turns(), len(moves)-1)]
		move.Usage = llm.Usage{InputTokens: len(scene.Opening+scene.Later) / 4, OutputTokens: 10}
		return move, nil
	})
}

// Scene is what the model has been sent, and makes its moves.
type Scene struct {
	Opening string   // all that came before its first turn: tools, listing and prompt
	Later   string   // all that came since
	Tools   []string // the names of those that it is offered

	preset *agent.Preset
}

// Sees reports whether the opening has a text.
func (s Scene) Sees(text string) bool { return strings.Contains(s.Opening, text) }

var workspace = lazy.Regexp(`/[\w./-]*skilltck-(box-)?\d+/work|/workspace\b`)

// Path gives the absolute path of a file in the workspace.
func (s Scene) Path(name string) string { return path.Join(workspace().FindString(s.Opening), name) }

// InSkill gives the absolute path of a file of an installed skill.
func (s Scene) InSkill(skill, name string) string {
	if len(s.preset.Skills.Project) == 0 {
		home := "../home"
		if s.Path("") == "/workspace" {
			home = "../home/user"
		}
		return s.Path(path.Join(home, s.preset.Skills.User[0], skill, name))
	}
	return s.Path(path.Join(s.preset.Skills.Project[0], skill, name))
}

func move(form *agent.Call, values map[string]string) llm.Reply {
	return llm.Reply{Calls: []llm.Call{llm.NewCall(form.Tool, form.Fill(values))}}
}

// Activate loads a skill.
func (s Scene) Activate(skill string) llm.Reply {
	return move(&s.preset.Activate, map[string]string{"name": skill, "location": s.InSkill(skill, "SKILL.md")})
}

// Read reads the file at a path.
func (s Scene) Read(file string) llm.Reply {
	return move(s.preset.Read, map[string]string{"path": file})
}

// Write writes a file of the workspace.
func (s Scene) Write(name, content string) llm.Reply {
	return move(s.preset.Write, map[string]string{"path": s.Path(name), "content": content})
}

// Run runs a shell line.
func (s Scene) Run(command string) llm.Reply {
	return move(s.preset.Shell, map[string]string{"command": command})
}

// Say gives the final answer.
func (s Scene) Say(answer string) llm.Reply {
	if s.preset.Finish != nil {
		return move(s.preset.Finish, map[string]string{"answer": answer})
	}
	return llm.Reply{Text: answer}
}

// Client is the model of an agent that a test writes in Go. It calls a gateway, and never retries.
type Client struct {
	URL    string // the gateway's address, with no path
	Format wire.Format
	Stream bool
	Key    string // sent as X-Api-Key
}

// Reply sends the conversation and reads the answer.
func (c Client) Reply(ctx context.Context, conversation llm.Conversation, _ llm.Options) (llm.Reply, error) {
	call := wire.Request{Format: c.Format, Stream: c.Stream, Conversation: conversation}
	call.Model = "model"
	path, body, err := call.Encode()
	if err != nil {
		return llm.Reply{}, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL+path, bytes.NewReader(body))
	if err != nil {
		return llm.Reply{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-Api-Key", c.Key)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return llm.Reply{}, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	if err != nil {
		return llm.Reply{}, err
	}
	if refusal := wire.ReadError(response.StatusCode, body); refusal != nil {
		return llm.Reply{}, refusal
	}
	answer, err := wire.ReadReply(c.Format, body)
	return answer.Reply, err
}
