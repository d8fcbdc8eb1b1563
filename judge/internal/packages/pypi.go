package packages

import (
	"archive/zip"
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/textproto"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/world"
)

func (s *Set) addPyPI(ctx context.Context, names []string) error {
	python := sandbox.Interpreter(ctx, "python3")
	if python == "" {
		return &episode.Unfit{Detail: "the world's packages need python3: install it on this machine", Program: true}
	}
	// The real path names the version, for which the wheels are chosen.
	dir, err := s.install(ctx, python+" "+filetree.Real(python), names, pip(python).fetch)
	site := filepath.Join(dir, "site-packages")
	s.Read = append(s.Read, site)
	s.Env = append(s.Env, "PYTHONPATH="+site)
	s.Path = append(s.Path, filepath.Join(site, "bin"))
	return err
}

// pip is the path of the Python that runs it.
type pip string

func (p pip) run(ctx context.Context, dir string, env []string, command string, args ...string) error {
	start := []string{string(p), "-m", "pip", command, "--quiet", "--disable-pip-version-check", "--no-input"}
	_, err := run(ctx, dir, env, slices.Concat(start, []string{"--only-binary=:all:"}, args)...)
	return err
}

// fetch downloads wheels one level of dependencies at a time, and reads each before
// the next. Left to itself, pip would follow a dependency's URL and build what it
// finds there, even with --only-binary.
func (p pip) fetch(ctx context.Context, dir string, names []string) (versions []string, err error) {
	wheels, site := filepath.Join(dir, "wheels"), filepath.Join(dir, "site-packages")
	defer os.RemoveAll(wheels)
	var asked []string
	for next := names; len(next) > 0; {
		args := append([]string{"--no-deps", "--dest", wheels, "--"}, next...)
		if err := p.run(ctx, dir, nil, "download", args...); err != nil {
			return nil, err
		}
		asked = append(asked, next...)
		if next, err = dependencies(wheels, asked); err != nil {
			return nil, err
		}
	}
	offline := append([]string{"--isolated", "--no-index", "--find-links", wheels, "--target", site, "--"}, names...)
	if err := p.run(ctx, dir, []string{"PIP_CONFIG_FILE=" + os.DevNull}, "install", offline...); err != nil {
		return nil, err
	}
	installed, err := fs.Glob(os.DirFS(site), "*.dist-info")
	for _, name := range installed {
		versions = append(versions, strings.Replace(strings.TrimSuffix(name, ".dist-info"), "-", "==", 1))
	}
	return versions, err
}

var (
	requirement = lazy.Regexp(`^([\w.-]+) *(?:\[([^\]]*)\])?`)
	extraMarker = lazy.Regexp(`extra *== *["']([^"']*)["']`)
	separators  = lazy.Regexp(`[-_.]+`)
)

func canonical(name string) string {
	return strings.ToLower(separators().ReplaceAllString(strings.TrimSpace(name), "-"))
}

// dependencies returns what the wheels in a folder need, and has not been asked for.
func dependencies(dir string, asked []string) (next []string, err error) {
	extras := map[[2]string]bool{}
	for _, entry := range asked {
		parts := requirement().FindStringSubmatch(entry)
		for extra := range strings.SplitSeq(parts[2], ",") {
			extras[[2]string{canonical(parts[1]), canonical(extra)}] = true
		}
	}
	wheels, err := os.ReadDir(dir)
	for _, wheel := range wheels {
		needs, err := requires(filepath.Join(dir, wheel.Name()))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", wheel.Name(), err)
		}
		name, _, _ := strings.Cut(wheel.Name(), "-")
		for _, need := range needs {
			// pip decides the rest of a marker, but cannot know which extras were asked for.
			need = extraMarker().ReplaceAllStringFunc(need, func(marker string) string {
				if extras[[2]string{canonical(name), canonical(extraMarker().FindStringSubmatch(marker)[1])}] {
					return `os_name != ""`
				}
				return `os_name == ""`
			})
			if !slices.Contains(asked, need) && !slices.Contains(next, need) {
				next = append(next, need)
			}
		}
	}
	return next, err
}

// requires returns a wheel's dependencies, if each is a name with versions.
func requires(wheel string) ([]string, error) {
	archive, err := zip.OpenReader(wheel)
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	found, _ := fs.Glob(archive, "*.dist-info/METADATA") // the pattern is well formed
	if len(found) != 1 {
		return nil, errors.New("it does not have one METADATA file")
	}
	file, err := archive.Open(found[0])
	if err != nil {
		return nil, err
	}
	defer file.Close()
	header, err := textproto.NewReader(bufio.NewReader(io.LimitReader(file, 16<<20))).ReadMIMEHeader()
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	needs := header.Values("Requires-Dist")
	for _, need := range needs {
		named, _, _ := strings.Cut(need, ";")
		named = strings.NewReplacer("(", "", ")", "", " ", "", "===", "==", "=v", "=").Replace(named)
		alone := world.World{Packages: world.Packages{PyPI: []string{named}}}
		if alone.Check() != nil || strings.ContainsAny(need, `/\@`) {
			return nil, fmt.Errorf("it depends on %q, and only packages by name are fetched", need)
		}
	}
	return needs, nil
}
