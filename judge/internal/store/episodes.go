package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/ask"
	"github.com/skilltck/conformance/judge/internal/runner"
	"github.com/skilltck/conformance/llm"
)

// Episodes is a runner that records whole episodes.
//
// An episode's key has all that any episode of its task depends on. Under one key
// there is a file for each version of the skills' other files, which says what the
// episode saw of them. It serves every version in which that is the same.
type Episodes struct {
	*Store
	// Live plays what is not recorded. If it is nil, nothing is started or
	// recorded, and a miss is [ask.ErrNotRecorded].
	Live runner.Runner
	// Identity has all that shapes an episode beside its task: the client, the
	// model, the agent and their settings.
	Identity []any
	// Persona identifies the model that plays the user, for a world that has one.
	Persona []any
	// Released is the Identity under which 0.2.0 recorded.
	Released []any
	// Origin is what only a live run can know. An episode from another is played
	// again. With none, any will do.
	Origin  *Origin
	Library *runner.Library
}

// Origin is where an episode was played.
type Origin struct {
	Endpoint   string `json:"endpoint"`             // a digest of the server's address
	Version    string `json:"agent_version"`        // of the program that ran
	Conditions string `json:"conditions,omitempty"` // a digest of what the machine gave it
}

var errNotKept = errors.New("the workspace was not kept")

// A lookup is the search for one task's episode.
type lookup struct {
	Episodes
	task       runner.Task
	world      runner.Sources
	checkFiles string // their digest and a space, which stand before each checker's command
}

// Run replays the task's episode, or plays and records it. Equal tasks share one.
func (r Episodes) Run(ctx context.Context, task runner.Task) (episode.Episode, error) {
	world, err := r.Library.Describe(task.World, filetree.Real(r.Dir)+string(filepath.Separator))
	checkFiles, checkErr := r.Library.Describe(episode.World{Files: task.CheckFiles}, "")
	if err := cmp.Or(err, checkErr); err != nil {
		return episode.Episode{}, err
	}
	l := lookup{r, task, world, checkFiles.Digest() + " "}
	parts := []any{version, r.Identity, task.Prompt, world.Outline, task.Activate, task.Until, task.Turns, task.Trial}
	parts = append(parts, r.worldParts(task, l.checkFiles)...)
	ep, err := withText(task, parts, func(key string) (episode.Episode, error) {
		ep, err := l.under(ctx, key)
		if errors.Is(err, errNotKept) {
			return l.under(ctx, keyOf(key, task.Checkers, l.checkFiles))
		}
		return ep, err
	})
	if r.Origin == nil && errors.Is(err, ask.ErrNotRecorded) {
		if old, oldErr := r.released(task); !errors.Is(oldErr, fs.ErrNotExist) {
			return old, oldErr
		}
	}
	return ep, err
}

func keyOf(parts ...any) string { return fmt.Sprintf("%.16x", sha256.Sum256(rawjson.Of(parts))) }

// withText finds an episode by the hash of some parts. Most new checks on files can be
// decided from what is recorded. One that needs more text gets an episode of its own.
func withText(task runner.Task, parts []any, find func(key string) (episode.Episode, error)) (episode.Episode, error) {
	searches := slice.Map(task.Searches, func(search episode.Search) string { return search.Key })
	lacksText := func(e episode.File) bool {
		unknown := func(search episode.Search) bool { _, known := e.Found[search.Key]; return !known }
		asked := task.SearchesOf(e.Path)
		answered := e.Found != nil && len(asked) > 0 && !slices.ContainsFunc(asked, unknown)
		kept := e.Whole || e.Folder || e.Status == episode.Deleted || e.Size > episode.MaxWatched || e.Binary || answered
		return !kept && runner.Watched(task.Watch, e.Path)
	}
	ep, err := find(keyOf(parts...))
	for _, more := range [][]string{task.Watch, searches} {
		if err == nil && slices.ContainsFunc(slices.Concat(ep.Files, ep.Aside), lacksText) {
			parts = append(parts, more)
			ep, err = find(keyOf(parts...))
		}
	}
	return ep, err
}

// worldParts has what a world's checks and its persona add to a key.
func (r Episodes) worldParts(task runner.Task, checkFiles string) (parts []any) {
	if task.Declared.User.Persona != "" {
		parts = append(parts, r.Persona)
	}
	if task.Requests && len(task.Declared.HTTP) == 0 {
		parts = append(parts, "requests")
	}
	if early := task.Early; early != nil {
		parts = append(parts, "early", early.Watch, early.Checkers, checkFiles)
		parts = append(parts, slice.Map(early.Searches, func(search episode.Search) any { return search.Key })...)
	}
	return parts
}

// under replays or records an episode under a key.
func (l lookup) under(ctx context.Context, key string) (episode.Episode, error) {
	defer l.lock(key)()
	own := "episode-" + key + "-" + l.world.Digest() + ".json"
	names := []string{own}
	if _, err := os.Stat(filepath.Join(l.Dir, own)); err != nil {
		names, _ = fs.Glob(os.DirFS(l.Dir), "episode-"+key+"-*.json") // the pattern is well formed
	}
	var outdated []string
	miss := fs.ErrNotExist
	for _, name := range names {
		old, err := l.readEpisode(name, key)
		switch {
		case errors.As(err, new(*llm.FatalError)):
			return episode.Episode{}, err
		case err != nil:
			miss = err
		case !l.world.Unchanged(old.Seen):
		case old.Executable != l.world.Executable && (runtime.GOOS != "windows" || l.Origin != nil):
		case l.Origin != nil && !l.sameConditions(ctx, old):
			outdated = append(outdated, name)
		default:
			return l.replay(ctx, name, old)
		}
	}
	if l.Live == nil {
		return episode.Episode{}, notRecorded(miss, "agent, model, skill, scenario or trial")
	}
	ep, err := l.Live.Run(ctx, l.task)
	if err != nil {
		return ep, err
	}
	fresh := episodeFile{
		header: header{version, key}, Origin: *l.Origin, Trial: l.task.Trial, Seconds: l.task.Time.Seconds(),
		Seen: l.world.Seen(ep), Executable: l.world.Executable, Layout: l.world.Layout,
		Episode: toStored(ep, l.checkFiles),
	}
	for _, name := range outdated { // a replay could not tell them from the new one
		_ = os.Remove(filepath.Join(l.Dir, name))
	}
	return ep, l.write(own, own, fresh)
}

