package judge

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/skilltck/conformance/judge/scenario"
)

const (
	maxTrials      = 1000
	maxConcurrency = 1024
	maxTurns       = 1000
	defaultTurns   = 30
	defaultTimeout = 5 * time.Minute
)

// Options says whom to ask, and how. Only Model and Judge are needed.
type Options struct {
	Model Model // answers the prompts
	Judge Model // grades the answers

	// JudgeMethod says how the judge is asked. By default that is MethodChecklist,
	// or MethodPerItem for a SmallJudge. A judge that only replays then takes
	// whichever was recorded.
	JudgeMethod Method
	SmallJudge  bool

	Arm         scenario.Arm  // the one arm to run; both by default
	Trials      int           // runs of each arm; by default, as many as each verdict needs
	Shard       Shard         // the part of the suite to run; all by default
	Concurrency int           // calls at once; 4 by default
	Timeout     time.Duration // for a call with its retries, or an episode; the scenario's own, or 5 minutes
	MaxTokens   int           // for one reply; 8192 by default

	// Budget, if set, limits the calls or their cost.
	Budget *Budget
	// Prices turn tokens into dollars, in the report and for the budget.
	Prices Prices

	// KnownFailures are those of the [Gate]. Unless Trials is set, one that passes
	// runs until it can be called stale, and one that fails is not looked into.
	KnownFailures []string

	// Ablate also runs each passing GREEN without each section of its skill, and
	// fills in [Report.Ablation].
	Ablate bool

	// Agent runs each arm as an episode with tools, in a sandbox. It is "builtin",
	// or the name or file of a real agent's preset. The suite must have been loaded
	// with LoadOptions.Agent.
	Agent        string
	Activate     bool   // load the skill before the model's first turn
	MaxTurns     int    // replies of the model in one episode; the scenario's own limit, or 30
	Sandbox      string // "auto" by default, "none", or a wrapper command
	AllowNetwork bool   // let the agent and its commands use the network
	Keep         string // a folder that gets each run's workspace, as ID/ARM-TRIAL

	// Progress is told of each finished piece of work, one call at a time. The
	// total grows when a verdict needs more trials.
	Progress func(done, total int)
}

// Method is a way to ask a judge. [CompareMethods] tells which suits a judge.
type Method string

// The methods.
const (
	// MethodChecklist asks about all items in one call, and takes a quote as
	// evidence. It is the cheaper, and the default unless [Options.SmallJudge] is set.
	MethodChecklist Method = "checklist"
	// MethodPerItem asks about one item in each call, and takes the number of a
	// sentence as evidence. Small models do better with it.
	MethodPerItem Method = "per-item"
)

// methods gives first the one that was asked for, or the default, and then the other.
func (o Options) methods() (first, other Method) {
	if o.JudgeMethod == MethodPerItem || o.JudgeMethod == "" && o.SmallJudge {
		return MethodPerItem, MethodChecklist
	}
	return MethodChecklist, MethodPerItem
}

func (o Options) withDefaults() (Options, error) {
	o.Concurrency = cmp.Or(o.Concurrency, 4)
	o.MaxTokens = cmp.Or(o.MaxTokens, 8192)
	o.Budget = cmp.Or(o.Budget, NewBudget(math.MaxInt))
	switch {
	case o.Arm != "" && o.Arm != scenario.Baseline && o.Arm != scenario.Green:
		return o, fmt.Errorf("there is no arm %q: use baseline or green", o.Arm)
	case o.Trials < 0 || o.Trials > maxTrials:
		return o, fmt.Errorf("trials must be from 1 to %d", maxTrials)
	case o.Concurrency < 1 || o.Concurrency > maxConcurrency:
		return o, fmt.Errorf("concurrency must be from 1 to %d", maxConcurrency)
	case o.Timeout < 0 || o.MaxTokens < 0:
		return o, errors.New("the timeout and the token limit must be above 0")
	case o.MaxTurns < 0 || o.MaxTurns > maxTurns:
		return o, fmt.Errorf("the limit on turns must be from 1 to %d", maxTurns)
	case o.Ablate && o.Arm == scenario.Baseline:
		return o, errors.New("an ablation needs the GREEN arm")
	case o.Shard != Shard{} && !o.Shard.valid():
		return o, fmt.Errorf("there is no shard %s: shards count from 1 to their number", o.Shard)
	case o.JudgeMethod != "" && o.JudgeMethod != MethodChecklist && o.JudgeMethod != MethodPerItem:
		return o, fmt.Errorf("there is no judge method %q: use %s or %s", o.JudgeMethod, MethodChecklist, MethodPerItem)
	}
	return o, cmp.Or(o.needPrice(o.Judge, o.Prices.Judge), o.needPrice(o.Model, o.Prices.Model))
}

func (o Options) needPrice(m Model, price *Price) error {
	if price != nil || m.client() == nil || math.IsInf(o.Budget.ceiling, 1) {
		return nil
	}
	return fmt.Errorf("a limit on cost needs the price of %s, which is unknown: "+
		`give it under "prices" in skilltck.yaml`, m.label())
}
