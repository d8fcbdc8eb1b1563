package load

import (
	"errors"
	"slices"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/internal/base/yamldoc"
	"github.com/skilltck/conformance/judge/internal/format/evals"
	"github.com/skilltck/conformance/judge/internal/format/fields"
)

// parseData reads a file of evals or queries. For one that only might be a
// trigger set and is no test at all, it returns neither a file nor an error.
func (l *loader) parseData(file string, kind format) (*evals.File, error) {
	text, err := textfile.ReadText(file, MaxFileSize)
	var parsed *evals.File
	if err == nil && (kind != maybeQueries || evals.MayHoldQueries(text)) {
		parsed, err = l.parseText(file, text)
	}
	if kind != maybeQueries || parsed != nil && parsed.Queries != nil {
		return parsed, err
	}
	if tool := toolOf(file, text); tool != "" {
		return &evals.File{Tool: tool}, nil
	}
	if errors.As(err, new(syntaxError)) && l.hasLabels(file, text) {
		return nil, err
	}
	return nil, nil // a broken file of another kind is not ours to report
}

type syntaxError struct{ error }

func (e syntaxError) Unwrap() error { return e.error }

func (l *loader) parseText(file, text string) (*evals.File, error) {
	var root *yamldoc.Node
	var err error
	if isJSONLines(file) {
		root, err = fields.ParseLines(text)
	} else {
		root, err = fields.Parse(text, isJSON(file))
	}
	if err != nil {
		return nil, syntaxError{err}
	}
	if formatOf(file) != evalsFile { // there, "expected" is an answer
		evals.Route(root, func(name string) bool { return l.finder.Has(file, name) })
	}
	return evals.Parse(root)
}

var (
	queryLabel = lazy.Regexp(`(?:should_(?:not_)?trigger\w*|expected_skill)"?\s*:`)
	expected   = lazy.Regexp(`\bexpected"?\s*:\s*"?([\w:-]+)`)
)

// hasLabels reports whether a text that cannot be parsed is a broken trigger set.
func (l *loader) hasLabels(file, text string) bool {
	namesSkill := func(m []string) bool { return l.finder.Has(file, m[1]) }
	return queryLabel().MatchString(text) ||
		slices.ContainsFunc(expected().FindAllStringSubmatch(text, 100), namesSkill)
}
