package onelogin

import (
	"cmp"
	"errors"
	"net/url"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/httpapi"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/driver"
)

const resourceID = "onelogin:mappings"

// Spec is `target.onelogin`. An account has one list, so it has no fields.
type Spec struct{}

// ParseID reads a resource ID without its "onelogin:".
func ParseID(id string) (Spec, error) {
	if !strings.EqualFold(strings.TrimSpace(id), "mappings") {
		return Spec{}, errors.New("an account has one list; write " + resourceID)
	}
	return Spec{}, nil
}

// Config is the provider's config for it.
type Config struct {
	URL          string `json:"oneloginUrl"`
	ClientID     string `json:"oneloginClientId" secret:"true"`
	ClientSecret string `json:"oneloginClientSecret" secret:"true"`
}

// WithEnv fills what is unset from the variables that the vendor's tools read.
func (c Config) WithEnv(getenv func(string) string) Config {
	const domain = ".onelogin.com"
	c.URL = cmp.Or(c.URL, getenv("ONELOGIN_API_URL"))
	if name := strings.ToLower(strings.TrimSpace(getenv("ONELOGIN_SUBDOMAIN"))); c.URL == "" && name != "" {
		c.URL = (&url.URL{Scheme: "https", Host: strings.TrimSuffix(name, domain) + domain}).String()
	}
	c.ClientID = strings.TrimSpace(cmp.Or(c.ClientID, getenv("ONELOGIN_CLIENT_ID")))
	c.ClientSecret = strings.TrimSpace(cmp.Or(c.ClientSecret, getenv("ONELOGIN_CLIENT_SECRET")))
	return c
}

// check returns the account's URL in canonical form, and what keeps it from being used.
func (c Config) check() (base string, err error) {
	base, err = httpapi.BaseURL(httpapi.Setting{Name: "oneloginUrl", Value: c.URL, Env: "ONELOGIN_API_URL"})
	return strings.TrimSuffix(base, "/api/2"), errors.Join(err, httpapi.Require(
		httpapi.Setting{Name: "oneloginClientId", Value: c.ClientID, Env: "ONELOGIN_CLIENT_ID"},
		httpapi.Setting{Name: "oneloginClientSecret", Value: c.ClientSecret, Env: "ONELOGIN_CLIENT_SECRET"}))
}

// Kind is `target.onelogin`.
var Kind = driver.NewKind("onelogin", func(s Spec, c Config, env driver.Env) (target.Target, []error) { return New(s, c, env.HTTP) }, ParseID)
