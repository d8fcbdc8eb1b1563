package wire

import (
	"bytes"
	"encoding/json"

	"github.com/skilltck/conformance/internal/base/rawjson"
)

// event is one server-sent event. Its name may be empty.
type event struct {
	name string
	data []byte
}

// typed returns an event whose data repeats its name, as Messages and Responses do.
func typed(name string, data object) event {
	data["type"] = name
	return event{name, rawjson.Of(data)}
}

func stream(events []event) []byte {
	var out bytes.Buffer
	for _, e := range events {
		if e.name != "" {
			out.WriteString("event: " + e.name + "\n")
		}
		out.WriteString("data: ")
		out.Write(e.data)
		out.WriteString("\n\n")
	}
	return out.Bytes()
}

// eventData returns the data of each event of a stream.
func eventData(body []byte) [][]byte {
	var events, lines [][]byte
	flush := func() {
		data := bytes.TrimSpace(bytes.Join(lines, []byte("\n")))
		if len(data) > 0 {
			events = append(events, data)
		}
		lines = nil
	}
	for line := range bytes.Lines(body) {
		line = bytes.TrimRight(line, "\r\n")
		if len(line) == 0 {
			flush()
		} else if data, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			lines = append(lines, data)
		}
	}
	flush()
	return events
}

// ErrorMessage returns the message of a body or an event that reports an error
// in any of the formats, and "" for anything else.
func ErrorMessage(body []byte) string {
	if !bytes.Contains(body, []byte(`"error"`)) {
		return ""
	}
	var report struct {
		Type     string
		Message  json.RawMessage
		Error    json.RawMessage
		Response struct{ Error json.RawMessage }
	}
	if json.Unmarshal(body, &report) != nil {
		return ""
	}
	for _, value := range []json.RawMessage{report.Error, report.Response.Error} {
		var detail struct {
			Message            string
			Code, Type, Status any
		}
		if json.Unmarshal(value, &detail) == nil && detail.Message != "" {
			return detail.Message
		}
		blank := func(field any) bool { return field == nil || field == "" || field == 0.0 }
		if isObject(value) && blank(detail.Code) && blank(detail.Type) && blank(detail.Status) {
			continue // some servers send an empty error with every reply
		}
		if text := rawText(value); text != "" {
			return text
		}
	}
	if report.Type == "error" {
		return rawText(report.Message)
	}
	return ""
}
