// Package replay records a [judge.Client]'s replies in a folder, and gives them
// back in place of new calls.
//
// A reply is stored under a hash of all that shaped it: the client's name, the
// model, both prompts, the schema, the token limit and the trial number. So an
// edit to a skill leaves the baseline's recordings in use, and an edit to a
// checklist leaves the answers'.
//
// Each reply is one small JSON file with no time or address in it, fit to
// commit. A file appears whole or not at all, so a run may be killed, and
// several may share a folder. Nothing is ever deleted.
//
// With [judge.Options.Agent], the folder also gets one file for each whole
// episode, under a hash that adds the agent, the skill's files and the inputs.
package replay

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/skilltck/conformance/internal/base/atomicfile"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge"
	"github.com/skilltck/conformance/judge/internal/ask"
)

const (
	version = 1
	maxSize = 64 << 20
)

// Config says whose replies are kept where.
type Config struct {
	Dir  string
	Name string // tells this client's recordings from others', such as "openai:gpt-5"

	// Live is called for what is not recorded. If it is nil, nothing is called
	// or written, and a miss is [judge.ErrNotRecorded].
	Live judge.Client
	// Endpoint is where Live sends its calls, since one model name can mean
	// different models on different servers. What was recorded from another
	// endpoint is asked again. Only a digest of it is stored.
	Endpoint string
}

type recording struct {
	Version  int    `json:"version"`
	Key      string `json:"key"`
	Client   string `json:"client"`
	Endpoint string `json:"endpoint"`
	Trial    int    `json:"trial"`
	Prompt   string `json:"prompt"` // its beginning, for whoever reviews the file
	judge.Response
}

type client struct {
	Config
	turns sync.Map // of *sync.Mutex by key, so that equal requests share one reply
}

// New returns a client that keeps recordings. It makes the folder if there is a
// live client, and otherwise needs it to exist.
func New(config Config) (judge.Client, error) {
	var err error
	if config.Live != nil {
		err = os.MkdirAll(config.Dir, 0o777)
	} else {
		_, err = os.ReadDir(config.Dir)
	}
	if err != nil {
		return nil, fmt.Errorf("recordings: %w", err)
	}
	return &client{Config: config}, nil
}

func (c *client) Complete(ctx context.Context, req judge.Request) (judge.Response, error) {
	key := hash(version, c.Name, req.Model, req.System, req.Prompt, string(req.Schema), req.MaxTokens, req.Trial)
	path := filepath.Join(c.Dir, key+".json")
	turn, _ := c.turns.LoadOrStore(key, new(sync.Mutex))
	turn.(*sync.Mutex).Lock()
	defer turn.(*sync.Mutex).Unlock()

	endpoint := hash(c.Endpoint)[:12]
	old, err := read(path, key)
	switch {
	case err == nil && (c.Live == nil || !req.Fresh && old.Endpoint == endpoint):
		_, fresh := ask.MadeInRun(ctx).Load(key)
		old.Replayed = !fresh
		return old.Response, nil
	case errors.As(err, new(*judge.FatalError)):
		return judge.Response{}, err
	case c.Live == nil && errors.Is(err, fs.ErrNotExist):
		return judge.Response{}, fmt.Errorf("%w: the model, skill, scenario or trial is new to them, so record it first", judge.ErrNotRecorded)
	case c.Live == nil:
		return judge.Response{}, fmt.Errorf("%w: %w", judge.ErrNotRecorded, err)
	}
	resp, err := c.Live.Complete(ctx, req)
	if err != nil {
		return resp, err
	}
	if err := write(path, recording{version, key, c.Name, endpoint, req.Trial, plain.Cut(req.Prompt, 120), resp}); err != nil {
		return resp, &judge.FatalError{Err: err} // every further reply would be paid for and lost
	}
	ask.MadeInRun(ctx).Store(key, true)
	return resp, nil
}

// Archive tells package judge where to keep an agent's episodes.
func (c *client) Archive() (dir, name, endpoint string, live judge.Client) {
	return c.Dir, c.Name, c.Endpoint, c.Live
}

// Peek returns a client that gives what c would replay, and makes no call.
func (c *client) Peek() judge.Client {
	peek := &client{Config: c.Config}
	if c.Live != nil {
		peek.Live = judge.ClientFunc(func(context.Context, judge.Request) (judge.Response, error) {
			return judge.Response{}, judge.ErrNotRecorded
		})
	}
	return peek
}

// hash is unambiguous, since each part is quoted.
func hash(parts ...any) string {
	h := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(h, "%+q\n", fmt.Sprint(part))
	}
	return hex.EncodeToString(h.Sum(nil)[:16])
}

func read(path, key string) (recording, error) {
	var r recording
	text, err := textfile.ReadText(path, maxSize)
	if err != nil {
		return r, err
	}
	err = json.Unmarshal([]byte(text), &r)
	switch {
	case r.Version > version:
		return r, &judge.FatalError{Err: fmt.Errorf("%s is a recording of version %d; this skilltck reads version %d, so upgrade it", path, r.Version, version)}
	case err != nil || r.Version < 1 || r.Key != key:
		return r, fmt.Errorf("%s is damaged, so record it again", path)
	}
	return r, nil
}

func write(path string, r recording) error {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(r) // strings and numbers cannot fail
	return atomicfile.Write(path, data.Bytes())
}
