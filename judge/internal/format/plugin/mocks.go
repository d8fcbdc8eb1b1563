package plugin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge/internal/format/fields"
	"github.com/skilltck/conformance/judge/internal/repo"
	"github.com/skilltck/conformance/judge/world"
)

// mocks holds the path of each file, by its slash path below a mocks folder.
type mocks map[string]string

// readMocks makes fake tools of the suite's mocks, and of the case's own, which
// replace them file by file.
func (c *Case) readMocks(evals string) {
	files := mocks{}
	for _, dir := range []string{cmp.Or(evals, c.Dir), c.Dir} {
		root := filepath.Join(dir, "mocks")
		_ = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, _ error) error {
			file := filepath.Join(root, name)
			switch {
			case entry == nil || entry.IsDir() || strings.HasPrefix(name, "."): // there need be no mocks
			case repo.Holds(dir, file):
				files[name] = file
			default:
				c.Fault = cmp.Or(c.Fault, "mocks/"+name+" is a link out of its folder: put the file itself there")
			}
			return nil
		})
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if strings.Count(name, "/") == 1 && path.Ext(name) == ".md" {
			c.readFile(relative(c.Dir, files[name]), func(o *fields.Object, body string) { c.readMock(o, body, name, files) })
		}
	}
}

func (c *Case) readMock(o *fields.Object, body, name string, files mocks) {
	server, tool, _ := strings.Cut(strings.TrimSuffix(name, ".md"), "/")
	switch kind := o.Text("type"); {
	case kind == "agent" || tool == "_server":
		o.SetAside(o.Node, `the mock is of type "agent", and only fixed mocks are served`)
		return
	case kind != "" && kind != "fixed":
		o.Refuse(o.Node, `the mock has the type %q: write "fixed" or "agent"`, kind)
	}
	fake := world.Tool{When: c.serverName(server) + "/" + tool, Result: body, Error: o.Bool(false, "error")}
	if expect := section(o, "expect"); expect.Node != nil {
		fake.Expect, _ = expect.Value().(map[string]any)
	}
	refuseUnknown(o, []string{"type", "expect", "error"})
	err := cmp.Or(files.describe(&fake, server, tool), files.attach(&fake, server))
	if err = cmp.Or(err, world.World{MCP: []world.Tool{fake}}.Check()); err != nil {
		o.Refuse(o.Node, "%v", err)
	}
	c.Declared.MCP = append(c.Declared.MCP, fake)
}

// describe takes a tool's description and schema from the server's saved list, if there is one.
func (m mocks) describe(fake *world.Tool, server, tool string) error {
	file, saved := m[server+"/_tools.json"]
	if !saved {
		return nil
	}
	var list struct {
		Tools []struct {
			Name, Description string
			InputSchema       json.RawMessage
		}
	}
	text, err := textfile.ReadText(file, maxFileSize)
	if err = cmp.Or(err, json.Unmarshal([]byte(text), &list)); err != nil {
		return fmt.Errorf("cannot read _tools.json: %w", textfile.Cause(err))
	}
	for _, listed := range list.Tools {
		if listed.Name == tool {
			fake.Description, fake.Input = listed.Description, listed.InputSchema
		}
	}
	return nil
}

var (
	inserted = lazy.Regexp(`\{\{\s*file:([^{}]*)`)
	notName  = lazy.Regexp(`[^\w-]`)
)

// attach reads the files that a tool's result may insert.
func (m mocks) attach(fake *world.Tool, server string) (err error) {
	fake.Files = map[string]string{}
	for _, start := range inserted().FindAllStringSubmatch(fake.Result, -1) {
		for name, file := range m {
			if !strings.HasPrefix(name, server+"/"+strings.TrimSpace(start[1])) {
				continue
			}
			if fake.Files[name[len(server)+1:]], err = textfile.ReadText(file, maxFileSize); err != nil {
				return err
			}
		}
	}
	return nil
}

// serverName gives the name under which Claude Code starts a server, which is in
// its tools' names. It differs for a server that a plugin declares.
func (c *Case) serverName(server string) string {
	for _, dir := range c.Plugins {
		if p, err := Read(dir); err == nil && p.declares(server) { // the loader reports an error
			return notName().ReplaceAllString("plugin_"+p.Name+"_"+server, "_")
		}
	}
	return server
}
