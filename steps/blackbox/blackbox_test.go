package blackbox_test

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance"
	"github.com/skilltck/conformance/internal/agent"
	"github.com/skilltck/conformance/internal/sandbox"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/steps/blackbox"
)

const toyPreset = `version: 1
name: toy
command: [%q, toy, "{url}", %[2]s, %q, "{prompt}", --trust]
trust: [--trust]
invoke: "#{name}"
wire: %[2]s
env: {GORACE: atexit_sleep_ms=0}
skills: {project: [.toy/playbooks], user: [.toy/playbooks]}
activate: {tool: open_playbook, input: {which: "{name}"}}
read: {tool: peek, input: {file: "{path}"}}
`

var unconfined = sync.OnceValues(func() (*sandbox.Sandbox, error) {
	return sandbox.New(context.Background(), sandbox.Options{Mode: sandbox.None})
})

// launcher writes the toy's preset, with pairs of old and new text changed in it.
func launcher(t *testing.T, format wire.Format, fault string, changes ...string) blackbox.Launcher {
	t.Helper()
	program, err := os.Executable()
	require.NoError(t, err)
	preset := filepath.Join(t.TempDir(), "toy.yaml")
	text := strings.NewReplacer(changes...).Replace(fmt.Sprintf(toyPreset, program, format, fault))
	require.NoError(t, os.WriteFile(preset, []byte(text), 0o644))
	a, err := agent.Find(t.Context(), preset)
	require.NoError(t, err)
	sb, err := unconfined()
	require.NoError(t, err)
	return blackbox.Launcher{Agent: a, Sandbox: sb}
}

func certify(t *testing.T, l blackbox.Launcher, ids ...string) *conformance.Report {
	t.Helper()
	report, err := conformance.Run(t.Context(), l, conformance.Options{IDs: ids})
	require.NoError(t, err)
	return report
}

func TestARightAgentCertifiesFromItsPresetAlone(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts an agent for each scenario and format")
	}
	for _, format := range []wire.Format{wire.Messages, wire.Responses, wire.Chat} {
		t.Run(string(format), func(t *testing.T) {
			t.Parallel()
			// One of the three also sends each request twice.
			fault := cmp.Or(map[wire.Format]string{wire.Chat: "retries"}[format], "none")
			report := certify(t, launcher(t, format, fault))
			assert.GreaterOrEqual(t, len(report.Scenarios), 60)
			for _, s := range report.Scenarios {
				assert.Equal(t, conformance.Passed, s.Status, s.Explain())
			}
			assert.True(t, report.Profiles[0].Conformant)
		})
	}
}

