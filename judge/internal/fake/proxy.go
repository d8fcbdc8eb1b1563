package fake

import (
	"bufio"
	"cmp"
	"crypto/tls"
	"encoding/json"
	"io"
	"log"
	"net"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/skilltck/conformance/judge/world"
)

// Files below HOME.
const (
	authorityFile = ".local/share/ca.pem"
	nodeFile      = ".local/share/proxy.cjs"
)

// nodeScript is loaded into each Node.js, which by default heeds no proxy, and
// before 22.21 cannot be told to. It asks for a tunnel without an answer, so that
// the caller can have the socket at once.
const nodeScript = `const net = require("net"), tls = require("tls"), { Duplex } = require("stream");
const plain = net.connect, secure = tls.connect, [host, port] = "{address}".split(":");
const remote = (to) => to?.host && to.port && !to.socket && !/^(localhost$|127\.|0\.0\.0\.0$|::1?$)/.test(to.host);
function tunnel(to, ...rest) {
  const socket = plain({ host, port }, ...rest);
  socket.write("CONNECT " + to.host + ":" + to.port + " HTTP/1.0\r\n` + silent + `: 1\r\n\r\n");
  return socket;
}
net.connect = net.createConnection = (to, ...rest) => (remote(to) ? tunnel : plain)(to, ...rest);
tls.connect = (to, ...rest) => {
  if (!remote(to)) return secure(to, ...rest);
  const socket = tunnel(to);
  const stream = new Duplex({ read() {}, write: (data, _, done) => socket.write(data, () => done()) });
  socket.on("data", (data) => stream.push(data)).on("close", () => stream.push(null)).on("error", () => {});
  return secure({ ...to, socket: stream.on("close", () => socket.destroy()) }, ...rest);
};
`

const silent = "X-Silent"

// proxySettings adds to files, and returns the variables that name them and the proxy.
func (f *Fakes) proxySettings(files map[string]string, home string) (env []string, err error) {
	ca, err := authority()
	if err != nil {
		return nil, err
	}
	files[authorityFile] = ca.pem()
	files[nodeFile] = strings.Replace(nodeScript, "{address}", f.address, 1)
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"} {
		env = append(env, name+"=http://"+f.address)
	}
	for _, name := range []string{"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"} {
		env = append(env, name+"="+path.Join(home, authorityFile))
	}
	options := `--require "` + path.Join(home, nodeFile) + `" ` + f.World.Env["NODE_OPTIONS"]
	return append(env, "NO_PROXY=127.0.0.1,localhost", "no_proxy=127.0.0.1,localhost", "NODE_OPTIONS="+options), nil
}

// proxy answers what is sent to it as a proxy, and leaves the rest to local. Some
// agents ignore NO_PROXY, so their calls to the gateway come by way of the proxy too.
func (f *Fakes) proxy(local http.Handler) http.Handler {
	to := func(host string) http.Handler {
		f.mu.Lock()
		defer f.mu.Unlock()
		if host == "" || host == f.address {
			return local
		}
		return http.HandlerFunc(f.serveRequest)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodConnect {
			tunnel(w, r, to(r.URL.Host))
			return
		}
		to(r.URL.Host).ServeHTTP(w, r)
	})
}

// tunnel takes a connection over, and serves what is sent through it, with or without TLS.
func tunnel(w http.ResponseWriter, connect *http.Request, handler http.Handler) {
	raw, buffer, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	if connect.Header.Get(silent) == "" {
		_, _ = io.WriteString(raw, "HTTP/1.1 200 Connection established\r\n\r\n") // the read below fails too
	}
	var conn net.Conn = bufferedConn{raw, buffer.Reader}
	const handshake = 0x16
	scheme := "http"
	if first, _ := buffer.Peek(1); len(first) == 1 && first[0] == handshake {
		certify := func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return certificate(connect.URL.Hostname()) }
		scheme, conn = "https", tls.Server(conn, &tls.Config{GetCertificate: certify, MinVersion: tls.VersionTLS12})
	}
	server := &http.Server{ErrorLog: log.New(io.Discard, "", 0), ReadHeaderTimeout: time.Minute}
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.URL.Scheme, r.URL.Host = scheme, cmp.Or(r.Host, connect.Host)
		handler.ServeHTTP(w, r)
	})
	server.SetKeepAlivesEnabled(false)
	_ = server.Serve(&oneConn{conn: conn, address: raw.LocalAddr()}) // it returns at once, and the connection lives on
}

type bufferedConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c bufferedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }

// oneConn is a listener with one connection.
type oneConn struct {
	conn    net.Conn
	address net.Addr
}

func (l *oneConn) Accept() (net.Conn, error) {
	conn := l.conn
	if conn == nil {
		return nil, net.ErrClosed
	}
	l.conn = nil
	return conn, nil
}

func (l *oneConn) Close() error   { return nil }
func (l *oneConn) Addr() net.Addr { return l.address }

func (f *Fakes) serveRequest(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(io.LimitReader(r.Body, maxInput)) // a request that broke off was still made
	call := world.Call{Kind: world.HTTPCall, Asked: r.Method + " " + r.URL.String(), Input: string(body)}
	// Clients retry a 5xx, and take a 404 for the service's own word.
	call.Answer, call.Code, call.Unmatched = noAnswer(call.Asked), http.StatusMisdirectedRequest, true
	byModel := f.Cause(&call, nil)
	for i, fake := range f.World.HTTP {
		want, err := world.ParseRequest(fake.When)
		if !byModel || err != nil || !want.Matches(r.Method, r.URL) || !f.take(call.Kind, i, fake.Times) {
			continue
		}
		call.Answer, call.Code, call.Unmatched = fake.Body, cmp.Or(fake.Status, http.StatusOK), false
		if json.Valid([]byte(fake.Body)) {
			w.Header().Set("Content-Type", "application/json")
		}
		for name, value := range fake.Headers {
			w.Header().Set(name, value)
		}
		break
	}
	if byModel {
		f.note(call)
	}
	w.Header()["Date"] = nil // it would make each episode differ
	w.WriteHeader(call.Code)
	_, _ = io.WriteString(w, call.Answer) // the client may have gone
}
