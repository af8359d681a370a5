// Package twingatefake is a Twingate tenant on loopback: the GraphQL calls that
// concern access, checked against a schema. Where the vendor documents nothing, it
// takes the reading that is harder on a client.
package twingatefake

import (
	"cmp"
	"encoding/base64"
	"maps"
	"math"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/fake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// Token is the tenant's API token.
const Token = "tg-7be02c55d1" //nolint:gosec // of a fake

// Kind is a type of object.
type Kind string

// The kinds.
const (
	Resource       Kind = "Resource"
	Group          Kind = "Group"
	ServiceAccount Kind = "ServiceAccount"
	Policy         Kind = "SecurityPolicy"
)

// field is where a row holds an id of this kind.
func (k Kind) field() string { return strings.ToLower(string(k[:1])) + string(k[1:]) + "Id" }

// ID spells an id as Twingate does.
func (k Kind) ID(key string) string {
	return base64.StdEncoding.EncodeToString([]byte(string(k) + ":" + key))
}

// DefaultPolicy applies where a resource has no policy. Give it as Options.Inherited.
const DefaultPolicy = "default-policy"

// Options choose among the ways in which a tenant may behave.
type Options struct {
	// Focus is the object from which rows are named, and which is the missing end
	// of a value given to Add. Other rows are named by their principal.
	Focus string
	// Inherited is the policy of every resource. If it is set, an edge without settings
	// of its own reads back with those that it inherits.
	Inherited string
	// MaxObjects, if it is not zero, is the most that one query may ask about.
	MaxObjects int
	// Skipped is a principal that exists, yet is left out of writes without a word.
	Skipped string
}

// Tenant is a running fake. Each row is an edge, whose value has the resourceId,
// the groupId or serviceAccountId, and the settings.
type Tenant struct {
	*fake.Server
	options Options

	mu          sync.Mutex
	objects     map[string]Kind
	names       map[string]string
	closedUntil time.Time
}

// Start runs a tenant without objects until the test ends.
func Start(t testing.TB, o Options) *Tenant {
	tenant := &Tenant{options: o, objects: map[string]Kind{}, names: map[string]string{}}
	tenant.Server = fake.Start(t, tenant)
	return tenant
}

// Make makes objects. Ids are opaque to clients, so they may be plain words.
func (t *Tenant) Make(k Kind, ids ...string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, id := range ids {
		t.objects[id] = k
	}
}

// Name gives an object a name. Until then, its id is its name too.
func (t *Tenant) Name(id, name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.names[id] = name
}

// Delete deletes an object and its edges.
func (t *Tenant) Delete(id string) {
	t.Change(func(rows []fake.Row) []fake.Row {
		return without(rows, func(resource, principal string) bool { return resource == id || principal == id })
	})
	t.mu.Lock()
	defer t.mu.Unlock()
	t.objects[id] = deleted
}

const deleted Kind = "deleted"

// Throttle uses up the budget of writes: the next is told to wait that long.
func (t *Tenant) Throttle(wait time.Duration) {
	t.Before(func(call fake.Call) fake.Fault {
		if call == fake.Write {
			t.Before(nil)
			t.mu.Lock()
			defer t.mu.Unlock()
			t.closedUntil = time.Now().Add(wait)
		}
		return fake.None
	})
}

// Ends returns the two ends of a row.
func Ends(row fake.Row) (resource, principal string) {
	return text(row.Value[Resource.field()]), cmp.Or(text(row.Value[Group.field()]), text(row.Value[ServiceAccount.field()]))
}

func text(v any) string {
	s, _ := v.(string)
	return s
}

// NewRow implements fake.Vendor.
func (t *Tenant) NewRow(v value.Object, _ []fake.Row) fake.Row {
	v = maps.Clone(v)
	if resource, principal := Ends(fake.Row{Value: v}); resource == "" || principal == "" {
		t.mu.Lock()
		defer t.mu.Unlock()
		v[t.objects[t.options.Focus].field()] = t.options.Focus
	}
	return t.row(v)
}

func (t *Tenant) row(v value.Object) fake.Row {
	row := fake.Row{Value: v}
	resource, principal := Ends(row)
	row.ID, row.Name = resource+":"+principal, principal
	if principal == t.options.Focus {
		row.Name = resource
	}
	return row
}

// Classify implements fake.Vendor. A listing is a query for edges without a cursor.
// With a group in focus, a query for the edges of resources only continues one.
func (t *Tenant) Classify(r *http.Request) fake.Call {
	op, err := parse(r)
	if err != nil {
		return fake.Other
	}
	if op.Operation == ast.Mutation {
		return fake.Write
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if top, ok := op.SelectionSet[0].(*ast.Field); ok && (top.Name == "group" || t.objects[t.options.Focus] != Group) {
		for _, selection := range top.SelectionSet {
			if f, ok := selection.(*ast.Field); ok && f.Arguments.ForName("after") != nil && f.ArgumentMap(op.variables)["after"] == nil {
				return fake.Listing
			}
		}
	}
	return fake.Other
}

// Refuse implements fake.Vendor.
func (*Tenant) Refuse(w http.ResponseWriter, r *http.Request, words string) {
	op, err := parse(r)
	if err != nil {
		failure(w, http.StatusBadRequest, err.Error())
		return
	}
	root := value.Object{}
	for _, field := range schema.Mutation.Fields {
		root[field.Name] = outcome(words)
	}
	fake.JSON(w, http.StatusOK, op.execute(root))
}

// Serve implements fake.Vendor.
func (t *Tenant) Serve(w http.ResponseWriter, r *http.Request, rows []fake.Row) []fake.Row {
	t.mu.Lock()
	defer t.mu.Unlock()
	op, err := parse(r)
	switch wait := time.Until(t.closedUntil); {
	case r.Method != http.MethodPost || r.URL.Path != "/api/graphql/":
		http.NotFound(w, r)
	case r.Header.Get("X-API-KEY") != Token:
		failure(w, http.StatusUnauthorized, "Unauthorized")
	case r.Header.Get("Content-Type") != "application/json":
		failure(w, http.StatusBadRequest, "Must provide query string.")
	case err != nil:
		failure(w, http.StatusBadRequest, err.Error())
	case t.options.MaxObjects > 0 && len(op.SelectionSet) > t.options.MaxObjects:
		failure(w, http.StatusOK, "the query is too complex")
	case op.Operation != ast.Mutation:
		fake.JSON(w, http.StatusOK, op.execute((&graph{t, rows}).queries()))
	case wait > 0:
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(wait.Seconds()))))
		failure(w, http.StatusTooManyRequests, "429 Too Many Requests")
	case len(op.SelectionSet) > 1:
		// Whether they would count once against the limit is not known.
		failure(w, http.StatusBadRequest, "one mutation to a request")
	default:
		g := &graph{t, rows}
		fake.JSON(w, http.StatusOK, op.execute(g.mutations()))
		return g.rows
	}
	return rows
}

func failure(w http.ResponseWriter, status int, message string) {
	fake.JSON(w, status, value.Object{"errors": []value.Object{{"message": message}}})
}
