package judge

import (
	"cmp"
	"errors"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/judge/internal/ask"
	"github.com/skilltck/conformance/judge/internal/grade"
	"github.com/skilltck/conformance/judge/internal/runner"
	"github.com/skilltck/conformance/llm"
)

// A session makes the calls of one Run, Draft or Calibrate.
type session struct {
	Options
	model, judge connection
	runner       runner.Runner // set by open
	agent        *Agent        // nil for answers in text
	preset       *agent.Preset // nil too for the built-in loop
	library      *runner.Library
	readings     *grade.Readings
}

// newSession checks the options, and that each of the models has a client.
func newSession(opts Options, models ...Model) (session, error) {
	for _, m := range models {
		if m.Client == nil && m.Provider == nil {
			return session{}, errors.New("a model has no client: set Options.Model and Options.Judge")
		}
	}
	opts, err := opts.withDefaults()
	s := session{Options: opts, library: new(runner.Library), readings: new(grade.Readings)}
	s.model, s.judge = connect(opts.Model, opts.Budget), connect(opts.Judge, opts.Budget)
	if err == nil {
		err = s.nameAgent()
	}
	return s, err
}

// asker gives a model for single questions.
func (s session) asker(m Model, c connection) ask.Model {
	options := llm.Options{Model: m.Name, MaxTokens: s.MaxTokens}
	return ask.Model{Provider: c.questions(), Options: options, Timeout: cmp.Or(s.Timeout, defaultTimeout)}
}
