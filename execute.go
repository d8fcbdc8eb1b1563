package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/cucumber/godog"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/guard"
	"github.com/skilltck/conformance/internal/base/scratch"
	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/steps"
	"github.com/skilltck/conformance/steps/suite"
)

// execute has godog run the scenarios, and fills in their results. godog's own
// verdicts are not used, since it counts a skipped step as passed: a result stays
// Error until we have seen each of its steps pass.
func execute(ctx context.Context, impl contract.Implementation, options Options,
	scenarios []suite.Scenario, results map[string]*ScenarioResult) error {
	if len(scenarios) == 0 {
		return nil // given no files, godog would look for a features folder
	}
	temp, remove, err := scratch.Dir("skilltck-")
	if err != nil {
		return fmt.Errorf("cannot make a folder for the fixtures: %w", err)
	}
	defer os.Remove(temp) // stays while it holds a kept fixture
	if !options.KeepFixtures {
		defer remove()
	}
	// Loaders may report real paths, and on macOS the folder is behind a link.
	root := filetree.Real(temp)
	contents, ids := suite.ForGodog(scenarios)
	attempts := map[string]*attempt{}
	for i, s := range scenarios {
		// Not named after the scenario: a path in a message could then satisfy "should mention".
		dir := filepath.Join(root, strconv.Itoa(i))
		attempts[ids[i]] = &attempt{scenario: s, result: results[s.ID], options: options, dir: dir}
	}
	godog.TestSuite{
		Options: &godog.Options{
			FeatureContents: contents, Concurrency: options.Concurrency, Strict: true,
			Format: "progress", Output: io.Discard, NoColors: true,
		},
		ScenarioInitializer: func(sc *godog.ScenarioContext) {
			sc.Before(func(stepCtx context.Context, pickle *godog.Scenario) (context.Context, error) {
				a := attempts[pickle.Id]
				if a == nil || ctx.Err() != nil || !a.begin(ctx, impl) {
					return stepCtx, godog.ErrSkip
				}
				// These hooks come after the user's, and so are told of their errors.
				steps.Register(sc)
				sc.StepContext().After(a.afterStep)
				sc.After(a.afterScenario)
				return a.world.Context(stepCtx), nil
			})
			if options.Steps != nil {
				options.Steps(sc)
			}
		},
	}.Run()
	for _, id := range ids {
		if a := attempts[id]; options.Timed != nil {
			options.Timed(a.scenario.ID, a.took)
		}
	}
	if ctx.Err() != nil {
		os.RemoveAll(temp) // no report will name a kept fixture
		return fmt.Errorf("the run was stopped: %w", context.Cause(ctx))
	}
	return nil
}

// attempt is a scenario while it runs.
type attempt struct {
	scenario suite.Scenario
	result   *ScenarioResult
	options  Options
	dir      string
	impl     contract.Implementation
	world    *steps.World
	release  func()
	passed   int   // steps
	err      error // of the step that did not pass
	took     time.Duration
}

func (a *attempt) begin(ctx context.Context, impl contract.Implementation) bool {
	giveBack := func() {}
	if pool, ok := impl.(contract.Pool); ok {
		var err error
		if impl, giveBack, err = pool.Acquire(ctx); err != nil {
			a.result.Message = err.Error()
			return false
		}
	}
	ctx, cancel := guard.WithTimeout(ctx, a.options.Timeout)
	a.impl, a.world = impl, steps.NewWorld(ctx, impl, a.dir)
	a.world.Tolerant = true
	began := time.Now()
	a.release = func() {
		a.took = time.Since(began)
		cancel()
		giveBack()
	}
	return true
}

func (a *attempt) afterStep(ctx context.Context, _ *godog.Step, status godog.StepResultStatus,
	err error) (context.Context, error) {
	switch {
	case a.err != nil:
	case status != godog.StepPassed || err != nil:
		step := a.scenario.Steps[a.passed]
		// A line end can only have come from \n in an outline's cell.
		a.result.Step, a.result.StepLine = step.Keyword+strings.ReplaceAll(step.Text, "\n", `\n`), step.Line
		a.err = cmp.Or(err, fmt.Errorf("the step was %v", status))
		if step.Own && status == godog.StepFailed && isAssertion(err) {
			a.err = &steps.Mismatch{Message: err.Error()}
		}
	default:
		a.passed++
	}
	return ctx, nil //nolint:nilerr // godog keeps the step's error, and would repeat one of a hook
}

// isAssertion reports whether a user's step failed by itself. godog has no public
// type for a panic or for the error of a hook that ran before the step.
func isAssertion(err error) bool {
	panicked := fmt.Sprintf("%T", err) == "*godog.traceError"
	return !panicked && !errors.Is(err, steps.ErrUnobserved) && !strings.HasPrefix(err.Error(), "before s")
}

func (a *attempt) afterScenario(ctx context.Context, _ *godog.Scenario, err error) (context.Context, error) {
	err = cmp.Or(a.err, err, a.world.Close())
	if err == nil && !a.world.Asked && !a.scenario.HasOwnSteps() {
		err = errors.New("the scenario asked the implementation nothing")
	}
	a.judge(err)
	if a.result.Fixture == "" {
		os.RemoveAll(a.dir)
	}
	a.release()
	a.world = nil // it holds the answers, which may be large
	return ctx, nil
}

// judge gives the verdict. err is that of the step that did not pass.
func (a *attempt) judge(err error) {
	r := a.result
	if err == nil || errors.Is(err, steps.ErrUnobserved) {
		r.Status, r.Message, r.Relaxed = Passed, "", a.world.Relaxed
		if hidden := cmp.Or(err, a.world.Unobserved); hidden != nil {
			r.Status, r.Message = Unobserved, hidden.Error()
		}
		return
	}
	r.Message, r.Input = strings.ReplaceAll(err.Error(), a.dir, "$ROOT"), a.world.Input()
	if mismatch, ok := errors.AsType[*steps.Mismatch](err); ok {
		r.Status, r.Diff = Failed, mismatch.Diff
		if r.Level == May {
			r.Status = Declined
		}
		if logger, ok := a.impl.(contract.Logger); ok {
			r.Log = strings.ReplaceAll(logger.Log(), a.dir, "$ROOT")
		}
	}
	if a.options.KeepFixtures && filetree.Exists(a.dir) {
		r.Fixture = a.dir
	}
}
