package fortios

import (
	"fmt"
	"maps"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// StandIn is a copy of the whole live row. Nothing less is sound: a wider or a
// narrower row would decide other requests, and one without the row's NAT and
// profiles would treat them differently.
func (l *list) StandIn(item target.Item, tag string, taken func(name string) bool) value.Object {
	v := maps.Clone(item.Value)
	// A label would start a section of its own in the GUI.
	for _, name := range []string{l.key, "uuid", expiryEpoch, "label", "global-label"} {
		delete(v, name)
	}
	// The mark is in the comment, because not every table has names.
	v[l.comment] = target.StandInMark + tag
	if v["name"] != nil {
		name := "stand-in-" + tag
		for n := 2; taken(name); n++ {
			name = fmt.Sprintf("stand-in-%s-%d", tag, n)
		}
		v["name"] = name
	}
	return v
}
