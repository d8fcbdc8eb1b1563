package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/skilltck/conformance/internal/base/proc"
	"github.com/skilltck/conformance/internal/render/term"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/anthropic"
	"github.com/skilltck/conformance/judge/command"
	"github.com/skilltck/conformance/judge/openai"
	"github.com/skilltck/conformance/judge/replay"
)

const modelForms = "anthropic:MODEL, openai:MODEL, claude[:MODEL], codex[:MODEL] or command:COMMAND"

const modelsHelp = `A model is one of:
  anthropic:MODEL   the Anthropic API, with ANTHROPIC_API_KEY
  openai:MODEL      OpenAI, with OPENAI_API_KEY, or with --base-url any compatible server
  claude[:MODEL]    "claude -p", with tools and skills off
  codex[:MODEL]     "codex exec", with tools and skills off
  command:COMMAND   a program: the request as JSON on stdin, the reply on stdout`

// modelFlags say which models a command calls, and how.
type modelFlags struct {
	model, judge          string
	baseURL, judgeBaseURL string
	cache                 string
	replay                bool
	maxCalls              int
	options               judge.Options
	scriptedJudge         *judge.Model // in place of --judge, for the example
}

// registerJudge adds the flags of a command that only grades.
func (f *modelFlags) registerJudge(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.judge, "judge", "", "the `MODEL` that grades")
	flags.StringVar(&f.baseURL, "base-url", "", "the server's `URL`, such as http://localhost:11434/v1")
	flags.StringVar(&f.judgeBaseURL, "judge-base-url", "", "the judge's `URL`, if it is on another server")
	flags.IntVar(&f.options.Concurrency, "concurrency", 4, "calls at once")
	flags.DurationVar(&f.options.Timeout, "timeout", 5*time.Minute, "the limit for one call, with its retries")
	flags.IntVar(&f.options.MaxTokens, "max-tokens", 8192, "the limit for one reply")
	flags.IntVar(&f.maxCalls, "max-calls", 0, "make at most `N` calls; replays are free")
	flags.StringVar(&f.cache, "cache", "", "record replies in `DIR`, and call only for what it lacks")
	flags.BoolVar(&f.replay, "replay", false, "use only the recordings in --cache; a miss is an error")
}

func (f *modelFlags) register(cmd *cobra.Command) {
	f.registerJudge(cmd)
	cmd.Flags().StringVar(&f.model, "model", "", "the `MODEL` that answers")
	cmd.Flags().IntVar(&f.options.Trials, "trials", 1, "ask each question `N` times")
	cmd.Flags().Lookup("judge").Usage += " (default: Haiku for anthropic and claude, otherwise --model)"
}

// named checks the flags, and returns options whose models have no clients yet.
func (f *modelFlags) named(cmd *cobra.Command) (judge.Options, error) {
	for _, name := range []string{"trials", "concurrency", "timeout", "max-tokens"} {
		if flag := cmd.Flags().Lookup(name); flag != nil && (flag.Value.String() == "0" || flag.Value.String() == "0s" || flag.Value.String()[0] == '-') {
			return judge.Options{}, fmt.Errorf("--%s must be above 0", name)
		}
	}
	switch {
	case f.maxCalls < 0:
		return judge.Options{}, errors.New("--max-calls cannot be negative")
	case f.replay && f.cache == "":
		return judge.Options{}, errors.New("--replay needs --cache DIR, the folder of recordings")
	}
	switch provider, _ := splitModel(f.model); {
	case f.judge != "":
	case provider == "anthropic":
		f.judge = "anthropic:" + anthropic.DefaultJudge
	case provider == "claude":
		f.judge = "claude:haiku"
	default:
		f.judge = f.model
	}
	opts := f.options
	var modelErr, judgeErr error
	opts.Model, modelErr = nameModel("--model", f.model)
	opts.Judge, judgeErr = nameModel("--judge", f.judge)
	if f.scriptedJudge != nil {
		opts.Judge = *f.scriptedJudge
	}
	return opts, cmp.Or(modelErr, judgeErr)
}

func splitModel(spec string) (provider, rest string) {
	provider, rest, _ = strings.Cut(spec, ":")
	return strings.ToLower(provider), strings.TrimSpace(rest)
}

