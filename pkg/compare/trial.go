package compare

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/guard"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// maxErrors end the questions to a loader, so that one that hangs does not use
// up the timeout for every skill.
const maxErrors = 3

// trial is one loader's part of a comparison.
type trial struct {
	impl    contract.Implementation
	timeout time.Duration
	stage   string // the folder for temporary roots

	listed   map[*file]reading // what it read in the listing, of the files that it located
	unplaced map[reading]int   // what it read and gave no location for
	names    map[string]bool   // every name in the listing
	reach    map[int]bool      // whether it finds a skill at a depth, once asked
	errors   int

	summary Summary
	results []Result // one for each file
}

// reading is the values that a loader gave a skill.
type reading struct{ name, description string }

func readingOf(skill contract.Skill) reading {
	return reading{strings.TrimSpace(skill.Name), strings.TrimSpace(skill.Description)}
}

func (t *trial) run(ctx context.Context, tree *tree, stage string) {
	t.stage = stage
	t.listed, t.unplaced, t.names, t.reach = map[*file]reading{}, map[reading]int{}, map[string]bool{}, map[int]bool{}
	listErr := t.list(ctx, tree)
	for _, f := range tree.files {
		result := Result{Status: Error}
		if listErr == nil {
			result = t.judge(ctx, f)
		}
		result.Loader = t.summary.Name
		t.summary.Counts[result.Status]++
		t.results = append(t.results, result)
	}
}

// list asks for the author's own folders.
func (t *trial) list(ctx context.Context, tree *tree) error {
	if len(tree.roots) == 0 {
		return nil
	}
	listing, err := t.load(ctx, tree.roots)
	if err != nil {
		t.summary.Error = err.Error()
		return err
	}
	t.summary.Refusal = listing.Error
	for _, skill := range listing.Skills {
		got := readingOf(skill)
		t.names[got.name] = true
		if skill.Location == "" {
			t.unplaced[got]++
		} else if f := tree.byID[filetree.Real(skill.Location)]; f != nil {
			t.listed[f] = got
		} else {
			t.summary.AlsoLoaded = append(t.summary.AlsoLoaded, skill.Location)
		}
	}
	slices.Sort(t.summary.AlsoLoaded)
	return nil
}

func (t *trial) judge(ctx context.Context, f *file) Result {
	if got, ok := t.listed[f]; ok && f.depth > 0 {
		return f.against(got)
	}
	if t.errors >= maxErrors {
		return Result{Status: Error}
	}
	result, err := t.explain(ctx, f)
	if err != nil {
		t.errors++
		t.summary.Error = cmp.Or(t.summary.Error, err.Error())
		return Result{Status: Error, Detail: err.Error()}
	}
	return result
}

// explain finds out what became of a file that the listing did not locate.
func (t *trial) explain(ctx context.Context, f *file) (Result, error) {
	data, unreadable := textfile.Read(f.path, skillmd.MaxSize)
	if unreadable != nil {
		return Result{Status: Rejected}, nil //nolint:nilerr // the skill's Fault says why
	}
	alone, err := t.loadAlone(ctx, filepath.Join(filepath.Base(filepath.Dir(f.path)), filepath.Base(f.path)), data)
	if len(alone.Skills) == 0 {
		return Result{Status: Rejected, Detail: alone.Error}, err
	}
	got := readingOf(alone.Skills[0])
	result := f.against(got)
	switch {
	case f.depth == 0:
	case t.unplaced[got] > 0:
		t.unplaced[got]--
	case t.summary.Refusal != "":
		result.Status = Blocked
	default:
		reached, err := t.reaches(ctx, f.depth)
		if reached && t.names[got.name] {
			result.Status = Shadowed
		} else {
			result.Status, result.TooDeep = NotFound, !reached
		}
		return result, err
	}
	return result, nil
}

// against is the result for a file that a loader read.
func (f *file) against(got reading) Result {
	if f.Name != "" && got == (reading{f.Name, f.Description}) {
		return Result{Status: Loaded}
	}
	return Result{Status: Changed, Name: got.name, Description: got.description}
}

// reaches reports whether the loader finds a valid skill at a depth.
func (t *trial) reaches(ctx context.Context, depth int) (bool, error) {
	if _, asked := t.reach[depth]; !asked {
		const text = "---\nname: control\ndescription: Shows how deep a loader looks.\n---\n\nNothing.\n"
		control, err := t.loadAlone(ctx, strings.Repeat("control/", depth)+skillmd.FileName, []byte(text))
		if err != nil {
			return false, err
		}
		t.reach[depth] = len(control.Skills) > 0
	}
	return t.reach[depth], nil
}

// loadAlone asks for a temporary root that holds just one file.
func (t *trial) loadAlone(ctx context.Context, below string, data []byte) (contract.LoadResult, error) {
	root, err := os.MkdirTemp(t.stage, "")
	if path := filepath.Join(root, below); err == nil {
		err = cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600))
	}
	if err != nil {
		return contract.LoadResult{}, fmt.Errorf("cannot write a temporary skill: %w", err)
	}
	result, err := t.load(ctx, []string{root})
	// The root will be gone when the message is read.
	result.Error = strings.ReplaceAll(result.Error, root+string(filepath.Separator), "")
	return result, err
}

func (t *trial) load(ctx context.Context, dirs []string) (contract.LoadResult, error) {
	impl := t.impl
	if pool, ok := impl.(contract.Pool); ok {
		instance, release, err := pool.Acquire(ctx)
		if err != nil {
			return contract.LoadResult{}, err
		}
		defer release()
		impl = instance
	}
	loader, ok := impl.(contract.Loader)
	if !ok {
		return contract.LoadResult{}, fmt.Errorf("%T claims the loading profile but is not a contract.Loader", impl)
	}
	return guard.Within(ctx, t.timeout, func(ctx context.Context) (contract.LoadResult, error) {
		return loader.Load(ctx, contract.LoadRequest{Dirs: slices.Clone(dirs)})
	})
}
