package provider

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"time"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/wire"
)

// What the services say, whatever status they say it with. Each comment names
// those whose words need the pattern.
var (
	// Anthropic, OpenAI, OpenRouter, LiteLLM, and Gemini, whose limits by the minute pass.
	noCredit = lazy.Regexp(`(?i)insufficient[ _](quota|credit|balance)|billing_(error|hard_limit|not_active)|` +
		`credit[ _]balance|spend(ing)?[ _](limit|cap)|usage_limit_exceeded|API usage limits|key limit exceeded|` +
		`budget[ _](has been )?exceeded|"quotaId":"\w*PerDay|models-per-day`)
	// Gemini and xAI answer 400.
	wrongKey = lazy.Regexp(`(?i)API_KEY_INVALID|invalid_api_key|API key (not valid|expired)|` +
		`valid API key|(incorrect|invalid) (x-)?API[ -]key`)
	// Gemini.
	wrongPlace   = lazy.Regexp(`(?i)location is not supported|not available in your country`)
	unknownModel = lazy.Regexp(`(?i)model_not_found|(invalid|unknown|not a valid) model|` +
		`model\b.{0,100}(not found|does not exist)`)
	// LM Studio answers 200, and Azure 400.
	wrongPath = lazy.Regexp(`(?i)unexpected endpoint|api[ -]version.{0,40}(not supported|invalid|required)`)
	// Ollama, vLLM, llama.cpp, OpenRouter, and OpenAI's models that call tools only through Responses.
	noTools = lazy.Regexp(`(?i)not support (tools|tool use|function calling)|enable-auto-tool-choice|` +
		`requires --jinja|that support tool use|tools.{0,120}/v1/responses`)
	// Ollama, llama.cpp and Groq parse the model's calls, and fail the request if they cannot.
	badCall = lazy.Regexp(`(?i)(pars(e|ing)|invalid) tool call|tool_use_failed`)
	tooLong = lazy.Regexp(`(?i)context[ _](length|size|window|limit)|prompt is too long|max_model_len`)
)

func says(e *wire.StatusError, pattern func() *regexp.Regexp) bool {
	return pattern().MatchString(e.Message) || pattern().MatchString(e.Labels)
}

// explain makes a refusal fit to show, with what to do about it, and reports whether
// the same call may succeed later.
func (p *HTTP) explain(e *wire.StatusError, header http.Header) (retry bool, err error) {
	e.Host, e.Message = p.address.Base.Host, plain.Cut(p.inErrors.Hide(e.Message), 400)
	wait, _ := askedWait(header, e)
	switch advice := p.lasting(e); {
	case advice != "":
		return false, fatal("%w (%s)", e, advice)
	case wait > maxWait:
		return false, fmt.Errorf("%w (it asks for a wait of %s, and the limit is %s)", e, wait.Round(time.Second), maxWait)
	case e.Status != http.StatusTooManyRequests && says(e, tooLong):
		return false, fmt.Errorf("%w (%s)", e, sendLess)
	}
	// Both vendors' lists of errors say that these pass with time.
	passing := slices.Contains([]int{408, 409, 429}, e.Status) || e.Status >= 500 && e.Status != http.StatusNotImplemented
	return passing && !says(e, badCall) && header.Get("X-Should-Retry") != "false", e
}

// lasting returns what to do about a refusal that every call would meet, and ""
// for one that concerns this call alone.
func (p *HTTP) lasting(e *wire.StatusError) (advice string) {
	switch {
	case says(e, badCall):
		return "" // the message quotes the model, and so may hold any words
	case e.Status == http.StatusUnauthorized && !p.address.HasCredential():
		return "no API key is set"
	case e.Status == http.StatusUnauthorized || says(e, wrongKey):
		return "check the API key"
	case e.Status == http.StatusPaymentRequired || says(e, noCredit):
		return "check the account's credit and spend limits"
	case says(e, noTools):
		return "an agent needs a model and a server that call tools through this API"
	case says(e, wrongPlace):
		return "the service is not offered where this machine is"
	case e.Status == http.StatusForbidden && (e.Moderated || p.answered.Load()):
		return "" // a filter or a firewall dislikes this one text
	case e.Status == http.StatusForbidden:
		return "check the API key"
	case e.Status/100 == 3 || e.Status == http.StatusMethodNotAllowed || says(e, wrongPath):
		return "check the base URL"
	case e.Status == http.StatusNotFound || e.Status == http.StatusBadRequest && says(e, unknownModel):
		return "check the model's name and the base URL"
	}
	return ""
}
