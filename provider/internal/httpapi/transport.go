package httpapi

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/diag"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// transport makes single exchanges, with the trust that their host is given.
type transport struct {
	verifying, trusting *http.Transport
	insecure            []string
	userAgent           string
	timeout             time.Duration
}

func newTransport(o Options) (*transport, error) {
	t := &transport{
		verifying: withTLS(&tls.Config{MinVersion: tls.VersionTLS12}),
		trusting:  withTLS(&tls.Config{MinVersion: tls.VersionTLS12, InsecureSkipVerify: true}), //nolint:gosec // only for insecureHosts
		insecure:  o.InsecureHosts,
		userAgent: cmp.Or(o.UserAgent, "pulumi-ordered"),
		timeout:   cmp.Or(o.Timeout, 2*time.Minute),
	}
	if o.CABundle != "" {
		roots, err := x509.SystemCertPool()
		if err != nil {
			return nil, diag.At("caBundle", "reading the system's roots: %w", err)
		}
		if !roots.AppendCertsFromPEM([]byte(strings.TrimPrefix(o.CABundle, "\ufeff"))) {
			return nil, diag.At("caBundle", "no certificate found; give the PEM text itself, not a path")
		}
		t.verifying.TLSClientConfig.RootCAs = roots
	}
	for _, host := range o.InsecureHosts {
		if strings.Contains(host, "/") {
			return nil, diag.At("insecureHosts", `give hosts such as "fw.example.com" or "10.0.0.1:8443", not URLs`)
		}
	}
	return t, nil
}

// skipsVerifying reports whether insecureHosts has the host of u, with or without its port.
func (t *transport) skipsVerifying(u *url.URL) bool {
	name, port := u.Hostname(), cmp.Or(u.Port(), "443")
	return slices.ContainsFunc(t.insecure, func(listed string) bool {
		listed = strings.TrimSpace(listed)
		return strings.EqualFold(strings.Trim(listed, "[]"), name) || strings.EqualFold(listed, net.JoinHostPort(name, port))
	})
}

func withTLS(config *tls.Config) *http.Transport {
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		TLSClientConfig:     config,
		TLSHandshakeTimeout: 15 * time.Second,
		IdleConnTimeout:     30 * time.Second,
	}
}

// exchange returns the reply twice: for net/http, without its body, and whole.
func (t *transport) exchange(req *http.Request) (*http.Response, *Response, error) {
	ctx, cancel := context.WithTimeoutCause(req.Context(), t.timeout, fmt.Errorf("no reply within %s", t.timeout))
	defer cancel()
	req = req.Clone(ctx)
	req.Header.Set("User-Agent", cmp.Or(req.Header.Get("User-Agent"), t.userAgent))
	req.Host = cmp.Or(req.Header.Get("Host"), req.Host) // net/http sends only this field
	via := t.verifying
	if t.skipsVerifying(req.URL) {
		via = t.trusting
	}
	resp, err := via.RoundTrip(req)
	if err != nil {
		return nil, nil, err
	}
	defer resp.Body.Close()
	tooLarge := fmt.Errorf("the reply is %w", value.ErrTooLarge)
	if resp.ContentLength > value.MaxBytes {
		return nil, nil, tooLarge
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, value.MaxBytes+1))
	if err != nil {
		return nil, nil, fmt.Errorf("reading the reply: %w", err)
	}
	if len(body) > value.MaxBytes {
		return nil, nil, tooLarge
	}
	maps.Copy(resp.Header, resp.Trailer)
	bare := *resp
	bare.Body = http.NoBody
	return &bare, &Response{Status: resp.StatusCode, Header: resp.Header, Body: body, URL: req.URL}, nil
}

func untrusted(err error) bool {
	_, ok := errors.AsType[*tls.CertificateVerificationError](err)
	return ok
}
