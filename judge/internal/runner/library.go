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

const skillFile = "SKILL.md"

// contents are the files of a skill or an input.
type contents struct {
	bundle.Bundle
	text  string // that of a skill's SKILL.md, or of an input that is not on disk
	marks marks
}

// Library reads each skill and input once for a whole run. The zero value is ready.
type Library struct {
	Packages packages.Cache
	known    sync.Map
}

func remember[T any](l *Library, key any, work func() (T, error)) (T, error) {
	get, _ := l.known.LoadOrStore(key, sync.OnceValues(work))
	return get.(func() (T, error))()
}

// Remember works out a digest once for each key.
func (l *Library) Remember(key any, digest func() (string, error)) (string, error) {
	return remember(l, key, digest)
}

func (l *Library) input(file episode.Input) (*contents, error) {
	if file.From == "" {
		return &contents{text: file.Content}, nil
	}
	return remember(l, [...]any{"input", file.From, strings.Join(file.Leave, "\x00")}, func() (*contents, error) {
		b, err := bundle.Gather(file.From, bundle.Paths(file.Leave...))
		return &contents{Bundle: *b}, err
	})
}

// skill gives a skill's files less its SKILL.md, which is written from its text.
func (l *Library) skill(skill episode.SkillFolder) (*contents, error) {
	leave := strings.Join(skill.Leave, "\x00")
	key := [...]any{skill.Name, skill.Dir, skill.Plugin, skill.File, skill.Text, skill.Bare, leave}
	return remember(l, key, func() (*contents, error) {
		c := &contents{text: skill.Text}
		if c.text == "" {
			// The bytes stay as they are, since an agent may drop a skill for its encoding.
			data, err := textfile.Read(cmp.Or(skill.File, filepath.Join(skill.Dir, skillFile)), episode.MaxWatched)
			if err != nil {
				return nil, err
			}
			c.text = string(data)
		}
		if !skill.Bare {
			b, err := bundle.Gather(skill.Dir, bundle.Paths(append([]string{skillFile}, skill.Leave...)...))
			if err != nil {
				return nil, fmt.Errorf("cannot install the skill %s: %w", skill.Name, err)
			}
			c.Bundle = *b
		}
		c.Digest, c.marks = digestOf(skill.Name, skill.Plugin, c.text, c.Digest), marksOf(c.text)
		return c, nil
	})
}

// Texts returns the text of each file of some skills, and of the files that they share.
func (l *Library) Texts(skills []episode.SkillFolder) (texts []string, err error) {
	add := func(c *contents, failure error) {
		if err = cmp.Or(err, failure); err == nil {
			all, _ := remember(l, c, c.readTexts)
			texts = append(texts, all...)
		}
	}
	for _, skill := range skills {
		add(l.skill(skill))
		for _, file := range skill.Beside {
			add(l.input(file))
		}
	}
	return texts, err
}

func (c *contents) readTexts() ([]string, error) {
	texts := []string{c.text}
	for _, m := range c.Members {
		text, err := textfile.ReadText(m.From, episode.MaxWatched)
		if err == nil && m.Mode.IsRegular() && !strings.Contains(text, "\x00") {
			texts = append(texts, text)
		}
	}
	return texts, nil
}

// place copies inputs below a root.
func (l *Library) place(root *os.Root, files ...episode.Input) error {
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

// placeInputs is like place, and a folder that is a repository stays one.
func (l *Library) placeInputs(root *os.Root, files []episode.Input) error {
	for _, file := range files {
		history, err := l.history(file)
		if err := cmp.Or(err, l.place(root, file)); err != nil {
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
func (l *Library) history(file episode.Input) (*bundle.Bundle, error) {
	holdsTests := slices.ContainsFunc(file.Leave, func(name string) bool { return path.Base(name) != ".git" })
	return remember(l, [2]any{file.From, holdsTests}, func() (*bundle.Bundle, error) {
		dir := filepath.Join(file.From, ".git")
		here, _ := os.Getwd()
		below, _ := filepath.Rel(filetree.Real(file.From), filetree.Real(here))
		info, _ := os.Lstat(dir) // most inputs have none
		if info == nil || !info.IsDir() || file.From == "" || holdsTests || filepath.IsLocal(below) {
			return new(bundle.Bundle), nil
		}
		b, err := bundle.Gather(dir, bundle.Paths())
		// The rest of the folder differs from one checkout to the next.
		refs, refsErr := bundle.Gather(dir, func(m bundle.Member) bool {
			top, _, _ := strings.Cut(m.Name, "/")
			return !slices.Contains([]string{".", "HEAD", "refs", "packed-refs"}, top)
		})
		b.Digest = refs.Digest
		return b, cmp.Or(err, refsErr)
	})
}

// Digest identifies the content of a world, wherever it is checked out. Its form is released.
func (l *Library) Digest(world episode.World) (string, error) {
	parts := []any{world.Instructions, world.Env}
	files := slices.Concat(world.Files, world.Plugins)
	if !world.Declared.IsZero() {
		parts = append(parts, world.Declared)
	}
	if world.AsTyped {
		parts = append(parts, "as typed")
	}
	for _, skill := range world.Skills {
		b, err := l.skill(skill)
		if err != nil {
			return "", err
		}
		parts, files = append(parts, b.Digest), append(files, skill.Beside...)
	}
	if world.Scaffold != "" {
		files = append(files, episode.Input{From: world.Scaffold})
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

func digestOf(parts ...any) string { return digest.Short(string(rawjson.Of(parts))) }
