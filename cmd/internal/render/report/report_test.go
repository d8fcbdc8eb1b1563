package report

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance"
	"github.com/skilltck/conformance/internal/base/textfile"
)

const stored = "testdata/v1/report.json"

func sample(t *testing.T) *conformance.Report {
	t.Helper()
	r, err := read(stored)
	require.NoError(t, err)
	return r
}

func rerun(id string) string { return "skilltck certify --id " + id }

// golden compares got with a file, which UPDATE=1 rewrites.
func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if os.Getenv("UPDATE") != "" {
		require.NoError(t, os.WriteFile(path, []byte(got), 0o644))
	}
	want, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, string(want), got)
}

func save(t *testing.T, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report.json")
	require.NoError(t, os.WriteFile(path, data, 0o644))
	return path
}

func TestAStoredReportOpensWhole(t *testing.T) {
	data, err := os.ReadFile(stored)
	require.NoError(t, err)
	again, err := json.Marshal(sample(t))
	require.NoError(t, err)
	// Counts have gained a field since, which reads as zero.
	assert.JSONEq(t, string(data), strings.ReplaceAll(string(again), `,"unobserved":0`, ""))

	redirected, err := read(save(t, textfile.Encode(strings.ReplaceAll(string(data), "\n", "\r\n"), textfile.UTF16LE)))
	require.NoError(t, err)
	assert.Equal(t, sample(t), redirected, "as Windows PowerShell saves stdout")
}

func TestReadRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"version\": 1,\n}":  "report.json:3: not JSON",
		"":                       "report.json:1: not JSON",
		`{"version":2,"kit":[]}`: "version 2",
		`{"version":1,"kit":{"digest":"d"},"profiles":[],"scenarios":[{"status":"Failed","level":"must"}]}`: `the status "Failed"`,

		`[]`:                             "not a certification report",
		`{"version":1,"scenarios":[{}]}`: "not a certification report",
	} {
		_, err := read(save(t, []byte(text)))
		assert.ErrorContains(t, err, want)
	}
}

func TestText(t *testing.T) {
	var out bytes.Buffer
	Text(&out, sample(t), rerun, false)
	golden(t, "report.txt", out.String())
}

func TestFailuresAreGroupedByCauseWithMustFirst(t *testing.T) {
	r := sample(t)
	should, must := r.Scenarios[1], r.Scenarios[2]
	r.Scenarios = nil
	for i := range 20 {
		should.ID, should.Cause = fmt.Sprint("loading.should-", i), fmt.Sprint("cause ", i)
		must.ID, must.Cause = fmt.Sprint("loading.must-", i), "fences: the body"
		r.Scenarios = append(r.Scenarios, should, must)
	}
	var short, long bytes.Buffer
	Text(&short, r, rerun, false)
	Text(&long, r, rerun, true)
	assert.True(t, strings.HasPrefix(short.String(), "FAIL loading.must-0 (must)"), short.String())
	assert.Equal(t, 1, strings.Count(short.String(), "rerun:"))
	assert.Contains(t, short.String(), "19 more like it (fences: the body):\n    loading.must-1, loading.must-2, loading.must-3 and 16 more")
	assert.Contains(t, short.String(), "… and 5 more causes")
	assert.Equal(t, 40, strings.Count(long.String(), "rerun:"))

	r.Strict = true
	short.Reset()
	Text(&short, r, rerun, false)
	assert.Equal(t, 4, strings.Count(short.String(), "rerun:"), "in a strict run, should failures are shown in full too")
}

func TestALongListOfStaleFailuresIsCut(t *testing.T) {
	r := sample(t)
	r.Stale = slices.Repeat(r.Stale, 100_000)
	var out bytes.Buffer
	Text(&out, r, rerun, false)
	assert.Contains(t, out.String(), "No result: the profile config")
	assert.Contains(t, out.String(), "… and 99986 more")
}

