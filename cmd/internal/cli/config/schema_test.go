package config

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/internal/base/yamldoc"
)

const schemaPath = "../../../../docs/skilltck.schema.json"

type object = map[string]any

func oneOrMany(item object) object {
	return object{"anyOf": []object{item, {"type": []string{"array", "null"}, "items": item}}}
}

func schemaOf(k kind) object {
	text, name := object{"type": "string", "minLength": 1}, object{"type": "string", "pattern": namePattern}
	local := object{"type": "string", "minLength": 1, "not": object{"pattern": `^/|(^|/)\.(\.|git)(/|$)`}}
	return map[kind]object{
		boolean:  {"type": "boolean"},
		count:    {"type": "integer", "minimum": 1},
		share:    {"type": "number", "minimum": 0, "maximum": 1},
		amount:   {"type": "number", "minimum": 0},
		duration: {"type": "string", "pattern": `^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$`},
		word:     {"type": "string", "minLength": 1},
		words:    oneOrMany(text),
		inner:    oneOrMany(local),
		place:    local,
		model:    {"type": "string", "pattern": modelPattern, "not": object{"pattern": "://"}},
		preset:   {"type": "string", "pattern": namePattern},
		targets:  oneOrMany(name),
	}[k]
}

// schema describes the table of keys, so the two cannot drift apart.
func schema() object {
	exclude := schemaOf(words)
	exclude["description"] = "Paths that a search passes by, from this file's folder, with * and ** as wildcards."
	top := object{"version": object{"const": 1, "description": "The version of this format."}, "exclude": exclude}
	dollars := schemaOf(amount)
	top["prices"] = object{
		"description": "For each model, the dollars that a million tokens cost.",
		"type":        []string{"object", "null"},
		"additionalProperties": object{
			"type": "object", "required": []string{"input", "output"}, "additionalProperties": false,
			"properties": object{"input": dollars, "cached": dollars, "cache-write": dollars, "output": dollars},
		},
	}
	for command, section := range sections {
		keys := object{}
		for _, k := range section {
			property := schemaOf(k.kind)
			property["description"] = k.summary
			keys[k.name] = property
		}
		top[command] = object{
			"description": "Defaults for the flags of skilltck " + command + ".",
			"type":        []string{"object", "null"}, "properties": keys, "additionalProperties": false,
		}
	}
	return object{
		"$schema": "https://json-schema.org/draft/2020-12/schema", "title": FileName,
		"type": []string{"object", "null"}, "properties": top, "additionalProperties": false,
	}
}

func TestThePublishedSchemaIsCurrent(t *testing.T) {
	want, err := json.MarshalIndent(schema(), "", "  ")
	require.NoError(t, err)
	if os.Getenv("UPDATE") != "" {
		require.NoError(t, os.WriteFile(schemaPath, append(want, '\n'), 0o644))
	}
	got, err := os.ReadFile(schemaPath)
	require.NoError(t, err)
	assert.Equal(t, string(want), string(bytes.TrimSpace(got)), "run this test with UPDATE=1")
}

func TestTheSchemaAndTheReaderAgree(t *testing.T) {
	compiled, err := jsonschema.NewCompiler().Compile(schemaPath)
	require.NoError(t, err)
	for text, fault := range samples {
		if root, faults := yamldoc.Parse(text); faults == nil {
			assert.Equal(t, fault == "", compiled.Validate(root.Value()) == nil, text)
		}
	}
}
