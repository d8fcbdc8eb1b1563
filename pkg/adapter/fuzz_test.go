package adapter

import (
	"bufio"
	"bytes"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/pkg/contract"
)

// Whatever an adapter writes, a line is taken for an answer only if it has the
// request's id and the field that the answer rests on.
func FuzzReply(f *testing.F) {
	f.Add([]byte("\ufeff\r\n" + `{"jsonrpc":"2.0","id":1,"result":{"skills":[{"name":"a","content":null}]}}`))
	f.Add([]byte(`{"id":1,"error":{"code":1,"message":"x"}}` + "\nlog\n"))
	f.Fuzz(func(t *testing.T, stdout []byte) {
		reader := bufio.NewReaderSize(bytes.NewReader(stdout), 16)
		for line, err := readLine(reader, nil); err == nil; line, err = readLine(reader, nil) {
			if _, err := decodeReply[contract.LoadResult](line, 1); err != nil {
				continue
			}
			var reply struct{ ID, Result json.RawMessage }
			var result map[string]json.RawMessage
			require.NoError(t, json.Unmarshal(line, &reply))
			require.NoError(t, json.Unmarshal(reply.Result, &result))
			require.JSONEq(t, "1", string(reply.ID))
			require.Contains(t, result, "skills")
		}
	})
}
