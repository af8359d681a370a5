package twingatefake

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/fake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// outcome is the payload of a mutation; refusal is "" if it was made.
func outcome(refusal string) value.Object {
	if refusal == "" {
		return value.Object{"ok": true}
	}
	return value.Object{"ok": false, "error": refusal}
}

func (g *graph) mutations() value.Object {
	return value.Object{
		"resourceAccessAdd":    g.mutation(Resource, "resourceId", g.add),
		"resourceAccessRemove": g.mutation(Resource, "resourceId", g.remove),
		"groupUpdate":          g.mutation(Group, "id", g.update),
		"serviceAccountUpdate": g.mutation(ServiceAccount, "id", g.update),
	}
}

// mutation changes one object. It is not atomic: what came before a fault stays.
func (g *graph) mutation(want Kind, argument string, change func(id string, args value.Object) error) resolver {
	return func(args value.Object) (any, error) {
		k, err := g.kindOf(args[argument])
		if err == nil && k != want {
			err = fmt.Errorf("%s with id '%s' does not exist", want, args[argument])
		}
		if err == nil {
			err = change(text(args[argument]), args)
		}
		switch {
		case err == nil:
			return outcome(""), nil
		case errors.Is(err, errMalformed):
			return nil, err
		default:
			return outcome(err.Error()), nil
		}
	}
}

func list(v any) []any {
	l, _ := v.([]any)
	return l
}

// distinct refuses an id that is malformed or listed twice.
func (g *graph) distinct(ids []any) error {
	seen := map[any]bool{}
	for _, id := range ids {
		if _, err := g.kindOf(id); err != nil {
			return err
		}
		if seen[id] {
			return fmt.Errorf("duplicate id '%s'", id)
		}
		seen[id] = true
	}
	return nil
}

func (g *graph) add(resource string, args value.Object) error {
	var principals []any
	for _, input := range list(args["access"]) {
		principals = append(principals, value.Path{"principalId"}.Get(input))
	}
	if err := g.distinct(principals); err != nil {
		return err
	}
	for i, input := range list(args["access"]) {
		settings, _ := input.(value.Object)
		delete(settings, "principalId")
		if err := g.upsert(resource, text(principals[i]), settings); err != nil {
			return err
		}
	}
	return nil
}

func (g *graph) remove(resource string, args value.Object) error {
	principals := list(args["principalIds"])
	err := g.distinct(principals)
	if err == nil {
		g.rows = without(g.rows, func(r, p string) bool { return r == resource && slices.Contains(principals, any(p)) })
	}
	return err
}

func (g *graph) update(principal string, args value.Object) error {
	added, removed := list(args["addedResourceIds"]), list(args["removedResourceIds"])
	if err := g.distinct(slices.Concat(added, removed)); err != nil {
		return err
	}
	// An edge that is added again loses its settings.
	g.rows = without(g.rows, func(r, p string) bool {
		return p == principal && (slices.Contains(removed, any(r)) || slices.Contains(added, any(r)))
	})
	for _, resource := range added {
		if err := g.upsert(text(resource), principal, nil); err != nil {
			return err
		}
	}
	return nil
}

// upsert keeps a setting that is left out and clears one that is null, except for
// approvalMode. It skips an end that does not exist.
func (g *graph) upsert(resource, principal string, settings value.Object) error {
	k := g.objects[principal]
	if g.objects[resource] != Resource || k != Group && k != ServiceAccount || principal == g.options.Skipped {
		return nil
	}
	v := value.Object{Resource.field(): resource, k.field(): principal}
	at := slices.IndexFunc(g.rows, func(row fake.Row) bool { return row.ID == g.row(v).ID })
	if at >= 0 {
		v = maps.Clone(g.rows[at].Value)
	}
	for name, setting := range settings {
		switch {
		case setting != nil && k == ServiceAccount:
			return fmt.Errorf("%s must be null for a service account", name)
		case setting != nil && !g.valid(name, setting):
			return fmt.Errorf("invalid %s: %v", name, setting)
		case setting != nil:
			v[name] = setting
		case name != "approvalMode":
			delete(v, name)
		}
	}
	if at >= 0 {
		g.rows[at] = g.row(v)
	} else {
		g.rows = append(g.rows, g.row(v))
	}
	return nil
}

func (g *graph) valid(name string, setting any) bool {
	switch name {
	case Policy.field():
		return g.objects[text(setting)] == Policy
	case "expiresAt":
		at, err := time.Parse(time.RFC3339, text(setting))
		return err == nil && at.After(time.Now())
	case "accessPolicy":
		policy, _ := setting.(value.Object)
		seconds, given := policy["durationSeconds"].(float64)
		if given {
			least := map[any]float64{"AUTO_LOCK": 86_400, "ACCESS_REQUEST": 3600}[policy["mode"]]
			return policy["mode"] != "MANUAL" && seconds >= least && seconds <= 31_536_000
		}
		return policy["mode"] != "AUTO_LOCK"
	default:
		return true
	}
}
