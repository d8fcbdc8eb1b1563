package adapter

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/pkg/contract"
)

func TestABadReplyIsToldItsSlip(t *testing.T) {
	const head = `{"jsonrpc":"2.0","id":2,`
	for line, want := range map[string]string{
		`{`:                                           "on one line",
		`{'jsonrpc': '2.0', 'id': 2}`:                 "not a reply",
		`{"skills":[]}`:                               `a reply is {"jsonrpc":"2.0","id":2,"result":…}`,
		`{"level":"warn","error":"no file"}`:          "go to stderr",
		`{"id":"2","result":{"skills":[]}}`:           "as a number",
		head + `"error":"boom"}`:                      "a rejected input goes in the result",
		head + `"error":{"code":-32601}}`:             "lacks this method",
		head + `"result":[]}`:                         `: result has type "array", want "object"`,
		head + `"result":{"error":"no"}}`:             `: result: missing properties: ["skills"]`,
		head + `"result":{"skills":[{"name":null}]}}`: `: result.skills[].name has type "null", want "string"`,
	} {
		_, err := decodeReply[contract.LoadResult]([]byte(line), 2)
		assert.ErrorContains(t, err, want, line)
	}
	_, err := decodeReply[contract.PackageResult]([]byte(head+`"result":{"id":"a"}}`), 2)
	assert.ErrorContains(t, err, `either all of the method's answer, or an "error"`)
}

func TestAnIDMayComeBackAsAFloat(t *testing.T) {
	result, err := decodeReply[contract.Validation]([]byte(`{"jsonrpc":"2.0","id":2.0,"result":{"valid":true}}`), 2)
	require.NoError(t, err)
	assert.True(t, result.Valid)
}
