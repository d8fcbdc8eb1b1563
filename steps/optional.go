package steps

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"strconv"
	"strings"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/pkg/contract"
)

// resourceRead is the last resource that a step asked for.
type resourceRead struct {
	file   string                 // in the fixture
	answer *contract.ResourceData // nil if the implementation serves no resources
}

// optionalSteps check the two parts of loading that an implementation may leave out.
func optionalSteps() []step {
	return []step{
		{`the field {name} of the skill {name} is {text}`, func(w *World, key, name, want string) error {
			return w.checkField(name, key, func(got any) error { return sameText("the field "+key, got, want) })
		}},
		{`the metadata {name} of the skill {name} is {text}`, func(w *World, key, name, want string) error {
			return w.checkField(name, "metadata", func(got any) error {
				entries, _ := got.(map[string]any)
				return sameText("the metadata "+strconv.Quote(key), entries[key], want)
			})
		}},
		{`the skill {name} allows the tools {name}`, allowsTools},
		{`the resource {name} of the skill {name} is read`, readResource},
		{`the resource arrives unchanged`, func(w *World) error { return w.checkResource(false) }},
		{`the resource arrives unchanged, or is refused`, func(w *World) error { return w.checkResource(true) }},
	}
}

// checkField gives check the field's value as it would come through the
// protocol, so that a Go implementation may use types of its own.
func (w *World) checkField(name, key string, check func(value any) error) error {
	skill, err := w.skill(name)
	if err != nil {
		return err
	}
	data, err := json.Marshal(skill.OptionalFields)
	var fields map[string]any
	if err := errors.Join(err, json.Unmarshal(data, &fields)); err != nil {
		return fmt.Errorf("the optional fields are not JSON: %w", err)
	}
	value, kept := fields[key]
	if !kept {
		control, err := w.loadControl(controlFields[key])
		if err != nil {
			return err
		}
		if control.OptionalFields == nil || (*control.OptionalFields)[key] == nil {
			return w.unobserved("the field " + key)
		}
	}
	return check(value)
}

func sameText(what string, got any, want string) error {
	if text, ok := got.(string); ok {
		got = strings.TrimSpace(text)
	}
	return same[any](what, got, want)
}

// allowsTools takes the field as it is written, or split into a list.
func allowsTools(w *World, name, want string) error {
	return w.checkField(name, "allowed-tools", func(value any) error {
		text, _ := value.(string)
		tools := strings.Fields(text)
		list, _ := value.([]any)
		for _, tool := range list {
			tools = append(tools, fmt.Sprint(tool))
		}
		return sameSet("the allowed tools", tools, splitList(want))
	})
}

// readResource expects the skill in a folder of its name, directly in the fixture.
func readResource(w *World, file, name string) error {
	sources, err := w.sources()
	if err != nil {
		return err
	}
	request := contract.ResourceRequest{Dirs: sources.Dirs, Name: name, Path: file}
	w.requests = append(w.requests, request)
	answer, err := w.askResource(request)
	if err == nil && answer == nil {
		var serves bool
		if serves, err = w.servesControl(); serves {
			answer = &contract.ResourceData{Error: "unsupported"}
		}
	}
	*state[resourceRead](w) = resourceRead{path.Join(name, file), answer}
	return err
}

// askResource returns nil if the implementation does not support the request.
func (w *World) askResource(request contract.ResourceRequest) (*contract.ResourceData, error) {
	return call(w, func(ctx context.Context) (*contract.ResourceData, error) {
		reader, ok := w.impl.(contract.ResourceReader)
		if !ok {
			return nil, nil
		}
		resource, err := reader.ReadResource(ctx, request)
		if errors.Is(err, errors.ErrUnsupported) {
			return nil, nil
		}
		return &resource, err
	})
}

func (w *World) checkResource(mayRefuse bool) error {
	read := state[resourceRead](w)
	switch {
	case read.file == "":
		return errors.New("no step has read a resource yet")
	case read.answer == nil:
		return w.unobserved("resources")
	case read.answer.Error != "" && mayRefuse:
		return nil
	case read.answer.Error != "":
		return failf("the resource: got the refusal %s, want its bytes", show(read.answer.Error))
	case read.answer.Base64 == nil:
		return errors.New("the resource has neither bytes nor an error")
	}
	got, err := base64.StdEncoding.DecodeString(*read.answer.Base64)
	if err != nil {
		return fmt.Errorf("the resource is not in base64: %w", err)
	}
	location, err := w.path(read.file)
	if err != nil {
		return err
	}
	want, err := os.ReadFile(location)
	if err != nil {
		return err
	}
	// JSON would show every byte that is not UTF-8 as the same character.
	escaped := func(data []byte) string { return strings.Trim(strconv.QuoteToASCII(string(data)), `"`) }
	if string(got) != string(want) {
		return failf(`the resource: got "%s", want "%s"`, plain.Cut(escaped(got), 200), plain.Cut(escaped(want), 200))
	}
	return nil
}
