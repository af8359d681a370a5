package twingate

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/diag"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/httpapi"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/driver"
)

// kind is a kind of object, as GraphQL and resource IDs name it.
type kind string

const (
	resource       kind = "resource"
	group          kind = "group"
	serviceAccount kind = "serviceAccount"
	policy         kind = "securityPolicy" // which an edge may name, but never ends at
)

// kinds are the sides that a target may have.
var kinds = []kind{resource, group, serviceAccount}

// field is the field of a value that holds an id of this kind.
func (k kind) field() string { return string(k) + "Id" }

// input is the field of the spec that lists ids of this kind.
func (k kind) input() diag.Input { return diag.Input(k.field() + "s") }

// words is the kind in a message.
func (k kind) words() string { return strings.NewReplacer("A", " a", "P", " p").Replace(string(k)) }

// plural is the query that searches objects of this kind.
func (k kind) plural() string {
	if k == policy {
		return "securityPolicies"
	}
	return string(k) + "s"
}

// Spec is `target.twingate`. It has exactly one list, which may be empty.
type Spec struct {
	ResourceIDs       []string `json:"resourceIds" locates:"true"`
	GroupIDs          []string `json:"groupIds" locates:"true"`
	ServiceAccountIDs []string `json:"serviceAccountIds" locates:"true"`
}

func (s *Spec) ids(k kind) *[]string {
	return map[kind]*[]string{resource: &s.ResourceIDs, group: &s.GroupIDs, serviceAccount: &s.ServiceAccountIDs}[k]
}

// side returns the kind of the listed ids, and those sorted and without repeats.
// The kind is "" unless there is exactly one list.
func (s Spec) side() (side kind, ids []string, faults []error) {
	set := slices.DeleteFunc(slices.Clone(kinds), func(k kind) bool { return *s.ids(k) == nil })
	if len(set) != 1 {
		return "", nil, []error{diag.At("resourceIds", "give exactly one of [[resourceIds]], [[groupIds]] and [[serviceAccountIds]], for the side that this resource controls")}
	}
	for i, id := range *s.ids(set[0]) {
		id = strings.TrimSpace(id)
		if id == "" {
			faults = append(faults, diag.At(fmt.Sprintf("%s[%d]", set[0].input(), i), "the id is empty; give one or remove it"))
		} else {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return set[0], slices.Compact(ids), faults
}

// escaper keeps an id apart from the separators of resource IDs and edge ids.
var escaper = strings.NewReplacer("%", "%25", ",", "%2C", ":", "%3A")

func resourceID(side kind, ids []string) string {
	escaped := make([]string, len(ids))
	for i, id := range ids {
		escaped[i] = escaper.Replace(id)
	}
	return "twingate:" + string(side) + "/" + strings.Join(escaped, ",")
}

// ParseID reads a resource ID without its "twingate:".
func ParseID(text string) (Spec, error) {
	var s Spec
	side, escaped, _ := strings.Cut(text, "/")
	at := slices.IndexFunc(kinds, func(k kind) bool { return strings.EqualFold(string(k), side) })
	id, err := url.PathUnescape(escaped)
	id = strings.TrimSpace(id)
	switch {
	case err != nil:
		return s, err
	case at < 0 || id == "":
		return s, errors.New("write twingate:resource/<id>, twingate:group/<id> or twingate:serviceAccount/<id>")
	case strings.Contains(escaped, ","):
		return s, errors.New("import takes one id; import that, then add the others to the target")
	}
	*s.ids(kinds[at]) = []string{id}
	return s, nil
}

// Config is the provider's config for it.
type Config struct {
	URL   string `json:"twingateUrl"`
	Token string `json:"twingateToken" secret:"true"`

	domain string // from TWINGATE_URL, if the URL was made from it
}

const vendorDomain = "twingate.com"

// WithEnv fills what is unset from the variables that the vendor's tools read.
// To them TWINGATE_URL is the domain below which the network lies.
func (c Config) WithEnv(getenv func(string) string) Config {
	setting := func(name string) string { return strings.ToLower(strings.TrimSpace(getenv(name))) }
	if network := setting("TWINGATE_NETWORK"); c.URL == "" && network != "" {
		c.domain = setting("TWINGATE_URL")
		domain := "." + cmp.Or(c.domain, vendorDomain)
		c.URL = (&url.URL{Scheme: "https", Host: strings.TrimSuffix(network, domain) + domain}).String()
	}
	c.Token = strings.TrimSpace(cmp.Or(c.Token, getenv("TWINGATE_API_TOKEN")))
	return c
}

// check returns the tenant's URL in canonical form, and what keeps it from being used.
func (c Config) check() (base string, err error) {
	base, err = httpapi.BaseURL(httpapi.Setting{Name: "twingateUrl", Value: c.URL, Env: "TWINGATE_NETWORK"})
	return strings.TrimSuffix(base, "/api/graphql"),
		errors.Join(err, httpapi.Require(httpapi.Setting{Name: "twingateToken", Value: c.Token, Env: "TWINGATE_API_TOKEN"}))
}

// Kind is `target.twingate`.
var Kind = driver.NewKind("twingate", func(s Spec, c Config, env driver.Env) (target.Target, []error) { return New(s, c, env.HTTP) }, ParseID)
