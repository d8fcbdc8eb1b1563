// Package agent holds the example that "skilltck test --example --agent builtin"
// runs: a skill with a script and a reference file, its scenarios, and recorded
// episodes. A script played the model, and the commands really ran.
package agent

import "embed"

// Files is the example's repository, with the episodes under recordings/.
//
//go:embed skills tests recordings
var Files embed.FS

// The settings of the recordings.
const (
	Model     = "openai:scripted"
	Trials    = 1
	MaxTokens = 300
	MaxTurns  = 8
)