// Each wrong agent is named with a scenario that must catch it.
var wrongAgents = map[conformance.Level]map[string]string{
	conformance.Must: {
		"sends bodies early":              "body-withheld",
		"previews bodies":                 "body-withheld",
		"loses the body":                  "body",
		"cuts the body's end":             "body-of-400-lines",
		"cuts the body's middle":          "body-of-400-lines",
		"ends the body at a rule":         "markdown.rules",
		"reorders the body":               "body",
		"strips tags":                     "markdown.tags",
		"mangles other scripts":           "markdown.other-scripts",
		"fills in braces":                 "markdown.braces",
		"sends the next skill's body":     "body",
		"sends every body that matches":   "alike-names",
		"opens only one skill":            "second-skill",
		"drops descriptions":              "description",
		"drops names":                     "name",
		"reads a description as one line": "yaml.in-a-folded-block",
		"lists only ten":                  "twenty",
		"drops a file with CRLF":          "valid.crlf-line-ends",
		"drops a skill with metadata":     "valid.metadata",
		"drops a long name":               "valid.the-longest-name",
		"sends resources at the start":    "resource-withheld.an-asset",
		"sends references on activation":  "resource-withheld.a-linked-reference",
		"sends scripts on activation":     "resource-withheld.a-script",
		"lets one bad file hide all":      "neighbour.broken-yaml",
		"cuts descriptions":               "longest-description-whole",

		// Each of these is right with one small skill.
		"gives the next description":          "own-description",
		"gives the previous description":      "own-description",
		"reverses the descriptions":           "own-description",
		"gives all the first description":     "own-description",
		"shifts descriptions at a bad file":   "neighbour.broken-yaml",
		"lists names alone beside a bad file": "neighbour.broken-yaml",
		"lists names alone past fifteen":      "twenty-described",
		"describes only fifteen":              "twenty-described",
		"cuts descriptions at sixty":          "twenty-described",
		"cuts a description's middle":         "twenty-described",
		"counts a description's bytes":        "description-in-characters",
		"takes the last description":          "body-is-no-frontmatter",
		"lists only thirty":                   "three-dozen",
		"lists only fifty":                    "five-dozen",
		"sends bodies early past ten":         "twenty",
		"cuts names":                          "valid.the-longest-name",
		"compares forty letters of a name":    "valid.the-longest-name",
		"drops a long frontmatter":            "valid.a-long-frontmatter",
		"finds a name within another":         "second-skill",
		"finds a name by its start":           "second-skill",
		"strips indentation":                  "indentation",
		"drops the examples":                  "markdown.headings",
		"drops repeated lines":                "markdown.repeated-lines",
		"expands variables":                   "markdown.dollar-signs",
		"cuts long lines":                     "long-line",
		"reads from the first skill":          "one-resource-at-a-time",
	},
	conformance.Should: {
		"prefers the user's skill":          "project-wins",
		"ignores the shared folder":         "shared-folder.the-project",
		"is strict":                         "lenient.an-unquoted-colon",
		"lists a skill with no description": "skipped.no-description",
		"lists what opts out":               "hidden",
		"sends an empty list":               "no-skills",
		"ignores the user":                  "by-user",
		"compacts the body away":            "compaction",
		"lists skills only once":            "catalogue-stays",
		"writes raw XML":                    "no-breakout.a-tag",
		"cannot read resources":             "resource-read.a-reference",
		"hides the folder":                  "location",
		"forgets":                           "body-stays",
	},
}

func TestWrongAgentsAreCaught(t *testing.T) {
	for level, agents := range wrongAgents {
		for fault, id := range agents {
			t.Run(fault, func(t *testing.T) {
				t.Parallel()
				report := certify(t, launcher(t, wire.Chat, fault), "agent."+id)
				s := report.Scenarios[0]
				assert.Equal(t, level == conformance.Must, report.ExitCode() == 1)
				assert.Equal(t, conformance.Failed, s.Status, s.Explain())
				assert.Equal(t, level, s.Level)
				assert.Regexp(t, `\nrequest \d+ (holds|answers|offers)`, s.Message, "a failure shows what the model was sent")
			})
		}
	}
}

func TestABrokenAgentIsAnErrorAndNeverAPass(t *testing.T) {
	for fault, want := range map[string]string{
		"crashes":         "toy never called the model, and exited with code 1: out of memory",
		"is silent":       "toy never called the model, and exited with code 0",
		"hangs":           "--timeout allows more time",
		"chatters":        "called the model more than",
		"quits at a call": "did not answer the model's call of open_playbook",
	} {
		t.Run(fault, func(t *testing.T) {
			t.Parallel()
			l := launcher(t, wire.Messages, fault)
			if fault == "hangs" {
				l.Timeout = 200 * time.Millisecond
			}
			report := certify(t, l, "agent.only-that-body", "agent.one-resource-at-a-time")
			for _, s := range report.Scenarios {
				assert.Equal(t, conformance.Error, s.Status)
				assert.Contains(t, s.Message, want)
			}
			assert.Equal(t, 2, report.ExitCode())
		})
	}
}

