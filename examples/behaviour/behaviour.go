// Package behaviour holds the example that "skilltck test --example" runs: a
// skill for an invented tool, its scenarios, and a real model's recorded replies.
package behaviour

import "embed"

// Files is the example's repository, with the replies under recordings/.
//
//go:embed plugins tests recordings
var Files embed.FS

// The settings of the recordings, which hold this model's answers and the
// replies of openai:SmolLM3-3B as their judge. The answers that only an ablation
// needs come from its Q8_0 weights on llama.cpp, and have no recorded judge.
const (
	Model     = "openai:SmolLM2-1.7B-Instruct"
	Trials    = 3
	MaxTokens = 256
)
