// Package blackbox lets the kit certify a real agent with no adapter. It serves
// the agent profile's contract by launching the agent in a sandbox, with a
// scripted gateway in the place of its model.
package blackbox

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/skilltck/conformance"
	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/pkg/contract"
)

// DefaultTimeout is the time that one launch may take. Agents start several
// times slower on a busy machine, and a certificate must not depend on that.
const DefaultTimeout = 2 * time.Minute

// Launcher says how to launch an agent.
type Launcher struct {
	// Agent is the agent to certify.
	Agent *agent.Agent
	// Sandbox confines it.
	Sandbox *sandbox.Sandbox
	// Timeout limits one launch. Zero means DefaultTimeout.
	Timeout time.Duration
	// Processes limits the launches at one time. Zero means one for each processor.
	Processes int
}

// Certify runs the agent profile. The options' own timeout and concurrency are
// not used: a scenario may wait long for its launch, so the Launcher's limits hold.
func (l Launcher) Certify(ctx context.Context, options conformance.Options) (*conformance.Report, error) {
	options.Timeout, options.Concurrency = 24*time.Hour, 256
	if len(options.Profiles) == 0 {
		options.Profiles = []contract.Profile{contract.ProfileAgent}
	}
	slots := make(chan struct{}, cmp.Or(l.Processes, runtime.GOMAXPROCS(0)))
	return conformance.Run(ctx, &implementation{launcher: l, slots: slots}, options)
}

// implementation is a real agent as a [contract.Agent].
type implementation struct {
	launcher Launcher
	slots    chan struct{}
	// launches holds a function for each distinct request, which launches once.
	launches sync.Map
}

func (i *implementation) Info(context.Context) (contract.Info, error) {
	a := i.launcher.Agent
	return contract.Info{Name: a.Name, Version: a.Version, Profiles: []contract.Profile{contract.ProfileAgent}}, nil
}

func (i *implementation) Layout(context.Context) (contract.AgentLayout, error) {
	a := i.launcher.Agent
	return contract.AgentLayout{ProjectSkills: cmp.Or(a.Skills.Project...), UserSkills: cmp.Or(a.Skills.User...), Reads: a.Read != nil}, nil
}

// Converse launches the agent. A launch costs seconds, so scenarios that have
// the same files and turns, as those below one background do, share one.
func (i *implementation) Converse(ctx context.Context, req contract.AgentRequest) (contract.AgentResult, error) {
	type once = func() (contract.AgentResult, error)
	key := sha256.Sum256(fmt.Appendf(nil, "%q", req)) // fmt sorts a map's keys
	launch, _ := i.launches.LoadOrStore(key, sync.OnceValues(func() (contract.AgentResult, error) {
		select {
		case i.slots <- struct{}{}:
			defer func() { <-i.slots }()
		case <-ctx.Done():
			return contract.AgentResult{}, context.Cause(ctx)
		}
		return i.launcher.Launch(ctx, req)
	}))
	return launch.(once)()
}
