package twingate

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/diag"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// The settings of an edge to a group, as AccessInput names them.
const (
	securityPolicy = "securityPolicyId"
	expiry         = "expiresAt"
	accessPolicy   = "accessPolicy"
	approval       = "approvalMode"
)

var settings = []string{securityPolicy, expiry, accessPolicy, approval}

// fields leaves the two policies to whoever sets them, unless the resource is authoritative.
var fields = map[string]target.Field{
	resource.field():       {Immutable: true},
	group.field():          {Immutable: true},
	serviceAccount.field(): {Immutable: true},
	securityPolicy:         {GuardedIfAuthoritative: true},
	accessPolicy:           {GuardedIfAuthoritative: true},
	expiry:                 {Guarded: true},
	approval:               {ServerOwned: true}, // the API cannot clear it
}

// otherEnds lists the kinds that the items of a side may name.
func (k kind) otherEnds() []kind {
	if k == resource {
		return []kind{group, serviceAccount}
	}
	return []kind{resource}
}

// otherEnd returns the object that a value names.
func (k kind) otherEnd(v value.Object) end {
	for _, other := range k.otherEnds() {
		if id := v[other.field()]; id != nil {
			return end{other, value.Text(id)}
		}
	}
	return end{}
}

func (k kind) normalize(v value.Object) (value.Object, []error) {
	var r reader
	var ends []string
	for _, other := range k.otherEnds() {
		ends = append(ends, other.field())
	}
	out, named := value.Object{}, 0
	for _, name := range value.Keys(v) {
		switch field := v[name]; {
		case slices.Contains(ends, name):
			out[name] = r.id(name, field)
			named++
		case name == k.field() || name == group.field() || name == serviceAccount.field():
			r.Field(name, "the target's %s are that side of the edge; give only %s here", k.input(), strings.Join(ends, " or "))
		case !slices.Contains(settings, name):
			r.Field(name, "no such field; the fields are %s", strings.Join(slices.Concat(ends, settings), ", "))
		case k == serviceAccount || v[serviceAccount.field()] != nil:
			r.Field(name, "an edge to a service account has no settings; leave it out")
		case name == securityPolicy:
			out[name] = r.id(name, field)
		case name == expiry:
			out[name] = r.time(name, field)
		case name == accessPolicy:
			out[name] = r.policy(field)
		default:
			out[name] = r.choice(name, field, "MANUAL", "AUTOMATIC")
		}
	}
	if named == 0 {
		r.Field(strings.Join(ends, " or "), "give the other end of the edge")
	} else if named > 1 {
		r.Field(strings.Join(ends, " and "), "an item is one edge; give each an item of its own")
	}
	return out, r.List
}

// reader collects the faults of one value.
type reader struct{ diag.List }

func (r *reader) id(path string, v any) string {
	id, _ := v.(string)
	id = strings.TrimSpace(id)
	if id == "" {
		r.Field(path, "%s is not an id; give the text that Twingate shows as the id", value.Canonical(v))
	}
	return id
}

func (r *reader) choice(path string, v any, valid ...string) string {
	word := strings.ToUpper(strings.TrimSpace(value.Text(v)))
	if !slices.Contains(valid, word) {
		r.Field(path, "%q is not valid; give one of %s", value.Text(v), strings.Join(valid, ", "))
	}
	return word
}

func (r *reader) time(path string, v any) string {
	text, ok := instant(value.Text(v))
	if !ok {
		r.Field(path, "%s is not a time with a zone; write it like 2030-01-31T18:00:00Z", value.Canonical(v))
	}
	return text
}

// instant spells a time in UTC and whole seconds, or returns text as it is.
func instant(text string) (string, bool) {
	t, err := time.Parse(time.RFC3339, strings.Replace(strings.ToUpper(strings.TrimSpace(text)), " ", "T", 1))
	t = t.UTC()
	if err != nil || t.Year() < 1 || t.Year() > 9999 {
		return text, false
	}
	return t.Format(time.RFC3339), true
}

func (r *reader) policy(v any) value.Object {
	const duration, hour, year = "durationSeconds", 3600, 365 * 24 * 3600
	given, ok := v.(value.Object)
	if !ok {
		r.Field(accessPolicy, "found %s; give an object with mode and %s", value.Kind(v), duration)
		return value.Object{}
	}
	for _, name := range value.Keys(given) {
		if name != "mode" && name != duration {
			r.Field(accessPolicy+"."+name, "no such field; the fields are mode and %s", duration)
		}
	}
	mode := r.choice(accessPolicy+".mode", given["mode"], "MANUAL", "AUTO_LOCK", "ACCESS_REQUEST")
	out, path := value.Object{"mode": mode}, accessPolicy+"."+duration
	switch seconds, _ := strconv.ParseFloat(strings.TrimSpace(value.Text(given[duration])), 64); {
	case given[duration] == nil && mode != "AUTO_LOCK":
	case mode == "MANUAL":
		r.Field(path, "MANUAL has no duration; leave it out")
	case seconds != math.Trunc(seconds) || seconds < hour || seconds > year:
		r.Field(path, "give a whole number from %d (an hour) to %d (a year)", hour, year)
	default:
		out[duration] = seconds
	}
	return out
}
