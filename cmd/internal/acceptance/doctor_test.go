//go:build acceptance

package acceptance

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/pkg/doctor"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// doctorFindings runs doctor, and returns its findings by file.
func doctorFindings(t *testing.T, dir string, args ...string) (map[string][]doctor.Finding, doctor.Report) {
	t.Helper()
	out := skilltck(t, dir, append([]string{"doctor", "--json"}, args...)...)
	require.Less(t, out.code, 2, out.stderr)
	report := decodeJSON[doctor.Report](t, out.stdout)
	byFile := map[string][]doctor.Finding{}
	for _, f := range slices.Concat(report.Findings, report.Repeats) {
		byFile[f.Location] = append(byFile[f.Location], f)
	}
	return byFile, report
}

func TestDoctorExplainsAndRepairsTheRealSkills(t *testing.T) {
	t.Parallel()
	dir, files := unpackRealSkills(t)
	read := func(file realSkill) string {
		data, err := os.ReadFile(filepath.Join(dir, file.Path))
		require.NoError(t, err)
		return string(data)
	}
	before := map[string]string{}
	for _, file := range files {
		before[file.Path] = read(file)
	}
	findings, _ := doctorFindings(t, dir, ".")
	doctorFindings(t, dir, "--fix", ".")

	// What each skipped file deserves is worked out here from its lines alone.
	glued, slip := regexp.MustCompile(`。[a-z]+: `), regexp.MustCompile("^description: (`|.*: )")
	seen := map[string]int{}
	for _, file := range files {
		was, now := before[file.Path], read(file)
		if file.Skip == "" {
			assert.Equal(t, was, now, file.Path)
			continue
		}
		lines := strings.Split(strings.ReplaceAll(was, "\r", ""), "\n")
		fence, slipped := slices.Index(lines, "---"), slices.IndexFunc(lines, slip.MatchString)
		rule, line := "frontmatter-missing", 1
		switch {
		case file.Skip == "missing-name" && fence == 0:
			rule = "name-missing"
		case file.Skip == "missing-name" && fence > 0 && strings.HasPrefix(lines[fence+1], "name:"):
			rule, line = "frontmatter-late", fence+1
		case file.Skip == "missing-name":
		case slipped < 0:
			rule = "frontmatter-unclosed"
		case glued.MatchString(lines[slipped]):
			rule, line = "frontmatter-lost-line-break", slipped+1
		default:
			rule, line = "frontmatter-yaml", slipped+1
		}
		seen[rule]++
		assert.True(t, slices.ContainsFunc(findings[file.Path], func(f doctor.Finding) bool { return f.Rule == rule && f.Line == line }),
			"%s:%d should have %s", file.Path, line, rule)

		repaired, err := skillmd.Parse([]byte(now))
		switch rule {
		case "frontmatter-yaml":
			require.NoError(t, err, file.Path)
			assert.Equal(t, strings.TrimSpace(strings.TrimPrefix(lines[slipped], "description:")), repaired.Description)
			assert.Equal(t, lines[slipped+1:], strings.Split(now, "\n")[slipped+1:], file.Path)
		case "frontmatter-late":
			require.NoError(t, err, file.Path)
			assert.ElementsMatch(t, strings.Split(was, "\n"), strings.Split(now, "\n"), "lines only move")
		default:
			assert.Equal(t, was, now, file.Path)
		}
	}
	assert.Equal(t, map[string]int{
		"frontmatter-missing": 14, "name-missing": 1, "frontmatter-late": 2,
		"frontmatter-unclosed": 1, "frontmatter-lost-line-break": 6, "frontmatter-yaml": 11,
	}, seen)

	_, again := doctorFindings(t, dir, "--fix", ".")
	assert.Empty(t, again.Fixed)
}