// withReach is the sample as a loader that hides its bodies and loses a folder to one bad file.
func withReach(t *testing.T) *conformance.Report {
	t.Helper()
	r := sample(t)
	r.Problems, r.Warnings = nil, []string{"the known failure loading.x is no longer needed"}
	r.Scenarios[2].Status, r.Scenarios[2].Message = conformance.Unobserved, "the implementation does not show bodies"
	p := &r.Profiles[0]
	p.Conformant, p.Unobserved, p.Must.Unobserved = true, 1, 1
	p.Reach = &conformance.Reach{Share: 0.612, Contagious: true, HiddenBy: []string{"loading.neighbour.binary"}, Skills: 2000, Gains: []conformance.Gain{{ID: "loading.bom", Wins: 700, Affects: 776}}}
	return r
}

func TestEveryFormSaysWhatWasNotCheckedAndWhatWouldLoad(t *testing.T) {
	r := withReach(t)
	var text, matrix bytes.Buffer
	Text(&text, r, rerun, false)
	golden(t, "reach.txt", text.String())
	page, err := HTML(r, rerun)
	require.NoError(t, err)
	data, err := json.Marshal(r)
	require.NoError(t, err)
	m, err := ReadMatrix([]string{save(t, data)})
	require.NoError(t, err)
	m.Text(&matrix)
	matrixPage, err := m.HTML()
	require.NoError(t, err)
	assert.Contains(t, string(m.Markdown()), "| 1/3 (1 unobserved) | 0/1 |")
	for _, form := range []string{text.String(), string(page), string(Badge(r)), matrix.String(), string(m.Markdown()), string(matrixPage)} {
		assert.Contains(t, form, "conformant, bodies not checked")
		assert.Contains(t, form, "inventory (toolnexus API)")
		assert.Regexp(t, `(?s)ne bad file hides the rest.*61%`, form)
	}
}

func TestPercentSaysAllAndNoneOnlyWhenTrue(t *testing.T) {
	for share, want := range map[float64]string{0: "0%", 0.001: "1%", 0.455: "46%", 0.999: "99%", 1: "100%"} {
		assert.Equal(t, want, percent(share))
	}
}

func TestJUnit(t *testing.T) {
	data, err := JUnit(sample(t), map[string]time.Duration{"loading.dashes": 1500 * time.Millisecond})
	require.NoError(t, err)
	require.NoError(t, xml.Unmarshal(data, new(any)))
	golden(t, "report.xml", string(data))
}

func TestPagesKeepMarkupAsText(t *testing.T) {
	one, err := HTML(sample(t), rerun)
	require.NoError(t, err)
	m, err := ReadMatrix([]string{stored})
	require.NoError(t, err)
	several, err := m.HTML()
	require.NoError(t, err)
	for _, page := range []string{string(one), string(several), string(Badge(sample(t)))} {
		assert.NotContains(t, page, "<script")
		assert.Contains(t, page, "sieve &lt;script&gt;")
		assert.Contains(t, page, sample(t).Kit.Digest)
	}
	assert.Contains(t, string(one), "skilltck certify --id inventory.skip")
}

func TestBadgeClaimsOnlyWhatWasShown(t *testing.T) {
	const broken, score = " | no result: inventory (toolnexus API)", " | must 1/4, should 0/1"
	reach := func(share float64) func(*conformance.Report) {
		return func(r *conformance.Report) { r.Profiles[0].Reach = &conformance.Reach{Share: share} }
	}
	for want, change := range map[string]func(*conformance.Report){
		"not conformant: loading" + broken + score:             func(*conformance.Report) {},
		"reach 97% | not conformant: loading" + broken + score: reach(0.97),
		"reach 75% | not conformant: loading" + broken + score: reach(0.75),
		"conformant: loading" + broken + score:                 func(r *conformance.Report) { r.Profiles[0].Conformant, r.Problems = true, nil },
		broken[3:] + score:                                     func(r *conformance.Report) { r.Profiles[0].Conformant = true },
		"no result":                                            func(r *conformance.Report) { r.Profiles = r.Profiles[2:] },
		"filtered or custom run: certifies nothing":            func(r *conformance.Report) { r.Certifies = false },
		"one bad file hides the rest | reach 61% alone | conformant, bodies not checked: loading" + broken + score: func(r *conformance.Report) {
			*r = *withReach(t)
		},
	} {
		r := sample(t)
		change(r)
		var svg struct {
			Texts []string `xml:"g>text"`
		}
		require.NoError(t, xml.Unmarshal(Badge(r), &svg))
		assert.Equal(t, "skilltck 0.1.0 | "+want, strings.Join(svg.Texts, " | "))
	}
}

