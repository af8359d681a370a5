package cloudstack

import (
	"regexp"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/impact"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

const apiField = "api"

// requests are API calls. Every name counts as one, since plugins and releases add APIs.
var requests = &impact.Requests{
	Fields: []impact.Field{{Name: apiField, Kind: impact.Glob, Fold: true}},
	Words:  []string{allow, deny},
}

// rules reads permissions as Rule.matches does: the whole API name must match,
// in any case, and a * stands for any run of letters, digits and underscores.
type rules struct{ fallback string }

func (r rules) Fallback() impact.Verdict { return verdict(r.fallback) }

var stars = regexp.MustCompile(`\*{2,}`)

func (rules) Rule(v value.Object) impact.Rule {
	pattern := stars.ReplaceAllLiteralString(value.Text(v["rule"]), "*")
	return impact.Decides(impact.Matches(apiField, pattern), verdict(value.Text(v["permission"])))
}

// verdict relies on CloudStack's words being those of impact.Access.
func verdict(permission string) impact.Verdict {
	return impact.Verdict{Word: permission, Access: impact.Access(permission)}
}
