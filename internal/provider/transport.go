package provider

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/llm"
)

const (
	maxRetries = 7 // the waits then add up to about a minute, over which most limits are counted
	firstWait  = 500 * time.Millisecond
	maxWait    = time.Minute
	maxBody    = 8 << 20
)

// newHTTP returns the provider at an address, whose headers must not change afterwards.
func newHTTP(address address, d dialect) *HTTP {
	address.signIn()
	p := &HTTP{address: address, dialect: d}
	p.inReplies, p.inErrors = address.keys()
	transport := &http.Transport{
		Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true,
		MaxIdleConnsPerHost: 1024, IdleConnTimeout: 90 * time.Second,
	}
	// A redirect would carry the key to wherever it points.
	noRedirect := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	p.client = &http.Client{Transport: transport, CheckRedirect: noRedirect}
	return p
}

type doer func(*http.Request) (*http.Response, error)

// withRetries is the doer for calls to a model. A refusal is a [*StatusError].
func (p *HTTP) withRetries(req *http.Request) (*http.Response, error) {
	retryable, err := retryablehttp.FromRequest(req)
	if err != nil {
		return nil, err
	}
	var refusal error
	client := &retryablehttp.Client{
		HTTPClient: p.client, RetryMax: maxRetries, Backoff: backoff, ErrorHandler: retryablehttp.PassthroughErrorHandler,
		CheckRetry: func(ctx context.Context, resp *http.Response, err error) (bool, error) {
			retry, err := p.shouldRetry(ctx, resp, err)
			if retry {
				refusal = err
			}
			return retry, err
		},
	}
	resp, err := client.Do(retryable) // the body is in memory, and needs no closing after an error
	if err != nil && req.Context().Err() != nil && refusal != nil {
		err = refusal // the time went on waiting for the service, and not for the model
	}
	return resp, err
}

// send makes a request with the address's headers, and returns the reply's body.
func (p *HTTP) send(ctx context.Context, do doer, method string, u *url.URL, body []byte) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, method, u.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json"}}
	maps.Copy(req.Header, p.dialect.header())
	maps.Copy(req.Header, p.address.Header)
	resp, err := do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	return io.ReadAll(io.LimitReader(resp.Body, maxBody))
}

// shouldRetry reads the whole reply, so that one that breaks off is retried too.
func (p *HTTP) shouldRetry(ctx context.Context, resp *http.Response, err error) (bool, error) {
	var body []byte
	if err == nil {
		p.reached.Store(true)
		body, err = io.ReadAll(io.LimitReader(resp.Body, maxBody+1))
		resp.Body.Close()
		resp.Body = io.NopCloser(bytes.NewReader(body))
	}
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		err = urlErr.Err
	}
	host := p.address.Base.Host
	switch {
	case ctx.Err() != nil:
		return false, ctx.Err()
	case err != nil && !p.reached.Load() && cannotConnect(err):
		return false, p.unreachable(err)
	case err != nil:
		return true, fmt.Errorf("%s: %w", host, err)
	case len(body) > maxBody:
		return false, fmt.Errorf("%s sent more than %s", host, textfile.Size(maxBody))
	case resp.StatusCode/100 == 2 && bytes.HasPrefix(bytes.TrimSpace(body), []byte("<")) && !p.answered.Load():
		return false, &llm.FatalError{Err: fmt.Errorf("%s sent a web page, not a model's reply (check the base URL)", host)}
	}
	retry, err := p.refusal(resp.StatusCode, resp.Header, body)
	if err == nil {
		p.answered.Store(true)
	}
	return retry, err
}

func (p *HTTP) unreachable(err error) error {
	return &llm.FatalError{Err: fmt.Errorf("cannot reach %s: %w; is the server running, and the base URL right?", p.address.Base.Host, err)}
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
