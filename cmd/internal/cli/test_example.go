package cli

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skilltck/conformance/examples"
	"github.com/skilltck/conformance/internal/base/scratch"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/judgetest"
)

// runExample unpacks and runs the built-in example. Its files are named as in the checkout.
func (c *testCommand) runExample(cmd *cobra.Command, paths []string) error {
	if len(paths) > 0 {
		return errors.New("--example takes no PATH")
	}
	example := examples.Behaviour
	if c.scenarios.options.Agent {
		example = examples.Agent
	}
	dir, remove, err := scratch.Dir("skilltck-example-")
	if err != nil {
		return err
	}
	defer remove()
	if err := example.CopyTo(dir); err != nil {
		return err
	}
	suite, err := c.scenarios.load([]string{dir})
	if err != nil {
		return err
	}
	for i := range suite.Scenarios {
		for _, path := range []*string{&suite.Scenarios[i].File, &suite.Scenarios[i].Path} {
			*path = filepath.ToSlash(strings.Replace(*path, dir, "examples/"+example.Folder, 1))
		}
	}
	if m := &c.models; m.model == "" {
		m.model, m.cache, m.replay = example.Model, filepath.Join(dir, "recordings"), true
		m.options.MaxTokens, m.options.MaxTurns = example.MaxTokens, cmp.Or(m.options.MaxTurns, example.MaxTurns)
		if !cmd.Flags().Changed("trials") {
			m.options.Trials = example.Trials
		}
		// The recorded judge makes mistakes that would mislead a newcomer: see docs/evidence.md.
		if m.judge == "" {
			const label = "scripted (no model: it looks for each item's code span)"
			m.scriptedJudge = &judge.Model{Client: &judgetest.Client{}, Label: label}
		}
	}
	return c.runSuite(cmd, suite)
}
