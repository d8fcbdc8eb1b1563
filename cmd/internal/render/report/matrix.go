package report

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skilltck/conformance"
	"github.com/skilltck/conformance/cmd/internal/render/term"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/pkg/contract"
)

// Matrix is several reports side by side. Its JSON form is matrix --json.
type Matrix struct {
	Version   int         `json:"version"`
	Reports   []Column    `json:"reports"`
	Scenarios []MatrixRow `json:"scenarios"`
	Warnings  []string    `json:"warnings"`

	causes Causes
}

// Column is one report of a Matrix, without its scenarios.
type Column struct {
	File           string                      `json:"file"`
	Kit            conformance.Kit             `json:"kit"`
	Implementation conformance.Implementation  `json:"implementation"`
	Certifies      bool                        `json:"certifies"`
	Profiles       []conformance.ProfileResult `json:"profiles"`

	report *conformance.Report
}

// MatrixRow is one scenario in every report.
type MatrixRow struct {
	ID       string               `json:"id"`
	Profile  contract.Profile     `json:"profile"`
	Name     string               `json:"name"`
	Level    conformance.Level    `json:"level"`
	Statuses []conformance.Status `json:"statuses"` // in the order of Reports; "not-run" where a report lacks it

	results []result
}

const notRun conformance.Status = "not-run"

// ReadMatrix opens saved reports.
func ReadMatrix(files []string) (*Matrix, error) {
	var reports []*conformance.Report
	for _, file := range files {
		r, err := read(file)
		if err != nil {
			return nil, err
		}
		reports = append(reports, r)
	}
	return NewMatrix(files, reports), nil
}

// NewMatrix sets reports side by side. Each has a name, such as that of its file.
func NewMatrix(files []string, reports []*conformance.Report) *Matrix {
	m := &Matrix{Version: 1, Scenarios: []MatrixRow{}, Warnings: []string{}}
	rowOf := map[string]int{}
	for column, file := range files {
		r := reports[column]
		m.Reports = append(m.Reports, Column{file, r.Kit, r.Implementation, r.Certifies, r.Profiles, r})
		warn := func(text string) { m.Warnings = append(m.Warnings, file+": "+text) }
		if text := caveat(r); text != "" {
			warn(text)
		}
		for _, problem := range r.Problems {
			warn("No result: " + problem + ".")
		}
		if r.Kit != m.Reports[0].Kit {
			warn("Made with other features (" + kit(r.Kit) + "), so its totals do not compare.")
		}
		for _, s := range r.Scenarios {
			if _, seen := rowOf[s.ID]; !seen {
				rowOf[s.ID] = len(m.Scenarios)
				m.Scenarios = append(m.Scenarios, MatrixRow{
					s.ID, s.Profile, s.Name, s.Level,
					slices.Repeat([]conformance.Status{notRun}, len(files)), make([]result, len(files)),
				})
			}
			row := &m.Scenarios[rowOf[s.ID]]
			row.Statuses[column], row.results[column] = s.Status, s
		}
	}
	return m
}

// section is one profile of a Matrix as it is shown: only the reports that claim
// it, and only the scenarios that went wrong in one of them, must first.
type section struct {
	Profile  contract.Profile
	Title    string
	HasReach bool
	Entries  []entry
	Rows     []sectionRow
	Agreed   int // scenarios that failed nowhere
	Causes   []explained
}

type entry struct {
	Name         string
	Must, Should string
	Result       label
	Reach        *conformance.Reach
	column       int
}

type sectionRow struct {
	MatrixRow
	Cells []cell
}

type cell struct {
	label
	Detail string
}

