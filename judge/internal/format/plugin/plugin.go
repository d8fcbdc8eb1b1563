// Package plugin reads Claude Code plugins, and the case folders that
// "claude plugin eval" runs against them.
package plugin

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/internal/base/yamldoc"
	"github.com/skilltck/conformance/judge/internal/format/fields"
	"github.com/skilltck/conformance/judge/internal/repo"
	"github.com/skilltck/conformance/pkg/skillmd"
)

const maxFileSize = 4 << 20

// Plugin is a folder of skills and other parts.
type Plugin struct {
	Name, Dir string
	Manifest  string   // its plugin.json, if it has one
	Skills    []string // the SKILL.md of each
	Parts     []string // which of "agents", "commands" and "hooks" it has

	evals   string          // the folder of its cases, if the manifest moves it
	servers []*yamldoc.Node // the manifest's MCP servers, or the files that have them
}

func manifestOf(dir string) string {
	for _, name := range []string{".claude-plugin/plugin.json", "plugin.json"} {
		if file := filepath.Join(dir, name); filetree.Exists(file) {
			return file
		}
	}
	return ""
}

// Read reads the plugin in a folder. It needs no manifest.
func Read(dir string) (*Plugin, error) {
	p := &Plugin{Dir: dir, Manifest: manifestOf(dir)}
	root, err := parseJSON(p.Manifest)
	if err != nil && p.Manifest != "" {
		return nil, fmt.Errorf("%s: %w", p.Manifest, textfile.Cause(err))
	}
	manifest := fields.Open(root, new(fields.Problems))
	p.Name, p.servers = cmp.Or(manifest.Text("name"), filepath.Base(filetree.Real(dir))), manifest.List("mcp_servers")
	p.evals = fields.Open(manifest.Take("experimental"), manifest.Problems).Text("evals")
	for _, home := range append([]string{"skills"}, manifest.Texts("skills")...) {
		if !filepath.IsLocal(home) {
			return nil, fmt.Errorf("%s: the skills at %q lie outside the plugin", p.Manifest, home)
		}
		p.addSkills(filepath.Join(dir, home))
	}
	if own := filepath.Join(dir, skillmd.FileName); p.Skills == nil && filetree.Exists(own) {
		p.Skills = []string{own}
	}
	for _, part := range []string{"agents", "commands", "hooks"} {
		if manifest.Take(part) != nil || filetree.Exists(filepath.Join(dir, part)) {
			p.Parts = append(p.Parts, part)
		}
	}
	return p, nil
}

func parseJSON(file string) (*yamldoc.Node, error) {
	text, err := textfile.ReadText(file, maxFileSize)
	if err != nil {
		return nil, err
	}
	return fields.Parse(text, ".json")
}

// declares reports whether the manifest, a file that it names or .mcp.json has an MCP server.
func (p *Plugin) declares(server string) bool {
	return slices.ContainsFunc(append(p.servers, &yamldoc.Node{Text: ".mcp.json"}), func(servers *yamldoc.Node) bool {
		if file := filepath.Join(p.Dir, servers.Text); servers.Text != "" && repo.Holds(p.Dir, file) {
			servers, _ = parseJSON(file) // one that is absent or broken has none
		}
		return !servers.Get(server).IsNull() || !servers.Get("mcpServers").Get(server).IsNull()
	})
}

// addSkills takes a skill's folder, or a folder of them.
func (p *Plugin) addSkills(home string) {
	folders := []string{home}
	entries, _ := os.ReadDir(home) // a plugin need not have the folder
	for _, entry := range entries {
		folders = append(folders, filepath.Join(home, entry.Name()))
	}
	for _, folder := range folders {
		if file := filepath.Join(folder, skillmd.FileName); filetree.Exists(file) && !slices.Contains(p.Skills, file) {
			p.Skills = append(p.Skills, file)
		}
	}
}

// Place returns the folder of one of the plugin's skills, as a slash path from the plugin's.
func (p *Plugin) Place(skill string) string { return relative(p.Dir, filepath.Dir(skill)) }

// Suite returns the eval folder that a case's folder lies in, and the folder of
// the plugin around that. Both are "" if it lies in none.
func Suite(caseDir string) (evals, owner string) {
	for _, dir := range repo.Ancestors(caseDir) {
		if evals == "" && filepath.Base(filetree.Real(dir)) == "evals" {
			evals, owner = dir, filepath.Join(dir, "..")
		}
		if manifestOf(dir) == "" {
			continue
		}
		if p, err := Read(dir); err == nil && p.evals != "" && repo.Holds(filepath.Join(dir, p.evals), caseDir) {
			return filepath.Join(dir, p.evals), dir
		}
		if evals != "" {
			return evals, dir
		}
		break
	}
	return evals, owner
}

// The files that make a folder a case.
const (
	caseFile   = "case.yaml"
	promptFile = "prompt.md"
)

// IsCaseFile reports whether a file has the name of one that makes a folder a case.
func IsCaseFile(file string) bool {
	return filepath.Base(file) == caseFile || filepath.Base(file) == promptFile
}

// IsCase reports whether a folder is a case. Other tools keep a prompt.md in a
// folder too, so that alone makes one only in the eval folder of a plugin.
func IsCase(dir string) bool {
	has := func(name string) bool { return filetree.Exists(filepath.Join(dir, name)) }
	if !has(caseFile) && !has(promptFile) {
		return false
	}
	evals, owner := Suite(dir)
	return has("graders") || evals != "" && (has(caseFile) || manifestOf(owner) != "")
}
