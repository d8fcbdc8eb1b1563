package adapter

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/skilltck/conformance/pkg/contract"
)

// Schema returns the protocol as a JSON Schema (draft 2020-12). Any message
// fits its root. Under $defs, "skills.load.params" and "skills.load.result"
// describe the method skills/load, and so on for every method.
func Schema() []byte {
	type s = jsonschema.Schema
	constant := func(v any) *s { return &s{Const: &v} }
	envelope := func(title string, fields map[string]*s, required ...string) *s {
		fields["jsonrpc"], fields["id"] = constant("2.0"), &s{Type: "integer"}
		required = append([]string{"jsonrpc", "id"}, required...)
		return &s{Title: title, Type: "object", Properties: fields, Required: required}
	}
	root := &s{
		Schema: "https://json-schema.org/draft/2020-12/schema",
		Title:  fmt.Sprintf("The skilltck adapter protocol, version %d", protocolVersion),
		Defs:   map[string]*s{},
	}
	results := &s{}
	for _, m := range methods {
		name := strings.ReplaceAll(m.name, "/", ".")
		receiver, paramsType, resultType := m.types()
		params := schemaOf(paramsType, false)
		if receiver == reflect.TypeFor[contract.RefreshSession]() {
			params.Properties["handle"] = &s{Type: "string"}
			params.Required = append(params.Required, "handle")
		}
		root.Defs[name+".params"], root.Defs[name+".result"] = params, schemaOf(resultType, true)
		fields := map[string]*s{"method": constant(m.name), "params": {Ref: "#/$defs/" + name + ".params"}}
		root.AnyOf = append(root.AnyOf, envelope(m.name, fields, "method", "params"))
		results.AnyOf = append(results.AnyOf, &s{Ref: "#/$defs/" + name + ".result"})
	}
	root.AnyOf = append(root.AnyOf,
		envelope("a reply", map[string]*s{"result": results}, "result"),
		envelope("a breakdown", map[string]*s{"error": schemaOf(reflect.TypeFor[rpcError](), true)}, "error"))
	return append(must(json.MarshalIndent(root, "", "  ")), '\n')
}

// schemaOf describes a type of the contract. Results are read generously.
func schemaOf(t reflect.Type, result bool) *jsonschema.Schema {
	type s = jsonschema.Schema
	schema := must(jsonschema.ForType(t, nil))
	loosen(schema, result)
	present := func(name, kind string) *s {
		return &s{Required: []string{name}, Properties: map[string]*s{name: {Type: kind}}}
	}
	rejection := present("error", "string")
	rejection.Properties["error"].MinLength = new(1)
	switch t {
	case reflect.TypeFor[none]():
		schema.Properties = map[string]*s{}
		if result {
			schema.Type, schema.Types = "", []string{"object", "null"}
		}
	case reflect.TypeFor[contract.ConfigRequest]():
		input, text := []string{"string", "null"}, &s{Type: "string"}
		schema = &s{Type: "object", Required: []string{"env"}, Properties: map[string]*s{
			"text": {Types: input}, "path": {Types: input}, "env": {Type: "object", AdditionalProperties: text},
		}, OneOf: []*s{{Required: []string{"text"}}, {Required: []string{"path"}}}}
	case reflect.TypeFor[contract.ConfigResult]():
		schema.OneOf = []*s{present("config", "object"), rejection}
	case reflect.TypeFor[contract.ResourceData]():
		schema.OneOf = []*s{present("base64", "string"), rejection}
	case reflect.TypeFor[contract.PackageResult]():
		schema.OneOf = []*s{{AllOf: []*s{present("id", "string"), present("safe_mode", "boolean")}}, rejection}
	case reflect.TypeFor[contract.RefreshResult]():
		schema.AnyOf, schema.Required = []*s{{Required: schema.Required}, rejection}, nil
	}
	return schema
}

// loosen allows unknown fields, so that either end may grow. In a result it also
// allows null for an optional field, as many languages write it.
func loosen(s *jsonschema.Schema, result bool) {
	if s == nil {
		return
	}
	if s.AdditionalProperties != nil && s.AdditionalProperties.Not != nil {
		s.AdditionalProperties = nil
	}
	if !result && len(s.Types) == 2 { // the kit never sends null for a list
		s.Type, s.Types = s.Types[1], nil
	}
	for name, property := range s.Properties {
		if result && property.Type != "" && !slices.Contains(s.Required, name) {
			property.Type, property.Types = "", []string{"null", property.Type}
		}
		loosen(property, result)
	}
	loosen(s.Items, result)
}

// must is for calls that can fail only through a mistake in this package.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
