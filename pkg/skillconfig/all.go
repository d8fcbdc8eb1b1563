package skillconfig

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/filetree"
)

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
			fault := failure(RuleFile, "the folder has no .yaml or .yml file directly in it", "name the skill YAML files, or the folder that holds them")
			fault.Location = path
			faults = append(faults, fault)
		}
		for _, file := range files {
			id := filetree.Real(file)
			if seen[id] {
				continue
			}
			seen[id] = true
			config, found := load(file, env)
			faults = append(faults, found...)
			if config, _, _ = split(config, found); config == nil {
				continue
			}
			if owner, taken := owners[config.Name]; taken {
				fault := failure(ruleDuplicate, fmt.Sprintf("the skill in %s has the name %s too", owner, config.Name), "rename one of the two")
				fault.Location = file
				faults = append(faults, fault)
				continue
			}
			owners[config.Name] = file
			skills = append(skills, config)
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
