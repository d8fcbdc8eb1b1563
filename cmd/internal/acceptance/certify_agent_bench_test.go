//go:build acceptance

package acceptance

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/skilltck/conformance"
	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/pkg/reference"
	"github.com/skilltck/conformance/steps/blackbox"
)

// launchRecorder is the reference with another agent's folders. It keeps each
// distinct launch that the kit asks for.
type launchRecorder struct {
	reference.Implementation
	layout   contract.AgentLayout
	launches *sync.Map
}

func (r launchRecorder) Layout(context.Context) (contract.AgentLayout, error) { return r.layout, nil }

func (r launchRecorder) Converse(_ context.Context, req contract.AgentRequest) (contract.AgentResult, error) {
	r.launches.Store(fmt.Sprintf("%#v", req), req)
	return contract.AgentResult{Requests: []contract.ModelRequest{{}}}, nil
}

// BenchmarkCertifyAgent compares certify --agent with the same launches made
// bare: as many at once and in the same sandbox, with nothing checked or reported.
func BenchmarkCertifyAgent(b *testing.B) {
	claude := pinned(b, "claude")
	requests := launchesOf(b, claude.Agent)

	var bare, whole time.Duration
	for b.Loop() {
		began := time.Now()
		launchAll(b, blackbox.Launcher{Agent: claude.Agent, Sandbox: claude.Sandbox}, requests)
		bare += time.Since(began)

		began = time.Now()
		got := skilltck(b, ".", "certify", "--agent", "claude", "--sandbox", "auto", "--known-failures", repo(b, "examples/agents/known-failures/claude.txt"))
		whole += time.Since(began)
		require.Zero(b, got.code, got.stdout+got.stderr)
	}
	b.ReportMetric(float64(len(requests)), "launches")
	b.ReportMetric(whole.Seconds()/float64(b.N), "s/certify")
	b.ReportMetric(whole.Seconds()/bare.Seconds(), "certify/bare")
}

func launchesOf(b *testing.B, a *agent.Agent) []contract.AgentRequest {
	b.Helper()
	layout := contract.AgentLayout{ProjectSkills: a.Skills.Project[0], UserSkills: a.Skills.User[0], Reads: true}
	recorder := launchRecorder{layout: layout, launches: new(sync.Map)}
	_, err := conformance.Run(b.Context(), recorder, conformance.Options{Profiles: []contract.Profile{contract.ProfileAgent}})
	require.NoError(b, err)
	var requests []contract.AgentRequest
	for _, req := range recorder.launches.Range {
		requests = append(requests, req.(contract.AgentRequest))
	}
	// The longest go first, which is the best order for the bare launches.
	slices.SortFunc(requests, func(x, y contract.AgentRequest) int { return len(y.Turns) - len(x.Turns) })
	return requests
}

func launchAll(b *testing.B, l blackbox.Launcher, requests []contract.AgentRequest) {
	b.Helper()
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, req := range requests {
		group.Go(func() error {
			result, err := l.Launch(b.Context(), req)
			if err == nil && result.Fault != "" {
				return fmt.Errorf("a bare launch failed: %s", result.Fault)
			}
			return err
		})
	}
	require.NoError(b, group.Wait())
}
