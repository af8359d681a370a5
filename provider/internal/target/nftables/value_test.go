package nftables

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/host"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

func faultOf(v value.Object) error {
	_, faults := new(chain).Normalize(v)
	return errors.Join(faults...)
}

func TestTextThatWouldLeaveItsRuleIsRefused(t *testing.T) {
	for rule, cause := range map[string]string{
		"":                            "give the rule",
		"accept; add table inet x":    "another command",
		"accept\nadd table inet x":    "line break",
		"accept\radd table inet x":    "line break",
		"accept\x00":                  "control character",
		"log prefix \"a\nb\"":         "line break",
		"accept # why":                "hide the rest",
		`accept \`:                    "join it",
		`log prefix "a`:               "not closed",
		`log prefix "a\"; accept "`:   "not closed",
		`log prefix "a\"; log "b"`:    "another command",
		"ip saddr $lan accept":        "variables",
		"index 0 accept":              "choose its place",
		"  handle 5 accept":           "choose its place",
		"position 5 accept":           "choose its place",
		"jump { accept }":             "chain of its own",
		"goto{accept}":                "chain of its own",
		"tcp dport { 22 accept":       "brace",
		"accept } chain x {":          "brace",
		`accept comment "web"`:        "field comment",
		`tcp dport {22}comment "web"`: "field comment",
	} {
		require.ErrorContains(t, faultOf(valueOf(rule, "")), cause, "%q", rule)
	}
	for comment, cause := range map[string]string{
		`a" ; flush ruleset #`: "double quote", "a\nb": "line break", strings.Repeat("é", 65): "128 bytes",
	} {
		require.ErrorContains(t, faultOf(valueOf("accept", comment)), cause, "%q", comment)
	}
	require.ErrorContains(t, faultOf(value.Object{"rule": "accept", "handle": 5.0}), "handle: a value has only")
	require.ErrorContains(t, faultOf(value.Object{"rule": "accept", "comment": 5.0}), "comment: give a text")
}

func TestHarmlessTextIsAccepted(t *testing.T) {
	for _, rule := range []string{
		`log prefix "a; b # c { comment " accept`, "tcp\tdport 22 accept", `iifname "eth\*" accept`, "jump comment-spam", "ip saddr @comment drop",
		`ip saddr { 10.0.0.1 comment "gateway" } accept`, "add @seen { ip saddr limit rate 1/second } drop",
	} {
		require.NoError(t, faultOf(valueOf(rule, "it's; #1 \\")), rule)
	}
	v, faults := new(chain).Normalize(value.Object{"rule": " accept\r\n", "comment": ""})
	require.Empty(t, faults)
	require.Equal(t, value.Object{"rule": "accept"}, v)
}

func TestNamesThatWouldLeaveTheirPlaceAreRefused(t *testing.T) {
	for _, name := range []string{"", "a b", "a;flush ruleset", "a\n", "-f", `"a"`, "a#", "$a", "1a", strings.Repeat("a", 256)} {
		_, faults := New(Spec{Family: name, Table: name, Chain: name}, nil)
		require.Len(t, faults, 3, "%q", name)
	}
}

func TestIDs(t *testing.T) {
	for id, spec := range map[string]Spec{
		"inet/filter/input": {Family: "inet", Table: "filter", Chain: "input"},
		"ip/a%2Fb/DOCKER-USER?ssh=admin@gateway:2222&sudo=true": {
			Family: "ip", Table: "a/b", Chain: "DOCKER-USER", SSH: &host.SSH{Host: "gateway", Port: 2222, User: "admin", Sudo: true},
		},
	} {
		parsed, err := ParseID(id)
		require.NoError(t, err)
		require.Equal(t, spec, parsed)
		require.Equal(t, "nftables:"+id, spec.id())
	}
	for _, id := range []string{"", "filter/input", "inet/a/b/c", "inet/a/b?x=1", "inet/%/b"} {
		_, err := ParseID(id)
		require.ErrorContains(t, err, "write it like", id)
	}
}
