package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/skilltck/conformance/cmd/internal/cli/config"
	"github.com/skilltck/conformance/cmd/internal/models"
	"github.com/skilltck/conformance/cmd/internal/prices"
	"github.com/skilltck/conformance/cmd/internal/render/behaviour"
	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/replay"
)

var modelForms, modelsHelp = models.Forms(), models.Help()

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

// named checks the flags, and returns options whose models have no clients yet.
func (f *modelFlags) named(cmd *cobra.Command) (judge.Options, error) {
	for _, name := range []string{"trials", "concurrency", "timeout", "max-tokens"} {
		if flag := cmd.Flags().Lookup(name); flag != nil && flag.Changed && (flag.Value.String() == "0" || flag.Value.String() == "0s" || flag.Value.String()[0] == '-') {
			return judge.Options{}, fmt.Errorf("--%s must be above 0", name)
		}
	}
	switch {
	case f.maxCalls < 0:
		return judge.Options{}, errors.New("--max-calls cannot be negative")
	case f.maxCost < 0 || math.IsNaN(f.maxCost):
		return judge.Options{}, errors.New("--max-cost must be an amount of dollars, such as 2.50")
	case f.replay && f.cache == "":
		return judge.Options{}, errors.New("--replay needs --cache DIR, the folder of recordings")
	}
	file, err := settings(cmd)
	if err != nil {
		return judge.Options{}, err
	}
	var modelErr, judgeErr error
	f.modelSpec, modelErr = models.Parse("--model", f.model)
	f.judge = cmp.Or(f.judge, f.modelSpec.Judge)
	f.judgeSpec, judgeErr = models.Parse("--judge", f.judge)
	opts := f.options
	if !cmd.Flags().Changed("timeout") {
		opts.Timeout = 0 // a scenario may have a limit of its own
	}
	opts.Model, opts.Judge = f.modelSpec.Model, f.judgeSpec.Model
	opts.SmallJudge = f.judgeMayBeSmall()
	opts.Prices = judge.Prices{Model: prices.Of(f.model, file.Prices()), Judge: prices.Of(f.judge, file.Prices())}
	if f.scriptedJudge != nil {
		opts.Judge, opts.Prices.Judge = *f.scriptedJudge, new(judge.Price)
	}
	return opts, cmp.Or(modelErr, judgeErr)
}

// connected is named with clients, and with a progress bar that done clears.
func (f *modelFlags) connected(cmd *cobra.Command) (opts judge.Options, done func(), err error) {
	if opts, err = f.named(cmd); err != nil {
		return opts, nil, err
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
		opts.Model.Client, err = f.client(f.modelSpec, modelServer)
		if err != nil {
			return opts, nil, fmt.Errorf("--model: %w", err)
		}
	}
	if f.scriptedJudge == nil {
		opts.Judge.Client, err = f.client(f.judgeSpec, judgeServer)
		if err != nil {
			return opts, nil, fmt.Errorf("--judge: %w", err)
		}
	}
	opts.Progress, done = gradingProgress(cmd.ErrOrStderr(), func() string { return spentText(opts) })
	return opts, done, nil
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
func (f *modelFlags) client(spec models.Spec, server models.Server) (judge.Client, error) {
	recordings := replay.Config{Dir: f.cache, Name: spec.Model.Label}
	if !f.replay {
		var err error
		if recordings.Live, recordings.Endpoint, err = spec.Connect(server); err != nil {
			return nil, err
		}
	}
	if f.cache == "" {
		return recordings.Live, nil
	}
	return replay.New(recordings)
}

// spentText says what a run has paid for so far.
func spentText(opts judge.Options) string {
	usage, dollars := opts.Budget.Spent()
	if opts.Prices.Judge == nil || opts.Prices.Model == nil && opts.Model.Client != nil {
		return fmt.Sprintf("%d tokens", usage.InputTokens+usage.OutputTokens)
	}
	return behaviour.Dollars(dollars)
}

// settings reads skilltck.yaml. The example does not: it is the same everywhere.
func settings(cmd *cobra.Command) (*config.File, error) {
	if example, _ := cmd.Flags().GetBool("example"); example {
		return new(config.File), nil
	}
	return config.Find()
}

// gradingProgress draws a bar on a terminal. Elsewhere it writes a line now and
// then, so that CI sees a slow run to be alive.
func gradingProgress(w io.Writer, spent func() string) (update func(done, total int), erase func()) {
	if !term.Is(w) {
		last := time.Now()
		return func(done, total int) {
			if time.Since(last) > 15*time.Second {
				last = time.Now()
				fmt.Fprintf(w, "%d of %d done, %s so far\n", done, total, spent())
			}
		}, func() {}
	}
	bar := progressbar.NewOptions(1, progressbar.OptionSetWriter(w), progressbar.OptionShowCount(), progressbar.OptionSetDescription("grading"))
	return func(done, total int) {
		bar.Describe(spent() + " so far")
		if bar.IsFinished() { // more trials have fallen due
			bar.Reset()
		}
		bar.ChangeMax(total)
		_ = bar.Set(done) // a bar that cannot be drawn stops nothing
	}, func() { fmt.Fprint(w, "\r\x1b[K") }
}
