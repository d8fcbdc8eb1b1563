package skillconfig

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/internal/base/yamldoc"
)

const maxFileSize = 4 << 20

// RuleFile is the rule of the diagnostic for a file that could not be read at all.
const RuleFile = "config-file"

// The other rules of this package's diagnostics. Users' settings name them, so they
// never change. Faults of the YAML itself have yamldoc's rules.
const (
	ruleEncoding   = "config-encoding"
	ruleLimit      = "config-limit"
	ruleEmpty      = "config-empty"
	ruleType       = "config-type"
	ruleRequired   = "config-required"
	ruleUnknownKey = "config-unknown-key"
	ruleName       = "config-name"
	ruleValue      = "config-value"
	ruleDuplicate  = "config-duplicate"
	ruleUnusedKey  = "config-unused-key"
	ruleUnsetVar   = "config-unset-variable"
)

// Parse reads skill YAML, with env as the whole environment for ${VAR}. The
// error is a [diag.List]. Warnings are returned with or without it.
func Parse(data []byte, env map[string]string) (config *Config, warnings diag.List, err error) {
	return split(parse(data, env))
}

// Load is like [Parse] for a file, and sets the result's Dir.
func Load(path string, env map[string]string) (config *Config, warnings diag.List, err error) {
	return split(load(path, env))
}

// Check returns the errors and warnings of [Load] together, in the order of
// their lines.
func Check(path string, env map[string]string) diag.List {
	_, faults := load(path, env)
	return faults
}

// Dump writes the skill as flat, snake_case YAML. Parsed with no environment,
// that gives the same value again, Dir aside. It holds the values of env,
// headers and variables as they are, secrets too.
func (c *Config) Dump() ([]byte, error) { return yamldoc.Marshal(c) }

func split(config *Config, faults diag.List) (*Config, diag.List, error) {
	var failures, warnings diag.List
	for _, fault := range faults {
		if fault.Severity == diag.Error {
			failures = append(failures, fault)
		} else {
			warnings = append(warnings, fault)
		}
	}
	if failures != nil {
		return nil, warnings, failures
	}
	return config, warnings, nil
}

func load(path string, env map[string]string) (config *Config, faults diag.List) {
	switch data, err := textfile.Read(path, maxFileSize); {
	case err != nil:
		faults = diag.List{fileFault(err)}
	case strings.EqualFold(filepath.Ext(path), ".md"):
		faults = diag.List{failure(RuleFile, "this is Markdown, not skill YAML", "name a skill YAML file; one can list a SKILL.md's folder under agent_skill_folders")}
	default:
		if config, faults = parse(data, env); config != nil {
			config.Dir = filepath.Dir(path)
		}
	}
	for i := range faults {
		faults[i].Location = path
	}
	return config, faults
}

func fileFault(err error) diag.Diagnostic {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return failure(RuleFile, "file not found", "check the path")
	case errors.Is(err, textfile.ErrNotRegular):
		return failure(RuleFile, "this is not a file", "name a skill YAML file")
	case errors.Is(err, textfile.ErrTooLarge):
		return tooLarge()
	}
	return failure(RuleFile, "cannot read the file: "+textfile.Cause(err).Error(), "check the path and its permissions")
}

func tooLarge() diag.Diagnostic {
	return failure(ruleLimit, "the skill YAML is larger than "+textfile.Size(maxFileSize), "split the skill, and join the parts with includes")
}

func failure(rule, message, fix string) diag.Diagnostic {
	return diag.Diagnostic{Rule: rule, Severity: diag.Error, Message: message, Fix: fix}
}

func parse(data []byte, env map[string]string) (*Config, diag.List) {
	if len(data) > maxFileSize {
		return nil, diag.List{tooLarge()}
	}
	decoded, _, err := textfile.Decode(data)
	if bad, ok := errors.AsType[*textfile.EncodingError](err); ok {
		fault := failure(ruleEncoding, "the text is not valid "+bad.Want, "save the file as UTF-8")
		fault.Line, fault.Column = bad.Line, bad.Column
		return nil, diag.List{fault}
	}
	text := textfile.LF(string(decoded))
	root, faults := yamldoc.Parse(text)
	if faults != nil {
		return nil, faults
	}
	r := &reader{env: env, counts: map[diag.Severity]int{}, secretLines: map[int]bool{}}
	config := r.document(value{root, ""})
	if r.faults != nil {
		lines := strings.Split(text, "\n")
		for i, fault := range r.faults {
			if !r.secretLines[fault.Line] {
				r.faults[i].Source = lines[min(fault.Line, len(lines))-1]
			}
		}
	}
	slices.SortStableFunc(r.faults, func(a, b diag.Diagnostic) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	return config, r.faults
}
