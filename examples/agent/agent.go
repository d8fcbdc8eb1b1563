// Package agent holds the example that "skilltck test --example --agent builtin"
// runs: a skill with a script and a reference file, its scenarios, and a real
// model's recorded episodes.
package agent

import "embed"

// Files is the example's repository, with the episodes under recordings/.
//
//go:embed skills tests recordings
var Files embed.FS

// The settings of the recordings.
const (
	Model     = "openai:SmolLM3-3B"
	Trials    = 1
	MaxTokens = 300
	MaxTurns  = 8
)
