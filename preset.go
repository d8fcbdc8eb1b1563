package conformance

import (
	"context"
	"time"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/steps/blackbox"
)

// Preset is a whole agent to give to [Run] or [Test]: a built-in one by its name, or
// any other by the path of its preset file. It is started as by "skilltck certify
// --agent NAME --sandbox auto", and claims the agent profile.
func Preset(nameOrPath string) contract.Implementation { return preset{nameOrPath, sandbox.Auto} }

// UnconfinedPreset is [Preset] with no sandbox, for a machine that has none.
func UnconfinedPreset(nameOrPath string) contract.Implementation {
	return preset{nameOrPath, sandbox.None}
}

type preset struct{ name, sandbox string }

func (p preset) Info(context.Context) (contract.Info, error) {
	return contract.Info{Name: p.name, Profiles: []contract.Profile{contract.ProfileAgent}}, nil
}

// launcherOf returns nil unless impl is a program that has to be launched.
func launcherOf(ctx context.Context, impl contract.Implementation, options Options) (*blackbox.Launcher, error) {
	switch impl := impl.(type) {
	case blackbox.Launcher:
		return &impl, nil
	case preset:
		a, err := agent.Find(ctx, impl.name)
		if err == nil {
			err = agent.Check(ctx, a)
		}
		if err != nil {
			return nil, err
		}
		sb, err := sandbox.New(ctx, sandbox.Options{Mode: impl.sandbox})
		return &blackbox.Launcher{Agent: a, Sandbox: sb, Timeout: options.Timeout}, err
	}
	return nil, nil
}

// forLaunches leaves the limits to the launcher, since a scenario may wait long for its launch.
func (o Options) forLaunches() Options {
	o.Timeout = 24 * time.Hour
	if o.Steps == nil {
		o.Concurrency = 256
	}
	if len(o.Profiles) == 0 {
		o.Profiles = []contract.Profile{contract.ProfileAgent}
	}
	return o
}
