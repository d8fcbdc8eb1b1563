package world

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/internal/base/yamldoc"
)

// The limits of one document.
const (
	maxSize    = 1 << 20
	maxEntries = 500 // in each list
	maxEnv     = 32 << 10
)

const rule = "world"

var (
	programName  = lazy.Regexp(`^\w[\w.+-]*$`)
	skillName    = lazy.Regexp(`^[\pL\pN][\pL\pN_.:-]*$`)
	variableName = lazy.Regexp(`^[A-Za-z_]\w*$`)
	headerName   = lazy.Regexp(`^[A-Za-z][\w-]*$`)
	toolName     = lazy.Regexp(`^[A-Za-z0-9][\w-]{0,63}/[A-Za-z0-9_][\w.-]{0,63}$`)

	// These leave no room for a URL, a path or an option.
	pypiPackage = lazy.Regexp(`^([A-Za-z0-9][\w.-]*)(?:\[[\w,.-]+\])?(?: *(?:[=!~<>]=|[<>]) *\d[\w.*+!]*(?: *,)?)*$`)
	npmPackage  = lazy.Regexp(`^((?:@[a-z0-9][\w.-]*/)?[A-Za-z0-9][\w.-]*)(?:@[\w^~<>=*][\w.^~<>=*|+ -]*)?$`)
	// pip and npm both take a name with such an ending for a file.
	archive = lazy.Regexp(`(?i)\.(?:whl|zip|tar|tgz|tbz|txz|tlz|tar\.\w+)(?:$|[\[@ =!~<>])`)

	// The sandbox and the fakes depend on these variables.
	reserved = lazy.Regexp(`(?i)^(?:PATH|HOME|TMPDIR|SHELL|BASH_ENV|(?:LD|DYLD|SKILLTCK)_.*|(?:HTTPS?|ALL|NO)_PROXY)$`)
)

// Source says where a world is written. Its errors are a [diag.List], with the
// place and the fix of each fault.
type Source struct {
	File string
	// Line is, for a block in a longer file, the line of its opening fence.
	Line int
	// FindSkill, if set, returns an error for a name that is no skill.
	FindSkill func(name string) error
}

// Read reads the whole file, which must give its version.
func (s Source) Read() (World, error) {
	text, err := textfile.ReadText(s.File, maxSize)
	if err != nil {
		message := textfile.Cause(err).Error()
		return World{}, diag.List{{Location: s.File, Rule: rule, Severity: diag.Error, Message: message}}
	}
	return s.parse(text, true)
}

// Parse reads the text of a block.
func (s Source) Parse(text string) (World, error) { return s.parse(text, false) }

func (s Source) parse(text string, versioned bool) (World, error) {
	r := reader{Reader: yamldoc.Reader{Rule: rule}, findSkill: s.FindSkill}
	start := &yamldoc.Node{Line: 1, Column: 1}
	var root *yamldoc.Node
	if len(text) > maxSize {
		r.Fail(start, "the world is larger than "+textfile.Size(maxSize), "put large inputs in the scenario's files")
	} else {
		root, r.Faults = yamldoc.Parse(text)
	}
	w := r.world(root)
	if versioned && len(r.Faults) == 0 && root.Get("version") == nil {
		r.Fail(start, "the world has no version", `start the file with "version: 1"`)
	}
	for i := range r.Faults {
		r.Faults[i].Line += s.Line
	}
	if err := r.Err(s.File); err != nil {
		return World{}, err
	}
	return w, nil
}

// Check holds a world that was written in Go to the rules for one in YAML.
func (w World) Check() error {
	if w.IsZero() {
		return nil
	}
	text, err := yamldoc.Marshal(w)
	root, faults := yamldoc.Parse(string(text))
	r := reader{Reader: yamldoc.Reader{Faults: faults}}
	r.world(root)
	for _, fault := range r.Faults {
		err = errors.Join(err, fmt.Errorf("the world: %s; %s", fault.Message, fault.Fix))
	}
	return err
}

type reader struct {
	yamldoc.Reader
	findSkill func(name string) error
}

func (r *reader) world(root *yamldoc.Node) World {
	if !r.Version1(root, "a world") {
		return World{}
	}
	r.Known(root, "the world",
		"version", "requires", "packages", "skills", "env", "setup", "commands", "http", "mcp", "user", "history")
	return World{
		Requires: r.names(root.Get("requires"), "requires", programName(), "name a program without its folder"),
		Packages: r.packages(root.Get("packages")),
		Skills:   each(r, root.Get("skills"), "skills", r.skill),
		Env:      r.env(root.Get("env")),
		Setup:    r.texts(root.Get("setup"), "setup"),
		Commands: each(r, root.Get("commands"), "commands", r.command),
		HTTP:     each(r, root.Get("http"), "http", r.endpoint),
		MCP:      each(r, root.Get("mcp"), "mcp", r.tool),
		User:     r.user(root.Get("user")),
		History:  each(r, root.Get("history"), "history", r.exchange),
	}
}

