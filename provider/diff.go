package provider

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/engine"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/plan"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
)

// diff compares listings. That of the state is the engine's verdict on the latest
// read: the declared listing if there was nothing to do, else the live one.
// On refresh the CLI calls it with the sides reversed, so it must be symmetric.
func (o *provider) diff(ctx context.Context, req p.DiffRequest) (p.DiffResponse, error) {
	for _, path := range req.IgnoreChanges {
		if strings.HasPrefix(path, "items[") || strings.HasPrefix(path, "items.") {
			return p.DiffResponse{}, fmt.Errorf("ignoreChanges: %q goes by index, so a reorder would give items each other's values; use the input ignoreFields", path)
		}
	}
	if err := checkVersion(req.State); err != nil {
		return p.DiffResponse{}, err
	}
	was, will := o.load(req.OldInputs.Delete("items")), o.load(req.Inputs.Delete("items"))
	o.remember(req.Urn, was, req.State)
	changes := map[string]p.PropertyDiff{}
	note := func(name string, changed bool) {
		before, after := req.OldInputs.Get(name), req.Inputs.Get(name)
		switch {
		case !changed && !after.HasComputed() && before.HasSecrets() == after.HasSecrets():
		case before.IsNull():
			changes[name] = p.PropertyDiff{Kind: p.Add, InputDiff: true}
		case after.IsNull():
			changes[name] = p.PropertyDiff{Kind: p.Delete, InputDiff: true}
		default:
			changes[name] = p.PropertyDiff{Kind: p.Update, InputDiff: true}
		}
	}
	for _, f := range fieldsOf(reflect.TypeFor[collectionArgs]()) {
		if slices.Contains(options, f.Name) {
			note(f.Name, !reflect.DeepEqual(option(was.args, f), option(will.args, f)))
		}
	}
	note("triggers", !sameTriggers(req.OldInputs.Get("triggers"), req.Inputs.Get("triggers")))

	moves, adjusts := retargets(was, will)
	if moves && isAlias(ctx, was, will) {
		will.warn(ctx, "the new URL returns the very same items as the old one, so it is taken for the same list, and nothing is deleted at the old URL")
		moves, adjusts = false, true
	}
	if note("target", adjusts); moves {
		changes["target"] = p.PropertyDiff{Kind: p.UpdateReplace, InputDiff: true}
	}
	before, after := req.State.Get(listingKey).WithSecret(false), req.Inputs.Get(listingKey).WithSecret(false)
	switch {
	case slices.Contains(req.IgnoreChanges, "items"):
	case !before.Equals(after), will.program != nil && moved(req.State, will):
		changes[listingKey] = p.PropertyDiff{Kind: p.Update}
	case req.OldInputs.Get("items").HasSecrets() || req.Inputs.Get("items").HasSecrets():
		// The listing masks secrets, so it does not show that one has changed.
		old, next := o.load(req.OldInputs).program, o.load(req.Inputs).program
		note("items", old == nil || next == nil || !slices.Equal(old.Digest(), next.Digest()))
	}
	if will.program != nil && len(changes) == 0 {
		if other := o.claims.DisplacedBy(string(req.Urn), will.program); other != "" {
			will.say(ctx, other+" moves an item that this resource is placed by, so its items follow")
			changes[listingKey] = p.PropertyDiff{Kind: p.Update}
		}
	}
	return p.DiffResponse{HasChanges: len(changes) > 0, DetailedDiff: changes}, nil
}

// option is the value of an option, with all ways to spell its default alike.
func option(a collectionArgs, f reflect.StructField) any {
	if a.Placement != nil && *a.Placement == (engine.Placement{Position: plan.Anywhere}) {
		a.Placement = nil
	}
	a.IgnoreFields = slices.Sorted(slices.Values(a.IgnoreFields))
	return reflect.ValueOf(a).FieldByIndex(f.Index).Interface()
}

func sameTriggers(a, b property.Value) bool {
	isEmpty := func(v property.Value) bool { return v.IsNull() || v.IsArray() && v.AsArray().Len() == 0 }
	return isEmpty(a) && isEmpty(b) || a.Equals(b)
}

// retargets tells whether the target is another list, or the same one used otherwise.
func retargets(was, will *collection) (moves, adjusts bool) {
	if was.inputs.Get("target").Equals(will.inputs.Get("target")) {
		return false, false
	}
	if will.inputs.Get("target").HasComputed() {
		// It may turn out the same. Called a replacement, it would be deleted
		// ahead of a resource that it depends on and that has deleteBeforeReplace.
		return false, true
	}
	if was.program == nil || will.program == nil {
		return true, false
	}
	a, b := was.program.Model, will.program.Model
	if a.Partitions != nil && b.Partitions != nil {
		scopes := func(ids []string) []string { return slices.Sorted(slices.Values(ids)) }
		return a.Address != b.Address, !slices.Equal(scopes(a.Partitions.All()), scopes(b.Partitions.All()))
	}
	return a.Address != b.Address, a.Settings != b.Settings
}

// isAlias reports whether two URLs seem to reach one list, which their spelling
// cannot tell. A replacement would end by deleting its own items there.
func isAlias(ctx context.Context, was, will *collection) bool {
	if was.kind != "rest" || will.kind != "rest" || was.program == nil || will.program == nil {
		return false
	}
	old, err := was.target.List(ctx, target.Query{})
	if err != nil || len(old.Items) == 0 {
		return false
	}
	next, err := will.target.List(ctx, target.Query{})
	m := will.program.Model
	return err == nil && slices.EqualFunc(old.Items, next.Items, func(a, b target.Item) bool {
		return a.ID == b.ID && m.Alike(a.Value, b.Value)
	})
}
