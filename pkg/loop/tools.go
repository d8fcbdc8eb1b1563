package loop

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/frontmatter"
	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/rawjson"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/llm"
	"github.com/skilltck/conformance/pkg/skills"
)

// MaxResultBytes is how much of a file or of a command's output the model gets.
// A skill's instructions are never cut.
const MaxResultBytes = 64 << 10

// Tool is a tool that the model can call.
type Tool struct {
	llm.Tool
	// Run is given a call's arguments as a JSON object. An error that is no [Failure] ends the episode.
	Run func(ctx context.Context, arguments string) (result string, err error)
}

// Failure is an error that goes to the model as the result of its call.
type Failure string

func (f Failure) Error() string { return string(f) }

func failure(format string, args ...any) (string, error) {
	return "", Failure(fmt.Sprintf(format, args...))
}

// A parameter is a string that a tool requires. Its JSON form is its schema.
type parameter struct {
	name        string
	Type        string   `json:"type"`
	Description string   `json:"description"`
	Enum        []string `json:"enum,omitempty"`
}

// ownTools returns the loop's tools. Without skills there is no skill tool.
func (s *session) ownTools() (tools []Tool) {
	name := parameter{"name", "string", "The skill's name, as listed", s.listed}
	path := parameter{"path", "string", "An absolute path, or one relative to the working folder", nil}
	content := parameter{"content", "string", "The whole text of the file", nil}
	command := parameter{"command", "string", "The command line", nil}
	if len(s.listed) > 0 {
		tools = append(tools, newTool("skill", s.skills.Tool.Description, s.skill, name))
	}
	tools = append(tools, newTool("read", "Returns the text of a file, or the names in a folder.", s.read, path))
	if s.Shell == nil {
		return tools
	}
	return append(tools,
		newTool("write", "Creates or replaces a file in the working folder.", s.write, path, content),
		newTool("bash", "Runs a shell command in the working folder, and returns its output.", s.bash, command))
}

type toolFunc func(ctx context.Context, values map[string]string) (string, error)

func newTool(name, description string, run toolFunc, parameters ...parameter) Tool {
	// The properties are written in order, since a small model fills them in as listed.
	var properties, names []string
	for _, p := range parameters {
		schema, _ := json.Marshal(p) // it has only strings
		properties, names = append(properties, fmt.Sprintf("%q:%s", p.name, schema)), append(names, p.name)
	}
	const form = `{"type":"object","properties":{%s},"required":%s}`
	schema := fmt.Appendf(nil, form, strings.Join(properties, ","), rawjson.Of(names))
	checked := func(ctx context.Context, arguments string) (string, error) {
		var given map[string]any
		_ = json.Unmarshal([]byte(arguments), &given) // it has been read once
		values := map[string]string{}
		for _, key := range names {
			var ok bool
			if values[key], ok = given[key].(string); !ok {
				return failure("%s needs the argument %q, as a string. Call it again.", name, key)
			}
		}
		return run(ctx, values)
	}
	return Tool{llm.Tool{Name: name, Description: description, Schema: schema}, checked}
}

// result runs one call. A malformed one is a [Failure].
func (s *session) result(ctx context.Context, call llm.Call) (string, error) {
	names := slice.Map(s.Tools, func(tool Tool) string { return tool.Name })
	switch {
	case call.Name == "": // the model's server could not parse the call, and says why in its place
		return failure("your call was malformed: %s. Call the tool again.", plain.Cut(call.Arguments, 500))
	case !slices.Contains(names, call.Name):
		return failure("there is no tool %q. The tools are: %s.", call.Name, strings.Join(names, ", "))
	case json.Unmarshal([]byte(call.Arguments), new(map[string]any)) != nil:
		return failure("the arguments of %s must be one JSON object. Call it again.", call.Name)
	}
	return s.Tools[slices.Index(names, call.Name)].Run(ctx, call.Arguments)
}

func (s *session) bash(ctx context.Context, values map[string]string) (string, error) {
	if strings.ContainsRune(values["command"], 0) {
		return failure("a command cannot hold a NUL character.")
	}
	output, code, err := s.Shell(ctx, values["command"])
	if code != 0 {
		return strings.TrimSpace(fmt.Sprintf("Exit code %d\n%s", code, shorten(output))), err
	}
	return shorten(output), err
}

// shorten makes a result fit to send: valid text, not empty, and not too long.
func shorten(text string) string {
	switch {
	case text == "":
		return "(empty)"
	case len(text) > MaxResultBytes:
		text = fmt.Sprintf("%s\n[Only the first %d bytes are shown.]", text[:MaxResultBytes], MaxResultBytes)
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// loadSkills reads the skills once, before the model can change any file. It returns
// the text that lists those which the model is offered.
func (s *session) loadSkills() (catalogue string) {
	quiet := slog.New(slog.DiscardHandler)
	s.skills = skills.LoadSkillsWith(skills.LoadSkillsOptions{Dirs: s.SkillDirs, Lenient: true, Logger: quiet})
	offered := skills.SkillSource{Skills: map[string]skills.SkillInfo{}}
	for name, skill := range s.skills.Skills {
		if strings.TrimSpace(skill.Description) == "" {
			delete(s.skills.Skills, name) // a model could not choose it
		} else if !forUserAlone(skill.Location) {
			offered.Skills[name] = skill
		}
	}
	s.listed = slices.Sorted(maps.Keys(offered.Skills))
	return offered.Prompt()
}

var userOnly = lazy.Regexp(`(?mi)^["']?disable-model-invocation["']?[ \t]*:[ \t]*["']?true\b`)

// forUserAlone reports whether a SKILL.md asks to be kept from the model.
func forUserAlone(file string) bool {
	const most = 4 << 20
	text, _ := textfile.ReadText(file, most) // it has just been loaded
	front, _ := frontmatter.Cut(text)
	return userOnly().MatchString(front)
}

// activate notes that a skill's instructions were loaded, and reports whether that is new.
func (s *session) activate(name string) bool {
	if slices.Contains(s.activated, name) {
		return false
	}
	s.activated = append(s.activated, name)
	return true
}

func (s *session) skill(_ context.Context, values map[string]string) (string, error) {
	result := s.skills.Tool.Execute(map[string]any{"name": values["name"]})
	switch {
	case result.IsError:
		return "", Failure(result.Output)
	case !slices.Contains(s.listed, result.Skill.Name):
		return failure("only the user can load that skill.")
	case !s.activate(result.Skill.Name):
		return "This skill is already loaded. Follow the instructions above.", nil
	}
	return result.Output, nil
}
