package fake

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"sync"
	"time"
)

type signer struct {
	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
}

// authority is made once for each process. Its key is never written down, and
// only boxes are told to trust it.
var authority = sync.OnceValues(func() (signer, error) {
	return issue(nil, &x509.Certificate{
		Subject: pkix.Name{CommonName: "skilltck"},
		IsCA:    true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	})
})

func (s signer) pem() string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.certificate.Raw}))
}

// certificate returns one for a host, signed by the authority.
func certificate(host string) (*tls.Certificate, error) {
	ca, err := authority()
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject:  pkix.Name{CommonName: host},
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	if ip := net.ParseIP(host); ip != nil {
		template.IPAddresses = []net.IP{ip}
	} else {
		template.DNSNames = []string{host}
	}
	leaf, err := issue(&ca, template)
	if err != nil {
		return nil, err
	}
	return &tls.Certificate{Certificate: [][]byte{leaf.certificate.Raw}, PrivateKey: leaf.key}, nil
}

// issue makes a key and its certificate. Without a parent, it signs itself.
func issue(parent *signer, template *x509.Certificate) (signer, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return signer{}, err
	}
	if parent == nil {
		parent = &signer{template, key}
	}
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().AddDate(0, 1, 0)
	der, err := x509.CreateCertificate(rand.Reader, template, parent.certificate, key.Public(), parent.key)
	if err != nil {
		return signer{}, err
	}
	made, err := x509.ParseCertificate(der)
	return signer{made, key}, err
}
