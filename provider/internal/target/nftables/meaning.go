package nftables

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/impact"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// stateField is the field of a request that holds its connection tracking state.
const stateField = "state"

var states = []string{"new", "established", "related", "invalid", "untracked"}

// requests describes the packets that a chain of this family sees.
func requests(family string) *impact.Requests {
	words := []string{"accept", "drop", "reject", "return", "dnat", "snat", "masquerade", "redirect"}
	r := impact.Packets(words, impact.Field{Name: stateField, Kind: impact.Choice, Choices: states, Usual: "new"})
	// The kernel tracks no connection for the ICMP of the other IP version.
	mixed := impact.Or(
		impact.And(impact.IPv4(impact.Src), impact.Equals(impact.Protocol, impact.ICMPv6)),
		impact.And(impact.IPv6(impact.Src), impact.Equals(impact.Protocol, impact.ICMP)))
	r.Valid = impact.Or(impact.Not(mixed), impact.Is(stateField, "invalid", "untracked"))
	switch family {
	case "ip":
		r.Valid = impact.And(r.Valid, impact.IPv4(impact.Src))
	case "ip6":
		r.Valid = impact.And(r.Valid, impact.IPv6(impact.Src))
	}
	return r
}

// meaning reads rules from nft's JSON, in which every name and dependency is resolved.
type meaning struct {
	family  string
	table   *table
	chain   *chainInfo // where packets enter
	speller *speller

	// chains and sets keep what many rules share, so that it is read once.
	chains map[string][]impact.Rule
	sets   map[string]test
	// counting keeps the answers of countsLookups, since a set may be large.
	counting map[string]bool
	// updated names the sets that rules write to. It is filled on first use.
	updated map[string]bool
}

func newMeaning(sp *speller) *meaning {
	m := &meaning{family: sp.spec.Family, table: sp.table, speller: sp}
	return m.enteredAt(sp.table.chains[sp.spec.Chain])
}

// enteredAt returns the meaning of the table for packets that enter at a chain.
func (m *meaning) enteredAt(c *chainInfo) *meaning {
	return &meaning{
		family: m.family, table: m.table, speller: m.speller, chain: c,
		chains: map[string][]impact.Rule{}, sets: map[string]test{}, counting: map[string]bool{},
	}
}

// Fallback is the chain's policy. A chain without one leaves the packet to its caller.
func (m *meaning) Fallback() impact.Verdict {
	switch {
	case m.chain.Hook == "":
		return impact.Verdict{Word: "return"}
	case m.chain.Policy == "drop":
		return impact.Verdict{Word: "drop", Access: impact.Deny}
	default:
		return impact.Verdict{Word: "accept", Access: impact.Allow}
	}
}

func (m *meaning) Rule(v value.Object) impact.Rule {
	r := m.speller.form(textOf(v))
	if handle, fromIptables := v[iptablesField]; fromIptables {
		r = m.speller.ofIptables[value.Text(handle)]
	}
	if r == nil {
		return notUnderstood(textOf(v))
	}
	return m.read(r)
}

// notUnderstood is a rule that may do anything to any packet.
func notUnderstood(spelling string) impact.Rule {
	rule := impact.Decides(impact.Volatile(spelling), impact.Verdict{Detail: spelling})
	rule.Effect, rule.Feeds = spelling, []impact.Cond{impact.Always()}
	return rule
}

func (m *meaning) rulesOf(chain string) []impact.Rule {
	if rules, read := m.chains[chain]; read {
		return rules
	}
	// This stands for a chain that is missing, and for a loop, which the kernel refuses.
	m.chains[chain] = []impact.Rule{notUnderstood("chain " + chain)}
	if c := m.table.chains[chain]; c != nil {
		rules := make([]impact.Rule, len(c.rules))
		for i, r := range c.rules {
			rules[i] = m.read(r)
			if hasTellingState(rules[i]) {
				// All jumps to the chain share that state, so each changes it for the others.
				rules[i].Effect += fmt.Sprintf(" state of rule %d in chain %q", i, chain)
			}
		}
		m.chains[chain] = rules
	}
	return m.chains[chain]
}

// hasTellingState reports whether a rule has state that may bear on a verdict, as a
// limit on logging does not.
func hasTellingState(r impact.Rule) bool {
	decides := func(c impact.Case) bool { return c.Flow != impact.Continue || len(c.Chain) > 0 }
	return len(r.Feeds) > 0 && (r.Effect != "" || slices.ContainsFunc(r.Cases, decides))
}

// single takes apart one of nft's objects, which have one field: their kind.
func single(v any) (kind string, body any) {
	if object, ok := v.(value.Object); ok && len(object) == 1 {
		kind = slices.Collect(maps.Keys(object))[0]
		return kind, object[kind]
	}
	return "", nil
}