func (m *Matrix) sections() (all []section) {
	// Most readers have come for the agents.
	for _, profile := range append([]contract.Profile{contract.ProfileAgent}, contract.Profiles()...) {
		s := section{Profile: profile, Title: profileName(profile), Entries: m.entries(profile)}
		if len(s.Entries) == 0 {
			continue
		}
		s.HasReach = s.Entries[0].Reach != nil
		for _, level := range levels {
			for _, row := range m.Scenarios {
				if row.Profile == profile && row.Level == level {
					s.add(row)
				}
			}
		}
		for _, e := range s.Entries {
			s.Causes = append(s.Causes, m.causes.explain(m.Reports[e.column].report, profile)...)
		}
		slices.SortStableFunc(s.Causes, func(a, b explained) int { return cmp.Compare(a.Level, b.Level) })
		all = append(all, s)
	}
	return all
}

// entries puts the loaders that serve real users best first: by reach, and after
// all others, those where one bad file hides the rest.
func (m *Matrix) entries(profile contract.Profile) (entries []entry) {
	claimed := func(p conformance.ProfileResult) bool { return p.Name == profile && p.Claimed }
	for i, c := range m.Reports {
		name := implementation(c.report)
		if slices.ContainsFunc(m.Reports, func(o Column) bool {
			return o.Implementation == c.Implementation && o.File != c.File && slices.ContainsFunc(o.Profiles, claimed)
		}) {
			name += " (" + c.File + ")" // to tell two reports of one implementation apart
		}
		for _, p := range slice.Filter(c.Profiles, claimed) {
			must, should := matrixScore(p, p.Must), matrixScore(p, p.Should)
			entries = append(entries, entry{name, must, should, profileLabel(c.report, p), p.Reach, i})
		}
	}
	rank := func(e entry) float64 {
		switch {
		case e.Reach == nil:
			return -1
		case e.Reach.Contagious:
			return e.Reach.Share
		}
		return 2 + e.Reach.Share
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(rank(b), rank(a)) })
	return entries
}

// matrixScore tells what was not checked from what failed, which a bare score would not.
func matrixScore(p conformance.ProfileResult, c conformance.Count) string {
	if text := score(p, c); text == "-" || c.Unobserved == 0 {
		return text
	}
	return fmt.Sprintf("%s (%d unobserved)", score(p, c), c.Unobserved)
}

func (s *section) add(row MatrixRow) {
	shown, agreed := sectionRow{MatrixRow: row}, true
	for _, e := range s.Entries {
		r := row.results[e.column]
		mark := cmp.Or(marks[r.Status], marks[conformance.NotClaimed])
		if r.Wrong() && row.Level != conformance.Must {
			mark.Tone = term.Warn
		}
		agreed = agreed && !wrongOrBroken(r) && r.Status != conformance.Declined
		shown.Cells = append(shown.Cells, cell{mark, plain.Cut(headline(r), 120)})
	}
	if agreed {
		s.Agreed++
	} else {
		s.Rows = append(s.Rows, shown)
	}
}

var marks = map[conformance.Status]label{
	conformance.Passed:       {"✓", term.Good},
	conformance.Failed:       {"✗", term.Bad},
	conformance.KnownFailure: {"✗", term.Bad},
	conformance.Error:        {"!", term.Bad},
	conformance.Unobserved:   {"?", term.Dim},
	conformance.Declined:     {"○", term.Dim},
	conformance.NotClaimed:   {"-", term.Dim},
}

const legend = "✓ passed, ✗ failed, ! error, ? unobserved, ○ declined, - not run"

// read opens a file saved from certify --json.
func read(path string) (*conformance.Report, error) {
	text, err := textfile.ReadText(path, 64<<20)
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
		return nil, fmt.Errorf("%s: not a certification report: it lacks version, kit, profiles or scenarios; %s", path, fix)
	}
	for _, s := range r.Scenarios {
		if _, known := marks[s.Status]; !known || !slices.Contains(levels, s.Level) {
			return nil, fmt.Errorf("%s: the scenario %q has the status %q and the level %q, "+
				"which certify does not write; %s", path, s.ID, s.Status, s.Level, fix)
		}
	}
	return &r, nil
}
