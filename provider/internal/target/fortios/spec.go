// Package fortios is the target for an ordered table of a FortiGate, such as its
// firewall policies.
//
// A row has up to 190 fields, and each firmware adds some. The package knows those
// that decide a match or a verdict (fields.go, tables.go) and passes the others on.
// Declared and live values get one spelling (values.go), so the core can compare
// them without knowing FortiOS.
//
// A table is always read whole in one request, because pages would not be one
// snapshot. The device gives ids out again, so rows are recognised by their uuids.
// A refused token is never tried twice, since that locks the caller out.
package fortios

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/diag"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/httpapi"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target/driver"
)

// Spec is `target.fortios`.
type Spec struct {
	Table string `json:"table"`
	VDOM  string `json:"vdom" locates:"true"`
}

// New returns the target, or the faults of the spec.
func New(spec Spec, config Config, client *httpapi.Client) (target.Target, []error) {
	var faults []error
	tab, err := findTable(spec.Table)
	if err != nil {
		faults = append(faults, diag.At("table", "%w", err))
	}
	// Left to the device, it would be the management VDOM, and two spellings of
	// one list could not be told to be the same.
	vdom := cmp.Or(strings.TrimSpace(spec.VDOM), "root")
	if strings.ContainsAny(vdom, ",*") {
		faults = append(faults, diag.At("vdom", "a list or * would write to several VDOMs; name one, and use a resource for each"))
	}
	if len(faults) > 0 {
		return nil, faults
	}
	t := &list{table: tab, api: api{vdom: vdom, token: config.Token}}
	t.endpoint, t.configErr = config.endpoint()
	t.connect = sync.OnceValues(func() (*httpapi.Client, error) { return config.trusting(client, t.endpoint) })
	return t, nil
}

func findTable(name string) (*table, error) {
	// The CLI's spellings, "firewall policy" and "firewall.policy", are as common.
	name = strings.Join(strings.FieldsFunc(name, func(r rune) bool { return r == '/' || r == '.' || unicode.IsSpace(r) }), "/")
	for path, tab := range tables {
		if strings.EqualFold(path, cmp.Or(name, "firewall/policy")) {
			return tab, nil
		}
	}
	return nil, fmt.Errorf("%q is not an ordered table; use one of %s", name, strings.Join(slices.Sorted(maps.Keys(tables)), ", "))
}

// ParseID reads a resource ID without its "fortios:".
func ParseID(id string) (Spec, error) {
	escaped, path, _ := strings.Cut(id, "/")
	vdom, err := url.PathUnescape(escaped)
	if err != nil || strings.TrimSpace(vdom) == "" || !strings.Contains(path, "/") {
		return Spec{}, errors.New("write it as fortios:<vdom>/<table>, as in fortios:root/firewall/policy")
	}
	tab, err := findTable(path)
	if err != nil {
		return Spec{}, err
	}
	return Spec{Table: tab.path, VDOM: vdom}, nil
}

// Kind is `target.fortios`.
var Kind = driver.NewKind("fortios", func(s Spec, c Config, env driver.Env) (target.Target, []error) { return New(s, c, env.HTTP) }, ParseID)