func field(v any, name string) any {
	object, _ := v.(value.Object)
	return object[name]
}

func decode(raw json.RawMessage) []any {
	v, _ := value.Parse(raw) // It was parsed as part of the listing.
	list, _ := v.([]any)
	return list
}

// reader goes through the statements of one rule, from left to right as the kernel does.
type reader struct {
	*meaning
	source *rule
	rule   impact.Rule
	// passed holds the conditions under which a packet gets this far.
	passed []impact.Cond
	// before holds the statements so far, but for those that only watch.
	before []any
}

func (m *meaning) read(r *rule) impact.Rule {
	statements := decode(r.Statements)
	if statements == nil {
		return notUnderstood(string(r.Statements))
	}
	rd := &reader{meaning: m, source: r}
	for _, statement := range statements {
		if rd.statement(statement); rd.rule.Cases != nil {
			return rd.rule
		}
	}
	rd.end(impact.Case{Flow: impact.Continue})
	return rd.rule
}

func (rd *reader) require(c impact.Cond) { rd.passed = append(rd.passed, c) }

// end adds a way in which the rule ends for the packets that get this far.
func (rd *reader) end(c impact.Case) {
	c.When = impact.And(append(slices.Clone(rd.passed), c.When)...)
	rd.rule.Cases = append(rd.rule.Cases, c)
}

// changes notes that the rule changes something that rules below it may read.
func (rd *reader) changes() { rd.rule.Effect = string(withoutCounts(rd.source.Statements)) }

// remembers notes that the packets that get this far change what later ones meet.
func (rd *reader) remembers() {
	rd.rule.Feeds = append(rd.rule.Feeds, impact.And(slices.Clone(rd.passed)...))
}

// innerState notes the state that an expression has rather than its statement: the
// count of numgen, and limits or the like on the elements of a set.
func (rd *reader) innerState(expression any) {
	if name, named := setName(expression); named {
		if set := rd.table.sets[name]; set != nil && rd.countsLookups(name, set) {
			rd.remembers()
			rd.changes()
		}
	}
	switch v := expression.(type) {
	case []any:
		for _, part := range v {
			rd.innerState(part)
		}
	case value.Object:
		if field(v["numgen"], "mode") == "inc" || hasLimit(v) {
			rd.remembers()
		}
		for _, name := range value.Keys(v) {
			rd.innerState(v[name])
		}
	}
}

// countsLookups reports whether looking a packet up in a set may change the set.
func (m *meaning) countsLookups(name string, set *namedSet) bool {
	counts, read := m.counting[name]
	if !read {
		counts = slices.ContainsFunc(decode(set.Statements), isNoCounter) || slices.ContainsFunc(decode(set.Elements), hasLimit)
		m.counting[name] = counts
	}
	return counts
}

// hasLimit reports whether an element of a set has state that a lookup changes.
func hasLimit(element any) bool {
	if pair, _ := element.([]any); len(pair) == 2 {
		element = pair[0]
	}
	body := field(element, "elem")
	return field(body, "limit") != nil || field(body, "quota") != nil || field(body, "ct count") != nil
}

func (rd *reader) statement(statement any) {
	kind, body := single(statement)
	if kind == "counter" || kind == "log" || kind == "last" {
		return
	}
	rd.innerState(body)
	switch kind {
	case "match":
		rd.require(rd.match(body))
	case "limit", "quota", "ct count", "set", "map", "meter":
		// Each has state, and may stop the rule. State that has a name is shared with other rules.
		// What it counts depends on the statements before it, which users are not shown.
		rd.remembers()
		rd.require(impact.Volatile(spell(statement) + "\n" + value.Canonical(rd.before)))
		if _, named := body.(string); named || kind == "set" || kind == "map" || kind == "meter" {
			rd.changes()
		}
	case "mangle":
		rd.mangle(statement, body)
	case "vmap":
		rd.verdictMap(statement, body)
	case "reject":
		rd.reject(body)
	case "dnat", "snat", "masquerade", "redirect":
		rd.lookUp(statement)
		rd.end(impact.Case{Verdict: impact.Verdict{Word: kind, Access: impact.Allow, Detail: value.Canonical(body)}})
	case "xt":
		rd.extension(body)
	default:
		rd.end(rd.verdict(statement))
	}
	rd.before = append(rd.before, statement)
}

