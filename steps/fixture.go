package steps

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cucumber/godog"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/scratch"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/pkg/contract"
)

var fixtureSteps = []step{
	{`the file {name}:`, func(w *World, name string, doc *godog.DocString) { w.write(name, expand(doc.Content)+"\n") }},
	{`the file {name} holds exactly {text}`, (*World).write},
	{`the file {name} is saved with (.+)`, (*World).resave},
	{`a valid skill {name}`, func(w *World, name string) { w.writeSkill(name, name) }},
	{`a valid skill {name} in {name}`, (*World).writeSkill},
	{`a valid skill {name} in {name} with the description {text}`, (*World).writeDescribedSkill},
	{`the folder {name}`, func(w *World, name string) { check(os.MkdirAll(w.path(name), 0o755)) }},
	{`the link {name} to {name}`, (*World).link},
}

// path returns the absolute path of a name in the fixture, and makes sure that
// the fixture's own folder exists.
func (w *World) path(name string) string {
	if !filepath.IsLocal(filepath.FromSlash(name)) {
		errorf("the path %q leaves the scenario's folder; make it relative, with no .. in it", name)
	}
	check(os.MkdirAll(w.dir, 0o755))
	return filepath.Join(w.dir, filepath.FromSlash(name))
}

// relative is the inverse of path, also where the implementation has resolved the
// links above the fixture. A location elsewhere is returned as it is.
func (w *World) relative(location string) string {
	for _, dir := range []string{w.dir, filetree.Real(w.dir)} {
		if rel, err := filepath.Rel(dir, location); err == nil && filepath.IsLocal(rel) {
			return filepath.ToSlash(rel)
		}
	}
	return location
}

// create makes the folders above name, then has f make name itself. The Root
// keeps a scenario's links from leading a write out of the fixture.
func (w *World) create(name string, f func(root *os.Root, name string) error) {
	w.path(name)
	root := must(os.OpenRoot(w.dir))
	defer root.Close()
	check(root.MkdirAll(filepath.FromSlash(path.Dir(name)), 0o755))
	if !slices.Contains(w.paths, name) {
		w.paths = append(w.paths, name)
	}
	check(f(root, filepath.FromSlash(name)))
}

// write puts a file in the fixture, byte for byte.
func (w *World) write(name, content string) {
	w.create(name, func(root *os.Root, name string) error { return root.WriteFile(name, []byte(content), 0o644) })
}

func (w *World) read(name string) string { return string(must(os.ReadFile(w.path(name)))) }

func (w *World) writeSkill(name, dir string) { w.writeDescribedSkill(name, dir, "Describes "+name+".") }

func (w *World) writeDescribedSkill(name, dir, description string) {
	text := fmt.Sprintf("---\nname: %s\ndescription: %s\n---\n\nThe body of %s.\n", name, description, name)
	w.write(path.Join(dir, "SKILL.md"), text)
}

// link makes a symlink. Its target is relative to the link's own folder.
func (w *World) link(name, target string) {
	if path.IsAbs(target) || !filepath.IsLocal(filepath.FromSlash(path.Join(path.Dir(name), target))) {
		errorf("the link's target %q is outside the scenario's folder", target)
	}
	w.create(name, func(root *os.Root, name string) error { return root.Symlink(filepath.FromSlash(target), name) })
}

// resave rewrites a file as an editor with other settings would have.
func (w *World) resave(name, how string) {
	text := w.read(name)
	switch how {
	case "CRLF line ends":
		text = strings.ReplaceAll(text, "\n", "\r\n")
	case "CR line ends":
		text = strings.ReplaceAll(text, "\n", "\r")
	case "no final newline":
		text = strings.TrimRight(text, "\r\n")
	case "a UTF-8 BOM":
		text = string(textfile.Encode(text, textfile.UTF8BOM))
	case "UTF-16LE":
		text = string(textfile.Encode(text, textfile.UTF16LE))
	case "UTF-16BE":
		text = string(textfile.Encode(text, textfile.UTF16BE))
	default:
		errorf("a file can be saved with: " +
			"CRLF line ends, CR line ends, no final newline, a UTF-8 BOM, UTF-16LE, UTF-16BE")
	}
	w.write(name, text)
}

// sourceSteps say where the skills of a scenario come from.
var sourceSteps = []step{
	{`the roots {name}`, func(w *World, names string) {
		w.sources.Dirs = append([]string{}, slice.Map(splitList(names), w.path)...)
	}},
	{`the data skills:`, func(w *World, table *godog.Table) {
		for _, row := range records(table, "name", "description", "content", "resources", "base") {
			w.sources.Skills = append(w.sources.Skills, contract.DataSkill{
				Name: row["name"], Description: row["description"], Content: row["content"],
				Resources: splitList(row["resources"]), Base: row["base"],
			})
		}
	}},
	{`the filter:`, func(w *World, table *godog.Table) {
		w.sources.Filter = map[string]bool{}
		for _, row := range records(table, "name", "allowed") {
			allowed, err := strconv.ParseBool(row["allowed"])
			if err != nil {
				errorf("allowed is %q; write true or false", row["allowed"])
			}
			w.sources.Filter[row["name"]] = allowed
		}
	}},
	{`the sample limit {int}`, func(w *World, limit int) { w.sources.SampleLimit = limit }},
}

// chosen returns the sources. Unless a step named roots, the one root is the fixture's folder.
func (w *World) chosen() contract.Sources {
	if w.sources.Dirs == nil {
		w.sources.Dirs = []string{w.path(".")}
	}
	return w.sources
}

// When something is missing from an answer, the implementation is given a control:
// one plain skill. What it shows of that, it can show, and so it has lost it here.
const (
	controlName        = "plain-skill"
	controlDescription = "Sows control4471."
	controlResource    = "references/plain.md"
)

// controlText is the control's SKILL.md, with further lines of frontmatter.
func controlText(more string) string {
	return "---\nname: " + controlName + "\ndescription: " + controlDescription + "\n" + more + "---\n\nSow thinly.\n"
}

// controlFields has each optional field in its plainest form.
var controlFields = map[string]string{
	"license":       "license: MIT\n",
	"compatibility": "compatibility: Needs a spade\n",
	"allowed-tools": "allowed-tools: Read\n",
	"metadata":      "metadata:\n  bed: north\n",
}

// withControl calls f with a root that holds only the control.
func (w *World) withControl(more string, f func(dirs []string)) {
	root, remove, err := scratch.Dir("skilltck-")
	defer remove()
	check(err)
	control := NewWorld(w.ctx, w.impl, root)
	control.write(controlName+"/SKILL.md", controlText(more))
	control.write(controlName+"/"+controlResource, "Beans.\n")
	w.aside(func() { f([]string{root}) })
}

// loadControl returns the control as the loader shows it, or nothing if it does not load.
func (w *World) loadControl(more string) (skill contract.Skill) {
	w.withControl(more, func(dirs []string) {
		if skills := w.load(dirs).Skills; len(skills) > 0 {
			skill = skills[0]
		}
	})
	return skill
}

// describesControl reports whether the agent sends the model the control's description.
func (w *World) describesControl() bool {
	files := map[string]string{w.agent.place("skills/" + controlName + "/SKILL.md"): controlText("")}
	l := w.launch(contract.AgentRequest{Files: files}, 1)[0]
	l.started()
	return l.holds(0, controlDescription)
}

// servesControl reports whether the loader serves the control's resource.
func (w *World) servesControl() (serves bool) {
	w.withControl("", func(dirs []string) { serves = w.askResource(dirs, controlName, controlResource) != nil })
	return serves
}
