package wire

import (
	"encoding/base64"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/skilltck/conformance/llm"
)

// partsOf returns the typed parts of a message's content. The content, or any part, may also be a string.
func partsOf(content value) []value {
	parts := content.Array()
	for i, part := range parts {
		if !part.IsObject() {
			parts[i] = gjson.Parse(`{"type":"text","text":` + part.Raw + `}`)
		}
	}
	return parts
}

// message reads the parts of a request's message. Each has a line of its own.
func (r *Request) message(role llm.Role, parts []value) llm.Message {
	m := llm.Message{Role: role}
	for _, part := range parts {
		if !part.IsObject() {
			m.Text = join(m.Text, strings.Clone(part.String()))
			continue
		}
		kind, words := text(part, "type"), text(part, "text", "refusal")
		switch {
		case words != "", kind == "", strings.HasSuffix(kind, "text"), strings.HasSuffix(kind, "thinking"):
			m.Text = join(m.Text, words)
		case text(part, "source.type") == "base64":
			r.attach(&m, kind, "data:"+text(part, "source.media_type")+";base64,"+text(part, "source.data"))
		default:
			r.attach(&m, kind, text(part, "file.file_data", "file_data", "image_url.url", "image_url"))
		}
	}
	return m
}

// attach adds the file in a data URL to a message. In place of anything else the
// text gets a note, and the request counts it as lost.
func (r *Request) attach(m *llm.Message, kind, url string) {
	head, encoded, found := strings.Cut(url, ";base64,")
	data, err := base64.StdEncoding.DecodeString(encoded)
	if found && err == nil && strings.HasPrefix(head, "data:") {
		m.Media = append(m.Media, llm.Media{Type: strings.TrimPrefix(head, "data:"), Data: data})
		return
	}
	m.Text = join(m.Text, "["+kind+"]")
	r.Lost = append(r.Lost, kind)
}

// said reads the content of a reply. Its parts may end in the middle of a word,
// and those of other kinds, such as reasoning, are not the answer.
func said(content value) (answer string, refused bool) {
	var all strings.Builder
	for _, part := range partsOf(content) {
		kind := text(part, "type")
		if (kind == "" || kind == "text" || kind == "output_text") && !part.Get("thought").Bool() {
			all.WriteString(text(part, "text"))
		}
		refused = refused || text(part, "refusal") != ""
	}
	return all.String(), refused
}

// join puts a line break between two texts, if neither is empty.
func join(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + "\n" + b
}

func textBlock(text string) object { return object{"type": "text", "text": text} }

func dataURL(m llm.Media) string {
	return "data:" + m.Type + ";base64," + base64.StdEncoding.EncodeToString(m.Data)
}

func isImage(m llm.Media) bool { return strings.HasPrefix(m.Type, "image/") }

// pdfName is sent with a document, since OpenAI's formats need a name.
const pdfName = "document.pdf"

// markForCache asks the provider to keep the prompt up to the last of these blocks.
func markForCache(blocks []object) {
	if len(blocks) > 0 {
		blocks[len(blocks)-1]["cache_control"] = object{"type": "ephemeral"}
	}
}

// inOrder returns the parts of a turn of the model: its text and then its calls. One with reasoning
// is given back as it came, since that has to stand unchanged and in its place. Only the calls,
// which may have been mended since, are written anew over the parts of their type.
func inOrder(m llm.Message, text object, callType string, write func(object, llm.Call) object) (parts []object) {
	var original []object
	if json.Unmarshal(m.Opaque, &original) != nil && m.Text != "" {
		original = []object{text}
	}
	calls := m.Calls
	for _, part := range original {
		if part["type"] != callType {
			parts = append(parts, part)
		} else if len(calls) > 0 {
			parts, calls = append(parts, write(part, calls[0])), calls[1:]
		}
	}
	for _, call := range calls {
		parts = append(parts, write(object{"type": callType}, call))
	}
	return parts
}
