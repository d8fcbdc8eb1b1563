package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/runner"
	"github.com/skilltck/conformance/llm"
)

// Episodes is a runner that records whole episodes.
type Episodes struct {
	*Store
	// Live plays what is not recorded. If it is nil, nothing is started or
	// written, and a miss is [ask.ErrNotRecorded].
	Live runner.Runner
	// Identity has all that shapes an episode beside its task: the client, the
	// model, the agent and their settings.
	Identity []any
	// Origin is what only a live run can know. An episode from another is played
	// again. With none, any will do.
	Origin  *Origin
	Library *runner.Library
}

// Origin is where an episode was played.
type Origin struct {
	Endpoint string `json:"endpoint"`      // a digest of the server's address
	Version  string `json:"agent_version"` // of the program that ran
}

// Run replays the task's episode, or plays and records it. Equal tasks share one.
func (r Episodes) Run(ctx context.Context, task runner.Task) (episode.Episode, error) {
	setup, err := r.Library.Digest(task.World)
	checkFiles, checkErr := r.Library.Digest(episode.World{Files: task.CheckFiles})
	if err := cmp.Or(err, checkErr); err != nil {
		return episode.Episode{}, err
	}
	parts := []any{version, r.Identity, task.Prompt, setup, task.Activate, task.Until, task.Turns, task.Trial, task.Checkers, checkFiles}
	ep, err := r.under(ctx, parts, task)
	// Most new checks on files can be decided from what is recorded. One that needs
	// more text than was kept gets an episode of its own.
	if err == nil && slices.ContainsFunc(ep.Files, func(e episode.File) bool {
		return runner.Watched(task.Watch, e.Path) && !e.Folder && e.Status != episode.Deleted && !e.Whole && e.Size <= episode.MaxWatched
	}) {
		return r.under(ctx, append(parts, task.Watch), task)
	}
	return ep, err
}

// under replays or records an episode under the hash of some parts.
func (r Episodes) under(ctx context.Context, parts []any, task runner.Task) (episode.Episode, error) {
	key := fmt.Sprintf("%.16x", sha256.Sum256(rawjson.Of(parts)))
	name := "episode-" + key + ".json"
	defer r.lock(name)()

	ep, err := r.replay(name, key, task)
	switch {
	case err == nil, errors.As(err, new(*llm.FatalError)):
		return ep, err
	case r.Live == nil:
		return ep, notRecorded(err, "agent, model, skill, scenario or trial")
	}
	ep, err = r.Live.Run(ctx, task)
	if err != nil {
		return ep, err
	}
	fresh := episodeFile{header: header{version, key}, Origin: *r.Origin, Trial: task.Trial, Episode: toStored(ep)}
	if ep.Stop == llm.StopTime {
		fresh.Seconds = task.Time.Seconds()
	}
	return ep, r.write(name, key, fresh)
}

func (r Episodes) replay(name, key string, task runner.Task) (episode.Episode, error) {
	var old episodeFile
	err := r.read(name, key, maxEpisodeFile, &old, &old.header)
	switch {
	case err != nil:
		return episode.Episode{}, err
	case !old.Episode.valid():
		return episode.Episode{}, r.damaged(name)
	case r.Origin != nil && (old.Origin != *r.Origin || 0 < old.Seconds && old.Seconds < task.Time.Seconds()):
		return episode.Episode{}, errors.New("it was recorded with another server, agent or time limit")
	}
	ep := old.Episode.episode()
	if r.replays(key) {
		ep.Cost.Replayed, ep.AgentVersion = ep.Cost.Calls, old.Origin.Version
	}
	return ep, nil
}
