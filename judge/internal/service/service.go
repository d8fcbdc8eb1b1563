// Package service is what the HTTP clients share: the address and its headers,
// retries, limits, errors that say what to do and never hold the key, and the
// rules for whether a reply is whole. A client adds only its wire format.
package service

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-retryablehttp"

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

// Service is one HTTP endpoint.
type Service struct {
	address Address
	client  *retryablehttp.Client
	// What is taken out of the model's replies, and out of the service's errors.
	inReplies, inErrors *redact.Secrets

	reached  atomic.Bool // it has been connected to, so a failure to connect may pass
	answered atomic.Bool // it has taken a call, so the key and the address are right
	windows  sync.Map    // the size of each Ollama model's context, by name
}

// New returns the service at an address, whose headers must not change afterwards.
func New(address Address) *Service {
	address.signIn()
	s := &Service{address: address}
	s.inReplies, s.inErrors = address.keys()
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
	return s
}

// Do sends a request with the address's query and headers, and with retries. A
// refusal is a [*StatusError]. It suits a vendor's SDK as its HTTP client.
func (s *Service) Do(req *http.Request) (*http.Response, error) {
	req.URL.RawQuery = s.address.Base.RawQuery
	maps.Copy(req.Header, s.address.Header)
	retryable, err := retryablehttp.FromRequest(req)
	if err != nil {
		return nil, err
	}
	return s.client.Do(retryable) // the body is in memory, and needs no closing after an error
}

// Post sends a value as JSON to a path below the base, and returns the reply's body.
func (s *Service) Post(ctx context.Context, path string, value any) ([]byte, error) {
	return s.send(ctx, s.Do, http.MethodPost, s.address.URL(path), value)
}

func (s *Service) send(ctx context.Context, do func(*http.Request) (*http.Response, error), method string, u *url.URL, value any) ([]byte, error) {
	var body bytes.Buffer
	if value != nil {
		if err := json.NewEncoder(&body).Encode(value); err != nil {
			return nil, err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, u.String(), &body)
	if err != nil {
		return nil, err
	}
	req.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json"}}
	maps.Copy(req.Header, s.address.Header)
	resp, err := do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	return io.ReadAll(io.LimitReader(resp.Body, maxBody))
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
	host := s.address.Base.Host
	switch {
	case ctx.Err() != nil:
		return false, ctx.Err()
	case err != nil && !s.reached.Load() && cannotConnect(err):
		return false, s.unreachable(err)
	case err != nil:
		return true, fmt.Errorf("%s: %w", host, err)
	case len(body) > maxBody:
		return false, fmt.Errorf("%s sent more than %s", host, textfile.Size(maxBody))
	case resp.StatusCode/100 == 2 && bytes.HasPrefix(bytes.TrimSpace(body), []byte("<")) && !s.answered.Load():
		return false, &judge.FatalError{Err: fmt.Errorf("%s sent a web page, not a model's reply (check the base URL)", host)}
	}
	retry, err := s.refusal(resp.StatusCode, resp.Header, body)
	if err == nil {
		s.answered.Store(true)
	}
	return retry, err
}

func (s *Service) unreachable(err error) error {
	return &judge.FatalError{Err: fmt.Errorf("cannot reach %s: %w; is the server running, and the base URL right?", s.address.Base.Host, err)}
}

func cannotConnect(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && op.Op == "dial" || errors.As(err, new(*tls.CertificateVerificationError)) || errors.As(err, new(tls.RecordHeaderError)) || errors.Is(err, http.ErrSchemeMismatch)
}

func backoff(_, _ time.Duration, attempt int, resp *http.Response) time.Duration {
	if resp != nil {
		if wait, ok := retryAfter(resp.Header); ok {
			return wait
		}
	}
	wait := firstWait << attempt
	return wait - rand.N(wait/4)
}

func retryAfter(header http.Header) (time.Duration, bool) {
	if ms, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil && ms >= 0 {
		return time.Duration(min(ms, 1e9) * float64(time.Millisecond)), true
	}
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, 1e6) * float64(time.Second)), true
	}
	date, err := http.ParseTime(value)
	return max(time.Until(date), 0), err == nil
}
