package wire

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/rawjson"
)

// StatusError is a service's refusal. A scripted provider returns one to play a provider that fails.
type StatusError struct {
	Status  int    // the HTTP status, or for an error in a 200, the status that it stands for
	Message string // the service's explanation, on one line
	Labels  string // the error's codes and details, which are for programs, as JSON
	Host    string // the service's, if it is known

	Moderated bool // OpenRouter says that a filter refused the text
	sent      int  // the status that came, if that was another
}

func (e *StatusError) Error() string {
	sent := cmp.Or(e.sent, e.Status)
	status := strings.TrimSpace(fmt.Sprint(sent, " ", http.StatusText(sent)))
	if e.sent != 0 {
		status += " with an error"
	}
	return strings.TrimSuffix(cmp.Or(e.Host, "the model's server")+" answered "+status+": "+e.Message, ": ")
}

// ReadError returns the refusal that a response holds, or nil. A server that has sent
// its status before the model fails puts the error in a 200, or in an event.
func ReadError(status int, body []byte) *StatusError {
	values, _, _ := split(body)
	for _, v := range values {
		if e := errorIn(status, v); e != nil {
			return e
		}
	}
	if status/100 == 2 {
		return nil
	}
	return &StatusError{Status: status, Message: plain.OneLine(string(body))}
}

// errorIn finds an error in any of the shapes that servers use.
func errorIn(status int, top value) *StatusError {
	if top.IsArray() { // Gemini wraps it in a list
		top = top.Get("0")
	}
	ok := status/100 == 2
	report := first(top, "error", "choices.0.error", "response.error")
	if !report.Exists() && (!ok || text(top, "object") == "error" || text(top, "type") == "error") {
		report = top
	}
	if !report.Exists() {
		return nil
	}
	fields := report.Map()
	message := cmp.Or(report.Str, fields["message"].Str, fields["detail"].Str, top.Get("message").Str)
	kind := fields["code"].Str + fields["type"].Str + fields["status"].Str
	if ok && message == "" && kind == "" && fields["code"].Int() == 0 {
		return nil // some servers send an empty error with every reply
	}
	e := &StatusError{Status: status, Moderated: first(report, "metadata.flagged_input").Exists()}
	e.Message = plain.OneLine(cmp.Or(message, top.Raw) + " " + report.Get("metadata.raw").Str)
	// The rest of OpenRouter's metadata repeats the prompt, which must not be read as the error.
	e.Labels = report.Get("[code,type,status,param,details,innererror,metadata.error_type]|@ugly").Raw
	if ok {
		e.Status, e.sent = statusOf(fields["code"], fields["type"], fields["status"]), status
	}
	return e
}

// statusOf returns the status with which an error would have come before the reply began.
func statusOf(codes ...value) int {
	for _, code := range codes {
		if status := cmp.Or(statuses[code.Str], int(code.Int())); status >= 400 && status < 600 {
			return status
		}
	}
	return http.StatusBadRequest
}

var statuses = map[string]int{
	"authentication_error": 401, "permission_error": 403, "not_found_error": 404, "rate_limit_error": 429,
	"rate_limit_exceeded": 429, "api_error": 500, "server_error": 500, "timeout_error": 504, "overloaded_error": 529,
}

// WriteError refuses a request, in a body that clients of every format can
// read. The status is 400, which no client retries, unless err is a [StatusError].
func WriteError(w http.ResponseWriter, err error) {
	refusal, ok := errors.AsType[*StatusError](err)
	if !ok {
		refusal = &StatusError{Status: http.StatusBadRequest, Message: err.Error()}
	}
	kind := "invalid_request_error"
	if refusal.Status >= http.StatusInternalServerError {
		kind = "api_error"
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(refusal.Status)
	_, _ = w.Write(rawjson.Of(object{"type": "error", "error": object{"type": kind, "message": refusal.Message}}))
}
