package doctor

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/suggest"
	"github.com/skilltck/conformance/internal/base/yamldoc"
	"github.com/skilltck/conformance/pkg/internal/rule"
)

// Rule is one kind of fault. Its id never changes its meaning.
type Rule struct {
	ID       string        `json:"id"`
	Severity diag.Severity `json:"severity"`
	Summary  string        `json:"summary"`
}

var yamlRules = []Rule{
	{yamldoc.RuleSyntax, diag.Error, "A YAML file does not parse"},
	{yamldoc.RuleDuplicateKey, diag.Error, "A YAML file repeats a key"},
	{yamldoc.RuleLimit, diag.Error, "A YAML file is past a limit on depth, keys or aliases"},
	{"config-file", diag.Error, "The skill YAML file cannot be read"},
	{"config-encoding", diag.Error, "The skill YAML file is not valid UTF-8"},
	{"config-limit", diag.Error, "Skill YAML is past a limit on size"},
	{"config-empty", diag.Error, "The skill YAML file is empty"},
	{"config-type", diag.Error, "A field has a value of the wrong type"},
	{"config-required", diag.Error, "A required field is missing"},
	{"config-unknown-key", diag.Error, "A key is not part of the schema"},
	{"config-name", diag.Error, "A name is not of the form that the field needs"},
	{"config-value", diag.Error, "A value is not one that the field allows"},
	{"config-duplicate", diag.Error, "A key or a server is given twice; for a tool or an include, only a warning"},
	{"config-unused-key", diag.Warning, "A key has no effect where it stands"},
	{"config-unset-variable", diag.Warning, "A ${VAR} is not set"},
	{"package-document", diag.Error, "A package document is not text, or not a mapping"},
	{"package-field", diag.Error, "A package's key is missing, blank or of the wrong type"},
	{"package-safe-mode", diag.Error, "A package's safe_mode is no boolean; for a misspelt key, only a warning"},
	{"package-resource-path", diag.Error, "A resource's path is unsafe or given twice; for letter case, only a warning"},
	{"package-resource", diag.Error, "A resource's content is not text or valid base64"},
	{"package-limit", diag.Error, "A package is past a limit on size"},
}

// Rules returns every rule: those for SKILL.md, then those for skill YAML and
// package documents.
func Rules() []Rule {
	var rules []Rule
	for _, r := range rule.All {
		rules = append(rules, Rule(r))
	}
	return append(rules, yamlRules...)
}

func checkRuleIDs(ids []string) error {
	var known []string
	for _, r := range Rules() {
		known = append(known, r.ID)
	}
	for _, id := range ids {
		if id == rule.RootMissing.ID {
			return fmt.Errorf("the rule %s cannot be ignored: a wrong path would then pass", id)
		}
		if !slices.Contains(known, id) {
			nearest, _ := suggest.Nearest(id, known)
			return fmt.Errorf("there is no rule %q; the nearest is %s (skilltck doctor --rules lists them)", id, nearest)
		}
	}
	return nil
}

// Tally is how often one rule was broken.
type Tally struct {
	Rule
	Findings, Files int
}

// Tallies sums the findings up by rule: errors first, then the most frequent.
func (r *Report) Tallies() []Tally {
	summaries := map[string]string{}
	for _, known := range Rules() {
		summaries[known.ID] = known.Summary
	}
	var tallies []Tally
	index, lastFile := map[Rule]int{}, map[int]string{}
	for _, f := range r.Findings {
		key := Rule{f.Rule, f.Severity, summaries[f.Rule]}
		i, seen := index[key]
		if !seen {
			i, tallies = len(tallies), append(tallies, Tally{Rule: key})
			index[key] = i
		}
		tallies[i].Findings++
		if lastFile[i] != f.Location {
			lastFile[i] = f.Location
			tallies[i].Files++
		}
	}
	slices.SortFunc(tallies, func(a, b Tally) int {
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), b.Findings-a.Findings, cmp.Compare(a.ID, b.ID))
	})
	return tallies
}