// doctor finds links with a fast scanner of its own. Only SKILL.md files were
// taken from the real skills, so each link to another Markdown file is a finding.
func TestDoctorFindsTheLinksThatAMarkdownParserFinds(t *testing.T) {
	t.Parallel()
	dir, files := unpackRealSkills(t)
	findings, _ := doctorFindings(t, dir, ".")
	short, quoted := regexp.MustCompile(`^[\w./-]{1,70}\.md$`), regexp.MustCompile(`"(.*?)"`)
	links := 0
	for _, file := range files {
		parsed, err := skillmd.Read(filepath.Join(dir, file.Path))
		if err != nil || len(findings[file.Path]) >= 100 {
			continue
		}
		want, got := map[string]bool{}, map[string]bool{}
		add := func(to map[string]bool, target string) {
			if short.MatchString(target) && target[0] != '/' && !strings.HasSuffix(target, skillmd.FileName) {
				to[target] = true
			}
		}
		_ = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader([]byte(parsed.Body))), func(n ast.Node, _ bool) (ast.WalkStatus, error) {
			if link, ok := n.(*ast.Link); ok {
				add(want, string(link.Destination))
			}
			return ast.WalkContinue, nil
		})
		for _, f := range findings[file.Path] {
			if strings.HasPrefix(f.Rule, "link-") {
				add(got, quoted.FindStringSubmatch(f.Message)[1])
			}
		}
		assert.Equal(t, want, got, file.Path)
		links += len(want)
	}
	assert.Greater(t, links, 1000)
}

func TestDoctorOnTheQuirks(t *testing.T) {
	t.Parallel()
	rules := map[string]string{
		"bom": "file-bom", "utf16": "file-utf16", "fence-trailing-space": "fence-whitespace",
		"unclosed-fence": "frontmatter-unclosed", "no-frontmatter": "frontmatter-missing",
		"comment-before-fence": "frontmatter-late", "blank-before-fence": "frontmatter-late",
		"unquoted-colon": "frontmatter-yaml", "text-after-quote": "frontmatter-yaml", "hint-two-brackets": "frontmatter-yaml",
		"repeated-key": "frontmatter-duplicate-key", "missing-name": "name-missing", "hash-comment": "value-cut",
		"nested-metadata": "metadata-value", "tools-list": "allowed-tools-format", "extension-key": "unknown-key",
		"numeric-name": "value-unquoted", "unicode-name": "name-non-ascii", "long-description": "description-length",
		"invalid-utf8": "file-encoding", "lowercase-file": "file-name-case", "duplicate-name": "name-duplicate",
		"symlink-dangling": "file-unreadable",
	}
	dir, quirks := writeQuirks(t)
	for name, want := range quirks {
		_, report := doctorFindings(t, filepath.Join(dir, name), want.Roots...)
		var worst diag.Diagnostic
		for _, f := range report.Findings {
			if worst.Severity != diag.Error {
				worst = f.Diagnostic
			}
		}
		assert.Equal(t, []string{want.Doctor, rules[name]}, []string{string(worst.Severity), worst.Rule}, name)
	}
}

func TestGitAppliesTheDiffToWhatFixWrites(t *testing.T) {
	t.Parallel()
	patched, _ := writeQuirks(t)
	fixed, _ := writeQuirks(t)
	paths := []string{"bom", "fence-trailing-space", "comment-before-fence", "unquoted-colon", "lowercase-file"}
	patch := filepath.Join(t.TempDir(), "fix.patch")
	require.NoError(t, os.WriteFile(patch, []byte(skilltck(t, patched, append([]string{"doctor", "--diff"}, paths...)...).stdout), 0o644))
	succeed(t, patched, "git", "apply", patch)
	_, report := doctorFindings(t, fixed, append([]string{"--fix"}, paths...)...)
	assert.Len(t, report.Fixed, 6)
	succeed(t, patched, "diff", "-r", "--no-dereference", ".", fixed)
}

func TestTheSARIFFitsItsSchema(t *testing.T) {
	t.Parallel()
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(repo(t, "build/sarif/schema.json"))
	require.NoError(t, err)
	quirks, _ := writeQuirks(t)
	for _, paths := range [][]string{{".", "no such folder", repo(t, "examples/broken")}, {"crlf"}} {
		file := filepath.Join(t.TempDir(), "doctor.sarif")
		skilltck(t, quirks, append([]string{"doctor", "--sarif", file}, paths...)...)
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		assert.NoError(t, schema.Validate(decodeJSON[any](t, string(data))))
		assert.Error(t, schema.Validate(decodeJSON[any](t, strings.Replace(string(data), `"level": "error"`, `"level": "fatal"`, 1))), "the schema has teeth")
	}
}
