package fields

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/skilltck/conformance/diag"
	"github.com/skilltck/conformance/internal/base/yamldoc"
)

const maxValues = 200_000

// Parse reads JSON, JSON Lines or YAML, by a file's extension, into one kind of tree
// with the line of each value. The error is a [diag.Diagnostic] that lacks its Location.
func Parse(text, extension string) (*yamldoc.Node, error) {
	switch extension {
	case ".json":
		return (&jsonReader{line: 1}).read(text, "")
	case ".jsonl", ".ndjson":
		return parseLines(text)
	}
	root, faults := yamldoc.Parse(text)
	if len(faults) > 0 {
		return nil, faults[0]
	}
	return root, nil
}

// parseLines reads JSON Lines as a list, with one value from each line that has any.
func parseLines(text string) (*yamldoc.Node, error) {
	list, r := &yamldoc.Node{Line: 1, Kind: yamldoc.Sequence, Tag: yamldoc.Seq}, jsonReader{}
	for line := range strings.Lines(text) {
		r.line++
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		value, err := r.read(line, "one value a line")
		if err != nil {
			return nil, err
		}
		list.Items = append(list.Items, value)
	}
	return list, nil
}

// read walks one more text, from the reader's present line. The fix is for one that is not JSON.
func (r *jsonReader) read(text, fix string) (*yamldoc.Node, error) {
	err := json.Unmarshal([]byte(text), new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := r.line + strings.Count(text[:max(syntax.Offset-1, 0)], "\n")
		return nil, diag.Diagnostic{Line: line, Message: "not valid JSON: " + err.Error(), Fix: fix}
	}
	r.Decoder, r.text, r.at = json.NewDecoder(strings.NewReader(text)), text, 0
	r.UseNumber()
	root := r.value()
	if r.values > maxValues {
		return nil, diag.Diagnostic{Line: r.line, Message: fmt.Sprintf("it has more than %d values", maxValues), Fix: "split it"}
	}
	return root, nil
}

// A jsonReader walks a text that is known to be valid. It keeps a repeated key,
// so that [Object] can report it.
type jsonReader struct {
	*json.Decoder
	text             string
	at, line, values int
}

func (r *jsonReader) value() *yamldoc.Node {
	token, _ := r.Token()
	r.line += strings.Count(r.text[r.at:r.InputOffset()], "\n")
	r.at, r.values = int(r.InputOffset()), r.values+1
	n := &yamldoc.Node{Line: r.line, Tag: yamldoc.Null}
	switch token := token.(type) {
	case string:
		n.Tag, n.Text = yamldoc.Str, token
	case json.Number:
		n.Tag, n.Text = yamldoc.Float, token.String()
	case bool:
		n.Tag, n.Text = yamldoc.Bool, strconv.FormatBool(token)
	case json.Delim:
		r.children(n, token == '{')
	}
	return n
}

func (r *jsonReader) children(n *yamldoc.Node, isObject bool) {
	n.Kind, n.Tag = yamldoc.Sequence, yamldoc.Seq
	if isObject {
		n.Kind, n.Tag = yamldoc.Mapping, yamldoc.Map
	}
	for r.values <= maxValues && r.More() {
		if isObject {
			n.Pairs = append(n.Pairs, yamldoc.Pair{Key: r.value(), Value: r.value()})
		} else {
			n.Items = append(n.Items, r.value())
		}
	}
	_, _ = r.Token() // the closing bracket
}
