package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skilltck/conformance"
	"github.com/skilltck/conformance/internal/base/textfile"
)

const maxFileSize = 64 << 20

// read opens a file saved from certify --json.
func read(path string) (*conformance.Report, error) {
	text, err := textfile.ReadText(path, maxFileSize)
	if err != nil {
		return nil, err
	}
	const fix = "save one with skilltck certify --json"
	var r conformance.Report
	err = json.Unmarshal([]byte(text), &r)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := strings.Count(text[:syntax.Offset], "\n") + 1
		return nil, fmt.Errorf("%s:%d: not JSON: %w; %s", path, line, err, fix)
	}
	switch {
	case r.Version > 1:
		return nil, fmt.Errorf("%s: a report of version %d; this skilltck reads version 1, so upgrade it",
			path, r.Version)
	case err != nil:
		return nil, fmt.Errorf("%s: not a certification report: %w; %s", path, err, fix)
	case r.Version != 1 || r.Kit.Digest == "" || r.Profiles == nil || r.Scenarios == nil:
		return nil, fmt.Errorf("%s: not a certification report: it lacks version, kit, profiles or scenarios; %s",
			path, fix)
	}
	statuses := []conformance.Status{
		conformance.Passed, conformance.Failed, conformance.KnownFailure, conformance.Error, conformance.NotClaimed,
		conformance.Unobserved, conformance.Declined,
	}
	for _, s := range r.Scenarios {
		if !slices.Contains(statuses, s.Status) || !slices.Contains(levels, s.Level) {
			return nil, fmt.Errorf("%s: the scenario %q has the status %q and the level %q, "+
				"which certify does not write; %s", path, s.ID, s.Status, s.Level, fix)
		}
	}
	return &r, nil
}
