package doctor

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/agent/facts"
	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/textfile"
)

// factsBeside reads the measured facts of a preset file: mine.facts.json for
// mine.yaml. The preset itself is not read, so nothing in it is run.
func factsBeside(preset string) (*facts.Agent, error) {
	if !filetree.Exists(preset) {
		return nil, fmt.Errorf("there is no preset file %s; name one, or one of %s", preset, strings.Join(Targets(), ", "))
	}
	path := strings.TrimSuffix(preset, filepath.Ext(preset)) + ".facts.json"
	if strings.HasSuffix(preset, ".facts.json") {
		return nil, fmt.Errorf("%s holds facts; name the preset file that lies beside it", preset)
	}
	measure := fmt.Sprintf("run skilltck agents measure --json %s > %s", preset, path)
	text, err := textfile.ReadText(path, 1<<20)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the preset %s has no measured facts; %s", preset, measure)
	}
	a := new(facts.Agent)
	if err == nil {
		err = json.Unmarshal([]byte(text), a)
	}
	isAbsurd := func(l facts.Limit) bool { return l.Most < 1 || l.Keeps < 0 }
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot read %s: %w; %s", path, textfile.Cause(err), measure)
	case a.Format > facts.Format:
		return nil, fmt.Errorf("%s is in format %d, from a newer skilltck; upgrade, or %s", path, a.Format, measure)
	case a.Format < 1 || a.Name == "" || a.Depth < 1 || slices.ContainsFunc(a.Body.Limits, isAbsurd):
		return nil, fmt.Errorf("%s does not hold an agent's facts; %s", path, measure)
	}
	return a, nil
}
