package cloudstack

import (
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// standIns spells a pattern with more stars, since a role holds each text once:
// "list**" means just what "list*" does.
//
// An exact name has no stand-in. Its other letter cases count as the same text
// wherever the database ignores case, and any star would widen it, giving other
// calls a verdict that neither list gives them.
type standIns struct{}

func (standIns) StandIn(item target.Item, tag string, taken func(name string) bool) value.Object {
	if !strings.Contains(item.Name, "*") {
		return nil
	}
	for text := stars.ReplaceAllLiteralString(item.Name, "*"); len(text) < maxLength; {
		text = strings.Replace(text, "*", "**", 1)
		if !taken(text) {
			return value.Object{"rule": text, "permission": item.Value["permission"], "description": target.StandInMark + tag}
		}
	}
	return nil
}

// standInFor returns the tag of a rule that StandIn made, or "".
func standInFor(rule, description string) string {
	if !strings.Contains(rule, "**") {
		return ""
	}
	return target.StandInTag(description)
}