func nameModel(flag, spec string) (judge.Model, error) {
	model := judge.Model{Label: command.Redact(spec)}
	switch provider, rest := splitModel(spec); {
	case spec == "", provider == "command" && rest != "":
	case provider == "claude", provider == "codex", rest != "" && (provider == "anthropic" || provider == "openai"):
		model.Name = rest
	default:
		return model, fmt.Errorf("%s %q is not one of %s", flag, model.Label, modelForms)
	}
	return model, nil
}

// connected is named with clients, and with a progress bar that done clears.
func (f *modelFlags) connected(cmd *cobra.Command) (opts judge.Options, done func(), err error) {
	if opts, err = f.named(cmd); err != nil {
		return opts, nil, err
	}
	var budget *judge.Budget
	if cmd.Flags().Changed("max-calls") {
		budget = judge.NewBudget(f.maxCalls)
	}
	judgeURL := f.judgeBaseURL
	modelProvider, _ := splitModel(f.model)
	if judgeProvider, _ := splitModel(f.judge); f.model == "" || judgeProvider == modelProvider {
		judgeURL = cmp.Or(judgeURL, f.baseURL)
	}
	if f.model != "" {
		if opts.Model.Client, err = f.client(f.model, f.baseURL, "", budget); err != nil {
			return opts, nil, fmt.Errorf("--model: %w", err)
		}
	}
	if f.scriptedJudge == nil {
		if opts.Judge.Client, err = f.client(f.judge, judgeURL, os.Getenv("SKILLTCK_JUDGE_API_KEY"), budget); err != nil {
			return opts, nil, fmt.Errorf("--judge: %w", err)
		}
	}
	opts.Progress, done = gradingProgress(cmd.ErrOrStderr())
	return opts, done, nil
}

// client stacks the recordings on the budget on the live client.
func (f *modelFlags) client(spec, baseURL, key string, budget *judge.Budget) (judge.Client, error) {
	recordings := replay.Config{Dir: f.cache, Name: command.Redact(spec)}
	if !f.replay {
		var err error
		if recordings.Live, recordings.Endpoint, err = liveClient(spec, baseURL, key); err != nil {
			return nil, err
		}
		if budget != nil {
			recordings.Live = budget.Limit(recordings.Live)
		}
	}
	if f.cache == "" {
		return recordings.Live, nil
	}
	return replay.New(recordings)
}

func liveClient(spec, baseURL, key string) (client judge.Client, endpoint string, err error) {
	provider, rest := splitModel(spec)
	if provider == "anthropic" || provider == "openai" {
		endpoint = strings.TrimRight(cmp.Or(baseURL, os.Getenv(strings.ToUpper(provider)+"_BASE_URL")), "/")
		key = strings.TrimSpace(cmp.Or(key, os.Getenv(strings.ToUpper(provider)+"_API_KEY")))
	}
	switch provider {
	case "anthropic":
		client, err = anthropic.New(anthropic.Config{BaseURL: endpoint, APIKey: key})
	case "openai":
		client, err = openai.New(openai.Config{BaseURL: endpoint, APIKey: key})
	case "claude":
		client, err = command.Claude()
	case "codex":
		client, err = command.Codex()
	default:
		var words []string
		if words, err = proc.Split(rest); err == nil {
			client, err = command.New(words[0], words[1:]...)
		}
	}
	return client, endpoint, err
}

// gradingProgress draws a bar on a terminal. Elsewhere it writes a line now and
// then, so that CI sees a slow run to be alive.
func gradingProgress(w io.Writer) (update func(done, total int), erase func()) {
	if !term.Is(w) {
		last := time.Now()
		return func(done, total int) {
			if time.Since(last) > 15*time.Second {
				last = time.Now()
				fmt.Fprintf(w, "%d of %d done\n", done, total)
			}
		}, func() {}
	}
	bar := progressbar.NewOptions(1, progressbar.OptionSetWriter(w), progressbar.OptionShowCount(), progressbar.OptionSetDescription("grading"))
	return func(done, total int) {
		bar.ChangeMax(total)
		_ = bar.Set(done) // a bar that cannot be drawn stops nothing
	}, func() { fmt.Fprint(w, "\r\x1b[K") }
}
