package fake

import (
	"bufio"
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"io"
	"log"
	"net"
	"net/http"
	"path"
	"sync"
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

// proxyVariables name the proxy at url, and its files below home.
func (f *Fakes) proxyVariables(home, url string) (env []string) {
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"} {
		env = append(env, name+"="+url)
	}
	for _, name := range []string{"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"} {
		env = append(env, name+"="+path.Join(home, authorityFile))
	}
	options := `--require "` + path.Join(home, nodeFile) + `" ` + f.World.Env["NODE_OPTIONS"]
	return append(env, "NO_PROXY=127.0.0.1,localhost", "no_proxy=127.0.0.1,localhost", "NODE_OPTIONS="+options)
}

// tunnel takes a connection over, and serves what is sent through it, with or without TLS.
func tunnel(w http.ResponseWriter, connect *http.Request, serve http.HandlerFunc) {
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
		serve(w, r)
	})
	server.SetKeepAlivesEnabled(false)
	_ = server.Serve(&oneConn{conn: conn}) // it returns at once, and the connection lives on
}

type bufferedConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c bufferedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }

// oneConn is a listener with one connection.
type oneConn struct {
	conn     net.Conn
	accepted bool
}

func (l *oneConn) Accept() (net.Conn, error) {
	if l.accepted {
		return nil, net.ErrClosed
	}
	l.accepted = true
	return l.conn, nil
}

func (l *oneConn) Close() error   { return nil }
func (l *oneConn) Addr() net.Addr { return l.conn.LocalAddr() }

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

// authority is made once for each process. Its key is never written down, and
// only boxes are told to trust it.
var authority = sync.OnceValues(func() (*tls.Certificate, error) {
	return issue(nil, &x509.Certificate{
		Subject: pkix.Name{CommonName: "skilltck"},
		IsCA:    true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	})
})

// certificate returns one for a host, signed by the authority.
func certificate(host string) (*tls.Certificate, error) {
	ca, err := authority()
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: host}, DNSNames: []string{host},
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	if ip := net.ParseIP(host); ip != nil {
		template.DNSNames, template.IPAddresses = nil, []net.IP{ip}
	}
	return issue(ca, template)
}

// issue makes a key and its certificate. Without a parent, it signs itself.
func issue(parent *tls.Certificate, template *x509.Certificate) (*tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	parent = cmp.Or(parent, &tls.Certificate{Leaf: template, PrivateKey: key})
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().AddDate(0, 1, 0)
	der, err := x509.CreateCertificate(rand.Reader, template, parent.Leaf, key.Public(), parent.PrivateKey)
	leaf, parseErr := x509.ParseCertificate(der)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}, cmp.Or(err, parseErr)
}
