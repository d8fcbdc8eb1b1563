// Package store keeps a model's replies and an agent's episodes in a folder, and
// gives them back in place of new ones.
//
// Each recording is one JSON file, named by a hash of all that shaped it. A file
// appears whole or not at all, so a run may be killed and several may share a
// folder. Nothing is deleted but an episode that a new one replaces.
//
// The structs and keys here are released formats: see docs/formats.md.
package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"sync"

	"github.com/skilltck/conformance/internal/base/atomicfile"
	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge/internal/ask"
	"github.com/skilltck/conformance/llm"
)

const (
	version = 1

	maxReplyFile   = 64 << 20
	maxEpisodeFile = 256 << 20
)

// Store is a folder of recordings, as one run sees it.
type Store struct {
	Dir  string
	made sync.Map // the keys that this run recorded, which do not count as replayed
}

// header starts every recording.
type header struct {
	Version int    `json:"version"`
	Key     string `json:"key"`
}

// locks has a *sync.Mutex for each file, so that equal requests share one recording.
var locks sync.Map

func (s *Store) lock(name string) (unlock func()) {
	lock, _ := locks.LoadOrStore(filepath.Join(s.Dir, name), new(sync.Mutex))
	lock.(*sync.Mutex).Lock()
	return lock.(*sync.Mutex).Unlock
}

// read fills in a recording, whose header is h. A file that is not there is
// [fs.ErrNotExist], and one of a later version an [llm.FatalError].
func (s *Store) read(name, key string, maxSize int64, recording any, h *header) error {
	file := filepath.Join(s.Dir, name)
	text, err := textfile.ReadText(file, maxSize)
	if err != nil {
		return err
	}
	err = json.Unmarshal([]byte(text), recording)
	switch {
	case h.Version > version:
		err = fmt.Errorf("%s is a recording of version %d; this skilltck reads version %d, so upgrade it",
			file, h.Version, version)
		return &llm.FatalError{Err: err}
	case err != nil || h.Version < 1 || h.Key != key:
		return s.damaged(name)
	}
	return nil
}

func (s *Store) damaged(name string) error {
	return fmt.Errorf("%s is damaged, so record it again", filepath.Join(s.Dir, name))
}

// notRecorded explains a miss. The parts are what a new key may come from.
func notRecorded(cause error, parts string) error {
	if errors.Is(cause, fs.ErrNotExist) {
		return fmt.Errorf("%w: the %s is new to them, so record it first", ask.ErrNotRecorded, parts)
	}
	return fmt.Errorf("%w: %w", ask.ErrNotRecorded, cause)
}

func (s *Store) write(name, key string, recording any) error {
	var data bytes.Buffer
	_ = json.Indent(&data, rawjson.Of(recording), "", "  ") // it is valid JSON
	if err := atomicfile.Write(filepath.Join(s.Dir, name), append(data.Bytes(), '\n')); err != nil {
		return &llm.FatalError{Err: err} // every further call would be paid for and lost
	}
	s.made.Store(key, true)
	return nil
}

func (s *Store) replays(key string) bool {
	_, made := s.made.Load(key)
	return !made
}
