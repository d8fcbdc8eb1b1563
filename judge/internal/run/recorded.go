package run

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"

	"github.com/skilltck/conformance/internal/base/atomicfile"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge/internal/ask"
)

const (
	recordingVersion = 1
	maxRecording     = 256 << 20
)

// Recorded is a runner that keeps whole episodes in a folder, and gives them back
// in place of new ones. A file appears whole or not at all, as soon as its
// episode has ended, so a run may be killed.
type Recorded struct {
	Dir string
	// Live plays what is not recorded. If it is nil, nothing is started or
	// written, and a miss is [ask.ErrNotRecorded].
	Live Runner
	// Identity has all that shapes an episode beside its task: the client, the
	// model, the agent and their settings.
	Identity []any
	// Origin is what only a live run can know. An episode from another is played
	// again. With none, any will do.
	Origin  *Origin
	Library *Library

	turns sync.Map // of *sync.Mutex by key
}

// Origin is where an episode was played.
type Origin struct {
	Endpoint string `json:"endpoint"`      // a digest of the server's address
	Version  string `json:"agent_version"` // of the program that ran
}

type recording struct {
	Version int    `json:"version"`
	Key     string `json:"key"`
	Origin
	Trial   int     `json:"trial"`
	Seconds float64 `json:"time_limit,omitempty"` // if that ended it
	Episode Episode `json:"episode"`
}

// Fatal is an error that every other task would meet too.
type Fatal struct{ error }

// Run replays the task's episode, or plays and records it. Equal tasks share one.
func (r *Recorded) Run(ctx context.Context, task Task) (Episode, error) {
	setup, err := r.Library.Digest(task.Setup)
	checkFiles, checkErr := r.Library.Digest(Setup{Files: task.CheckFiles})
	if err := cmp.Or(err, checkErr); err != nil {
		return Episode{}, err
	}
	parts := []any{recordingVersion, r.Identity, task.Prompt, setup, task.Activate, task.Until, task.Turns, task.Trial, task.Checkers, checkFiles}
	episode, err := r.under(ctx, parts, task)
	// Most new checks on files can be decided from what is recorded. One that needs
	// more text than was kept gets an episode of its own.
	if err == nil && slices.ContainsFunc(episode.Files, func(e Entry) bool {
		return watched(task.Watch, e.Path) && !e.Folder && e.Status != Deleted && !e.Whole && e.Size <= MaxWatched
	}) {
		return r.under(ctx, append(parts, task.Watch), task)
	}
	return episode, err
}

// under replays or records an episode under the hash of some parts.
func (r *Recorded) under(ctx context.Context, parts []any, task Task) (Episode, error) {
	key := fmt.Sprintf("%.16x", sha256.Sum256(JSON(parts)))
	turn, _ := r.turns.LoadOrStore(key, new(sync.Mutex))
	turn.(*sync.Mutex).Lock()
	defer turn.(*sync.Mutex).Unlock()

	file := filepath.Join(r.Dir, "episode-"+key+".json")
	old, err := readRecording(file, key)
	if err == nil && r.Origin != nil && (old.Origin != *r.Origin || 0 < old.Seconds && old.Seconds < task.Time.Seconds()) {
		err = errors.New("it was recorded with another server, agent or time limit")
	}
	switch {
	case err == nil:
		if _, fresh := ask.MadeInRun(ctx).Load(key); !fresh {
			old.Episode.Cost.Replayed, old.Episode.Version = old.Episode.Cost.Calls, old.Origin.Version
		}
		return old.Episode, nil
	case errors.As(err, new(Fatal)):
		return Episode{}, err
	case r.Live == nil:
		return Episode{}, fmt.Errorf("%w: %w", ask.ErrNotRecorded, err)
	}
	episode, err := r.Live.Run(ctx, task)
	if err != nil {
		return episode, err
	}
	fresh := recording{Version: recordingVersion, Key: key, Origin: *r.Origin, Trial: task.Trial, Episode: episode}
	if episode.Stop == StopTime {
		fresh.Seconds = task.Time.Seconds()
	}
	ask.MadeInRun(ctx).Store(key, true)
	return episode, fresh.write(file)
}

func readRecording(file, key string) (r recording, err error) {
	text, err := textfile.ReadText(file, maxRecording)
	if errors.Is(err, fs.ErrNotExist) {
		return r, errors.New("the agent, model, skill, scenario or trial is new to them, so record it first")
	}
	if err != nil {
		return r, err
	}
	err = json.Unmarshal([]byte(text), &r)
	astray := func(step Step) bool {
		return step.Deed != nil && (step.Deed.Result < 0 || step.Deed.Result >= len(r.Episode.Transcript))
	}
	switch {
	case r.Version > recordingVersion:
		return r, Fatal{fmt.Errorf("%s is a recording of version %d; this skilltck reads version %d, so upgrade it", file, r.Version, recordingVersion)}
	case err != nil || r.Version < 1 || r.Key != key || r.Episode.Stop == "" || slices.ContainsFunc(r.Episode.Transcript, astray):
		return r, fmt.Errorf("%s is damaged, so record it again", file)
	}
	for i, step := range r.Episode.Transcript {
		if step.Input != nil {
			r.Episode.Transcript[i].Input = JSON(step.Input) // on one line, as it was
		}
	}
	return r, nil
}

func (r recording) write(file string) error {
	var data bytes.Buffer
	_ = json.Indent(&data, JSON(r), "", "  ") // it is valid JSON
	if err := atomicfile.Write(file, append(data.Bytes(), '\n')); err != nil {
		return Fatal{err} // every further episode would be paid for and lost
	}
	return nil
}