func TestAPresetsFaultIsNotTheAgents(t *testing.T) {
	for want, change := range map[string][]string{
		`does not offer the model the tool "open_book"`: {"open_playbook", "open_book"},
		`has no argument "name"`:                        {"which:", "name:"},
		`needs the argument "which"`:                    {"which:", "part:"},
	} {
		s := certify(t, launcher(t, wire.Chat, "none", change...), "agent.body").Scenarios[0]
		assert.Equal(t, conformance.Error, s.Status)
		assert.Contains(t, s.Message, want)
		assert.Contains(t, s.Message, "open_playbook(part?, which)\npeek()")
	}

	sparse := launcher(t, wire.Chat, "none", "read: ", "# ", "invoke: ", "# ", ", user: [.toy/playbooks]", "")
	for _, s := range certify(t, sparse, "agent.resource-read", "agent.project-wins", "agent.by-user").Scenarios {
		assert.Equal(t, conformance.Unobserved, s.Status, s.Explain())
	}
}

func TestWhatIsOptionalOrUnseenFailsNothing(t *testing.T) {
	for fault, want := range map[string][2]string{
		"repeats a body":             {"activated-twice", "declined"},
		"trusts any project":         {"untrusted", "declined"},
		"refuses to start untrusted": {"untrusted", "unobserved"},
		"never compacts":             {"compaction", "unobserved"},
	} {
		options := conformance.Options{IDs: []string{"agent." + want[0]}, Strict: true, KnownFailures: []string{"agent.activated-twice"}}
		report, err := conformance.Run(t.Context(), launcher(t, wire.Chat, fault), options)
		require.NoError(t, err)
		assert.EqualValues(t, want[1], report.Scenarios[0].Status, fault)
		assert.Zero(t, report.ExitCode(), fault)
		assert.Equal(t, want[0] == "activated-twice", len(report.Warnings) == 1, "a known failure of 0.2.0 only warns")
	}
}

func TestAResourceCanBeReadByItsSkillAndPath(t *testing.T) {
	const resource = `resource: {tool: open_playbook, input: {which: "{name}", part: "{file}"}} #`
	for _, s := range certify(t, launcher(t, wire.Chat, "cannot read resources", "read: ", resource), "agent.resource-read").Scenarios {
		assert.Equal(t, conformance.Passed, s.Status, s.Explain())
	}
}

func TestAFailureOfAnotherVersionSaysSo(t *testing.T) {
	for fault, want := range map[string]string{"none": "^$", "loses the body": "This is toy 2.0, and its preset was written for 1.0"} {
		l := launcher(t, wire.Chat, fault)
		l.Agent.Version, l.Agent.Package = "2.0", &agent.Package{Version: "1.0"}
		assert.Regexp(t, want, certify(t, l, "agent.body").Notice)
	}
}

func TestAGoTestCanCertifyAPreset(t *testing.T) {
	options := conformance.Options{IDs: []string{"agent.body"}}
	report, err := conformance.Run(t.Context(), conformance.UnconfinedPreset(launcher(t, wire.Chat, "loses the body").Agent.Path), options)
	require.NoError(t, err)
	assert.Equal(t, conformance.Failed, report.Scenarios[0].Status)
	_, err = conformance.Run(t.Context(), conformance.Preset("./missing.yaml"), options)
	assert.ErrorContains(t, err, "there is no preset file")
}

func TestAnAgentWithoutDescriptionsFailsForThatOnce(t *testing.T) {
	for _, s := range certify(t, launcher(t, wire.Chat, "drops descriptions"), "agent.yaml").Scenarios {
		assert.Equal(t, conformance.Unobserved, s.Status, s.Explain())
	}
}

func TestKeepKeepsTheRequests(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	report, err := conformance.Run(t.Context(), launcher(t, wire.Chat, "loses the body"),
		conformance.Options{IDs: []string{"agent.body"}, KeepFixtures: true})
	require.NoError(t, err)
	s := report.Scenarios[0]
	for name, want := range map[string]string{"1.json": "seed-sorter", "2.json": "Loaded.", "aside-1.json": "Tend the garden"} {
		body, err := os.ReadFile(filepath.Join(s.Fixture, "requests", name))
		require.NoError(t, err)
		assert.Contains(t, string(body), want)
	}
	assert.Contains(t, s.Input, "skills/seed-sorter/SKILL.md")
	assert.NotContains(t, s.Input, "weed-puller", "the input is narrowed to the skill at fault")
	assert.Contains(t, s.Message, "$PROJECT")
}
