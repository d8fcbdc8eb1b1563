// Package replay records a [judge.Client]'s replies in a folder, and gives them
// back in place of new calls.
//
// A reply is stored under a hash of all that shaped it: the client's name, the
// model, both prompts, the schema, the token limit and the trial number. So an
// edit to a skill leaves the baseline's recordings in use, and an edit to a
// checklist leaves the answers'.
//
// Each reply is one small JSON file with no time or address in it, fit to
// commit. A file appears whole or not at all, so a run may be killed, and
// several may share a folder. Nothing is ever deleted.
//
// With [judge.Options.Agent], the folder also gets one file for each whole
// episode, under a hash that adds the agent, the skill's files and the inputs.
package replay

import (
	"fmt"
	"os"

	"github.com/skilltck/conformance/judge"
)

// Config says whose replies are kept where.
type Config = judge.Recordings

// New returns a client that keeps recordings. It makes the folder if there is a
// live client, and otherwise needs it to exist.
func New(config Config) (judge.Client, error) {
	var err error
	if config.Live != nil {
		err = os.MkdirAll(config.Dir, 0o777)
	} else {
		_, err = os.ReadDir(config.Dir)
	}
	if err != nil {
		return nil, fmt.Errorf("recordings: %w", err)
	}
	return config, nil
}
