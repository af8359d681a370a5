package twingatefake

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/fake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

const (
	pageSize = 50
	cursors  = Kind("arrayconnection")
)

// graph is the tenant during one request.
type graph struct {
	*Tenant
	rows []fake.Row
}

var errMalformed = errors.New("Unable to parse global ID") //nolint:staticcheck // the vendor's words

// kindOf returns deleted for an id that is well formed but not known.
func (g *graph) kindOf(id any) (Kind, error) {
	if k, ok := g.objects[text(id)]; ok {
		return k, nil
	}
	if plain, err := base64.StdEncoding.DecodeString(text(id)); err != nil || !strings.Contains(string(plain), ":") {
		return "", errMalformed
	}
	return deleted, nil
}

func (g *graph) queries() value.Object {
	byID := func(want Kind) resolver {
		return func(args value.Object) (any, error) {
			if k, err := g.kindOf(args["id"]); err != nil || k != want {
				return nil, err
			}
			return g.object(text(args["id"])), nil
		}
	}
	byName := func(want Kind) resolver {
		return func(args value.Object) (any, error) {
			edges := []value.Object{}
			for _, id := range slices.Sorted(maps.Keys(g.objects)) {
				if g.objects[id] == want && g.name(id) == (value.Path{"filter", "name", "eq"}).Get(args) {
					edges = append(edges, value.Object{"node": g.object(id)})
				}
			}
			return value.Object{"edges": edges}, nil
		}
	}
	return value.Object{
		"resource": byID(Resource), "group": byID(Group), "serviceAccount": byID(ServiceAccount), "securityPolicy": byID(Policy),
		"resources": byName(Resource), "groups": byName(Group), "serviceAccounts": byName(ServiceAccount), "securityPolicies": byName(Policy),
	}
}

func (g *graph) name(id string) string { return cmp.Or(g.names[id], id) }

func (g *graph) object(id string) value.Object {
	k := g.objects[id]
	o := value.Object{"__typename": string(k), "id": id, "name": g.name(id)}
	if k == Resource {
		o["__typename"], o["access"] = "SSHResource", g.connection(id, g.accessEdge)
		o["accessPolicy"], o["approvalMode"] = value.Object{"mode": "MANUAL"}, "MANUAL"
		if g.options.Inherited != DefaultPolicy {
			o["securityPolicy"] = g.policy(g.options.Inherited)
		}
		return o
	}
	o["resources"] = g.connection(id, func(row fake.Row) value.Object {
		resource, _ := Ends(row)
		return value.Object{"node": g.object(resource)}
	})
	return o
}

// policy returns nil for no id.
func (g *graph) policy(id string) any {
	switch id {
	case "":
		return nil
	case DefaultPolicy:
		return value.Object{"id": id, "name": g.name(id), "policyType": "DEFAULT_RESOURCE"}
	default:
		return value.Object{"id": id, "name": g.name(id), "policyType": "RESOURCE"}
	}
}

func (g *graph) accessEdge(row fake.Row) value.Object {
	_, principal := Ends(row)
	edge := value.Object{"node": g.object(principal), "securityPolicy": g.policy(cmp.Or(text(row.Value[Policy.field()]), g.options.Inherited))}
	if g.options.Inherited != "" {
		edge["accessPolicy"], edge["approvalMode"] = value.Object{"mode": "MANUAL"}, "MANUAL"
	}
	for _, name := range []string{"accessPolicy", "approvalMode"} {
		if row.Value[name] != nil {
			edge[name] = row.Value[name]
		}
	}
	if at, err := time.Parse(time.RFC3339, text(row.Value["expiresAt"])); err == nil {
		edge["expiresAt"] = at.In(time.FixedZone("", -7*3600)).Format("2006-01-02T15:04:05.000000-07:00")
	}
	return edge
}

// connection pages the edges of an object by offset, the newest first.
func (g *graph) connection(id string, show func(fake.Row) value.Object) resolver {
	return func(args value.Object) (any, error) {
		rows := without(slices.Clone(g.rows), func(resource, principal string) bool { return resource != id && principal != id })
		slices.Reverse(rows)
		size, from := pageSize, 0
		if first, err := strconv.Atoi(fmt.Sprint(args["first"])); err == nil {
			size = first
			if first < 0 || first > pageSize {
				return nil, fmt.Errorf("requesting %d records exceeds the `first` limit of %d records", first, pageSize)
			}
		}
		// A cursor that does not parse starts from the top.
		cursor, _ := base64.StdEncoding.DecodeString(text(args["after"]))
		if last, err := strconv.Atoi(strings.TrimPrefix(string(cursor), string(cursors)+":")); err == nil && last >= 0 {
			from = min(last+1, len(rows))
		}
		to := min(from+size, len(rows))
		edges, info := make([]value.Object, to-from), value.Object{"hasNextPage": to < len(rows)}
		for i, row := range rows[from:to] {
			edges[i], info["endCursor"] = show(row), cursors.ID(strconv.Itoa(from+i))
		}
		return value.Object{"totalCount": len(rows), "pageInfo": info, "edges": edges}, nil
	}
}

func without(rows []fake.Row, drop func(resource, principal string) bool) []fake.Row {
	return slices.DeleteFunc(rows, func(row fake.Row) bool { return drop(Ends(row)) })
}
