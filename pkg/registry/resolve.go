package registry

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/pkg/skillconfig"
	"github.com/skilltck/conformance/pkg/skillmd"
)

// maxIncluded bounds the tools that includes bring in one refresh. Every skill has
// its own copy of them, so a chain of n skills makes n²/2.
const maxIncluded = 1_000_000

// resolver is the state of one refresh.
type resolver struct {
	Options
	configs     map[string]*skillconfig.Config
	seen        map[string]*resolution
	path        []string // the skills being resolved, each included by the one before
	included    int      // how many tools includes have brought
	folders     lazy.Map[*skillmd.File]
	unconnected map[string]bool // by server name; nil until it is needed
}

// resolution is one skill's tool set, and what is needed while it is built.
type resolution struct {
	ToolSet
	// cause is the fault at the bottom of a failure or a skip. Includers repeat
	// it in place of the whole chain, so messages do not grow with the depth.
	cause string
	depth int            // the skill's place in resolver.path
	index map[string]int // of each name in Tools; nil once the set is finished
}

func (r *resolver) resolve(skill *skillconfig.Config) *resolution {
	if set := r.seen[skill.Name]; set != nil {
		return set
	}
	set := &resolution{
		ToolSet: ToolSet{Skill: skill.Name, Status: Refreshed, Tools: []Tool{}, Problems: []string{}, Warnings: []string{}},
		depth:   len(r.path),
		index:   map[string]int{},
	}
	r.seen[skill.Name] = set
	r.path = append(r.path, skill.Name)
	for _, include := range skill.Includes {
		r.addInclude(set, include.Name)
	}
	r.path = r.path[:set.depth]

	for _, server := range skill.MCPServers {
		r.addServer(set, server)
	}
	for _, entry := range skill.AgentSkillFolders {
		r.addFolder(set, skill.Dir, entry)
	}
	for _, inline := range skill.InlineTools {
		set.addInline(inline)
	}
	r.addReferences(set, skill)

	set.index = nil
	if set.Status == Failed {
		set.Tools = []Tool{}
	}
	slices.SortFunc(set.Tools, byName)
	return set
}

func (r *resolver) addInclude(set *resolution, name string) {
	skill := r.configs[name]
	if skill == nil {
		set.report(Failed, fmt.Sprintf("includes %s, which is not registered", name))
		return
	}
	included := r.resolve(skill)
	if included.index != nil {
		problem := "includes form a cycle: " + cycle(r.path[included.depth:])
		set.reportCause(Failed, problem, problem)
		return
	}
	if included.Status != Refreshed {
		set.reportCause(included.Status, fmt.Sprintf("includes %s (%s)", name, included.cause), included.cause)
	}
	if r.included+len(included.Tools) > maxIncluded {
		set.report(Failed, fmt.Sprintf("with %s, the includes of all skills bring more than %d tools, which is the limit; include less, or refresh fewer skills at once", name, maxIncluded))
		return
	}
	r.included += len(included.Tools)
	set.Tools = slices.Grow(set.Tools, len(included.Tools))
	for _, tool := range included.Tools {
		set.add(tool)
	}
}

// cycle writes "a -> b -> a", leaving out the middle of a long one.
func cycle(path []string) string {
	const ends = 10
	if len(path) > 2*ends+1 {
		gap := fmt.Sprintf("(%d more)", len(path)-2*ends)
		path = slices.Concat(path[:ends], []string{gap}, path[len(path)-ends:])
	}
	return strings.Join(path, " -> ") + " -> " + path[0]
}

func (r *resolver) addServer(set *resolution, server skillconfig.MCPServer) {
	tools, err := r.serverTools(set.Skill, server.Name)
	if err != nil {
		status := Failed
		if errors.Is(err, ErrNotConnected) {
			status = Skipped
		}
		set.report(status, fmt.Sprintf("MCP server %s: %v", server.Name, err))
		return
	}
	for _, tool := range tools {
		tool.Source, tool.Skill = FromMCP, set.Skill
		set.add(tool)
	}
	if server.ToolFilter == nil {
		return
	}
	for _, name := range server.ToolFilter.Include {
		if _, ok := set.index[server.Name+"/"+name]; !ok && server.ToolFilter.Allows(name) {
			set.warn("tool_filter includes %s, which MCP server %s does not offer", name, server.Name)
		}
	}
}

