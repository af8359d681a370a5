package httpapi

import (
	"errors"
	"net/netip"
	"net/url"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/diag"
)

// Setting is one that a target cannot do without. No error repeats its value.
type Setting struct {
	Name, Value string
	Env         string // the variable that it falls back to
	// AllowHTTP is for the URL of an API whose requests do not carry its secret.
	AllowHTTP bool
}

// Require names each setting that is not set.
func Require(settings ...Setting) error {
	var faults []error
	for _, s := range settings {
		if strings.TrimSpace(s.Value) == "" {
			faults = append(faults, diag.New(diag.Invalid, "%s is not set; set it in the provider's config, or set %s", diag.Input(s.Name), s.Env))
		}
	}
	return errors.Join(faults...)
}

// BaseURL returns a server's URL in canonical form, with no slash at its end.
func BaseURL(s Setting) (string, error) {
	if err := Require(s); err != nil {
		return "", err
	}
	text := strings.TrimSpace(s.Value)
	// A word without a dot is more likely the name of an account than of a host.
	if host, _, _ := strings.Cut(text, "/"); strings.Contains(host, ".") && !strings.Contains(text, "://") {
		text = "https://" + text
	}
	u, err := ParseURL(text)
	switch {
	case err != nil:
		return "", diag.At(s.Name, "%w", err)
	case u.RawQuery != "":
		return "", diag.At(s.Name, "the URL holds a query; leave it out, and give credentials in their own settings")
	case u.Scheme == "http" && !s.AllowHTTP && !isLoopback(u):
		return "", diag.At(s.Name, "http:// would send the credentials in clear; use https://")
	}
	return Origin(u) + strings.TrimRight(u.EscapedPath(), "/"), nil
}

// isLoopback allows the near end of a tunnel that does the TLS itself.
func isLoopback(u *url.URL) bool {
	address, err := netip.ParseAddr(u.Hostname())
	return u.Hostname() == "localhost" || err == nil && address.IsLoopback()
}
