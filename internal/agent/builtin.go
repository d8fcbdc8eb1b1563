package agent

// BuiltinName is what users call the built-in loop.
const BuiltinName = "builtin"

// Builtin describes the folder and the tools of package loop. It has no program.
func Builtin() *Preset {
	return &Preset{
		Name:     BuiltinName,
		Skills:   Folders{Project: []string{".agents/skills"}},
		Activate: Call{Tool: "skill", Input: map[string]any{"name": "{name}"}},
		Read:     &Call{Tool: "read", Input: map[string]any{"path": "{path}"}},
		Write:    &Call{Tool: "write", Input: map[string]any{"path": "{path}", "content": "{content}"}},
		Shell:    &Call{Tool: "bash", Input: map[string]any{"command": "{command}"}},
	}
}
