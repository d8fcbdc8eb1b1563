package judge

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/skilltck/conformance/internal/base/digest"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/judge/scenario"
)

// fingerprint is equal for shards of one run, wherever they were checked out.
func (s session) fingerprint(suite *Suite) string {
	parts := []any{s.Model.label(), s.Judge.label(), s.Arm, s.Trials, s.MaxTokens}
	for _, sc := range suite.Scenarios {
		parts = append(parts, sc.ID, sc.Prompt, sc.Checklist, digest.Short(sc.System(scenario.Baseline)), sc.Digest)
		if !sc.World.IsZero() {
			parts = append(parts, sc.World)
		}
	}
	if s.Ablate {
		parts = append(parts, "ablate")
	}
	if s.agent != nil {
		parts = append(parts, s.agent.Name, s.Activate, s.MaxTurns, s.AllowNetwork)
		for _, sc := range suite.Scenarios {
			stage, _ := s.setupDigest(&sc) // a scenario that has an error is not run
			parts = append(parts, stage, slice.Map(sc.Checklist, digestItemOf))
		}
	}
	if s.JudgeMethod == MethodPerItem {
		parts = append(parts, s.JudgeMethod)
	}
	// This is digest.Short of the list as JSON, with only one prompt encoded at a time.
	sum, separator := sha256.New(), "["
	for _, part := range parts {
		data, _ := json.Marshal(part) // strings, numbers and plain structs cannot fail
		fmt.Fprintf(sum, "%s%s", separator, data)
		separator = ","
	}
	fmt.Fprint(sum, "]")
	return hex.EncodeToString(sum.Sum(nil)[:6])
}

// setupDigest identifies the files of a scenario in an agent, and says if some cannot be read.
func (s session) setupDigest(sc *scenario.Scenario) (string, error) {
	if sc.Setup == nil || sc.NotRun != nil {
		return "", nil
	}
	own, err := s.worldDigest(sc.Alone())
	others := sc.Setup.Others
	if err != nil || len(others) == 0 {
		return own, err
	}
	// The queries of a set share one list of competitors, which is digested once.
	key := [3]any{own, &others[0], len(others)}
	return s.library.Remember(key, func() (string, error) { return s.worldDigest(sc) })
}

func (s session) worldDigest(sc *scenario.Scenario) (string, error) {
	all := s.task(sc, scenario.Green, 1).World
	all.Skills, all.Files = slices.Concat(all.Skills, sc.Setup.Earlier), slices.Concat(all.Files, sc.Setup.CheckFiles)
	return s.library.Identify(all)
}

// digestRule and digestItem are a checklist as the fingerprint has it. Their names
// and order are released: shards from two versions merge only if they stay.
type digestRule struct {
	Kind, Target   string
	Skills         []string
	Source         scenario.Source
	Pattern, Flags string
	Count          *scenario.Range
	Then           *digestRule
}

type digestItem struct {
	Text, Pattern                              string
	Forbidden, Prohibition, Derived, GreenOnly bool
	Rule                                       *digestRule
}

func digestItemOf(i scenario.Item) digestItem {
	return digestItem{i.Text, i.Pattern, i.Forbidden(), i.Prohibition, i.Derived, i.GreenOnly, digestRuleOf(i.Rule)}
}

func digestRuleOf(r *scenario.Rule) *digestRule {
	if r == nil {
		return nil
	}
	return &digestRule{r.Kind, r.Target, r.Skills, r.Source, r.Pattern, r.Flags, r.Count, digestRuleOf(r.Then)}
}

// presetFile matches a path in a preset that starts at the preset's own folder.
var presetFile = lazy.Regexp(`(?:\{preset\}|[\s"'\[]\.)(/[^\s"':,;\]}]+)`)

// conditions identifies what this machine gives an episode, with the files of a user's preset.
func (s session) conditions() (string, error) {
	var program string
	var files []string
	if s.preset != nil && s.preset.Path != "" {
		program, _ = exec.LookPath(s.preset.Command[0]) // one that is missing is reported when it is started
		text, _ := os.ReadFile(s.preset.Path)           // it has been read once
		for _, m := range presetFile().FindAllStringSubmatch(string(text), -1) {
			files = append(files, filepath.Join(s.preset.Dir, m[1]))
		}
	}
	return sandbox.Conditions(s.Sandbox, program, files), nil
}
