package judge

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/base/tokens"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/ask"
	"github.com/skilltck/conformance/judge/internal/grade"
	"github.com/skilltck/conformance/judge/internal/runner"
	"github.com/skilltck/conformance/judge/internal/store"
	"github.com/skilltck/conformance/llm"
)

// A session makes the calls of one Run, Draft or Calibrate. Its copies share one meter.
type session struct {
	Options
	model, judge connection
	runner       runner.Runner // set by open
	agent        *Agent        // nil for answers in text
	preset       *agent.Preset // nil too for the built-in loop
	library      *runner.Library
	readings     *grade.Readings
	warmups      *sync.Map // by the beginning that some tasks share
	meter        *meter
}

// newSession checks the options, and that each of the needed models has a client.
func newSession(opts Options, needed ...Model) (session, error) {
	if slices.ContainsFunc(needed, func(m Model) bool { return m.client() == nil }) {
		return session{}, errors.New("a model has no client: set Options.Model and Options.Judge")
	}
	opts, err := opts.withDefaults()
	s := session{
		Options: opts, model: connect(opts.Model, opts.Prices.Model), judge: connect(opts.Judge, opts.Prices.Judge),
		library: new(runner.Library), readings: new(grade.Readings), warmups: new(sync.Map), meter: new(meter),
	}
	if err == nil && s.Agent != "" {
		s.agent, s.preset, err = nameAgent(s.Agent)
	}
	return s, err
}

// A connection is a [Model] as one run reaches it.
type connection struct {
	Recordings              // Live is nil if the run only replays
	store      *store.Store // nil if nothing is recorded
	model      string
	price      Price
}

func connect(m Model, price *Price) connection {
	c := connection{Recordings: Recordings{Live: m.client()}, model: m.Name, price: *cmp.Or(price, &Price{})}
	if recordings, ok := c.Live.(Recordings); ok {
		c.Recordings, c.store = recordings, &store.Store{Dir: recordings.Dir}
	}
	return c
}

// offline returns a session that replays what s would, and makes no call.
func (s session) offline() session {
	miss := ClientFunc(func(context.Context, Request) (Response, error) { return Response{}, ErrNotRecorded })
	for _, c := range []*connection{&s.model, &s.judge} {
		if c.Live != nil || c.store == nil {
			c.Live = miss
		}
	}
	s.Budget = NewBudget(math.MaxInt)
	s.runner = s.runnerOver(nil)
	return s
}

// asker gives a model for single questions: the recordings, over the budget, over the live client.
func (s session) asker(c connection) ask.Model {
	var p llm.Provider
	if c.Live != nil {
		p = s.limited(c, clientProvider{Client: c.Live})
	}
	if c.store != nil {
		p = store.Replies{Store: c.store, Name: c.Name, Endpoint: c.Endpoint, Live: p}
	}
	options := llm.Options{Model: c.model, MaxTokens: s.MaxTokens}
	return ask.Model{Provider: p, Options: options, Timeout: cmp.Or(s.Timeout, defaultTimeout)}
}

// limited returns a provider whose calls spend the budget.
func (s session) limited(c connection, p llm.Provider) llm.Provider {
	return llm.ProviderFunc(func(ctx context.Context, asked llm.Conversation, opts llm.Options) (llm.Reply, error) {
		if err := s.Budget.spend(); err != nil {
			return llm.Reply{}, err
		}
		reply, err := p.Reply(ctx, asked, opts)
		usage := reply.Usage
		if err == nil && usage == (llm.Usage{}) { // a server that does not count must not escape the limit
			usage.OutputTokens = tokens.Estimate(reply.Text)
			for _, message := range asked.Messages {
				usage.InputTokens += tokens.Estimate(message.Text)
			}
		}
		s.pay(c, usage)
		return reply, err
	})
}

// A meter adds up all that a session takes.
type meter struct {
	sync.Mutex
	bill    Bill
	methods []Method // those by which the judge has graded
}

func (m *meter) add(b Bill, methods ...Method) {
	m.Lock()
	defer m.Unlock()
	m.bill.Add(b.Cost)
	m.bill.ModelUsage, m.bill.Paid = m.bill.ModelUsage.Add(b.ModelUsage), m.bill.Paid+b.Paid
	m.methods = slices.Compact(slices.Sorted(slices.Values(append(m.methods, methods...))))
}

// pay notes the tokens of a call that was not replayed.
func (s session) pay(c connection, usage llm.Usage) {
	s.Budget.charge(usage, c.price.of(usage))
	s.meter.add(Bill{Paid: c.price.of(usage)})
}

// account notes what some work took, live or replayed, and the model's part of it.
func (s session) account(cost episode.Cost, model llm.Usage) {
	s.meter.add(Bill{Cost: cost, ModelUsage: model})
}

// bill is what the session took. Call it once the work has ended.
func (s session) bill() Bill { return Bill{Prices: s.Prices}.Plus(s.meter.bill) }
