package runner

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/skilltck/conformance/internal/base/digest"
	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/internal/bundle"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/packages"
)

// contents are the files of a skill or an input.
type contents struct {
	*bundle.Bundle
	text  string // for a skill, that of its SKILL.md
	marks marks

	readTexts sync.Once
	texts     []string
}

// Library reads each skill and input once for a whole run. The zero value is ready.
type Library struct {
	Packages packages.Cache
	bundles  sync.Map
}

func (l *Library) once(key any, read func() (*contents, error)) (*contents, error) {
	get, known := l.bundles.Load(key)
	if !known {
		get, _ = l.bundles.LoadOrStore(key, sync.OnceValues(read))
	}
	return get.(func() (*contents, error))()
}

// Remember works out a digest once for each key.
func (l *Library) Remember(key any, digest func() (string, error)) (string, error) {
	get, _ := l.bundles.LoadOrStore(key, sync.OnceValues(digest))
	return get.(func() (string, error))()
}

// input gives an input's files on disk, of which one with Content has none.
func (l *Library) input(file episode.Input) (*contents, error) {
	if file.From == "" {
		return &contents{Bundle: new(bundle.Bundle)}, nil
	}
	return l.once("input "+file.From+"\x00"+strings.Join(file.Leave, "\x00"), func() (*contents, error) {
		b, err := bundle.Gather(file.From, bundle.Paths(file.Leave...))
		return &contents{Bundle: b}, err
	})
}

// A skillKey has all that a skill's contents depend on.
type skillKey struct {
	name, dir, plugin, file, text, leave string
	bare                                 bool
}

// skill gives a skill's files less its SKILL.md, which is written from its text.
func (l *Library) skill(skill episode.SkillFolder) (*contents, error) {
	key := skillKey{skill.Name, skill.Dir, skill.Plugin, skill.File, skill.Text, "", skill.Bare}
	if !skill.Bare {
		key.leave = strings.Join(skill.Leave, "\x00")
	}
	return l.once(key, func() (*contents, error) {
		text, err := textOf(skill)
		if err != nil {
			return nil, err
		}
		b := &contents{Bundle: new(bundle.Bundle), text: text}
		if !skill.Bare {
			b.Bundle, err = bundle.Gather(skill.Dir, bundle.Paths(append([]string{skillFile}, skill.Leave...)...))
		}
		if err != nil {
			return nil, fmt.Errorf("cannot install the skill %s: %w", skill.Name, err)
		}
		b.Digest, b.marks = digestOf(skill.Name, skill.Plugin, text, b.Digest), marksOf(text)
		return b, nil
	})
}

func digestOf(parts ...any) string { return digest.Short(string(rawjson.Of(parts))) }

// Texts returns the text of each file of some skills, and of the files that they share.
func (l *Library) Texts(skills []episode.SkillFolder) (texts []string, err error) {
	for _, skill := range skills {
		b, err := l.skill(skill)
		if err != nil {
			return nil, err
		}
		texts = append(append(texts, b.text), b.allTexts()...)
		for _, file := range skill.Beside {
			if b, err = l.input(file); err != nil {
				return nil, err
			}
			texts = append(append(texts, file.Content), b.allTexts()...)
		}
	}
	return texts, nil
}

func (c *contents) allTexts() []string {
	c.readTexts.Do(func() {
		for _, m := range c.Members {
			if !m.Mode.IsRegular() {
				continue
			}
			if text, err := textfile.ReadText(m.From, episode.MaxWatched); err == nil && !strings.Contains(text, "\x00") {
				c.texts = append(c.texts, text)
			}
		}
	})
	return c.texts
}

// placeFiles copies inputs below a root.
func (l *Library) placeFiles(root *os.Root, files []episode.Input) error {
	for _, file := range files {
		b, err := l.input(file)
		if file.From == "" {
			err = bundle.WriteFile(root, file.To, file.Content)
		} else if err == nil {
			err = b.Place(root, file.To)
		}
		if err != nil {
			return fmt.Errorf("cannot put %s in the workspace: %w", file.To, err)
		}
	}
	return nil
}

// placeInputs is like placeFiles, and a folder that is a repository stays one.
func (l *Library) placeInputs(root *os.Root, files []episode.Input) error {
	for _, file := range files {
		history, err := l.history(file)
		if err := cmp.Or(err, l.placeFiles(root, []episode.Input{file})); err != nil {
			return err
		}
		if err := history.Place(root, path.Join(file.To, ".git")); err != nil {
			return fmt.Errorf("cannot put the history of %s in the workspace: %w", file.To, err)
		}
	}
	return nil
}

// history gives an input's .git. It is empty for a folder that holds tests, or the
// one that we work in, since the history would hold them too.
func (l *Library) history(file episode.Input) (*contents, error) {
	holdsTests := slices.ContainsFunc(file.Leave, func(name string) bool { return path.Base(name) != ".git" })
	return l.once([2]any{file.From, holdsTests}, func() (*contents, error) {
		dir := filepath.Join(file.From, ".git")
		here, _ := os.Getwd()
		below, _ := filepath.Rel(filetree.Real(file.From), filetree.Real(here))
		info, _ := os.Lstat(dir) // most inputs have none
		if info == nil || !info.IsDir() || file.From == "" || holdsTests || filepath.IsLocal(below) {
			return &contents{Bundle: new(bundle.Bundle)}, nil
		}
		b, err := bundle.Gather(dir, bundle.Paths())
		// The rest of the folder differs from one checkout to the next.
		refs, refsErr := bundle.Gather(dir, func(m bundle.Member) bool {
			top, _, _ := strings.Cut(m.Name, "/")
			return !slices.Contains([]string{".", "HEAD", "refs", "packed-refs"}, top)
		})
		b.Digest = refs.Digest
		return &contents{Bundle: b}, cmp.Or(err, refsErr)
	})
}

// Digest identifies the content of a setup, wherever it is checked out. Its form is released.
func (l *Library) Digest(setup episode.World) (string, error) {
	parts := []any{setup.Instructions, setup.Env}
	files := slices.Concat(setup.Files, setup.Plugins)
	if !setup.Declared.IsZero() {
		parts = append(parts, setup.Declared)
	}
	if setup.AsTyped {
		parts = append(parts, "as typed")
	}
	for _, skill := range setup.Skills {
		b, err := l.skill(skill)
		if err != nil {
			return "", err
		}
		parts, files = append(parts, b.Digest), append(files, skill.Beside...)
	}
	if setup.Scaffold != "" {
		files = append(files, episode.Input{From: setup.Scaffold})
	}
	for _, file := range files {
		parts = append(parts, file.To, file.Content)
		if file.From == "" {
			continue
		}
		b, err := l.input(file)
		if err != nil {
			return "", err
		}
		parts = append(parts, b.Digest)
	}
	return fmt.Sprintf("%x", sha256.Sum256(rawjson.Of(parts))), nil
}
