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
	"log"
	"maps"
	"math"
	"os"
	"path/filepath"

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

// sample gives the shapes of each skill, as reach.Key writes them, by its real path.
type sample map[string]string

func main() {
	log.SetFlags(0)
	log.SetPrefix("countshapes: ")
	if len(os.Args) == 1 || len(os.Args) == 3 {
		log.Fatal("usage: countshapes DIR [COMPARISON.json REPORT.json…]")
	}
	all, others := survey(os.Args[1]), sample{}
	if len(os.Args) == 2 {
		fmt.Print(all.counts())
		return
	}
	for _, repository := range heldOut {
		maps.Copy(others, survey(filepath.Join(os.Args[1], repository)))
	}
	fitted := maps.Clone(all)
	for path := range others {
		delete(fitted, path)
	}
	check(printTable([]sample{all, fitted, others}, readJSON[compare.Report](os.Args[2]), os.Args[3:]))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func readJSON[T any](path string) (value T) {
	data, err := os.ReadFile(path)
	check(err)
	if err := json.Unmarshal(data, &value); err != nil {
		log.Fatalf("%s: %v", path, err)
	}
	return value
}

func survey(dir string) sample {
	s := sample{}
	for path, err := range filetree.Files(dir) {
		check(err)
		if filepath.Base(path) != skillmd.FileName {
			continue
		}
		data, err := os.ReadFile(path)
		check(err)
		if found, ok := shapesOf(data, filepath.Base(filepath.Dir(path))); ok {
			s[filetree.Real(path)] = reach.Key(found)
		}
	}
	if len(s) == 0 {
		log.Fatalf("%s holds no skills", dir)
	}
	return s
}

func (s sample) counts() reach.Counts {
	counts := reach.Counts{}
	for _, shapes := range s {
		counts[shapes]++
	}
	return counts
}

// printTable fails, after it has printed every row, if an error is above the tolerance.
func printTable(samples []sample, comparison compare.Report, reports []string) (failure error) {
	fmt.Printf("| Loader | Predicted | Measured | Error, all %d | Error, %d fitted | Error, %d held out |\n",
		len(samples[0]), len(samples[1]), len(samples[2]))
	fmt.Println("|---|--:|--:|--:|--:|--:|")
	for _, file := range reports {
		report := readJSON[conformance.Report](file)
		name := report.Implementation.Name
		passed, loaded := map[string]bool{}, loadedBy(name, comparison)
		for _, s := range report.Scenarios {
			passed[s.ID] = s.Status == conformance.Passed
		}
		predicted, measured := samples[0].shares(passed, loaded)
		fmt.Printf("| %s | %.1f%% | %.1f%% |", name, predicted, measured)
		for _, s := range samples {
			predicted, measured := s.shares(passed, loaded)
			fmt.Printf(" %+.1f |", predicted-measured)
		}
		fmt.Println()
		if math.Abs(predicted-measured) > tolerance {
			failure = errors.Join(failure, fmt.Errorf("the reach of %s is off by more than %d points", name, tolerance))
		}
	}
	return failure
}

// loadedBy says of each file, by its real path, whether a loader loaded it as written.
func loadedBy(loader string, comparison compare.Report) map[string]bool {
	loaded := map[string]bool{}
	for _, skill := range comparison.Skills {
		for _, result := range skill.Results {
			if result.Loader == loader {
				loaded[filetree.Real(skill.Location)] = result.Status == compare.Loaded
			}
		}
	}
	if len(loaded) == 0 {
		log.Fatalf("the comparison has no loader named %q", loader)
	}
	return loaded
}

// shares returns the predicted and the measured reach, in percent.
func (s sample) shares(passed, loaded map[string]bool) (predicted, measured float64) {
	for path := range s {
		if loaded[path] {
			measured++
		}
	}
	total, expected, _ := s.counts().Predict(passed)
	return 100 * float64(expected) / float64(total), 100 * measured / float64(total)
}
