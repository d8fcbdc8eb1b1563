package adapter_test

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance"
	"github.com/skilltck/conformance/pkg/adapter"
	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/pkg/reference"
)

func decode(t *testing.T, text string) any {
	t.Helper()
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	require.NoError(t, err, text)
	return value
}

// compile reads a part of the schema with a validator other than the client's.
func compile(t *testing.T, fragment string) *jsonschema.Schema {
	t.Helper()
	compiler := jsonschema.NewCompiler()
	require.NoError(t, compiler.AddResource("protocol.json", decode(t, string(adapter.Schema()))))
	schema, err := compiler.Compile("protocol.json" + fragment)
	require.NoError(t, err)
	return schema
}

func TestTheProtocolChangesNoResult(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the whole kit through a process")
	}
	var trace bytes.Buffer
	options := faulty(t, "none")
	options.Trace = &trace
	carried := conformance.Options{Profiles: contract.Profiles()}
	through := certify(t, options, carried)
	direct, err := conformance.Run(t.Context(), reference.Implementation{}, carried)
	require.NoError(t, err)
	assert.Equal(t, direct, through)
	assert.Zero(t, through.ExitCode())

	schema := compile(t, "")
	for line := range strings.Lines(trace.String()) {
		_, fields, _ := strings.Cut(line, "{")
		require.NoError(t, schema.Validate(decode(t, "{"+fields)), line)
	}
	docs, err := os.ReadFile("../../docs/protocol.md")
	require.NoError(t, err)
	for _, request := range schema.AnyOf {
		if request.Properties["method"] != nil {
			assert.True(t, strings.Contains(trace.String(), `"method":"`+request.Title+`"`), "no scenario sends %s", request.Title)
			assert.True(t, bytes.Contains(docs, []byte("`"+request.Title+"`")), "docs/protocol.md lacks %s", request.Title)
		}
	}
}

func TestAResultIsAnAnswerOrARejection(t *testing.T) {
	for method, results := range map[string]map[string]bool{
		"config.parse":    {`{"config":{},"error":null}`: true, `{"error":"no"}`: true, `{}`: false, `{"error":""}`: false, `{"config":{},"error":"no"}`: false},
		"package.load":    {`{"id":"x","safe_mode":false}`: true, `{"error":"no"}`: true, `{"id":"x"}`: false},
		"refresh.run":     {`{"refreshed":0,"failed":0,"skipped":0,"summary":""}`: true, `{"error":"no"}`: true, `{"summary":""}`: false},
		"skills.resource": {`{"base64":""}`: true, `{"error":"no"}`: true, `{}`: false},
		"refresh.count":   {`{"count":0}`: true, `{}`: false},
		"refresh.cancel":  {`{}`: true, `null`: true, `3`: false},
		"skills.validate": {`{"valid":false}`: true, `{"errors":[]}`: false},
	} {
		schema := compile(t, "#/$defs/"+method+".result")
		for result, fits := range results {
			assert.Equal(t, fits, schema.Validate(decode(t, result)) == nil, "%s: %s", method, result)
		}
	}
}

func TestThePublishedSchemaIsCurrent(t *testing.T) {
	published, err := os.ReadFile("../../docs/protocol.schema.json")
	require.NoError(t, err)
	assert.True(t, bytes.Equal(adapter.Schema(), published), "run: skilltck adapter --schema > docs/protocol.schema.json")
}
