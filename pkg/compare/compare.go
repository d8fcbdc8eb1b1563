// Package compare puts an author's skills through several loaders, and says
// which loader drops a skill or reads another name or description.
//
// Each SKILL.md is first read as its author meant it, by a lenient
// skillmd.Parser. Each loader is then asked for the author's folders. When it
// leaves a file out, it is asked again, for a temporary folder that holds only a
// copy of that file, at the depth where all loaders look. That tells a file
// that it rejects from one that it did not find, or lost to a neighbour. A
// skill of our own, as deep as the one not found, shows whether depth is the cause.
//
// The author's files are only read. Bodies are not compared.
package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/skilltck/conformance/internal/base/guard"
	"github.com/skilltck/conformance/internal/base/scratch"
	"github.com/skilltck/conformance/pkg/contract"
)

// DefaultTimeout is the time that a loader has for one request.
const DefaultTimeout = time.Minute

// Options say what to compare.
type Options struct {
	// Paths are folders of skills. A skill's own folder, or its SKILL.md, stands
	// for that skill installed by itself.
	Paths []string
	// Loaders are asked side by side, each with one request at a time.
	Loaders []Loader
	// Timeout bounds each request. The default is DefaultTimeout.
	Timeout time.Duration
}

// Loader is an implementation of the loading profile, such as an adapter.Client,
// with the name that the report gives it.
type Loader struct {
	Name           string
	Implementation contract.Implementation
}

// Run compares the loaders on the skills under the paths. A loader that breaks
// gets the status [Error], and the others go on. An error means that there is no
// report: the options are faulty, there is no skill, or ctx ended.
func Run(ctx context.Context, options Options) (*Report, error) {
	if options.Timeout < 0 {
		return nil, fmt.Errorf("the timeout (%v) cannot be negative", options.Timeout)
	}
	trials, err := newTrials(ctx, options.Loaders, cmp.Or(options.Timeout, DefaultTimeout))
	if err != nil {
		return nil, err
	}
	stage, remove, err := scratch.Dir("skilltck-compare-")
	defer remove()
	if err == nil {
		stage, err = filepath.Abs(stage)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot make a folder for copies of the skills: %w", err)
	}
	tree, err := find(options.Paths)
	if err != nil {
		return nil, err
	}

	var running sync.WaitGroup
	for _, t := range trials {
		running.Go(func() { t.run(ctx, tree, stage) })
	}
	running.Wait()
	if ctx.Err() != nil {
		return nil, fmt.Errorf("the comparison was stopped: %w", context.Cause(ctx))
	}

	report := tree.report()
	for _, t := range trials {
		report.Loaders = append(report.Loaders, t.summary)
		for i, result := range t.results {
			report.Skills[i].Results = append(report.Skills[i].Results, result)
		}
	}
	return report, nil
}

// Read returns a report that has the skills under the paths, and no loaders yet.
// "skilltck compare --agent" adds the results of real agents to it.
func Read(paths []string) (*Report, error) {
	tree, err := find(paths)
	if err != nil {
		return nil, err
	}
	return tree.report(), nil
}

func newTrials(ctx context.Context, loaders []Loader, timeout time.Duration) ([]*trial, error) {
	if len(loaders) == 0 {
		return nil, errors.New("there is no loader to compare")
	}
	var trials []*trial
	for i, loader := range loaders {
		if slices.ContainsFunc(loaders[:i], func(l Loader) bool { return l.Name == loader.Name }) {
			return nil, fmt.Errorf("two loaders are named %q; give each a name of its own", loader.Name)
		}
		info, err := guard.Within(ctx, timeout, loader.Implementation.Info)
		if err != nil {
			return nil, fmt.Errorf("the loader %s: %w", loader.Name, err)
		}
		if !slices.Contains(info.Profiles, contract.ProfileLoading) {
			return nil, fmt.Errorf("the loader %s does not claim the loading profile; it claims %q",
				loader.Name, info.Profiles)
		}
		trials = append(trials, &trial{
			impl: loader.Implementation, timeout: timeout,
			summary: Summary{Name: loader.Name, Implementation: info.Name, Version: info.Version, Counts: map[Status]int{}},
		})
	}
	return trials, nil
}
