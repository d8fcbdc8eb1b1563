package skillconfig

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/internal/base/yamldoc"
	"github.com/skilltck/conformance/pkg/internal/rule"
)

const maxFileSize = 4 << 20

// RuleFile is the rule of the diagnostic for a file that could not be read at all.
var RuleFile = rule.ConfigFile.ID

// Parse reads skill YAML, with env as the whole environment for ${VAR}. The
// error is a [diag.List]. Warnings are returned with or without it.
func Parse(data []byte, env map[string]string) (config *Config, warnings diag.List, err error) {
	return split(parse("", data, env))
}

// Load is like [Parse] for a file, and sets the result's Dir.
func Load(path string, env map[string]string) (config *Config, warnings diag.List, err error) {
	return split(load(path, env))
}

// Dump writes the skill as flat, snake_case YAML. Parsed with no environment,
// that gives the same value again, Dir aside. It holds the values of env,
// headers and variables as they are, secrets too.
func (c *Config) Dump() ([]byte, error) { return yamldoc.Marshal(c) }

// LoadAll loads several skills. A folder stands for the .yaml and .yml files
// directly in it, and a file that is named twice loads once. It returns the
// skills that loaded, in order, and the errors and warnings of all files. Of
// two skills with one name the first loads and the second is an error.
func LoadAll(paths []string, env map[string]string) (skills []*Config, faults diag.List) {
	seen := map[string]bool{}
	owners := map[string]string{}
	for _, path := range paths {
		files := yamlFiles(path)
		if len(files) == 0 {
			faults = append(faults, rule.ConfigFile.In(path, "the folder has no .yaml or .yml file directly in it",
				"name the skill YAML files, or the folder that holds them"))
		}
		for _, file := range files {
			id := filetree.Real(file)
			if seen[id] {
				continue
			}
			seen[id] = true
			config, found := load(file, env)
			faults = append(faults, found...)
			switch {
			case config == nil:
			case owners[config.Name] != "":
				message := "the skill in " + owners[config.Name] + " has the name " + config.Name + " too"
				faults = append(faults, rule.ConfigDuplicate.In(file, message, "rename one of the two"))
			default:
				owners[config.Name] = file
				skills = append(skills, config)
			}
		}
	}
	return skills, faults
}

// yamlFiles returns the YAML files in a folder. Any other path is returned as it
// is, for load to read or to refuse.
func yamlFiles(path string) (files []string) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}
	}
	entries, _ := os.ReadDir(path) // one that cannot be listed has no files to give
	for _, entry := range entries {
		ext := strings.ToLower(filepath.Ext(entry.Name()))
		if (ext == ".yaml" || ext == ".yml") && !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	return files
}

func split(config *Config, faults diag.List) (*Config, diag.List, error) {
	if config == nil {
		return nil, faults.Of(diag.Warning), faults.Of(diag.Error)
	}
	return config, faults, nil
}

func load(path string, env map[string]string) (*Config, diag.List) {
	refuse := func(message, fix string) (*Config, diag.List) {
		return nil, diag.List{rule.ConfigFile.In(path, message, fix)}
	}
	data, err := textfile.Read(path, maxFileSize)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return refuse("file not found", "check the path")
	case errors.Is(err, textfile.ErrNotRegular):
		return refuse("this is not a file", "name a skill YAML file")
	case errors.Is(err, textfile.ErrTooLarge):
		return nil, tooLarge(path)
	case err != nil:
		return refuse("cannot read the file: "+textfile.Cause(err).Error(), "check the path and its permissions")
	case strings.EqualFold(filepath.Ext(path), ".md"):
		return refuse("this is Markdown, not skill YAML",
			"name a skill YAML file; one can list a SKILL.md's folder under agent_skill_folders")
	}
	config, faults := parse(path, data, env)
	if config != nil {
		config.Dir = filepath.Dir(path)
	}
	return config, faults
}

func tooLarge(path string) diag.List {
	return diag.List{rule.ConfigLimit.In(path, "the skill YAML is larger than "+textfile.Size(maxFileSize),
		"split the skill, and join the parts with includes")}
}

// parse returns no skill if one of the faults is an error.
func parse(path string, data []byte, env map[string]string) (config *Config, faults diag.List) {
	if len(data) > maxFileSize {
		return nil, tooLarge(path)
	}
	r := &reader{env: env, secretLines: map[int]bool{}}
	if root := r.Load(data, rule.ConfigEncoding); root != nil {
		config = r.document(value{root, ""})
	}
	slices.SortStableFunc(r.Faults, func(a, b diag.Diagnostic) int { return a.Column - b.Column }) // within a line
	faults = r.Finish(path)
	for i, fault := range faults {
		if r.secretLines[fault.Line] {
			faults[i].Source = ""
		}
		if fault.Severity == diag.Error {
			config = nil
		}
	}
	return config, faults
}
