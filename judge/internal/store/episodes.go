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
	"github.com/skilltck/conformance/judge/internal/ask"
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
	// Persona identifies the model that plays the user, for a world that has one.
	Persona []any
	// Released is the Identity under which 0.2.0 recorded, if that was another.
	Released []any
	// Origin is what only a live run can know. An episode from another is played
	// again. With none, any will do.
	Origin  *Origin
	Library *runner.Library

	releasedOnly bool // only what 0.2.0 recorded will do
}

// Origin is where an episode was played.
type Origin struct {
	Endpoint string `json:"endpoint"`      // a digest of the server's address
	Version  string `json:"agent_version"` // of the program that ran
}

// revision counts the changes to what an episode observes.
const revision = 1

// Run replays the task's episode, or plays and records it. Equal tasks share one.
func (r Episodes) Run(ctx context.Context, task runner.Task) (episode.Episode, error) {
	ep, err := r.run(ctx, task)
	if r.Live != nil || !errors.Is(err, ask.ErrNotRecorded) {
		return ep, err
	}
	r.releasedOnly = true
	if r.Released != nil {
		r.Identity = r.Released
	}
	// In 0.2.0 a query had three turns, and a plugin's case thirty where it now has ten.
	turns := []int{task.Turns}
	if len(task.Until) > 0 {
		turns = []int{min(task.Turns, 3)}
	} else if task.Turns == 10 {
		turns = append(turns, 30)
	}
	for _, task.Turns = range turns {
		if old, oldErr := r.run(ctx, withoutShared(task)); oldErr == nil {
			return old, nil
		}
	}
	return ep, err
}

// withoutShared leaves out the files that a skill links to, which 0.2.0 installed only for a plugin.
func withoutShared(task runner.Task) runner.Task {
	task.Skills = slices.Clone(task.Skills)
	for i, skill := range task.Skills {
		if skill.Plugin == "" {
			task.Skills[i].Beside = nil
		}
	}
	return task
}

func (r Episodes) run(ctx context.Context, task runner.Task) (episode.Episode, error) {
	setup, err := r.Library.Digest(task.World)
	checkFiles, checkErr := r.Library.Digest(episode.World{Files: task.CheckFiles})
	if err := cmp.Or(err, checkErr); err != nil {
		return episode.Episode{}, err
	}
	parts := []any{version, r.Identity, task.Prompt, setup, task.Activate, task.Until, task.Turns, task.Trial, task.Checkers, checkFiles}
	parts = append(parts, r.worldParts(task)...)
	ep, err := r.under(ctx, parts, task)
	// Most new checks on files can be decided from what is recorded. One that needs
	// more text than was kept gets an episode of its own.
	var searches []string
	for _, search := range task.Searches {
		searches = append(searches, search.Key)
	}
	lacksText := func(e episode.File) bool {
		unknown := func(search episode.Search) bool { _, known := e.Found[search.Key]; return !known }
		asked := task.SearchesOf(e.Path)
		answered := e.Found != nil && len(asked) > 0 && !slices.ContainsFunc(asked, unknown)
		kept := e.Whole || e.Folder || e.Status == episode.Deleted || e.Size > episode.MaxWatched || e.Binary || answered
		return !kept && runner.Watched(task.Watch, e.Path)
	}
	for _, more := range [][]string{task.Watch, searches} {
		if err == nil && slices.ContainsFunc(slices.Concat(ep.Files, ep.Aside), lacksText) {
			parts = append(parts, more)
			ep, err = r.under(ctx, parts, task)
		}
	}
	return ep, err
}

// worldParts has what a world's checks and its persona add to a key.
func (r Episodes) worldParts(task runner.Task) (parts []any) {
	if task.Declared.User.Persona != "" {
		parts = append(parts, r.Persona)
	}
	if task.Requests && len(task.Declared.HTTP) == 0 {
		parts = append(parts, "requests")
	}
	if early := task.Early; early != nil {
		parts = append(parts, "early", early.Watch, early.Checkers)
		for _, search := range early.Searches {
			parts = append(parts, search.Key)
		}
	}
	return parts
}

// under replays or records an episode under the hash of some parts.
func (r Episodes) under(ctx context.Context, parts []any, task runner.Task) (episode.Episode, error) {
	key := fmt.Sprintf("%.16x", sha256.Sum256(rawjson.Of(parts)))
	name := "episode-" + key + ".json"
	defer r.lock(name)()

	histories, err := r.Library.Histories(task.Files)
	if err != nil {
		return episode.Episode{}, err
	}
	ep, err := r.replay(name, key, histories, task)
	if err == nil && r.Live != nil { // a replay fetches nothing, and takes the versions that were recorded
		fetched, _ := r.Library.Packages.Get(ctx, task.Declared.Packages) // the live run reports a failure
		if !slices.Equal(fetched.Versions, ep.Packages) {
			err = errors.New("it was recorded with other versions of packages")
		}
	}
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
	fresh.Revision, fresh.Histories = revision, histories
	if ep.Stop == llm.StopTime {
		fresh.Seconds = task.Time.Seconds()
	}
	return ep, r.write(name, key, fresh)
}

func (r Episodes) replay(name, key, histories string, task runner.Task) (episode.Episode, error) {
	var old episodeFile
	err := r.read(name, key, maxEpisodeFile, &old, &old.header)
	switch {
	case err != nil:
		return episode.Episode{}, err
	case !old.Episode.valid():
		return episode.Episode{}, r.damaged(name)
	case old.Revision < revision && r.Live != nil, old.Revision > 0 && (r.releasedOnly || old.Histories != histories):
		return episode.Episode{}, errors.New("it was recorded by another version, or with another history of an input")
	case r.Origin != nil && (old.Origin != *r.Origin || 0 < old.Seconds && old.Seconds < task.Time.Seconds()):
		return episode.Episode{}, errors.New("it was recorded with another server, agent or time limit")
	}
	ep := old.Episode.episode()
	if r.replays(key) {
		ep.Cost.Replayed, ep.AgentVersion = ep.Cost.Calls, old.Origin.Version
	}
	return ep, nil
}