// verdict reads a statement that ends a rule. Whatever it does not know counts as
// one, since nothing can be said of the packet afterwards.
func (m *meaning) verdict(statement any) impact.Case {
	switch kind, body := single(statement); kind {
	case "accept":
		return impact.Case{Verdict: impact.Verdict{Word: kind, Access: impact.Allow}}
	case "drop":
		return impact.Case{Verdict: impact.Verdict{Word: kind, Access: impact.Deny}}
	case "continue":
		return impact.Case{Flow: impact.Continue}
	case "return":
		return impact.Case{Flow: impact.Return}
	case "jump":
		return impact.Case{Flow: impact.Continue, Chain: m.rulesOf(value.Text(field(body, "target")))}
	case "goto":
		return impact.Case{Flow: impact.Return, Chain: m.rulesOf(value.Text(field(body, "target")))}
	default:
		return impact.Case{Verdict: impact.Verdict{Detail: value.Canonical(statement)}}
	}
}

// reject adds the conditions that nft does not list, because the answer implies them.
func (rd *reader) reject(body any) {
	switch field(body, "type") {
	case "icmp":
		rd.require(rd.carries("ip"))
	case "icmpv6":
		rd.require(rd.carries("ip6"))
	case "tcp reset":
		rd.require(rd.carries("tcp"))
	}
	rd.end(impact.Case{Verdict: impact.Verdict{Word: "reject", Access: impact.Deny, Detail: value.Canonical(body)}})
}

// lookUp notes that a statement stops the rule if what it looks up is not there.
func (rd *reader) lookUp(statement any) {
	text := value.Canonical(statement)
	if strings.Contains(text, `"map":`) || strings.Contains(text, `"payload":`) || strings.Contains(text, `"ct":`) {
		rd.require(impact.Volatile(spell(statement)))
	}
}

func (rd *reader) mangle(statement, body any) {
	rd.changes()
	if field(field(body, "key"), "ct") != nil {
		// A connection keeps the value for its later packets.
		rd.remembers()
	}
	if !changeable(field(body, "key")) {
		// The rules below would see another packet than the request describes.
		rd.end(rd.verdict(statement))
		return
	}
	if _, computed := field(body, "value").(value.Object); computed || field(field(body, "key"), "meta") == nil {
		rd.require(impact.Volatile(spell(statement)))
	}
}

// forgetfulMatches are common matches of iptables that remember no packet.
var forgetfulMatches = []string{
	"addrtype", "conntrack", "icmp", "icmp6", "iprange", "mark", "multiport", "owner", "physdev", "pkttype", "state", "tcp", "udp",
}

// extension reads a match or a target of iptables, of which nft gives only the name.
func (rd *reader) extension(body any) {
	name := value.Text(field(body, "name"))
	spelling := "iptables " + name + " in handle " + rd.source.id()
	switch {
	case name == "comment" || name == "LOG" || name == "NFLOG":
	case field(body, "type") == "match":
		if !slices.Contains(forgetfulMatches, name) {
			rd.remembers()
			rd.rule.Effect = spelling
		}
		rd.require(impact.Volatile(spelling))
	case name == "REJECT":
		rd.end(impact.Case{Verdict: impact.Verdict{Word: "reject", Access: impact.Deny, Detail: spelling}})
	default:
		rd.remembers()
		rd.rule.Effect = spelling
		rd.end(impact.Case{Verdict: impact.Verdict{Detail: spelling}})
	}
}

// verdictMap gives the rule one case for each verdict of the map. Its keys do not
// overlap, so the order of the cases has no meaning.
func (rd *reader) verdictMap(statement, body any) {
	left := field(body, "key")
	elements, fixed := rd.elements(field(body, "data"))
	if !fixed {
		rd.require(impact.Volatile(spell(statement)))
		rd.end(rd.verdict(statement))
		return
	}
	var all []any
	keys, verdicts := map[string][]any{}, map[string]any{}
	for _, element := range elements {
		pair, _ := element.([]any)
		if len(pair) != 2 {
			rd.end(rd.verdict(statement))
			return
		}
		name := value.Canonical(pair[1])
		keys[name], verdicts[name] = append(keys[name], pair[0]), pair[1]
		if !isCatchAll(pair[0]) {
			all = append(all, pair[0])
		}
	}
	member := func(op string, keys []any) impact.Cond {
		return rd.match(value.Object{"op": op, "left": left, "right": value.Object{"set": keys}})
	}
	for _, name := range slices.Sorted(maps.Keys(keys)) {
		c := rd.verdict(verdicts[name])
		listed := slices.DeleteFunc(slices.Clone(keys[name]), isCatchAll)
		c.When = member("==", listed)
		if len(listed) < len(keys[name]) {
			c.When = impact.Or(c.When, member("!=", all))
		}
		rd.end(c)
	}
}