func TestMatrixPutsTheMostUsefulLoaderFirst(t *testing.T) {
	files := []string{stored}
	for _, reach := range []conformance.Reach{{Share: 0.99, Contagious: true}, {Share: 0.5}, {Share: 0.9}} {
		r := sample(t)
		r.Profiles[0].Reach = &reach
		data, err := json.Marshal(r)
		require.NoError(t, err)
		files = append(files, save(t, data))
	}
	m, err := ReadMatrix(files)
	require.NoError(t, err)
	var order []int
	for _, e := range m.sections()[0].Entries {
		order = append(order, e.column)
	}
	assert.Equal(t, []int{3, 2, 1, 0}, order)
}

func TestCauses(t *testing.T) {
	m, err := ReadMatrix([]string{stored})
	require.NoError(t, err)
	require.NoError(t, m.ReadCauses("testdata/v1/causes.yaml"))
	assert.Contains(t, m.Warnings, stored+": No cause is given for loading.folded.")
	assert.Contains(t, string(m.Markdown()), `| must | loading.dashes, loading.bom | It splits the file at &lt;b>dashes&lt;/b>. |`)
	page, err := m.HTML()
	require.NoError(t, err)
	assert.Contains(t, string(page), "It splits the file at &lt;b&gt;dashes")

	data, err := os.ReadFile("testdata/v1/causes.yaml")
	require.NoError(t, err)
	resaved, err := ReadCauses(save(t, textfile.Encode(strings.ReplaceAll(string(data), "\n", "\r\n"), textfile.UTF8BOM)))
	require.NoError(t, err)
	assert.Equal(t, m.causes, resaved)

	for text, want := range map[string]string{
		"":                                   "not a file of causes",
		"version: 2":                         ":1:10: this skilltck reads only version 1",
		"version: 1\ncauses: [":              "report.json:2",
		"version: 1\ncauses:\n  a: why":      ":3:6: the causes of a must be a mapping",
		"version: 1\ncauses:\n  a:\n    id:": ":4:5: this cause is not text",
	} {
		_, err := ReadCauses(save(t, []byte(text)))
		assert.ErrorContains(t, err, want)
	}
}

func TestMatrix(t *testing.T) {
	other := sample(t)
	other.Implementation.Name, other.Kit.Digest, other.Certifies = "riddle", "sha256:0123456789abcdef", false
	other.Scenarios[1].Status = conformance.Passed
	other.Profiles, other.Scenarios = other.Profiles[:1], other.Scenarios[:2]
	other.Profiles[0].Passed, other.Profiles[0].Selected, other.Profiles[0].Should.Passed = 2, 2, 1
	data, err := json.Marshal(other)
	require.NoError(t, err)
	path := save(t, data)

	m, err := ReadMatrix([]string{stored, path})
	require.NoError(t, err)
	assert.Equal(t, []conformance.Status{"known-failure", "not-run"}, m.Scenarios[3].Statuses)
	for i := range m.Warnings {
		m.Warnings[i] = strings.Replace(m.Warnings[i], path, "other.json", 1)
	}
	var out bytes.Buffer
	m.Text(&out)
	golden(t, "matrix.txt", out.String()+"\n"+string(m.Markdown()))
}

func TestMatrixTellsTwoRunsOfOneImplementationApart(t *testing.T) {
	data, err := os.ReadFile(stored)
	require.NoError(t, err)
	m, err := ReadMatrix([]string{stored, save(t, data)})
	require.NoError(t, err)
	assert.Contains(t, m.sections()[0].Entries[0].Name, "("+stored+")")
}

func TestALibraryAndAnAgentOfOneNameNeedNoFileNames(t *testing.T) {
	other := sample(t)
	other.Profiles[0].Claimed = false
	data, err := json.Marshal(other)
	require.NoError(t, err)
	m, err := ReadMatrix([]string{stored, save(t, data)})
	require.NoError(t, err)
	assert.NotContains(t, m.sections()[0].Entries[0].Name, stored)
}
