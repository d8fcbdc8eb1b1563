package plugin

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skilltck/conformance/internal/base/filetree"
	"github.com/skilltck/conformance/internal/base/frontmatter"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/suggest"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/internal/base/yamldoc"
	"github.com/skilltck/conformance/judge/episode"
	"github.com/skilltck/conformance/judge/internal/format/fields"
	"github.com/skilltck/conformance/judge/internal/repo"
	"github.com/skilltck/conformance/judge/scenario"
	"github.com/skilltck/conformance/judge/world"
)

// Case is one case folder. Each of its problems starts with the file that has it.
type Case struct {
	Name, Prompt  string
	Dir           string
	File          string   // its case.yaml, or else its prompt.md
	Plugins       []string // the folders of the plugins under test
	Items         []scenario.Item
	Declared      world.World // what it says of its world
	episode.World             // all but the skills
	fields.Problems
}

// The format's defaults.
const (
	defaultTurns = 10
	defaultTime  = 300 * time.Second
)

// The keys of a case, by where case.yaml has them. prompt.md has the first two
// groups side by side.
var (
	caseKeys      = []string{"schema_version", "name", "description", "tags", "plugins", "runs", "expected_outcome"}
	executionKeys = []string{"model", "max_turns", "timeout_seconds", "allowed_tools", "append_system_prompt", "env"}
	contextKeys   = []string{"scaffold_script", "history_file", "add_dirs"}
)

// ReadCase reads the case in a folder.
func ReadCase(dir string) *Case {
	c := &Case{Name: filepath.Base(filetree.Real(dir)), Dir: dir, File: filepath.Join(dir, promptFile)}
	c.Turns, c.Time = defaultTurns, defaultTime
	evals, owner := Suite(dir)
	if filetree.Exists(filepath.Join(dir, caseFile)) {
		c.File = filepath.Join(dir, caseFile)
		c.readFile(caseFile, c.readCaseFile)
	}
	if filetree.Exists(filepath.Join(dir, promptFile)) {
		c.readFile(promptFile, func(o *fields.Object, body string) {
			c.readNames(o)
			c.readExecution(o)
			c.Prompt = cmp.Or(body, c.Prompt)
			refuseUnknown(o, slices.Concat(caseKeys, executionKeys))
		})
	}
	c.readGraderFiles()
	c.Tools = c.grantedTools()
	if c.Prompt == "" {
		c.Fault = cmp.Or(c.Fault, `it has no prompt: write one in prompt.md, or under "execution: prompt:" in case.yaml`)
	}
	if c.Plugins == nil {
		c.Plugins = []string{cmp.Or(owner, filepath.Join(dir, "..", ".."))}
	}
	c.readMocks(evals)
	return c
}

// readFile reads a YAML file, or a Markdown file's frontmatter and body.
func (c *Case) readFile(name string, read func(o *fields.Object, body string)) {
	text, err := textfile.ReadText(filepath.Join(c.Dir, name), maxFileSize)
	body := ""
	if filepath.Ext(name) != ".yaml" {
		var found bool
		text, body, found = frontmatter.Split(text)
		if !found && strings.HasPrefix(body, "---\n") {
			err = fmt.Errorf("line 1: the frontmatter is not closed: end it with a line of %q", "---")
		}
	}
	var root *yamldoc.Node
	if err == nil {
		root, err = fields.Parse(text, ".yaml")
	}
	var problems fields.Problems
	if err == nil {
		read(fields.Open(root, &problems), strings.TrimSpace(body))
	} else {
		problems.Fault = textfile.Cause(err).Error()
	}
	if c.Fault == "" && problems.Fault != "" {
		c.Fault = name + ", " + problems.Fault
	}
	if c.Unsupported == "" && problems.Unsupported != "" {
		c.Unsupported = name + ", " + problems.Unsupported
	}
}

func (c *Case) readCaseFile(o *fields.Object, _ string) {
	versioned, named := !o.Peek("schema_version").IsNull(), !o.Peek("name").IsNull()
	c.readNames(o)
	execution := section(o, "execution")
	c.Prompt = execution.Text("prompt")
	c.readExecution(execution)
	refuseUnknown(execution, append([]string{"prompt"}, executionKeys...))
	c.readContext(section(o, "context"))
	for _, entry := range o.List("graders") {
		grader := fields.Open(entry, o.Problems)
		c.Items = append(c.Items, readGrader(grader, grader.Text("name"), ""))
	}
	refuseUnknown(o, append([]string{"execution", "context", "graders"}, caseKeys...))
	if !versioned || !named {
		o.Refuse(o.Node, `the file needs both a "name" and "schema_version": add schema_version: "1.1"`)
	}
}

