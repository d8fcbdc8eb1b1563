package yamldoc

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"
)

// Marshal writes value as YAML that Parse reads back to the same data. It sees
// value as encoding/json does: json field tags and MarshalJSON methods apply,
// a struct's fields keep their order, and a map's keys are sorted.
func Marshal(value any) ([]byte, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, fmt.Errorf("cannot write YAML: %w", err)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err = cmp.Or(encoder.Encode(fromJSON(decoder)), encoder.Close())
	return out.Bytes(), err
}

// fromJSON reads one value from JSON that is known to be valid.
func fromJSON(decoder *json.Decoder) *yaml.Node {
	token, _ := decoder.Token()
	switch token := token.(type) {
	case json.Delim:
		n := &yaml.Node{Kind: yaml.SequenceNode}
		if token == '{' {
			n.Kind = yaml.MappingNode
		}
		for decoder.More() {
			n.Content = append(n.Content, fromJSON(decoder))
		}
		_, _ = decoder.Token()
		return n
	case string:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: string(Str), Value: token, Style: stringStyle(token)}
	case nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(token)}
}

// stringStyle asks for quotes where the library's own choice would not read
// back, here or in a YAML 1.1 parser.
func stringStyle(s string) yaml.Style {
	switch strings.ToLower(s) {
	case "<<", "=", "y", "n", "yes", "no", "on", "off":
		return yaml.DoubleQuotedStyle
	}
	hidden := func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }
	sexagesimal := strings.Contains(s, ":") && strings.Trim(s, "+-0123456789:._") == ""
	if strings.TrimLeft(s, " \n") != s || strings.HasSuffix(s, "\n\n") || strings.ContainsFunc(s, hidden) || sexagesimal {
		return yaml.DoubleQuotedStyle
	}
	return 0
}