// each reads the entries of a list. One entry may stand without the list.
func each[T any](r *reader, node *yamldoc.Node, what string, read func(*yamldoc.Node) T) []T {
	switch {
	case node.IsNull():
		return nil
	case node.Kind != yamldoc.Sequence:
		return []T{read(node)}
	case len(node.Items) > maxEntries:
		r.Fail(node, fmt.Sprintf("%s has more than %d entries", what, maxEntries), "share them out among the scenarios")
		return nil
	}
	return slice.Map(node.Items, read)
}

// filled reads a text that must be there. at is the place to blame if it is not.
func (r *reader) filled(at, node *yamldoc.Node, what string) string {
	if node.IsNull() || node.Kind == yamldoc.Scalar && strings.TrimSpace(node.Text) == "" {
		r.Fail(at, what+" is missing or empty", "write it, or remove the entry")
		return ""
	}
	return r.Text(node, what)
}

func (r *reader) texts(node *yamldoc.Node, what string) []string {
	return each(r, node, what, func(item *yamldoc.Node) string { return r.filled(item, item, "an entry of "+what) })
}

func (r *reader) names(node *yamldoc.Node, what string, valid *regexp.Regexp, fix string) []string {
	return each(r, node, what, func(item *yamldoc.Node) string {
		name := r.filled(item, item, "an entry of "+what)
		if name != "" && (!valid.MatchString(name) || archive().MatchString(name)) {
			r.Fail(item, fmt.Sprintf("%s cannot have %q", what, plain.Cut(name, 80)), fix)
		}
		return name
	})
}

func (r *reader) number(node *yamldoc.Node, what string, least, most int) int {
	if node.IsNull() {
		return 0
	}
	n, err := strconv.Atoi(node.Text)
	if err != nil || n < least || n > most {
		r.Fail(node, what+" is not a whole number in its range", fmt.Sprintf("write one from %d to %d", least, most))
	}
	return n
}

func (r *reader) packages(node *yamldoc.Node) Packages {
	const fix = "write a name and a version, such as %s; a URL, a path or a file is never fetched"
	r.Known(node, "packages", "pypi", "npm")
	return Packages{
		PyPI: r.names(node.Get("pypi"), "pypi", pypiPackage(), fmt.Sprintf(fix, "openpyxl==3.1.5")),
		NPM:  r.names(node.Get("npm"), "npm", npmPackage(), fmt.Sprintf(fix, "docx@9.5.1")),
	}
}

func (r *reader) skill(node *yamldoc.Node) string {
	const fix = "write the name of another skill of this repository"
	if !skillName().MatchString(node.Text) {
		r.Fail(node, fmt.Sprintf("skills cannot have %q", plain.Cut(node.Text, 80)), fix)
	} else if r.findSkill != nil {
		if err := r.findSkill(node.Text); err != nil {
			r.Fail(node, err.Error(), fix)
		}
	}
	return node.Text
}

func (r *reader) env(node *yamldoc.Node) map[string]string {
	env := r.Table(node, "env", variableName().MatchString, "use letters, digits and _")
	if len(env) == 0 {
		return nil
	}
	size := 0
	for _, pair := range node.Pairs {
		size += len(pair.Key.Text) + len(pair.Value.Text)
		if reserved().MatchString(pair.Key.Text) {
			r.Fail(pair.Key, "env cannot set "+pair.Key.Text+", which the sandbox depends on", "remove it")
		}
		if strings.ContainsRune(pair.Value.Text, 0) {
			r.Fail(pair.Value, "a variable cannot hold a NUL character", "remove it")
		}
	}
	if size > maxEnv {
		r.Fail(node, "env is larger than "+textfile.Size(maxEnv), "put long values in the scenario's files")
	}
	return env
}

func (r *reader) user(node *yamldoc.Node) User {
	r.Known(node, "user", "replies", "persona")
	return User{Replies: r.texts(node.Get("replies"), "replies"), Persona: r.Text(node.Get("persona"), "persona")}
}

func (r *reader) exchange(node *yamldoc.Node) Exchange {
	r.Known(node, "an entry of history", "user", "agent")
	return Exchange{
		User:  r.filled(node, node.Get("user"), `"user" in an entry of history`),
		Agent: r.filled(node, node.Get("agent"), `"agent" in an entry of history`),
	}
}
