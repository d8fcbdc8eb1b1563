package report

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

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
	assert.JSONEq(t, string(data), string(again))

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

func TestManyFailuresAreCutUnlessVerbose(t *testing.T) {
	r := sample(t)
	r.Scenarios = slices.Repeat(r.Scenarios[1:2], 20)
	var short, long bytes.Buffer
	Text(&short, r, rerun, false)
	Text(&long, r, rerun, true)
	assert.Equal(t, 3, strings.Count(short.String(), "rerun:"))
	assert.Contains(t, short.String(), "… and 2 more")
	assert.Equal(t, 20, strings.Count(long.String(), "rerun:"))
}

func TestJUnit(t *testing.T) {
	data, err := JUnit(sample(t))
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
	for want, change := range map[string]func(*conformance.Report){
		"not conformant: loading": func(*conformance.Report) {},
		"no result: inventory":    func(r *conformance.Report) { r.Profiles[0].Conformant = true },
		"no result":               func(r *conformance.Report) { r.Profiles = r.Profiles[2:] },
		"conformant: loading": func(r *conformance.Report) {
			r.Profiles[0].Conformant, r.Profiles[1].Claimed, r.Problems = true, false, nil
		},
		"filtered or custom run: certifies nothing": func(r *conformance.Report) { r.Certifies = false },
	} {
		r := sample(t)
		change(r)
		var svg struct {
			Texts []string `xml:"g>text"`
		}
		require.NoError(t, xml.Unmarshal(Badge(r), &svg))
		assert.Equal(t, []string{"skilltck 0.1.0", want}, svg.Texts)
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
