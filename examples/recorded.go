package examples

import (
	"embed"
	"io/fs"
	"os"
)

//go:embed behaviour/plugins behaviour/tests behaviour/recordings agent/skills agent/tests agent/recordings
var recorded embed.FS

// Recorded is a repository that "skilltck test --example" runs, and the settings of its recordings.
type Recorded struct {
	Folder, Model               string
	Trials, MaxTokens, MaxTurns int
}

var (
	// Behaviour has a skill for an invented tool, a real model's answers, and the replies
	// of openai:SmolLM3-3B as their judge. The answers that only an ablation needs come
	// from the model's Q8_0 weights on llama.cpp, and have no recorded judge.
	Behaviour = Recorded{Folder: "behaviour", Model: "openai:SmolLM2-1.7B-Instruct", Trials: 3, MaxTokens: 256}
	// Agent has a skill with a script and a reference file, and episodes of the built-in
	// loop. A script played the model, and the commands really ran.
	Agent = Recorded{Folder: "agent", Model: "openai:scripted", Trials: 1, MaxTokens: 300, MaxTurns: 8}
)

// CopyTo writes the repository into a folder.
func (r Recorded) CopyTo(dir string) error {
	files, _ := fs.Sub(recorded, r.Folder) // the name is valid
	return os.CopyFS(dir, files)
}