func section(o *fields.Object, key string) *fields.Object {
	node := o.Take(key)
	if node != nil && node.Kind != yamldoc.Mapping {
		o.Refuse(node, "%q needs keys below it, and has %s", key, node.Describe())
	}
	return fields.Open(node, o.Problems)
}

func (c *Case) readNames(o *fields.Object) {
	if version := o.Take("schema_version"); version != nil && version.Text != "1" && !strings.HasPrefix(version.Text, "1.") {
		o.SetAside(version, "the format's version %q is not known: versions 1.x are read", version.Text)
	}
	c.Name = cmp.Or(o.Text("name"), c.Name)
	if plugins := o.Texts("plugins"); plugins != nil {
		c.Plugins = nil
		for _, dir := range plugins {
			c.Plugins = append(c.Plugins, filepath.Join(c.Dir, dir))
		}
	}
	o.Count(0, "runs") // the rule for trials decides
	o.Skip("description", "tags", "expected_outcome")
}

func (c *Case) readExecution(o *fields.Object) {
	c.Turns = o.Count(c.Turns, "max_turns")
	c.Time = time.Duration(o.Count(int(c.Time/time.Second), "timeout_seconds")) * time.Second
	c.Instructions = cmp.Or(o.Text("append_system_prompt"), c.Instructions)
	for _, pair := range section(o, "env").Pairs {
		if !envName().MatchString(pair.Key.Text) {
			o.Refuse(pair.Key, `the variable %q is not allowed: its name has to start with "EVAL_"`, pair.Key.Text)
		}
		if c.Env == nil {
			c.Env = map[string]string{}
		}
		c.Env[pair.Key.Text] = pair.Value.Text
	}
	if o.Peek("allowed_tools") != nil {
		c.Tools = o.Texts("allowed_tools")
	}
	o.Skip("model")
}

var envName = lazy.Regexp(`^EVAL_[A-Z0-9_]*$`)

func (c *Case) readContext(o *fields.Object) {
	if script := o.Take("scaffold_script"); script != nil {
		c.Scaffold = c.ownFile(o, script)
	}
	for _, dir := range o.List("add_dirs") {
		c.Files = append(c.Files, episode.Input{To: filepath.ToSlash(filepath.Clean(dir.Text)), From: c.ownFile(o, dir)})
	}
	if history := o.Take("history_file"); history != nil {
		file := c.ownFile(o, history)
		if o.Fault != "" {
			return
		}
		var err error
		if c.Declared.History, err = readHistory(file); err != nil {
			o.Refuse(history, "%s: %v", history.Text, err)
		}
	}
	refuseUnknown(o, contextKeys)
}

// ownFile returns the path of a file or folder that has to lie in the case's own.
func (c *Case) ownFile(o *fields.Object, name *yamldoc.Node) string {
	file := filepath.Join(c.Dir, name.Text)
	if !filepath.IsLocal(name.Text) || !filetree.Exists(file) || !repo.Holds(c.Dir, file) {
		o.Refuse(name, "there is no %q in the case's folder", name.Text)
	}
	return file
}

// refuseUnknown says where an unread key belongs, or which one it is near to.
func refuseUnknown(o *fields.Object, known []string) {
	for key, pair := range o.Unread() {
		near, slip := suggest.Nearest(key, known)
		fix := "remove it"
		switch {
		case slices.Contains(known, key):
			o.Refuse(pair.Value, "%q cannot be %s", key, pair.Value.Describe())
		case slices.Contains(executionKeys, key) || key == "prompt":
			fix = `move it under "execution:" in case.yaml`
		case slices.Contains(contextKeys, key):
			fix = `move it under "context:" in case.yaml`
		case slip:
			fix = fmt.Sprintf("write %q", near)
		}
		o.Refuse(pair.Key, "the format has no key %q here: %s", pair.Key.Text, fix)
	}
}
