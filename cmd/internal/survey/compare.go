package survey

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/pkg/compare"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// Options say which agents to add to a comparison.
type Options struct {
	Paths   []string         // those that the report was made from
	Agents  []*agent.Agent   // become loaders of the report, after those that it has
	Sandbox *sandbox.Sandbox // confines them
	Timeout time.Duration    // the longest wait for an agent's next request
	Done    func()           // if not nil, it is called each time that an agent's results are complete
}

// Compare adds each agent's results to a report. An agent that breaks gets the
// status [compare.Error], and the others go on.
func Compare(ctx context.Context, report *compare.Report, options Options) error {
	first := len(report.Loaders)
	for _, a := range options.Agents {
		if slices.ContainsFunc(report.Loaders, func(l compare.Summary) bool { return l.Name == a.Name }) {
			return fmt.Errorf("two loaders are named %q; give the adapter another name", a.Name)
		}
		summary := compare.Summary{Name: a.Name, Implementation: a.Name, Version: a.Version, Agent: true}
		report.Loaders = append(report.Loaders, summary)
		for i := range report.Skills {
			report.Skills[i].Results = append(report.Skills[i].Results, compare.Result{Status: compare.Error})
		}
	}
	files := place(report.Skills, options.Paths)
	slots := make(chan struct{}, max(runtime.GOMAXPROCS(0), 2))
	group, running := errgroup.WithContext(ctx)
	for i, a := range options.Agents {
		group.Go(func() error {
			s := &Surveyor{Agent: a, Sandbox: options.Sandbox, Timeout: options.Timeout}
			err := s.fill(running, report, first+i, files, slots)
			if err == nil && options.Done != nil {
				options.Done()
			}
			return err
		})
	}
	err := group.Wait()
	if ctx.Err() != nil {
		return fmt.Errorf("the comparison was stopped: %w", context.Cause(ctx))
	}
	return err
}

// file is one of the user's skills.
type file struct {
	*Sample
	root       string // the folder that stands for the agent's skill folder
	unreadable bool
	faults     []skillmd.Finding
	namesakes  []*Sample // the other skills of its root that have its name
}

// place reads the skills, and says where each would lie in an agent's skill folder.
func place(skills []compare.Skill, paths []string) []*file {
	var files []*file
	byFolder, byName := map[string]*file{}, map[[2]string][]*file{}
	for _, skill := range skills {
		root, below := split(skill.Location, paths)
		data, err := textfile.Read(skill.Location, skillmd.MaxSize)
		f := &file{Sample: NewSample(below, data), root: root, unreadable: err != nil}
		f.Resources = filepath.Dir(skill.Location)
		_, f.faults = skillmd.Validate(skill.Location)
		files, byFolder[filepath.Join(root, filepath.Dir(below))] = append(files, f), f
		byName[[2]string{root, f.Name}] = append(byName[[2]string{root, f.Name}], f)
	}
	for _, f := range files {
		// Some agents do not look inside a skill's folder, so the skills around this one come with it.
		for dir := filepath.Dir(filepath.Dir(f.Path)); dir != "."; dir = filepath.Dir(dir) {
			if outer := byFolder[filepath.Join(f.root, dir)]; outer != nil && outer.root == f.root {
				f.Company = append(f.Company, outer.Sample)
			}
		}
		for _, other := range byName[[2]string{f.root, f.Name}] {
			if f.Name != "" && other != f && !slices.Contains(f.Company, other.Sample) {
				f.namesakes = append(f.namesakes, other.Sample)
			}
		}
	}
	return files
}

// split returns the folder that would be installed as an agent's skill folder, and
// the path below it. That is the last folder named "skills" on the way from the
// path that the user gave, so that a repository or a plugin can be named whole.
func split(location string, paths []string) (root, below string) {
	location, _ = filepath.Abs(location) // the paths have been searched, so there is a working folder
	depth := 2
	for _, path := range paths {
		path, _ = filepath.Abs(path)
		rel, err := filepath.Rel(path, location)
		if err == nil && filepath.IsLocal(rel) {
			depth = max(strings.Count(filepath.ToSlash(rel), "/")+1, 2)
			break
		}
	}
	parts := strings.Split(filepath.ToSlash(location), "/")
	start := max(len(parts)-depth, 0)
	for i := start; i < len(parts)-2; i++ {
		if parts[i] == "skills" {
			start = i + 1
		}
	}
	return filepath.FromSlash(strings.Join(parts[:start], "/") + "/"), strings.Join(parts[start:], "/")
}

// fill surveys one agent, and writes its column of the report.
func (s *Surveyor) fill(
	ctx context.Context, report *compare.Report, column int, files []*file, slots chan struct{},
) error {
	readable := slice.Filter(files, func(f *file) bool { return !f.unreadable })
	found, err := s.survey(ctx, slice.Map(readable, func(f *file) *Sample { return f.Sample }), slots)
	if err == nil {
		err = found.findShadowed(ctx, files)
	}
	if err != nil && !errors.Is(err, ErrAgent) {
		return fmt.Errorf("%s: %w", s.Agent.Name, err)
	}
	summary, tolerated := &report.Loaders[column], found.tolerated(files)
	summary.Counts = map[compare.Status]int{}
	for i, f := range files {
		result := &report.Skills[i].Results[column]
		if err == nil {
			*result = found.result(f, tolerated)
		}
		if broke := cmp.Or(err, found.outcomes[f.Sample].Err); broke != nil {
			summary.Error = cmp.Or(summary.Error, strings.TrimPrefix(broke.Error(), ErrAgent.Error()+": "))
		}
		result.Loader = s.Agent.Name
		summary.Counts[result.Status]++
	}
	return nil
}

// findShadowed installs each skill beside those that have its name, and marks the ones that then lose.
func (r *survey) findShadowed(ctx context.Context, files []*file) error {
	originals := map[*Sample]*Sample{}
	var rivals []*Sample
	for _, f := range files {
		if len(f.namesakes) > 0 && r.outcomes[f.Sample].Offered {
			rival := *f.Sample
			rival.Company = slices.Concat(f.Company, f.namesakes)
			originals[&rival], rivals = f.Sample, append(rivals, &rival)
		}
	}
	if len(rivals) == 0 {
		return nil
	}
	together, err := r.survey(ctx, rivals, r.slots)
	for rival, s := range originals {
		now, alone := together.outcomes[rival], r.outcomes[s]
		differs := now.Body.Delivery != alone.Body.Delivery || now.Description.Delivery != alone.Description.Delivery
		alone.Shadowed = now.Err == nil && (!now.Offered || differs)
		r.outcomes[s] = alone
	}
	return err
}
