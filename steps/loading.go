package steps

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cucumber/godog"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/slice"
	"github.com/skilltck/conformance/pkg/contract"
)

var loadingSteps = []step{
	{`{int} valid skills`, func(w *World, count int) {
		for i := range count {
			name := fmt.Sprintf("skill-%d", i+1)
			w.writeSkill(name, name)
		}
	}},
	{`the skills are loaded`, func(w *World) { w.found = new(w.load(w.chosen().Dirs)) }},
	{`loading them again gives the same skills`, loadsAlikeAgain},
	{`{int} skills are loaded`, func(w *World, want int) {
		same("the number of different skills", distinct(w.skillNames()), want)
	}},
	{`every loaded skill has a name`, func(w *World) {
		if w.loaded("") {
			failf("got the skills %s, want none with an empty name", show(w.skillNames()))
		}
	}},
	{`the skill {name} has one of the descriptions:`, func(w *World, name string, table *godog.Table) {
		var allowed []string
		for _, row := range table.Rows {
			allowed = append(allowed, row.Cells[0].Value)
		}
		if got := strings.TrimSpace(w.skill(name).Description); !slices.Contains(allowed, got) {
			failf("the description: got %s, want one of %s", show(got), show(allowed))
		}
	}},
	{`the skill {name} has the body {text}`, hasBody},
	{`the skill {name} has the body:`, func(w *World, name string, doc *godog.DocString) {
		hasBody(w, name, expand(doc.Content))
	}},
	// This takes any absolute path to the file, since a loader may resolve
	// links, and the temporary folder is behind one on some systems.
	{`the skill {name} was read from {name}`, func(w *World, name, file string) {
		location := w.skill(name).Location
		want := must(os.Stat(w.path(file)))
		if got, err := os.Stat(location); err != nil || !filepath.IsAbs(location) || !os.SameFile(got, want) {
			failf("the location: got %s, want the absolute path of %q", show(w.relative(location)), file)
		}
	}},
}

func (w *World) load(dirs []string) contract.LoadResult {
	return ask(w, as[contract.Loader](w).Load, contract.LoadRequest{Dirs: dirs})
}

// loadsAlikeAgain loads often enough that a winner left to chance shows itself.
func loadsAlikeAgain(w *World) {
	const repeats = 12
	line := func(skill contract.Skill) string { return skill.Name + ": " + skill.Description }
	first := slice.Map(w.skills(), line)
	for range repeats {
		w.aside(func() { sameSet("the skills of a later load", slice.Map(w.load(w.chosen().Dirs).Skills, line), first) })
	}
}

// resourceRead is the last resource that a step asked for.
type resourceRead struct {
	file   string                 // in the fixture
	answer *contract.ResourceData // nil if the implementation serves no resources
}

// optionalSteps check the two parts of loading that an implementation may leave out.
var optionalSteps = []step{
	{`the field {name} of the skill {name} is {text}`, func(w *World, key, name, want string) {
		sameText("the field "+key, w.field(name, key), want)
	}},
	{`the metadata {name} of the skill {name} is {text}`, func(w *World, key, name, want string) {
		entries, _ := w.field(name, "metadata").(map[string]any)
		sameText("the metadata "+strconv.Quote(key), entries[key], want)
	}},
	{`the skill {name} allows the tools {name}`, allowsTools},
	// This expects the skill in a folder of its name, directly in the fixture.
	{`the resource {name} of the skill {name} is read`, func(w *World, file, name string) {
		answer := w.askResource(w.chosen().Dirs, name, file)
		if answer == nil && w.servesControl() {
			answer = &contract.ResourceData{Error: "unsupported"}
		}
		w.resource = &resourceRead{path.Join(name, file), answer}
	}},
	{`the resource arrives unchanged`, func(w *World) { w.checkResource(false) }},
	{`the resource arrives unchanged, or is refused`, func(w *World) { w.checkResource(true) }},
}

