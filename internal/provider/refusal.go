package provider

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
)

// StatusError is a service's refusal.
type StatusError struct {
	// Code is the HTTP status, or for an error in a 200, the status that it stands for.
	Code int
	// Message is the service's explanation, on one line and with no key in it.
	Message string

	host      string
	sent      int           // the status that came
	labels    string        // the error's codes and details, which are for programs
	wait      time.Duration // how long the body asks us to wait
	moderated bool          // OpenRouter says that a filter refused the text
}

func (e *StatusError) Error() string {
	status := strings.TrimSpace(strconv.Itoa(e.sent) + " " + http.StatusText(e.sent))
	if e.sent != e.Code {
		status += " with an error"
	}
	return strings.TrimSuffix(fmt.Sprintf("%s answered %s: %s", e.host, status, e.Message), ": ")
}

// Unwrap gives the refusal in the form that the gateway can pass on.
func (e *StatusError) Unwrap() error { return &wire.StatusError{Status: e.Code, Message: e.Message} }

func (e *StatusError) says(pattern func() *regexp.Regexp) bool {
	return pattern().MatchString(e.Message) || pattern().MatchString(e.labels)
}

// What the services say, whatever status they say it with. Each comment names
// those whose words need the pattern.
var (
	// Anthropic, OpenAI, OpenRouter, LiteLLM, and Gemini, whose limits by the minute pass.
	noCredit = lazy.Regexp(`(?i)insufficient[ _](quota|credit|balance)|billing_(error|hard_limit|not_active)|credit[ _]balance|` +
		`spend(ing)?[ _](limit|cap)|usage_limit_exceeded|API usage limits|key limit exceeded|budget[ _](has been )?exceeded|` +
		`"quotaId":"\w*PerDay|models-per-day`)
	// Gemini and xAI answer 400.
	wrongKey = lazy.Regexp(`(?i)API_KEY_INVALID|invalid_api_key|API key (not valid|expired)|valid API key|(incorrect|invalid) (x-)?API[ -]key`)
	// Gemini.
	wrongPlace   = lazy.Regexp(`(?i)location is not supported|not available in your country`)
	unknownModel = lazy.Regexp(`(?i)model_not_found|(invalid|unknown|not a valid) model|model\b.{0,100}(not found|does not exist)`)
	// LM Studio answers 200, and Azure 400.
	wrongPath = lazy.Regexp(`(?i)unexpected endpoint|api[ -]version.{0,40}(not supported|invalid|required)`)
	// Ollama, vLLM, llama.cpp, OpenRouter, and OpenAI's models that call tools only through Responses.
	noTools = lazy.Regexp(`(?i)not support (tools|tool use|function calling)|enable-auto-tool-choice|requires --jinja|that support tool use|tools.{0,120}/v1/responses`)
	// Ollama, llama.cpp and Groq parse the model's calls, and fail the request if they cannot.
	badCall = lazy.Regexp(`(?i)(pars(e|ing)|invalid) tool call|tool_use_failed`)
	tooLong = lazy.Regexp(`(?i)context[ _](length|size|window|limit)|prompt is too long|max_model_len`)
)

// refusal reads a reply. It returns nil for one that holds no error, and
// otherwise whether the same call may succeed later.
func (p *HTTP) refusal(status int, header http.Header, body []byte) (retry bool, err error) {
	e := readError(status, body)
	if e == nil {
		return false, nil
	}
	e.host, e.Message = p.address.Base.Host, plain.Cut(p.inErrors.Hide(e.Message), 400)
	if advice := p.lasting(e); advice != "" {
		return false, &llm.FatalError{Err: fmt.Errorf("%w (%s)", e, advice)}
	}
	wait, ok := retryAfter(header)
	if !ok && e.wait > 0 {
		wait = e.wait
		header.Set("Retry-After-Ms", strconv.FormatInt(wait.Milliseconds(), 10)) // where the backoff looks
	}
	// Both vendors' lists of errors say that 408, 409, 429 and 5xx pass with time.
	passing := e.Code == http.StatusRequestTimeout || e.Code == http.StatusConflict || e.Code == http.StatusTooManyRequests ||
		e.Code >= 500 && e.Code != http.StatusNotImplemented
	switch {
	case wait > maxWait:
		return false, fmt.Errorf("%w (it asks for a wait of %s, and the limit is %s)", e, wait.Round(time.Second), maxWait)
	case e.Code != http.StatusTooManyRequests && e.says(tooLong):
		return false, fmt.Errorf("%w (give the model a larger context, or send it less)", e)
	}
	return passing && !e.says(badCall) && header.Get("X-Should-Retry") != "false", e
}

