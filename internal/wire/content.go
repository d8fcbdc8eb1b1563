package wire

import (
	"encoding/base64"
	"encoding/json"
	"strings"

	"github.com/skilltck/conformance/llm"
)

// content arrives as a string, or as one or more typed parts.
type content []part

type part struct {
	Type, Text, Refusal string
	Thought             bool

	Source   json.RawMessage // Messages
	ImageURL json.RawMessage `json:"image_url"` // Chat and Responses
	FileData string          `json:"file_data"` // Responses
	File     *part           // Chat
}

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		*c = make(content, 1)
		return (*c)[0].read(data)
	}
	if json.Unmarshal(data, (*[]part)(c)) == nil {
		return nil
	}
	var mixed []json.RawMessage // some of the parts are plain strings
	err := json.Unmarshal(data, &mixed)
	*c = make(content, len(mixed))
	for i := 0; i < len(mixed) && err == nil; i++ {
		err = (*c)[i].read(mixed[i])
	}
	return err
}

func (p *part) read(data []byte) error {
	if isObject(data) {
		return json.Unmarshal(data, p)
	}
	p.Text = rawText(data)
	return nil
}

// message reads the content of a request. Each part has a line of its own.
func (r *Request) message(role llm.Role, c content) llm.Message {
	m := llm.Message{Role: role}
	for _, part := range c {
		text := part.Text + part.Refusal
		isText := part.Type == "" || strings.HasSuffix(part.Type, "text") || strings.HasSuffix(part.Type, "thinking")
		if text != "" || isText {
			m.Text = join(m.Text, text)
		} else {
			r.attach(&m, part.Type, part.dataURL())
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

// dataURL returns the file that a part holds, however its format writes that.
func (p part) dataURL() string {
	var inner struct {
		URL, Data string
		MediaType string `json:"media_type"`
		Type      string
	}
	switch {
	case p.File != nil:
		return p.File.FileData
	case json.Unmarshal(p.Source, &inner) == nil && inner.Type == "base64":
		return "data:" + inner.MediaType + ";base64," + inner.Data
	case json.Unmarshal(p.ImageURL, &inner) == nil:
		return inner.URL
	}
	return p.FileData + rawText(p.ImageURL)
}

func dataURL(m llm.Media) string {
	return "data:" + m.Type + ";base64," + base64.StdEncoding.EncodeToString(m.Data)
}

func isImage(m llm.Media) bool { return strings.HasPrefix(m.Type, "image/") }

// pdfName is sent with a document, since OpenAI's formats need a name.
const pdfName = "document.pdf"

// said reads the content of a reply. Its parts may end in the middle of a word,
// and those of other kinds, such as reasoning, are not the answer.
func (c content) said() (text, refusal string) {
	var all strings.Builder
	for _, part := range c {
		if (part.Type == "" || part.Type == "text" || part.Type == "output_text") && !part.Thought {
			all.WriteString(part.Text)
		}
		refusal += part.Refusal
	}
	return all.String(), refusal
}

// markForCache asks the provider to keep the prompt up to the last of these blocks.
func markForCache(blocks []object) {
	if len(blocks) > 0 {
		blocks[len(blocks)-1]["cache_control"] = object{"type": "ephemeral"}
	}
}
