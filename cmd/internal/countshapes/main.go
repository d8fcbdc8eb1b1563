// Command countshapes counts the shapes of published skills, and sets the reach that
// the counts predict against the reach that was measured. scripts/measure-reach
// runs it.
//
//	countshapes DIR                              prints counts.txt
//	countshapes DIR COMPARISON.json REPORT.json… prints a Markdown table
//
// DIR holds a folder for each repository. The comparison is compare --json on
// each skill alone, and a report is certify --json of one of its loaders.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance"
	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/reach"
	"github.com/skilltck/conformance/pkg/compare"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// heldOut are the repositories that no shape was chosen from: every third one in
// the order of the alphabet. They show how well the shapes fit other skills.
var heldOut = []string{"alirezarezvani+claude-skills", "github+awesome-copilot", "mattpocock+skills", "ruvnet+ruflo"}

// tolerance is the largest error, in points, that is accepted on all the skills.
const tolerance = 3

func main() {
	log.SetFlags(0)
	if err := run(os.Stdout, os.Args[1:]); err != nil {
		log.Fatal("countshapes: ", err)
	}
}

// sample is a set of skills.
type sample struct {
	counts reach.Counts
	paths  map[string]bool // the real paths of their files
}

func run(w io.Writer, args []string) error {
	if len(args) == 0 || len(args) == 2 {
		return errors.New("usage: countshapes DIR [COMPARISON.json REPORT.json…]")
	}
	all, err := survey(args[0], func(string) bool { return true })
	if err != nil {
		return err
	}
	if len(args) == 1 {
		_, err := fmt.Fprint(w, all.counts)
		return err
	}
	fitted, fittedErr := survey(args[0], func(repository string) bool { return !slices.Contains(heldOut, repository) })
	other, otherErr := survey(args[0], func(repository string) bool { return slices.Contains(heldOut, repository) })
	var comparison compare.Report
	if err := errors.Join(fittedErr, otherErr, readJSON(args[1], &comparison)); err != nil {
		return err
	}
	return writeTable(w, [3]sample{all, fitted, other}, &comparison, args[2:])
}

func survey(dir string, wanted func(repository string) bool) (sample, error) {
	s := sample{reach.Counts{}, map[string]bool{}}
	for path, err := range filetree.Files(dir) {
		if err != nil {
			return s, err
		}
		below, _ := filepath.Rel(dir, path) // path starts with dir
		repository, _, _ := strings.Cut(filepath.ToSlash(below), "/")
		if filepath.Base(path) != skillmd.FileName || !wanted(repository) {
			continue
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return s, err
		}
		if found, ok := shapesOf(data, filepath.Base(filepath.Dir(path))); ok {
			s.counts[reach.Key(found)]++
			s.paths[filetree.Real(path)] = true
		}
	}
	if len(s.paths) == 0 {
		return s, fmt.Errorf("%s lacks the skills of some repositories", dir)
	}
	return s, nil
}

// writeTable fails, after it has written every row, if an error is above the tolerance.
func writeTable(w io.Writer, samples [3]sample, comparison *compare.Report, reports []string) (failure error) {
	fmt.Fprintf(w, "| Loader | Predicted | Measured | Error, all %d | Error, %d fitted | Error, %d held out |\n|---|--:|--:|--:|--:|--:|\n",
		len(samples[0].paths), len(samples[1].paths), len(samples[2].paths))
	loaded := loadedFiles(comparison)
	for _, file := range reports {
		var report conformance.Report
		if err := readJSON(file, &report); err != nil {
			return err
		}
		name := report.Implementation.Name
		if loaded[name] == nil {
			return fmt.Errorf("the comparison has no loader named %q", name)
		}
		passed := map[string]bool{}
		for _, s := range report.Scenarios {
			passed[s.ID] = s.Status == conformance.Passed
		}
		predicted, measured := samples[0].shares(passed, loaded[name])
		fmt.Fprintf(w, "| %s | %.1f%% | %.1f%% |", name, predicted, measured)
		for _, s := range samples {
			predicted, measured := s.shares(passed, loaded[name])
			fmt.Fprintf(w, " %+.1f |", predicted-measured)
		}
		fmt.Fprintln(w)
		if math.Abs(predicted-measured) > tolerance {
			failure = errors.Join(failure, fmt.Errorf("the reach of %s is off by more than %d points", name, tolerance))
		}
	}
	return failure
}

// loadedFiles gives, for each loader, the real paths of the files that it loaded as written.
func loadedFiles(comparison *compare.Report) map[string]map[string]bool {
	loaded := map[string]map[string]bool{}
	for _, loader := range comparison.Loaders {
		loaded[loader.Name] = map[string]bool{}
	}
	for _, skill := range comparison.Skills {
		path := filetree.Real(skill.Location)
		for _, result := range skill.Results {
			loaded[result.Loader][path] = result.Status == compare.Loaded
		}
	}
	return loaded
}

// shares returns the predicted and the measured reach, in percent.
func (s sample) shares(passed, loaded map[string]bool) (predicted, measured float64) {
	for path := range s.paths {
		if loaded[path] {
			measured++
		}
	}
	total := float64(len(s.paths))
	return 100 * float64(s.counts.Loaded(passed)) / total, 100 * measured / total
}

func readJSON(path string, into any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
