package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/skilltck/conformance/cmd/internal/models"
	"github.com/skilltck/conformance/cmd/internal/render/behaviour"
	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/replay"
)

var modelForms, modelsHelp = models.Describe()

// modelFlags say which models a command calls, and how.
type modelFlags struct {
	model, judge          string
	modelSpec, judgeSpec  models.Spec // set by named
	baseURL, judgeBaseURL string
	headers, judgeHeaders []string
	cache                 string
	replay                bool
	maxCalls              int
	maxCost               float64
	options               judge.Options
	scriptedJudge         *judge.Model // in place of --judge, for the example
}

// registerJudge adds the flags of a command that only grades.
func (f *modelFlags) registerJudge(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.judge, "judge", "", "the `MODEL` that grades")
	flags.StringVar(&f.baseURL, "base-url", "", "the server's `URL`, such as http://localhost:11434/v1")
	flags.StringVar(&f.judgeBaseURL, "judge-base-url", "", "the judge's `URL`, if it is on another server")
	flags.StringArrayVar(&f.headers, "header", nil, "send `'NAME: VALUE'` with each call to the server; may be repeated")
	flags.StringArrayVar(&f.judgeHeaders, "judge-header", nil, "send `'NAME: VALUE'` with the judge's calls, in place of --header")
	flags.IntVar(&f.options.Concurrency, "concurrency", 4, "calls at once")
	flags.DurationVar(&f.options.Timeout, "timeout", 5*time.Minute, "the limit for one call, with its retries")
	flags.IntVar(&f.options.MaxTokens, "max-tokens", 8192, "the limit for one reply")
	flags.IntVar(&f.maxCalls, "max-calls", 0, "make at most `N` calls; replays are free")
	flags.Float64Var(&f.maxCost, "max-cost", 0, "make no more calls once they have cost so many `DOLLARS`")
	flags.StringVar(&f.cache, "cache", "", "record replies in `DIR`, and call only for what it lacks")
	flags.BoolVar(&f.replay, "replay", false, "use only the recordings in --cache; a miss is an error")
}

func (f *modelFlags) register(cmd *cobra.Command) {
	f.registerJudge(cmd)
	cmd.Flags().StringVar(&f.model, "model", "", "the `MODEL` that answers")
	cmd.Flags().IntVar(&f.options.Trials, "trials", 0, "ask each question `N` times (default: once)")
	cmd.Flags().Lookup("judge").Usage += " (default: Haiku for anthropic and claude, otherwise --model)"
}

// registerMethod adds the flag that says how the judge is asked.
func (f *modelFlags) registerMethod(cmd *cobra.Command, byDefault string) {
	cmd.Flags().StringVar((*string)(&f.options.JudgeMethod), "judge-method", "",
		"the `METHOD` of asking: checklist (one call an answer) or "+
			"per-item (one call an item, for small judges) (default: "+byDefault+")")
}

// named checks the flags, and returns options whose models have no clients yet.
func (f *modelFlags) named(cmd *cobra.Command) (judge.Options, error) {
	opts := f.options
	switch {
	case opts.Trials <= 0 && cmd.Flags().Changed("trials"),
		opts.Concurrency <= 0, opts.Timeout <= 0, opts.MaxTokens <= 0:
		return opts, errors.New("--trials, --concurrency, --timeout and --max-tokens must be above 0")
	case f.maxCalls < 0, f.maxCost < 0, math.IsNaN(f.maxCost):
		return opts, errors.New("--max-calls and --max-cost must be 0 or more")
	case f.replay && f.cache == "":
		return opts, errors.New("--replay needs --cache DIR, the folder of recordings")
	}
	file, err := settings(cmd)
	if err != nil {
		return opts, err
	}
	var modelErr, judgeErr error
	f.modelSpec, modelErr = models.Parse("--model", f.model)
	f.judge = cmp.Or(f.judge, f.modelSpec.Judge)
	f.judgeSpec, judgeErr = models.Parse("--judge", f.judge)
	if !cmd.Flags().Changed("timeout") {
		opts.Timeout = 0 // a scenario may have a limit of its own
	}
	opts.Model, opts.Judge = f.modelSpec.Model, f.judgeSpec.Model
	// A server may have any model. A replay needs no address, so there any openai: judge may be small.
	_, server := f.servers()
	opts.SmallJudge = f.judgeSpec.Provider == "openai" && (server.BaseURL != "" || f.replay)
	opts.Prices = judge.Prices{Model: models.Price(f.model, file.Prices()), Judge: models.Price(f.judge, file.Prices())}
	if f.scriptedJudge != nil {
		opts.Judge, opts.Prices.Judge, opts.SmallJudge = *f.scriptedJudge, new(judge.Price), false
	}
	return opts, cmp.Or(modelErr, judgeErr)
}