// field returns a field's value as it would come through the protocol, so that a
// Go implementation may use types of its own.
func (w *World) field(name, key string) any {
	data, err := json.Marshal(w.skill(name).OptionalFields)
	var fields map[string]any
	if err := errors.Join(err, json.Unmarshal(data, &fields)); err != nil {
		errorf("the optional fields are not JSON: %w", err)
	}
	value, kept := fields[key]
	if !kept {
		if control := w.loadControl(controlFields[key]).OptionalFields; control == nil || (*control)[key] == nil {
			unobserved("the field " + key)
		}
	}
	return value
}

func sameText(what string, got any, want string) {
	if text, ok := got.(string); ok {
		got = strings.TrimSpace(text)
	}
	same[any](what, got, want)
}

// allowsTools takes the field as it is written, or split into a list.
func allowsTools(w *World, name, want string) {
	tools := []string{}
	switch value := w.field(name, "allowed-tools").(type) {
	case string:
		tools = strings.Fields(value)
	case []any:
		tools = slice.Map(value, func(tool any) string { return fmt.Sprint(tool) })
	}
	sameSet("the allowed tools", tools, splitList(want))
}

// askResource returns nil if the implementation does not support the request.
func (w *World) askResource(dirs []string, name, file string) *contract.ResourceData {
	return ask(w, func(ctx context.Context, req contract.ResourceRequest) (*contract.ResourceData, error) {
		reader, ok := w.impl.(contract.ResourceReader)
		if !ok {
			return nil, nil
		}
		resource, err := reader.ReadResource(ctx, req)
		if errors.Is(err, errors.ErrUnsupported) {
			return nil, nil
		}
		return &resource, err
	}, contract.ResourceRequest{Dirs: dirs, Name: name, Path: file})
}

func (w *World) checkResource(mayRefuse bool) {
	read := earlier(w.resource, "read a resource")
	switch {
	case read.answer == nil:
		unobserved("resources")
	case read.answer.Error != "" && mayRefuse:
		return
	case read.answer.Error != "":
		failf("the resource: got the refusal %s, want its bytes", show(read.answer.Error))
	case read.answer.Base64 == nil:
		errorf("the resource has neither bytes nor an error")
	}
	got, err := base64.StdEncoding.DecodeString(*read.answer.Base64)
	if err != nil {
		errorf("the resource is not in base64: %w", err)
	}
	// JSON would show every byte that is not UTF-8 as the same character.
	escaped := func(text string) string { return plain.Cut(strings.Trim(strconv.QuoteToASCII(text), `"`), 200) }
	if want := w.read(read.file); string(got) != want {
		failf(`the resource: got "%s", want "%s"`, escaped(string(got)), escaped(want))
	}
}

var validationSteps = []step{
	{`the folder {name} is validated`, func(w *World, name string) {
		w.validation = new(ask(w, as[contract.Validator](w).Validate, contract.ValidateRequest{Dir: w.path(name)}))
	}},
	{`it is valid`, func(w *World) {
		if v := w.validated(); !v.Valid {
			failf("got invalid, with the errors %s, want valid", show(v.Errors))
		}
	}},
	{`it is invalid`, func(w *World) { isInvalid(w, "") }},
	{`it is valid, or invalid with a reason`, func(w *World) {
		if v := w.validated(); !v.Valid && strings.TrimSpace(strings.Join(v.Errors, "")) == "" {
			failf("got invalid with no error, want valid or a reason")
		}
	}},
	{`it is invalid, and the errors mention {name}`, isInvalid},
}

func (w *World) validated() contract.Validation { return earlier(w.validation, "validated a folder") }

func isInvalid(w *World, words string) {
	if w.validated().Valid {
		failf("got valid, want invalid")
	}
	// A path in a message must not stand in for the word.
	text := strings.ReplaceAll(strings.Join(w.validation.Errors, "\n"), w.dir, "")
	for _, word := range splitList(words) {
		mentions("the errors", text, word)
	}
}
