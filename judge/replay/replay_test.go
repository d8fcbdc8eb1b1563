package replay_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/judgetest"
	"github.com/skilltck/conformance/judge/replay"
	"github.com/skilltck/conformance/judge/scenario"
)

// The folder is also the sample of version 1: its name and content must keep working.
func Example() {
	client, err := replay.New(replay.Config{Dir: "testdata/v1", Name: "scripted"})
	if err != nil {
		log.Fatal(err)
	}
	for trial := 1; trial <= 2; trial++ {
		resp, err := client.Complete(context.Background(), judge.Request{Model: "m", System: "A skill, é.", Prompt: "Why?", MaxTokens: 9, Trial: trial})
		fmt.Printf("%q %v %v\n", resp.Text, resp.Replayed, errors.Is(err, judge.ErrNotRecorded))
	}
	// Output:
	// "Because." true false
	// "" false true
}

func open(t *testing.T, config replay.Config) judge.Client {
	t.Helper()
	client, err := replay.New(config)
	require.NoError(t, err)
	return client
}

func TestAllThatShapesAReplyIsInItsKey(t *testing.T) {
	live, dir := &judgetest.Client{}, t.TempDir()
	requests := []judge.Request{{}, {Model: "x"}, {System: "x"}, {Prompt: "x"}, {Schema: []byte("{}")}, {MaxTokens: 1}, {Trial: 1}}
	for _, config := range []replay.Config{{Name: "a"}, {Name: "b"}, {Name: "a", Endpoint: "elsewhere"}} {
		config.Dir, config.Live = dir, live
		for _, replayed := range []bool{false, true} {
			for _, req := range requests {
				resp, err := open(t, config).Complete(t.Context(), req)
				require.NoError(t, err)
				assert.Equal(t, replayed, resp.Replayed, "%+v", req)
			}
		}
	}
	assert.Len(t, live.Requests(), 3*len(requests))
}

func TestARerunCallsOnlyForWhatErrored(t *testing.T) {
	suite := &judge.Suite{Scenarios: []scenario.Scenario{{Prompt: "How?", Skill: scenario.Skill{Text: "dock"}, Checklist: []scenario.Item{{Kind: scenario.Must, Text: "dock"}}}}}
	dir := t.TempDir()
	run := func(live judge.Client) judge.Trial {
		model := judge.Model{Client: open(t, replay.Config{Dir: dir, Live: live})}
		report, err := judge.Run(t.Context(), suite, judge.Options{Model: model, Judge: model, Arm: scenario.Green, Trials: 1})
		require.NoError(t, err)
		return report.Scenarios[0].Runs[0]
	}
	const good = `{"items":[{"id":1,"present":true,"quote":"dock"}]}`
	assert.Equal(t, episode.Cost{}, run(nil).Cost, "a miss is no call")
	for _, step := range []struct {
		why     string
		live    *judgetest.Client
		calls   int
		verdict judge.Verdict
	}{
		{"a call that fails", &judgetest.Client{Answer: func(judge.Request) (judge.Response, error) { return judge.Response{}, errors.New("down") }}, 1, judge.Error},
		{"an empty answer", &judgetest.Client{Answer: judgetest.Replies("")}, 1, judge.Error},
		{"the answer again, and two bad gradings", &judgetest.Client{Judge: judgetest.Replies("PASS")}, 3, judge.Error},
		{"the grading again, good at the second try", &judgetest.Client{Judge: judgetest.Replies("PASS", good)}, 2, judge.Pass},
		{"nothing is left", &judgetest.Client{}, 0, judge.Pass},
	} {
		live, replayed := run(step.live), run(nil)
		assert.Len(t, step.live.Requests(), step.calls, step.why)
		assert.Equal(t, []judge.Verdict{step.verdict, step.verdict}, []judge.Verdict{live.Verdict, replayed.Verdict}, step.why)
	}
}

func TestEqualRequestsAtOnceShareOneReply(t *testing.T) {
	var calls atomic.Int32
	client := open(t, replay.Config{Dir: t.TempDir(), Live: judge.ClientFunc(func(context.Context, judge.Request) (judge.Response, error) {
		return judge.Response{Text: fmt.Sprint(calls.Add(1))}, nil
	})})
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			resp, err := client.Complete(t.Context(), judge.Request{})
			assert.NoError(t, err)
			assert.Equal(t, "1", resp.Text)
		})
	}
	group.Wait()
}

func TestBadFiles(t *testing.T) {
	dir := t.TempDir()
	recording, replaying := open(t, replay.Config{Dir: dir, Live: &judgetest.Client{}}), open(t, replay.Config{Dir: dir})
	complete := func(client judge.Client) error {
		_, err := client.Complete(t.Context(), judge.Request{})
		return err
	}
	require.NoError(t, complete(recording))
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	require.Len(t, files, 1)

	for _, damage := range []string{"", "<<<<<<< ours", `{"version":1,"key":"another"}`} {
		require.NoError(t, os.WriteFile(files[0], []byte(damage), 0o666))
		assert.ErrorContains(t, complete(replaying), "is damaged")
		assert.NoError(t, errors.Join(complete(recording), complete(replaying)))
	}

	require.NoError(t, os.WriteFile(files[0], []byte(`{"version":2}`), 0o666))
	assert.ErrorContains(t, complete(recording), "version 2; this skilltck reads version 1")

	require.NoError(t, errors.Join(os.Remove(files[0]), os.Mkdir(files[0], 0o777)))
	assert.ErrorAs(t, complete(recording), new(*judge.FatalError), "a reply that cannot be kept stops the run")

	_, err := replay.New(replay.Config{Dir: filepath.Join(dir, "gone")})
	assert.ErrorContains(t, err, "recordings")
}