func (r Episodes) readEpisode(name, key string) (old episodeFile, err error) {
	if err = r.read(name, key, maxEpisodeFile, &old, &old.header); err == nil && !old.Episode.valid() {
		err = r.damaged(name)
	}
	return old, err
}

// sameConditions reports whether a recording can stand in for a live run. More time
// changes nothing for an episode that ended by itself.
func (l lookup) sameConditions(ctx context.Context, old episodeFile) bool {
	if l.Live != nil { // a dry run fetches nothing, and takes the versions that were recorded
		fetched, _ := l.Library.Packages.Get(ctx, l.task.Declared.Packages) // the live run reports a failure
		if !slices.Equal(fetched.Versions, old.Episode.Packages) {
			return false
		}
	}
	limit := l.task.Time.Seconds()
	inTime := limit == old.Seconds || limit > old.Seconds && old.Episode.Stop != llm.StopTime
	return old.Origin == *l.Origin && old.Layout == l.world.Layout && inTime
}

// replay gives a recording's episode. It runs, and records, the checkers that are new to it.
func (l lookup) replay(ctx context.Context, name string, old episodeFile) (episode.Episode, error) {
	task := l.task
	task.Checkers = slices.DeleteFunc(slices.Clone(task.Checkers), func(command string) bool {
		_, known := old.Episode.Checked[l.checkFiles+command]
		return known
	})
	live, canCheck := l.Live.(runner.Agent)
	switch {
	case len(task.Checkers) == 0:
	case old.Episode.Workspace == nil:
		return episode.Episode{}, errNotKept
	case !canCheck:
		return episode.Episode{}, notRecorded(fs.ErrNotExist, "`passes` check or check file")
	default:
		checked, err := live.Check(ctx, task, old.Episode.Workspace)
		old.Episode.addChecked(l.checkFiles, checked)
		if err := cmp.Or(err, l.write(name, "", old)); err != nil {
			return episode.Episode{}, err
		}
	}
	return l.given(task, old.Episode.episode(l.checkFiles), old, l.replays(name))
}

// given marks an episode that an earlier run paid for, and writes out its workspace.
func (r Episodes) given(task runner.Task, ep episode.Episode, old episodeFile, replayed bool) (episode.Episode, error) {
	if replayed {
		ep.Cost.Replayed, ep.AgentVersion = ep.Cost.Calls, old.Origin.Version
	}
	return ep, r.Library.WriteOut(task, ep.Workspace)
}

// released replays what 0.2.0 recorded for a task. If that is nothing, the error is [fs.ErrNotExist].
func (r Episodes) released(task runner.Task) (ep episode.Episode, err error) {
	world, err := r.Library.Digest(releasedWorld(task.World))
	checkFiles, checkErr := r.Library.Digest(episode.World{Files: task.CheckFiles})
	if err != nil || checkErr != nil || r.worldParts(task, "") != nil { // 0.2.0 could not have run it
		return ep, fs.ErrNotExist
	}
	find := func(key string) (episode.Episode, error) {
		old, err := r.readEpisode("episode-"+key+".json", key)
		if err != nil {
			return episode.Episode{}, err
		}
		return r.given(task, old.Episode.episode(""), old, true)
	}
	// A query had three turns, and a plugin's case thirty where it now has ten.
	turns := []int{task.Turns}
	if len(task.Until) > 0 {
		turns = append(turns, min(task.Turns, 3))
	} else if task.Turns == 10 {
		turns = append(turns, 30)
	}
	for _, limit := range turns {
		parts := []any{version, r.Released, task.Prompt, world, task.Activate, task.Until, limit, task.Trial}
		if ep, err = withText(task, append(parts, task.Checkers, checkFiles), find); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return ep, err
}

// releasedWorld gives a world as 0.2.0 laid it out. A skill had the files that git
// ignores, and of those that it links to only whole entries of its plugin.
func releasedWorld(world episode.World) episode.World {
	if world.ReleasedFiles != nil {
		world.Files = world.ReleasedFiles
	}
	if world.OnlyNames {
		world.Plugins = nil
	}
	world.Skills = slices.Clone(world.Skills)
	for i, skill := range world.Skills {
		isIgnored := func(name string) bool { return slices.Contains(skill.Ignored, name) }
		world.Skills[i].Leave, world.Skills[i].Beside = slices.DeleteFunc(slices.Clone(skill.Leave), isIgnored), nil
		for _, file := range skill.Beside {
			if skill.Plugin != "" && slices.Contains([]string{"..", "../.."}, path.Dir(file.To)) {
				world.Skills[i].Beside = append(world.Skills[i].Beside, episode.Input{To: file.To, From: file.From})
			}
		}
	}
	return world
}
