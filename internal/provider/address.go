package provider

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/skilltck/conformance/internal/base/lazy"
	"github.com/skilltck/conformance/internal/base/redact"
	"github.com/skilltck/conformance/internal/wire"
)

const (
	anthropicURL  = "https://api.anthropic.com"
	openAIURL     = "https://api.openai.com/v1"
	messagesPath  = "/v1/messages"
	chatPath      = "/chat/completions"
	responsesPath = "/responses"
)

// Anthropic returns a provider that speaks the Messages format. An empty base URL is Anthropic's.
func Anthropic(baseURL, key, headers string) (*HTTP, error) {
	// Anthropic's base URL has no /v1, while other vendors' have it.
	address, err := parseAddress(cmp.Or(baseURL, anthropicURL), key, headers, messagesPath, "/v1")
	if err != nil {
		return nil, err
	}
	address.Default("X-Api-Key", key)
	if address.Base.String() == anthropicURL && !address.HasCredential() {
		return nil, errors.New("the Anthropic API needs a key: set ANTHROPIC_API_KEY")
	}
	return newHTTP(address, map[wire.Format]string{wire.Messages: messagesPath}), nil
}

// OpenAI returns a provider that speaks Responses to OpenAI, whose base URL is the
// default, and Chat to any other server. A URL that ends in the path of either
// format names the only one that its server speaks.
func OpenAI(baseURL, key, headers string) (*HTTP, error) {
	address, err := parseAddress(cmp.Or(baseURL, openAIURL), key, headers, chatPath, responsesPath)
	if err != nil {
		return nil, err
	}
	if key != "" {
		address.Default("Authorization", "Bearer "+key)
	}
	// Azure takes its own keys in this field, and only Entra's tokens, which are JWTs, as a bearer.
	azure := address.Base.Query().Has("api-version") || strings.HasSuffix(address.Base.Hostname(), ".azure.com")
	if azure && !strings.HasPrefix(key, "eyJ") {
		address.Default("Api-Key", key)
	}
	own := address.Base.String() == openAIURL
	if own && !address.HasCredential() {
		return nil, errors.New("OpenAI needs a key: set OPENAI_API_KEY, or give the base URL of another server")
	}
	paths := map[wire.Format]string{wire.Chat: chatPath, wire.Responses: responsesPath}
	given, _ := url.Parse(strings.TrimSpace(baseURL)) // parseAddress has read it
	if only := wire.FormatOf(strings.TrimRight(given.Path, "/")); paths[only] != "" {
		paths = map[wire.Format]string{only: paths[only]}
	}
	p := newHTTP(address, paths)
	p.responses.Store(paths[wire.Chat] == "" || own && paths[wire.Responses] != "")
	// OpenAI's reasoning models reject the old name, and Ollama ignores the new one.
	p.completionTokens.Store(own)
	return p, nil
}

// newHTTP returns the provider at an address, whose headers must not change afterwards.
func newHTTP(a address, paths map[wire.Format]string) *HTTP {
	if user := a.Base.User; user != nil { // a transport does not sign in with these by itself
		password, _ := user.Password()
		a.Default("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	credentials := a.values(secretName().MatchString)
	// In an error, where no verdict is at stake, every header is hidden too.
	headers := a.values(func(name string) bool { return len(a.Header[name]) > 0 })
	return &HTTP{
		address: a, dialect: dialect{paths: paths},
		inReplies: redact.Keys(credentials...), inErrors: redact.Keys(slices.Concat(credentials, headers)...),
	}
}

// address is where a service is, and what each call to it carries.
type address struct {
	// Base is the base URL with its query.
	Base *url.URL
	// Header holds the credential and the user's own fields.
	Header http.Header
}

// parseAddress checks a base URL, a key, and headers that are written as
// "Name: value", one a line. The first of the suffixes that the URL's path has is
// cut off, since people paste the address of the call itself. The caller puts
// the key where its service expects it, with [address.Default].
func parseAddress(baseURL, key, headers string, suffixes ...string) (address, error) {
	base, err := url.Parse(strings.TrimSpace(baseURL))
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Host == "" {
		return address{}, errors.New("the base URL must start with http:// or https:// and name a host")
	}
	if strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return address{}, errors.New("the API key holds a blank or a character that no key has; copy it again")
	}
	path := strings.TrimRight(base.EscapedPath(), "/")
	if i := slices.IndexFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(path, suffix) }); i >= 0 {
		path = strings.TrimSuffix(path, suffixes[i])
	}
	a := address{Base: withPath(base, path)}
	a.Header, err = parseHeaders(headers)
	return a, err
}

// withPath returns a copy of u with another path, which is escaped already.
func withPath(u *url.URL, path string) *url.URL {
	changed := *u
	changed.Path, _ = url.PathUnescape(path) // it came from EscapedPath
	changed.RawPath, changed.Fragment = path, ""
	return &changed
}

var headerLine = lazy.Regexp("^([\\w!#$%&'*+.^`|~-]+)[ \\t]*:[ \\t]*([\\t -~]*)$")

// parseHeaders never repeats a line in its errors, because it may hold a key.
func parseHeaders(text string) (http.Header, error) {
	header := http.Header{}
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
	for i, line := range slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" }) {
		parts := headerLine().FindStringSubmatch(strings.TrimSpace(line))
		if parts == nil || parts[2] == "" {
			return nil, fmt.Errorf(`header %d is not written as "Name: value" in plain ASCII; `+
				"if it comes from a variable, see that it is set", i+1)
		}
		name := http.CanonicalHeaderKey(parts[1])
		if slices.Contains([]string{"Host", "Content-Length", "Transfer-Encoding", "Accept-Encoding", "Connection"}, name) {
			return nil, fmt.Errorf("the header %s belongs to the connection, and cannot be set", name)
		}
		header.Add(name, parts[2])
	}
	return header, nil
}

// Default sets a header field, unless the value is empty or the user has set it.
func (a address) Default(name, value string) {
	if value != "" && a.Header.Get(name) == "" {
		a.Header.Set(name, value)
	}
}

// HasCredential reports whether anything that a call carries looks like a key.
func (a address) HasCredential() bool { return len(a.values(secretName().MatchString)) > 0 }

// URL returns the address of a path below the base, with the base's query.
func (a address) URL(path string) *url.URL {
	u := withPath(a.Base, a.Base.EscapedPath()+path)
	u.User = nil
	return u
}

// secretName matches the names of the header fields and parameters that carry keys.
var secretName = lazy.Regexp(`(?i)auth|key|token|secret|cookie|password|credential|signature|^(sig|code)$`)

// values returns the URL's password, and the values of the chosen header fields
// and parameters. Of "Bearer TOKEN" it gives the token.
func (a address) values(chosen func(name string) bool) []string {
	var values []string
	if password, ok := a.Base.User.Password(); ok {
		values = append(values, password)
	}
	for _, fields := range []map[string][]string{a.Header, a.Base.Query()} {
		for name, list := range fields {
			if !chosen(name) {
				continue
			}
			for _, value := range list {
				value = value[strings.LastIndexByte(value, ' ')+1:]
				values = append(values, value, url.QueryEscape(value))
			}
		}
	}
	return values
}
