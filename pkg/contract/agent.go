package contract

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
)

// Agent is the agent profile: a whole agent, seen from the place of its model.
// The kit gives it files and says what the model does, and is told what the
// model was sent. The adapter protocol does not carry this profile: an agent in
// another process is certified with "skilltck certify --agent".
type Agent interface {
	// Layout says where the agent looks for skills.
	Layout(ctx context.Context) (AgentLayout, error)
	// Converse starts the agent afresh, with only the request's files, and plays its model.
	Converse(ctx context.Context, req AgentRequest) (AgentResult, error)
}

// AgentLayout is what the kit must know to drive an agent. A scenario that
// needs something that is missing here is unobserved.
type AgentLayout struct {
	// ProjectSkills is a folder of skills below the project, with slashes. It may be empty.
	ProjectSkills string
	// UserSkills is a folder of skills below the user's home. It may be empty if ProjectSkills is not.
	UserSkills string
	// Reads is whether the model can be made to read a file.
	Reads bool
	// Invokes is whether the user can activate a skill, as with /name.
	Invokes bool
	// KeepsAll is true of an agent that never shortens a conversation.
	KeepsAll bool
}

// The two folders that the paths of an [AgentRequest] start with.
const (
	// AgentProject is the folder in which the agent is started.
	AgentProject = "project"
	// AgentHome is the user's home.
	AgentHome = "home"
)

// AgentRequest is one launch of an agent.
type AgentRequest struct {
	// Files gives the content of each file by its path, which has slashes and
	// starts with [AgentProject] or [AgentHome].
	Files map[string]string
	// Prompt is the user's message.
	Prompt string
	// Turns are what the model does, one call in each turn.
	Turns []AgentTurn
	// Invoke names a skill that the user activates with the prompt, if the layout allows that.
	Invoke string
	// Untrusted says that the user has not marked the project as trusted.
	Untrusted bool
	// Full says that the model's last turn fills the context. The last of the
	// result's requests is then the one with which the conversation goes on.
	Full bool
}

// AgentTurn is one call of the model: it activates a skill, or reads a file.
type AgentTurn struct {
	// Skill is the name of the skill to activate. If it is empty, the model reads Path.
	Skill string
	// Path is the file to read or the skill's SKILL.md, written as in [AgentRequest.Files].
	Path string
	// Owner is the name of the skill that a file to read belongs to, and File is its
	// path from that skill's folder. Both are empty for any other file.
	Owner, File string
}

// Locate returns where a path of the request is, given the two real folders.
func (AgentRequest) Locate(path, project, home string) string {
	scope, below, _ := strings.Cut(path, "/")
	if scope == AgentHome {
		return filepath.Join(home, below)
	}
	return filepath.Join(project, below)
}

// Write puts the request's files into the two folders, and makes those if need be.
func (r AgentRequest) Write(project, home string) error {
	err := cmp.Or(os.MkdirAll(project, 0o755), os.MkdirAll(home, 0o755))
	for name, content := range r.Files {
		path := r.Locate(name, project, home)
		err = cmp.Or(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644))
	}
	return err
}

// AgentResult is what the model was sent in one launch.
type AgentResult struct {
	// Project and Home are the absolute paths that the two folders had.
	Project, Home string
	// Requests are those of the main conversation: the first, and then the one
	// that answers each turn.
	Requests []ModelRequest
	// Asides are the bodies of other requests, such as for a title. They are
	// kept for the reader, and decide nothing.
	Asides []string
	// Compacted says that the agent shortened the conversation when it was full.
	Compacted bool
	// Fault says how the agent crashed or hung, if it did. The scenario then ends in an error.
	Fault string
	// Unfinished says why Requests ends early, if the agent did not break. A step
	// that needs a missing request ends in an error.
	Unfinished string
}

// ModelRequest is one request of an agent to its model.
type ModelRequest struct {
	// Body is the whole request, as JSON of any shape or as plain text.
	Body string
	// News is the text of the messages that follow the model's last turn.
	News string
}
