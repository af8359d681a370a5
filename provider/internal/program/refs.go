package program

import (
	"maps"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/match"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
)

// oneWay is the fault of a ref or an anchor that does not name its item in exactly one way.
const oneWay = "give either [[name]] or [[id]], or a [[match]] with at least one field"

func namesOneWay(ref *match.Ref) bool {
	if ref.Match != nil {
		return len(ref.Match) > 0 && ref.Name == "" && ref.ID == ""
	}
	return (ref.Name == "") != (ref.ID == "")
}

// normalRef spells the fields of a match as the target spells those of live items. A match
// is only a part of a value, so what the target misses in it, or adds to it, does not count.
func normalRef(t target.Target, ref *match.Ref) *match.Ref {
	if ref == nil || len(ref.Match) == 0 {
		return ref
	}
	normal, _ := t.Normalize(ref.Match)
	spelled := *ref
	spelled.Match = maps.Clone(ref.Match)
	for name := range ref.Match {
		if normal[name] != nil {
			spelled.Match[name] = normal[name]
		}
	}
	return &spelled
}
