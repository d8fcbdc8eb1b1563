package world

import (
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
)

// Request is a pattern for HTTP requests, in a fake's When or a "requests" item.
type Request struct {
	method             string // "" for any
	scheme, host, path string
	query              url.Values
}

var requestLine = lazy.Regexp(`^(?:([A-Za-z]+|\*) +)?((?i:https?))://([\w.*-]+(?::\d+)?)(/[^?#\s]*)?(?:\?([^#\s]*))?$`)

// ParseRequest reads a pattern such as "GET https://api.shop.test/orders/*". A * is
// any text. Without a method, all match. A request must have the parameters that
// the pattern's query names, in any order, and may have more.
func ParseRequest(pattern string) (Request, error) {
	parts := requestLine().FindStringSubmatch(strings.TrimSpace(pattern))
	if parts == nil {
		return Request{}, errors.New("it is not a method and a URL that starts with http:// or https://")
	}
	r := Request{method: strings.ToUpper(strings.Trim(parts[1], "*")), scheme: strings.ToLower(parts[2])}
	r.host = hostOf(r.scheme, parts[3])
	if name, _, _ := strings.Cut(r.host, ":"); name == "localhost" || name == "127.0.0.1" {
		return Request{}, errors.New("requests to " + name + " stay among the agent's own programs, and are not seen")
	}
	path, pathErr := url.PathUnescape(parts[4])
	query, queryErr := url.ParseQuery(parts[5])
	r.path, r.query = path, query
	return r, errors.Join(pathErr, queryErr)
}

// Matches reports whether a request fits the pattern.
func (r Request) Matches(method string, u *url.URL) bool {
	if r.method != "" && r.method != method || r.scheme != u.Scheme || !glob(r.host, hostOf(u.Scheme, u.Host)) {
		return false
	}
	bare := strings.TrimSuffix(u.Path, "/")
	if !glob(r.path, u.Path) && !glob(strings.TrimSuffix(r.path, "/"), bare) {
		return false
	}
	given := u.Query()
	for name, patterns := range r.query {
		for _, pattern := range patterns {
			if !slices.ContainsFunc(given[name], func(value string) bool { return glob(pattern, value) }) {
				return false
			}
		}
	}
	return true
}

// hostOf drops the case of a host's name, and its scheme's own port.
func hostOf(scheme, host string) string {
	port := ":80"
	if scheme == "https" {
		port = ":443"
	}
	return strings.TrimSuffix(strings.ToLower(host), port)
}

func glob(pattern, text string) bool {
	expression := "(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + "$"
	matched, _ := regexp.MatchString(expression, text) // a pattern that is not UTF-8 matches nothing
	return matched
}
