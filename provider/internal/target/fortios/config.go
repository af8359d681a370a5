package fortios

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/diag"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/httpapi"
)

// Config is the provider's config for it.
type Config struct {
	URL   string `json:"fortiosUrl"`
	Token string `json:"fortiosToken" secret:"true"`

	// These come from the environment alone, and hold for no other target.
	caFile   string
	insecure bool
}

// WithEnv fills what is unset from the variables that the vendor's tools read.
func (c Config) WithEnv(getenv func(string) string) Config {
	setting := func(name string) string { return strings.TrimSpace(getenv(name)) }
	host := setting("FORTIOS_ACCESS_HOSTNAME")
	if host != "" && !strings.Contains(host, "://") {
		host = "https://" + host
	}
	return Config{
		URL: cmp.Or(c.URL, host), Token: cmp.Or(strings.TrimSpace(c.Token), setting("FORTIOS_ACCESS_TOKEN")),
		caFile: setting("FORTIOS_CA_CABUNDLE"), insecure: setting("FORTIOS_INSECURE") == "true",
	}
}

// endpoint returns the device's URL, if it has one, and what keeps it from being called.
func (c Config) endpoint() (string, error) {
	base, err := httpapi.BaseURL(httpapi.Setting{Name: "fortiosUrl", Value: c.URL, Env: "FORTIOS_ACCESS_HOSTNAME"})
	base, _, _ = strings.Cut(base, "/api/v2")
	if strings.ContainsFunc(c.Token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		err = errors.Join(err, diag.At("fortiosToken", "it holds a blank or a character that no token has; give the token alone"))
	}
	return base, errors.Join(err, httpapi.Require(httpapi.Setting{Name: "fortiosToken", Value: c.Token, Env: "FORTIOS_ACCESS_TOKEN"}))
}

// trusting returns a client that trusts what the vendor's variables say. They are
// fallbacks, and do not count if the provider's config says whom to trust.
func (c Config) trusting(shared *httpapi.Client, endpoint string) (*httpapi.Client, error) {
	if c.caFile == "" && !c.insecure {
		return shared, nil
	}
	options := shared.Options()
	if options.CABundle != "" || len(options.InsecureHosts) > 0 {
		return shared, nil
	}
	if u, err := url.Parse(endpoint); err == nil && c.insecure {
		options.InsecureHosts = []string{u.Host}
		return httpapi.New(options)
	}
	bundle, err := os.ReadFile(c.caFile)
	if err != nil {
		return nil, fmt.Errorf("FORTIOS_CA_CABUNDLE: %w", err)
	}
	options.CABundle = string(bundle)
	client, err := httpapi.New(options)
	if err != nil {
		return nil, fmt.Errorf("FORTIOS_CA_CABUNDLE: %s holds no certificate in PEM form", c.caFile)
	}
	return client, nil
}
