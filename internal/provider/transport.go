package provider

import (
	"bytes"
	"cmp"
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

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/textfile"
	"github.com/skilltck/conformance/internal/wire"
	"github.com/skilltck/conformance/llm"
)

const (
	maxRetries = 7 // the waits then add up to about a minute, over which most limits are counted
	firstWait  = 500 * time.Millisecond
	maxWait    = time.Minute
	maxBody    = 8 << 20
)

// transport makes every call. Unlike a client it follows no redirect, which would carry the key elsewhere.
var transport = &http.Transport{
	Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true,
	MaxIdleConnsPerHost: 1024, IdleConnTimeout: 90 * time.Second,
}

// response is one whole answer of a service.
type response struct {
	status int
	header http.Header
	body   []byte
}

// send makes one request with the address's headers.
func (p *HTTP) send(ctx context.Context, method string, u *url.URL, body []byte) (response, error) {
	req, err := http.NewRequestWithContext(ctx, method, u.String(), bytes.NewReader(body))
	if err != nil {
		return response{}, err
	}
	req.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json"}}
	if p.paths[wire.Messages] != "" {
		req.Header.Set("Anthropic-Version", "2023-06-01")
	}
	maps.Copy(req.Header, p.address.Header)
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return response{}, err
	}
	defer resp.Body.Close()
	p.reached.Store(true)
	body, err = io.ReadAll(io.LimitReader(resp.Body, maxBody+1))
	return response{resp.StatusCode, resp.Header, body}, err
}

// post makes a call to a model, and again while it fails in a way that may pass.
func (p *HTTP) post(ctx context.Context, u *url.URL, body []byte) ([]byte, error) {
	var failure error // the last one; it is returned if the time runs out, since that went on waiting for the service
	for attempt := 0; ; attempt++ {
		resp, err := p.send(ctx, http.MethodPost, u, body)
		if ctx.Err() != nil {
			return nil, cmp.Or(failure, ctx.Err())
		}
		var retry bool
		if retry, failure = p.failure(resp, err); !retry || attempt == maxRetries {
			return resp.body, failure
		}
		wait, asked := askedWait(resp.header, failure)
		if !asked {
			wait = backoff(attempt)
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return nil, failure
		}
	}
}

// backoff doubles the wait each time. A random part keeps calls that failed together from returning together.
func backoff(attempt int) time.Duration {
	wait := firstWait << attempt
	return wait - rand.N(wait/4)
}

// failure returns what went wrong with one attempt, if anything, and whether another may succeed.
func (p *HTTP) failure(resp response, err error) (retry bool, _ error) {
	host := p.address.Base.Host
	switch {
	case err != nil && !p.reached.Load() && cannotConnect(err):
		return false, fatal("cannot reach %s: %w; is the server running, and the base URL right?", host, err)
	case err != nil:
		return true, fmt.Errorf("%s: %w", host, err)
	case len(resp.body) > maxBody:
		return false, fmt.Errorf("%s sent more than %s", host, textfile.Size(maxBody))
	case resp.status/100 == 2 && bytes.HasPrefix(bytes.TrimSpace(resp.body), []byte("<")) && !p.answered.Load():
		return false, fatal("%s sent a web page, not a model's reply (check the base URL)", host)
	}
	if refusal := wire.ReadError(resp.status, resp.body); refusal != nil {
		return p.explain(refusal, resp.header)
	}
	p.answered.Store(true)
	return false, nil
}

func fatal(format string, args ...any) error {
	return &llm.FatalError{Err: fmt.Errorf(format, args...)}
}

func cannotConnect(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	noTLS := errors.As(err, new(*tls.CertificateVerificationError)) || errors.As(err, new(tls.RecordHeaderError))
	return ok && op.Op == "dial" || noTLS
}

// retryDelay is how Gemini asks for a wait.
var retryDelay = lazy.Regexp(`"retryDelay":"([\d.]+)s"`)

// askedWait returns how long a service asks us to wait, in a header or in its refusal.
func askedWait(header http.Header, err error) (wait time.Duration, asked bool) {
	if ms, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil && ms >= 0 {
		return time.Duration(min(ms, 1e9) * float64(time.Millisecond)), true
	}
	value := header.Get("Retry-After")
	if refusal, ok := errors.AsType[*wire.StatusError](err); ok {
		if delay := retryDelay().FindStringSubmatch(refusal.Labels); delay != nil {
			value = cmp.Or(value, delay[1])
		}
	}
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, 1e6) * float64(time.Second)), true
	}
	date, err := http.ParseTime(value)
	return max(time.Until(date), 0), err == nil
}
