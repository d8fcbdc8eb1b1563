package cli

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	agentexample "github.com/skilltck/conformance/examples/agent"
	example "github.com/skilltck/conformance/examples/behaviour"
	"github.com/skilltck/conformance/internal/base/scratch"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/judgetest"
)

// A builtInExample is a repository in the binary, with the settings of its recordings.
type builtInExample struct {
	files                       fs.FS
	path, model                 string
	trials, maxTokens, maxTurns int
}

func (c *testCommand) chosenExample() builtInExample {
	if c.scenarios.options.Agent {
		return builtInExample{agentexample.Files, "examples/agent", agentexample.Model, agentexample.Trials, agentexample.MaxTokens, agentexample.MaxTurns}
	}
	return builtInExample{example.Files, "examples/behaviour", example.Model, example.Trials, example.MaxTokens, 0}
}

// loadExample unpacks the built-in example, and unless a model was given sets
// the flags with which it was recorded. Its files are named as in the checkout.
func (c *testCommand) loadExample(cmd *cobra.Command, paths []string) (suite *judge.Suite, remove func(), err error) {
	if len(paths) > 0 {
		return nil, func() {}, errors.New("--example takes no PATH")
	}
	dir, remove, err := scratch.Dir("skilltck-example-")
	if err == nil {
		err = os.CopyFS(dir, c.chosenExample().files)
	}
	if err == nil {
		suite, err = c.scenarios.load([]string{dir})
	}
	if err != nil {
		return nil, remove, err
	}
	for i := range suite.Scenarios {
		for _, path := range []*string{&suite.Scenarios[i].File, &suite.Scenarios[i].Path} {
			*path = filepath.ToSlash(strings.Replace(*path, dir, c.chosenExample().path, 1))
		}
	}
	if c.models.model == "" {
		c.useRecordings(cmd, filepath.Join(dir, "recordings"))
	}
	return suite, remove, nil
}

// useRecordings leaves the judging to a script by default, because the recorded
// judge makes mistakes that would mislead a newcomer: see docs/evidence.md.
func (c *testCommand) useRecordings(cmd *cobra.Command, dir string) {
	m, recorded := &c.models, c.chosenExample()
	m.model, m.cache, m.replay = recorded.model, dir, true
	m.options.MaxTokens, m.options.MaxTurns = recorded.maxTokens, cmp.Or(m.options.MaxTurns, recorded.maxTurns)
	if !cmd.Flags().Changed("trials") {
		m.options.Trials = recorded.trials
	}
	if m.judge == "" {
		m.scriptedJudge = &judge.Model{Client: &judgetest.Client{}, Label: "scripted (no model: it looks for each item's code span)"}
	}
}
