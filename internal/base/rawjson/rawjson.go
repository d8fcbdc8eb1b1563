// Package rawjson writes JSON that models and people read, and so leaves <, > and &
// as they are.
package rawjson

import (
	"bytes"
	"encoding/json"
)

// Of returns a value as JSON on one line. It panics if the value has no JSON
// form, so give it only plain data.
func Of(value any) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}
