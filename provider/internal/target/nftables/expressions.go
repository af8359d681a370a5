package nftables

import (
	"slices"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// spell writes a piece of nft's JSON in words close to nft's own. Two pieces that
// differ are spelled differently, because the spelling is the identity of a
// condition that is not understood.
func spell(v any) string {
	if list, isList := v.([]any); isList {
		return join(list, ",")
	}
	kind, body := single(v)
	parts, _ := body.([]any)
	object, _ := body.(value.Object)
	switch {
	case kind == "":
		if _, isObject := v.(value.Object); isObject {
			return value.Canonical(v)
		}
		return value.Text(v)
	case kind == "payload" && len(object) == 2 && object["protocol"] != nil:
		return spell(object["protocol"]) + " " + spell(object["field"])
	case len(object) == 1 && object["key"] != nil:
		return kind + " " + spell(object["key"])
	case kind == "prefix":
		return spell(object["addr"]) + "/" + spell(object["len"])
	case kind == "range":
		return join(parts, "-")
	case kind == "concat":
		return join(parts, " . ")
	case kind == "set" && parts != nil:
		return "{ " + join(parts, ", ") + " }"
	case parts != nil:
		return "(" + join(parts, " "+kind+" ") + ")"
	case object != nil:
		words := []string{kind}
		for _, name := range value.Keys(object) {
			words = append(words, name, spell(object[name]))
		}
		return strings.Join(words, " ")
	default:
		return kind + " " + spell(body)
	}
}

func join(parts []any, separator string) string {
	words := make([]string, len(parts))
	for i, part := range parts {
		words[i] = spell(part)
	}
	return strings.Join(words, separator)
}

var (
	// steadyKeys have one value for a packet all through a table.
	steadyKeys = []string{
		"meta skuid", "meta skgid", "meta length", "meta protocol", "meta nfproto", "meta l4proto", "meta cgroup", "meta cpu",
		"meta iif", "meta iifname", "meta iiftype", "meta iifgroup", "meta oif", "meta oifname", "meta oiftype", "meta oifgroup",
		"meta ibrname", "meta obrname", "meta time", "meta day", "meta hour", "ct state", "ct direction",
	}
	// serviceFields are the fields of a header that rules commonly set, and that have
	// no bearing on the fields of a request.
	serviceFields = []string{"dscp", "ecn", "ttl", "hoplimit", "flowlabel"}
)

// steady reports whether an expression has the same value in every rule. It may
// say no where it does not know. Headers count as steady, because a rule that sets
// one has no known verdict, unless the field is changeable.
func steady(expression any) bool {
	kind, body := single(expression)
	switch parts, isList := body.([]any); {
	case kind == "":
		return true
	case isList:
		return !slices.ContainsFunc(parts, func(part any) bool { return !steady(part) })
	case kind == "payload":
		return field(body, "protocol") != nil && !changeable(expression)
	default:
		return slices.Contains(steadyKeys, spell(expression))
	}
}

// changeable reports whether a rule can set this without changing what a request
// says of the packet, or what a steady expression reads.
func changeable(expression any) bool {
	switch kind, body := single(expression); kind {
	case "payload":
		return slices.Contains(serviceFields, value.Text(field(body, "field")))
	case "meta", "ct", "tcp option":
		return !slices.Contains(steadyKeys, spell(expression))
	default:
		return false
	}
}
