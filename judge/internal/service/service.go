// Package service is what the HTTP clients share: retries, a limit on replies,
// and errors that say what to do and never hold the key.
package service

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/plain"
	"github.com/skilltck/conformance/internal/base/redact"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/judge"
)

const (
	maxRetries = 5
	firstWait  = 500 * time.Millisecond
	maxWait    = time.Minute
	maxBody    = 8 << 20
)

// Service is one HTTP endpoint. Its Do suits both vendors' SDKs.
type Service struct {
	Keys *redact.Secrets // to take out of what the service says

	host    string
	key     string
	client  *retryablehttp.Client
	reached atomic.Bool // it has answered before, so a failure to connect may pass
}

// New checks the base URL. The key is only kept out of what the service says.
func New(baseURL, key string) (*Service, error) {
	u, err := url.Parse(baseURL)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return nil, errors.New("the base URL must start with http:// or https:// and name a host")
	}
	if strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, errors.New("the API key holds a blank or a character that no key has; copy it again")
	}
	password, _ := u.User.Password()
	s := &Service{host: u.Host, key: key, Keys: redact.Keys(key, password)}
	transport := &http.Transport{
		Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true,
		MaxIdleConnsPerHost: 1024, IdleConnTimeout: 90 * time.Second,
	}
	s.client = &retryablehttp.Client{
		// A redirect would carry the key to wherever it points.
		HTTPClient:   &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
		RetryMax:     maxRetries,
		CheckRetry:   s.shouldRetry,
		Backoff:      backoff,
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}
	return s, nil
}

// Do sends a request, with retries. Any status but 2xx is a [*StatusError].
func (s *Service) Do(req *http.Request) (*http.Response, error) {
	retryable, err := retryablehttp.FromRequest(req)
	if err != nil {
		return nil, err
	}
	return s.client.Do(retryable) // the body is in memory, and needs no closing after an error
}

// shouldRetry reads the whole reply, so that one that breaks off is retried too.
func (s *Service) shouldRetry(ctx context.Context, resp *http.Response, err error) (bool, error) {
	var body []byte
	if err == nil {
		s.reached.Store(true)
		body, err = io.ReadAll(io.LimitReader(resp.Body, maxBody+1))
		resp.Body.Close()
		resp.Body = io.NopCloser(bytes.NewReader(body))
	}
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		err = urlErr.Err
	}
	switch {
	case ctx.Err() != nil:
		return false, ctx.Err()
	case err != nil && !s.reached.Load() && cannotConnect(err):
		return false, &judge.FatalError{Err: fmt.Errorf("cannot reach %s: %w; is the server running, and the base URL right?", s.host, err)}
	case err != nil:
		return true, fmt.Errorf("%s: %w", s.host, err)
	case len(body) > maxBody:
		return false, fmt.Errorf("%s sent more than %s", s.host, textfile.Size(maxBody))
	case resp.StatusCode/100 == 2:
		return false, nil
	}
	return s.refusal(resp, body)
}

func cannotConnect(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && op.Op == "dial" || errors.As(err, new(*tls.CertificateVerificationError)) || errors.As(err, new(tls.RecordHeaderError)) || errors.Is(err, http.ErrSchemeMismatch)
}

// StatusError is a service's refusal.
type StatusError struct {
	Code    int
	Message string
	host    string
}

func (e *StatusError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%s answered %s: %s", e.host, strings.TrimSpace(strconv.Itoa(e.Code)+" "+http.StatusText(e.Code)), e.Message), ": ")
}

var (
	noCredit     = lazy.Regexp(`insufficient_quota|billing_error|credit balance`)
	unknownModel = lazy.Regexp(`(?i)model_not_found|(invalid|unknown|not a valid) model|model\b.{0,100}(not found|does not exist)`)
)

// refusal follows both vendors' lists of errors: 408, 409, 429 and 5xx pass
// with time, except that an empty account is also a 429.
func (s *Service) refusal(resp *http.Response, body []byte) (retry bool, err error) {
	code := resp.StatusCode
	err = &StatusError{code, plain.Cut(s.Keys.Hide(messageOf(body)), 300), s.host}
	fatal := func(advice string) (bool, error) {
		return false, &judge.FatalError{Err: fmt.Errorf("%w (%s)", err, advice)}
	}
	switch {
	case code == http.StatusUnauthorized && s.key == "":
		return fatal("no API key is set")
	case code == http.StatusUnauthorized || code == http.StatusForbidden:
		return fatal("check the API key")
	case code == http.StatusPaymentRequired || noCredit().Match(body):
		return fatal("check the account's credit")
	case code/100 == 3 || code == http.StatusMethodNotAllowed:
		return fatal("check the base URL")
	case code == http.StatusNotFound || code == http.StatusBadRequest && unknownModel().Match(body):
		return fatal("check the model's name and the base URL")
	}
	if wait, ok := retryAfter(resp); ok && wait > maxWait {
		return false, fmt.Errorf("%w (it asks for a wait of %s, and the limit is %s)", err, wait.Round(time.Second), maxWait)
	}
	passing := code == http.StatusRequestTimeout || code == http.StatusConflict || code == http.StatusTooManyRequests ||
		code >= 500 && code != http.StatusNotImplemented
	return passing && resp.Header.Get("X-Should-Retry") != "false", err
}

// messageOf finds the message in the error shapes that servers use.
func messageOf(body []byte) string {
	var nested struct{ Error struct{ Message string } }
	var flat struct{ Error, Message, Detail string }
	// A field of another shape stays empty, which is all that matters here.
	_, _ = json.Unmarshal(body, &nested), json.Unmarshal(body, &flat)
	return strings.Join(strings.Fields(cmp.Or(nested.Error.Message, flat.Error, flat.Message, flat.Detail, string(body))), " ")
}

func backoff(_, _ time.Duration, attempt int, resp *http.Response) time.Duration {
	if wait, ok := retryAfter(resp); ok {
		return wait
	}
	wait := firstWait << attempt
	return wait - rand.N(wait/4)
}

func retryAfter(resp *http.Response) (time.Duration, bool) {
	if resp == nil {
		return 0, false
	}
	if ms, err := strconv.ParseFloat(resp.Header.Get("Retry-After-Ms"), 64); err == nil && ms >= 0 {
		return time.Duration(min(ms, 1e9) * float64(time.Millisecond)), true
	}
	value := resp.Header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, 1e6) * float64(time.Second)), true
	}
	date, err := http.ParseTime(value)
	return max(time.Until(date), 0), err == nil
}

// Rejects reports whether err is a refusal of the request that names one of
// these parameters.
func Rejects(err error, parameters ...string) bool {
	status, ok := errors.AsType[*StatusError](err)
	if !ok || status.Code != http.StatusBadRequest && status.Code != http.StatusUnprocessableEntity && status.Code != http.StatusNotImplemented {
		return false
	}
	return slices.ContainsFunc(parameters, func(name string) bool { return strings.Contains(strings.ToLower(status.Message), name) })
}