// addFolder adds the tool that hands a model the folder's instructions, and so
// writes nothing.
func (r *resolver) addFolder(set *resolution, dir string, entry skillconfig.SkillFolder) {
	path := filepath.Join(filepath.FromSlash(entry.Path), skillmd.FileName)
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	file, err := r.folders.Try(path, func() (*skillmd.File, error) { return skillmd.Parser{NoBody: true}.Read(path) })
	if err != nil {
		set.report(Failed, fmt.Sprintf("skill folder %s: %v", entry.Path, err))
		return
	}
	set.add(Tool{
		Name: cmp.Or(entry.Name, file.Name), Description: file.Description,
		Writes: new(false), Source: FromFolder, Skill: set.Skill,
	})
}

func (set *resolution) addInline(inline skillconfig.InlineTool) {
	tool := Tool{
		Name: inline.Name, Description: inline.Description, Writes: &inline.Writes,
		Checkpointable: &inline.Checkpointable, Source: FromInline, Skill: set.Skill,
	}
	if inline.InputSchema != nil {
		var err error
		if tool.InputSchema, err = json.Marshal(inline.InputSchema); err != nil {
			set.report(Failed, fmt.Sprintf("inline tool %s: input_schema is not JSON: %v", inline.Name, err))
		}
	}
	set.add(tool)
}

func (r *resolver) addReferences(set *resolution, skill *skillconfig.Config) {
	var missing, unknown []string
	for _, ref := range skill.Tools {
		server, _, _ := strings.Cut(ref.Name, "/")
		// A tool in the namespace of the skill's own server can only come from that server.
		isOwn := slices.ContainsFunc(skill.MCPServers, func(s skillconfig.MCPServer) bool { return s.Name == server })
		if _, brought := set.index[ref.Name]; !brought && !isOwn {
			r.addRegistered(set, ref.Name)
		}
		switch at, found := set.index[ref.Name]; {
		case !found && r.offline(server):
			unknown = append(unknown, ref.Name)
		case !found:
			missing = append(missing, ref.Name)
		case ref != skillconfig.ToolRef{Name: ref.Name}:
			tool := &set.Tools[at]
			tool.Skill, tool.Description = set.Skill, cmp.Or(ref.Description, tool.Description)
			tool.Writes, tool.Checkpointable = cmp.Or(ref.Writes, tool.Writes), cmp.Or(ref.Checkpointable, tool.Checkpointable)
		}
	}
	if unknown != nil {
		set.report(Skipped, "needs a server that is not connected for "+strings.Join(unknown, ", "))
	}
	if missing != nil {
		set.report(Failed, "missing "+plain.Count(len(missing), "tool")+": "+strings.Join(missing, ", "))
	}
}

// addRegistered adds a tool if the tool registry has it, or there is none to ask.
func (r *resolver) addRegistered(set *resolution, name string) {
	tool, found := Tool{Name: name}, true
	if r.Tools != nil {
		tool, found = r.Tools.Lookup(name)
	}
	if found {
		tool.Name, tool.Source, tool.Skill = name, FromReference, set.Skill
		set.add(tool)
	}
}

func (r *resolver) serverTools(skill, server string) ([]Tool, error) {
	if r.Servers == nil {
		return nil, ErrNotConnected
	}
	return r.Servers.ServerTools(skill, server)
}

// offline reports whether any skill has a server of this name that is not connected.
func (r *resolver) offline(name string) bool {
	if r.unconnected == nil {
		r.unconnected = map[string]bool{}
		for _, skill := range r.configs {
			for _, server := range skill.MCPServers {
				if _, err := r.serverTools(skill.Name, server.Name); errors.Is(err, ErrNotConnected) {
					r.unconnected[server.Name] = true
				}
			}
		}
	}
	return r.unconnected[name]
}

// add puts a tool into the set, in place of any of its name. Replacing an included
// tool with one's own is deliberate; two includes that disagree are not.
func (set *resolution) add(tool Tool) {
	at, ok := set.index[tool.Name]
	if !ok {
		set.index[tool.Name], set.Tools = len(set.Tools), append(set.Tools, tool)
		return
	}
	if old := set.Tools[at]; (old.Skill == set.Skill) == (tool.Skill == set.Skill) && !old.sameAs(tool) {
		set.warn("%s is defined twice: the %s tool of %s replaces the %s tool of %s",
			tool.Name, tool.Source, tool.Skill, old.Source, old.Skill)
	}
	set.Tools[at] = tool
}

func (set *resolution) warn(format string, args ...any) {
	set.Warnings = append(set.Warnings, fmt.Sprintf(format, args...))
}

func (set *resolution) report(status Status, problem string) {
	set.reportCause(status, problem, set.Skill+": "+problem)
}

// reportCause records why the skill is Skipped or has Failed. Failing wins.
func (set *resolution) reportCause(status Status, problem, cause string) {
	set.Problems = append(set.Problems, problem)
	if set.Status != Failed && set.Status != status {
		set.Status, set.cause = status, cause
	}
}