// connected is named with clients and a budget.
func (f *modelFlags) connected(cmd *cobra.Command) (opts judge.Options, err error) {
	if opts, err = f.named(cmd); err != nil {
		return opts, err
	}
	opts.Budget = judge.NewBudget(math.MaxInt)
	if cmd.Flags().Changed("max-calls") {
		opts.Budget = judge.NewBudget(f.maxCalls)
	}
	if dryRun, _ := cmd.Flags().GetBool("dry-run"); cmd.Flags().Changed("max-cost") && !f.replay && !dryRun {
		opts.Budget.LimitCost(f.maxCost)
	}
	modelServer, judgeServer := f.servers()
	if f.model != "" {
		opts.Model.Client, err = f.client("--model", f.modelSpec, modelServer)
	}
	if err == nil && f.scriptedJudge == nil {
		opts.Judge.Client, err = f.client("--judge", f.judgeSpec, judgeServer)
	}
	return opts, err
}

// callModels does some work that Ctrl-C ends, and shows its progress. If the work ends
// early, it says why on stderr, where --json does not hide it. An error means that there is no result.
func callModels[T any](
	cmd *cobra.Command, f *modelFlags, work func(context.Context, judge.Options) (*T, error),
) (*T, error) {
	opts, err := f.connected(cmd)
	if err != nil {
		return nil, err
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	log := cmd.ErrOrStderr()
	opts.Progress = progress(log, opts)
	result, stopped := work(ctx, opts)
	if term.Is(log) {
		fmt.Fprint(log, clearLine)
	}
	switch {
	case result == nil || stopped == nil:
		return result, stopped
	case errors.Is(stopped, judge.ErrBudget):
		stopped = fmt.Errorf("%w (--max-calls, --max-cost); with --cache, another run goes on from here", stopped)
	case errors.Is(stopped, context.Canceled):
		stopped = errors.New("interrupted")
	}
	fmt.Fprintln(log, "skilltck: stopped:", plain.Line(strings.TrimSpace(stopped.Error())))
	return result, nil
}

// servers says where the model and the judge are. A judge of the same provider
// is on the model's server, unless it has a URL of its own.
func (f *modelFlags) servers() (model, grader models.Server) {
	model = models.Server{BaseURL: f.baseURL, Headers: strings.Join(f.headers, "\n"), Agent: f.options.Agent}
	grader = models.Server{
		BaseURL: f.judgeBaseURL, Apart: f.judgeBaseURL != "" && f.judgeBaseURL != f.baseURL && f.model != "",
		APIKey: os.Getenv("SKILLTCK_JUDGE_API_KEY"), Headers: strings.Join(f.judgeHeaders, "\n"),
	}
	if !grader.Apart && (f.model == "" || f.judgeSpec.Provider == f.modelSpec.Provider) {
		grader.BaseURL, grader.Headers = cmp.Or(grader.BaseURL, model.BaseURL), cmp.Or(grader.Headers, model.Headers)
	}
	return model, grader
}

// client puts the recordings, if there are any, over the live client.
func (f *modelFlags) client(flag string, spec models.Spec, server models.Server) (judge.Client, error) {
	recordings := replay.Config{Dir: f.cache, Name: spec.Model.Label}
	if !f.replay {
		var err error
		if recordings.Live, recordings.Endpoint, err = spec.Connect(server); err != nil {
			return nil, fmt.Errorf("%s: %w", flag, err)
		}
	}
	if f.cache == "" {
		return recordings.Live, nil
	}
	return replay.New(recordings)
}

// progress keeps a line up to date on a terminal. Elsewhere it writes one now and
// then, so that CI sees a slow run to be alive.
func progress(w io.Writer, opts judge.Options) func(done, total int) {
	last := time.Now()
	return func(done, total int) {
		usage, dollars := opts.Budget.Spent()
		spent := behaviour.Dollars(dollars)
		if opts.Prices.Judge == nil || opts.Prices.Model == nil && opts.Model.Client != nil {
			spent = fmt.Sprintf("%d tokens", usage.InputTokens+usage.OutputTokens)
		}
		line := fmt.Sprintf("%d of %d done, %s so far", done, total, spent)
		if term.Is(w) {
			fmt.Fprint(w, clearLine, line)
		} else if time.Since(last) > 15*time.Second {
			last = time.Now()
			fmt.Fprintln(w, line)
		}
	}
}

const clearLine = "\r\x1b[K"
