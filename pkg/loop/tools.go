package loop

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/llm"
)

// MaxResultBytes is how much of a file or of a command's output the model gets.
// A skill's instructions are never cut.
const MaxResultBytes = 64 << 10

// tool is a tool whose arguments are all required strings.
type tool struct {
	name, description string
	arguments         []argument
	// run returns the result for the model. An error ends the episode.
	run func(ctx context.Context, values map[string]string) (llm.Message, error)
}

type argument struct {
	name, description string
	choices           []string
}

// offer returns the tools of this episode. Without skills there is no skill tool.
func (s *session) offer() []tool {
	var tools []tool
	if len(s.shelf.listed) > 0 {
		name := argument{"name", "The skill's name, as listed", s.shelf.listed}
		tools = append(tools, tool{"skill", s.shelf.source.Tool.Description, []argument{name}, s.skill})
	}
	path := argument{name: "path", description: "An absolute path, or one relative to the working folder"}
	tools = append(tools, tool{"read", "Returns the text of a file, or the names in a folder.", []argument{path}, s.read})
	if s.options.Shell == nil {
		return tools
	}
	content := argument{name: "content", description: "The whole text of the file"}
	command := argument{name: "command", description: "The command line"}
	return append(tools,
		tool{"write", "Creates or replaces a file in the working folder.", []argument{path, content}, s.write},
		tool{"bash", "Runs a shell command in the working folder, and returns its output.", []argument{command}, s.bash})
}

func (t tool) describe() llm.Tool {
	// The properties are written in order, since a small model fills them in as listed.
	var properties, names []string
	for _, a := range t.arguments {
		schema, _ := json.Marshal(struct {
			Type        string   `json:"type"`
			Description string   `json:"description"`
			Enum        []string `json:"enum,omitempty"`
		}{"string", a.description, a.choices})
		properties, names = append(properties, fmt.Sprintf("%q:%s", a.name, schema)), append(names, fmt.Sprintf("%q", a.name))
	}
	schema := fmt.Sprintf(`{"type":"object","properties":{%s},"required":[%s]}`, strings.Join(properties, ","), strings.Join(names, ","))
	return llm.Tool{Name: t.name, Description: t.description, Schema: json.RawMessage(schema)}
}

// failure is a result that tells the model what went wrong. It starts with a
// word, because some formats cannot mark a result as an error.
func failure(format string, args ...any) (llm.Message, error) {
	return llm.Message{Text: "Error: " + fmt.Sprintf(format, args...), Failed: true}, nil
}

// carryOut runs one call. A malformed one goes back to the model as an error.
func (s *session) carryOut(ctx context.Context, call llm.Call) (llm.Message, error) {
	if ctx.Err() != nil {
		return llm.Message{}, context.Cause(ctx)
	}
	if call.Name == "" {
		// The model's server could not parse the call, and says why in its place.
		return failure("your call was malformed: %s. Call the tool again.", plain.Cut(call.Arguments, 500))
	}
	var names []string
	for _, t := range s.Conversation.Tools {
		names = append(names, t.Name)
	}
	i := slices.Index(names, call.Name)
	if i < 0 {
		return failure("there is no tool %q. The tools are: %s.", call.Name, strings.Join(names, ", "))
	}
	var given map[string]any
	if json.Unmarshal([]byte(call.Arguments), &given) != nil {
		return failure("the arguments of %s must be one JSON object. Call it again.", call.Name)
	}
	if i >= len(s.tools) {
		result, failed := s.options.Tools[i-len(s.tools)].Run(call.Arguments)
		if failed {
			return failure("%s", result)
		}
		return llm.Message{Text: result}, nil
	}
	values := map[string]string{}
	for _, a := range s.tools[i].arguments {
		value, ok := given[a.name].(string)
		if !ok {
			return failure("%s needs the argument %q, as a string. Call it again.", call.Name, a.name)
		}
		values[a.name] = value
	}
	return s.tools[i].run(ctx, values)
}

// activate notes that a skill's instructions were loaded, and reports whether that is new.
func (s *session) activate(name string) bool {
	if slices.Contains(s.activated, name) {
		return false
	}
	s.activated = append(s.activated, name)
	return true
}

func (s *session) skill(_ context.Context, values map[string]string) (llm.Message, error) {
	result := s.shelf.source.Tool.Execute(map[string]any{"name": values["name"]})
	switch {
	case result.IsError:
		return failure("%s", result.Output)
	case !slices.Contains(s.shelf.listed, result.Skill.Name):
		return failure("only the user can load that skill.")
	case !s.activate(result.Skill.Name):
		return llm.Message{Text: "This skill is already loaded. Follow the instructions above."}, nil
	}
	return llm.Message{Text: result.Output}, nil
}

func (s *session) read(_ context.Context, values map[string]string) (llm.Message, error) {
	path := s.files.absolute(values["path"])
	text, err := s.files.read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return failure("%s does not exist.%s", path, s.hint(values["path"]))
	}
	if err != nil {
		return failure("cannot read %s: %v.", path, cause(err))
	}
	name, isSkill := s.shelf.at(path)
	if isSkill && len(text) <= MaxResultBytes {
		s.activate(name)
	}
	return llm.Message{Text: shorten(text)}, nil
}

// hint points to the file of an active skill that a relative path may have meant.
func (s *session) hint(path string) string {
	for _, name := range s.activated {
		meant := filepath.Join(s.shelf.folder(name), path)
		if _, err := s.files.read(meant); err == nil {
			return " Did you mean " + meant + "?"
		}
	}
	return ""
}

func (s *session) write(_ context.Context, values map[string]string) (llm.Message, error) {
	path := s.files.absolute(values["path"])
	err := s.files.write(path, values["content"])
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return llm.Message{}, fmt.Errorf("the workspace's disk is full: %w", err)
	}
	if err != nil {
		return failure("cannot write %s: %v.", path, cause(err))
	}
	return llm.Message{Text: "Wrote " + path + "."}, nil
}

func (s *session) bash(ctx context.Context, values map[string]string) (llm.Message, error) {
	if strings.ContainsRune(values["command"], 0) {
		return failure("a command cannot hold a NUL character.")
	}
	output, code, err := s.options.Shell(ctx, values["command"])
	switch {
	case err != nil:
		return llm.Message{}, err
	case code != 0:
		return llm.Message{Text: strings.TrimSpace(fmt.Sprintf("Exit code %d\n%s", code, shorten(output)))}, nil
	}
	return llm.Message{Text: shorten(output)}, nil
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

// cause leaves out the path and the system call that a file error repeats.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
