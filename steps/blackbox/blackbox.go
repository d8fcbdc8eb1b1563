// Package blackbox lets the kit certify a real agent with no adapter. It serves
// the agent profile's contract by launching the agent in a sandbox, with a
// scripted gateway in the place of its model. Programs use it through conformance.Preset.
package blackbox

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/pkg/contract"
)

// Launcher says how to launch an agent.
type Launcher struct {
	// Agent is the agent to certify.
	Agent *agent.Agent
	// Sandbox confines it.
	Sandbox *sandbox.Sandbox
	// Timeout limits one launch. Zero means two minutes: agents start several times
	// slower on a busy machine, and a certificate must not depend on that.
	Timeout time.Duration
	// Processes limits the launches at one time. Zero means one for each processor.
	Processes int
}

// Info makes a Launcher an implementation, which conformance.Run then starts.
func (l Launcher) Info(context.Context) (contract.Info, error) {
	profiles := []contract.Profile{contract.ProfileAgent}
	return contract.Info{Name: l.Agent.Name, Version: l.Agent.Version, Profiles: profiles}, nil
}

// Start returns the agent as a [contract.Agent], for one run of the kit.
func (l Launcher) Start() contract.Implementation {
	return &implementation{Launcher: l, slots: make(chan struct{}, cmp.Or(l.Processes, runtime.GOMAXPROCS(0)))}
}

// Unpinned says that the agent is not the version that its preset pins, or is empty.
func (l Launcher) Unpinned() string {
	a := l.Agent
	if a.Package == nil || a.Version == a.Package.Version {
		return ""
	}
	return fmt.Sprintf("This is %s %s, and its preset was written for %s, so a failure may be the preset's. "+
		"For the pinned version, run: skilltck agents install %s",
		a.Name, cmp.Or(a.Version, "of an unknown version"), a.Package.Version, cmp.Or(a.Path, a.Name))
}

// implementation is a real agent as a [contract.Agent].
type implementation struct {
	Launcher
	slots chan struct{}
	// launches holds a function for each distinct request, which launches once.
	launches sync.Map
}

func (i *implementation) Layout(context.Context) (contract.AgentLayout, error) {
	a := i.Agent
	return contract.AgentLayout{
		ProjectSkills: cmp.Or(a.Skills.Project...), UserSkills: cmp.Or(a.Skills.User...),
		Reads: a.Read != nil || a.Resource != nil, Invokes: a.Invoke != "",
	}, nil
}

// Converse launches the agent. A launch costs seconds, so scenarios that have
// the same files and turns, as those below one background do, share one.
func (i *implementation) Converse(ctx context.Context, req contract.AgentRequest) (contract.AgentResult, error) {
	type once = func() (contract.AgentResult, error)
	key := sha256.Sum256(fmt.Appendf(nil, "%#v", req)) // fmt sorts a map's keys
	launch, _ := i.launches.LoadOrStore(key, sync.OnceValues(func() (contract.AgentResult, error) {
		select {
		case i.slots <- struct{}{}:
			defer func() { <-i.slots }()
		case <-ctx.Done():
			return contract.AgentResult{}, context.Cause(ctx)
		}
		return i.Launch(ctx, req)
	}))
	return launch.(once)()
}
