package collection

import (
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/program"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/report"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// Difference is how a Collection's inputs have changed, leaving aside its items.
type Difference struct {
	// Inputs names those that mean something else now, or may once they are known.
	Inputs []string
	Target TargetChange
}

// TargetChange says what has become of the input `target`.
type TargetChange int

// The changes.
const (
	Same     TargetChange = iota // the same list, perhaps in another spelling
	Adjusted                     // the same list, used in another way
	Replaced                     // another list, to which the items must move
)

// Compare tells what has changed from was to will. It is symmetric, since Pulumi
// asks with the sides reversed on a refresh.
func Compare(was, will *Collection) Difference {
	d := Difference{Inputs: was.options.Differences(will.options), Target: compareTargets(was, will)}
	if !sameTriggers(was.inputs.Field("triggers"), will.inputs.Field("triggers")) {
		d.Inputs = append(d.Inputs, "triggers")
	}
	for _, name := range append(program.OptionNames(), "triggers") {
		if will.inputs.Field(name).HasUnknown() && !slices.Contains(d.Inputs, name) {
			d.Inputs = append(d.Inputs, name)
		}
	}
	return d
}

// SameItems reports whether two Collections surely declare the same items. Unlike
// their listings, it sees through secrets.
func SameItems(was, will *Collection) bool {
	a, _ := was.declare()
	b, _ := will.declare()
	return a != nil && b != nil && program.SameItems(a, b)
}

// Disturbed reports whether another resource of this run moves an item that this one is placed
// by, or breaks one of its expectations. It then needs an update though nothing of it has changed.
func (c *Collection) Disturbed(log Log) bool {
	if c.outline == nil {
		return false
	}
	other := c.provider.claims.DisplacedBy(c.owner.ID, c.outline.Model)
	if other != "" {
		c.masked(log).Info(report.Follows(other))
	}
	return other != "" || c.isBreached()
}

func sameTriggers(a, b Value) bool {
	isEmpty := func(v Value) bool { return v.IsNull() || value.Equal(v.Value, []any{}) }
	return isEmpty(a) && isEmpty(b) || value.Equal(a.Value, b.Value)
}

func compareTargets(was, will *Collection) TargetChange {
	before, after := was.inputs.Field("target"), will.inputs.Field("target")
	switch {
	case after.HasUnknown():
		// It may turn out the same. Called a replacement, it would be deleted
		// ahead of a resource that it depends on and that is deleted before it is replaced.
		return Adjusted
	case before.Value != nil && value.Equal(before.Value, after.Value):
		return Same
	case was.outline == nil || will.outline == nil || was.Address() != will.Address():
		return Replaced
	case was.outline.Model.Endpoint != will.outline.Model.Endpoint,
		was.outline.Model.Settings != will.outline.Model.Settings || !slices.Equal(was.partitions(), will.partitions()):
		return Adjusted
	default:
		return Same
	}
}

func (c *Collection) partitions() []string {
	if c.outline.Model.Partitions == nil {
		return nil
	}
	return slices.Sorted(slices.Values(c.outline.Model.Partitions.All()))
}