// lasting returns what to do about a refusal that every call would meet, and ""
// for one that concerns this call alone.
func (p *HTTP) lasting(e *StatusError) (advice string) {
	switch {
	case e.says(badCall):
		return "" // the message quotes the model, and so may hold any words
	case e.Code == http.StatusUnauthorized && !p.address.HasCredential():
		return "no API key is set"
	case e.Code == http.StatusUnauthorized || e.says(wrongKey):
		return "check the API key"
	case e.Code == http.StatusPaymentRequired || e.says(noCredit):
		return "check the account's credit and spend limits"
	case e.says(noTools):
		return "an agent needs a model and a server that call tools through this API"
	case e.says(wrongPlace):
		return "the service is not offered where this machine is"
	case e.Code == http.StatusForbidden && (e.moderated || p.answered.Load()):
		return "" // a filter or a firewall dislikes this one text
	case e.Code == http.StatusForbidden:
		return "check the API key"
	case e.Code/100 == 3 || e.Code == http.StatusMethodNotAllowed || e.says(wrongPath):
		return "check the base URL"
	case e.Code == http.StatusNotFound || e.Code == http.StatusBadRequest && e.says(unknownModel):
		return "check the model's name and the base URL"
	}
	return ""
}

// readError finds the error in the shapes that servers use. Those that have sent
// their status before the model fails put it in a 200.
func readError(status int, body []byte) *StatusError {
	ok := status/100 == 2
	if ok && !bytes.Contains(body, []byte(`"error"`)) {
		return nil
	}
	top := outermost(body)
	inner := firstOf(top["error"], object(first(top["choices"]))["error"], object(top["response"])["error"])
	if inner == nil && (!ok || top["object"] == "error" || top["type"] == "error") {
		inner = top
	}
	fields := object(inner)
	metadata := object(fields["metadata"])
	message := cmp.Or(text(inner), text(fields["message"]), text(fields["detail"]), text(top["message"]))
	kind := strings.TrimSpace(text(fields["code"]) + " " + text(fields["type"]) + " " + text(fields["status"]))
	code, _ := fields["code"].(float64)
	if ok && message == "" && kind == "" && code < 400 {
		return nil
	}
	// OpenRouter's metadata also repeats the prompt, which must not be read as the error.
	labels, _ := json.Marshal([]any{kind, fields["param"], fields["details"], fields["innererror"], metadata["error_type"]})
	message = cmp.Or(message, string(body)) + " " + text(metadata["raw"])
	e := &StatusError{Code: status, sent: status, Message: strings.Join(strings.Fields(message), " "), labels: string(labels)}
	e.moderated = metadata["flagged_input"] != nil
	if delay := retryDelay().FindSubmatch(labels); delay != nil {
		e.wait, _ = time.ParseDuration(string(delay[1])) // what it cannot read is no wait
	}
	if ok {
		e.Code = statusOf(int(code), kind)
	}
	return e
}

// retryDelay is how Gemini asks for a wait.
var retryDelay = lazy.Regexp(`"retryDelay":"([\d.]+s)"`)

// statusOf returns the status with which an error would have come before the reply began.
func statusOf(code int, kind string) int {
	if code >= 400 && code < 600 {
		return code
	}
	for _, word := range strings.Fields(kind) {
		if number, err := strconv.Atoi(word); err == nil && number >= 400 && number < 600 {
			return number
		}
		if status, ok := statuses[word]; ok {
			return status
		}
	}
	return http.StatusBadRequest
}

var statuses = map[string]int{
	"authentication_error": 401, "permission_error": 403, "not_found_error": 404, "rate_limit_error": 429,
	"rate_limit_exceeded": 429, "api_error": 500, "server_error": 500, "timeout_error": 504, "overloaded_error": 529,
}

// outermost returns the JSON object of a body. Gemini wraps it in a list, and of
// a stream it is the last event that speaks of an error.
func outermost(body []byte) map[string]any {
	var value any
	if json.Unmarshal(body, &value) == nil {
		return object(firstOf(first(value), value))
	}
	for _, line := range slices.Backward(bytes.Split(body, []byte("\n"))) {
		data, isEvent := bytes.CutPrefix(line, []byte("data:"))
		if isEvent && bytes.Contains(data, []byte(`"error"`)) && json.Unmarshal(data, &value) == nil {
			break
		}
	}
	return object(value)
}

// These read a JSON value of unknown shape, and give nothing if it has another.

func object(value any) map[string]any {
	fields, _ := value.(map[string]any)
	return fields
}

func text(value any) string {
	s, _ := value.(string)
	return s
}

func first(value any) any {
	list, _ := value.([]any)
	return firstOf(list...)
}

func firstOf(values ...any) any {
	for _, value := range values {
		if value != nil {
			return value
		}
	}
	return nil
}

// rejects reports whether err is a refusal of the request that holds one of
// these words, which are in lower case.
func rejects(err error, words ...string) bool {
	e, ok := errors.AsType[*StatusError](err)
	if !ok || e.Code != http.StatusBadRequest && e.Code != http.StatusUnprocessableEntity && e.Code != http.StatusNotImplemented {
		return false
	}
	said := strings.ToLower(e.Message + " " + e.labels)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(said, word) })
}

// rejectsLimit reports whether err may say that the limit on the reply is more
// than the model writes, or than is left of its context.
func rejectsLimit(err error) bool {
	return rejects(err, "max_tokens", "max_completion_tokens", "max_output_tokens",
		"max_new_tokens", "maximum context length", "output tokens")
}
