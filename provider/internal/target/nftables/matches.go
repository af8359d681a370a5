package nftables

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/impact"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// test is a condition, if it is understood.
type test struct {
	holds      impact.Cond
	understood bool
}

func understood(c impact.Cond) test { return test{c, true} }

// key is the left side of a match, such as "tcp dport".
type key struct {
	// present holds for the packets that have it. A match fails for all others,
	// whatever its operator.
	present impact.Cond
	// is tests it against one element. It is nil if the key is not understood.
	is func(element any) test
	// inexact lists the cases in which the key is not the field that is tests.
	inexact []impact.Cond
	// lowest and highest are the ends of its values, if those have an order.
	lowest, highest string
}

var (
	protocols = map[string]uint64{
		"tcp": impact.TCP, "udp": impact.UDP, "udplite": impact.UDPLite, "sctp": impact.SCTP, "dccp": impact.DCCP,
		"icmp": impact.ICMP, "icmpv6": impact.ICMPv6,
	}
	hasPorts = impact.Equals(impact.Protocol, impact.TCP, impact.UDP, impact.UDPLite, impact.SCTP, impact.DCCP)
)

// carries holds for the packets that have a header of nft's name. It holds always
// for a header that it does not know.
func (m *meaning) carries(header string) impact.Cond {
	isIP := impact.Always()
	if m.family != "ip" && m.family != "ip6" && m.family != "inet" {
		// Where a rule looks for the packet varies too, as behind a VLAN tag.
		isIP = impact.Volatile("the frame holds an IP packet")
	}
	switch number, isProtocol := protocols[header]; {
	case header == "ip":
		return impact.And(isIP, impact.IPv4(impact.Src))
	case header == "ip6":
		return impact.And(isIP, impact.IPv6(impact.Src))
	case isProtocol:
		return impact.And(isIP, impact.Equals(impact.Protocol, number))
	case header == "th":
		return isIP
	default:
		return impact.Always()
	}
}

func (m *meaning) key(left any) key {
	kind, body := single(left)
	header := value.Text(field(body, "protocol"))
	if field(body, "tunnel") != nil {
		// It is a header of the packet inside, of which a request says nothing.
		return key{}
	}
	switch name := spell(left); {
	case kind == "concat":
		return m.concatenation(body)
	case name == "ip saddr" || name == "ip daddr" || name == "ip6 saddr" || name == "ip6 daddr":
		return m.address(header, map[any]string{"saddr": impact.Src, "daddr": impact.Dst}[field(body, "field")])
	case kind == "payload" && (field(body, "field") == "sport" || field(body, "field") == "dport"):
		k := number(m.carries(header), map[any]string{"sport": impact.SrcPort, "dport": impact.DstPort}[field(body, "field")], "65535")
		if header == "th" {
			// It reads the same bytes of a protocol that has no ports.
			k.inexact = []impact.Cond{impact.Not(hasPorts)}
		}
		return k
	case name == "meta l4proto":
		return number(m.carries("th"), impact.Protocol, "255")
	case name == "ip protocol":
		return number(m.carries("ip"), impact.Protocol, "255")
	case name == "ip6 nexthdr":
		k := number(m.carries("ip6"), impact.Protocol, "255")
		k.inexact = []impact.Cond{impact.Unknown("the packet has an IPv6 extension header")}
		return k
	case name == "meta nfproto" || name == "meta protocol" && m.family == "inet":
		return key{is: version}
	case name == "meta iif" || name == "meta iifname":
		return device(impact.In, name == "meta iif", m.chain.Hook == "output")
	case name == "meta oif" || name == "meta oifname":
		return device(impact.Out, name == "meta oif", slices.Contains(inboundHooks, m.chain.Hook))
	case name == "ct state":
		return key{is: state}
	default:
		return key{present: m.carries(header)}
	}
}

// bounds returns the ends of a range, or a single element twice.
func bounds(element any) (lo, hi any) {
	if ends, _ := field(element, "range").([]any); len(ends) == 2 {
		return ends[0], ends[1]
	}
	return element, element
}

func number(present impact.Cond, name, highest string) key {
	return key{present: present, lowest: "0", highest: highest, is: func(element any) test {
		lo, hi := bounds(element)
		from, fromErr := strconv.ParseUint(value.Text(lo), 10, 16)
		to, toErr := strconv.ParseUint(value.Text(hi), 10, 16)
		return test{impact.Between(name, from, to), fromErr == nil && toErr == nil}
	}}
}

func (m *meaning) address(header, name string) key {
	k := key{present: m.carries(header), lowest: "0.0.0.0", highest: "255.255.255.255"}
	if header == "ip6" {
		k.lowest, k.highest = "::", "ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff"
	}
	k.is = func(element any) test {
		if body := field(element, "prefix"); body != nil {
			prefix, err := netip.ParsePrefix(value.Text(field(body, "addr")) + "/" + value.Text(field(body, "len")))
			if err != nil {
				return test{}
			}
			return understood(impact.InPrefix(name, prefix))
		}
		lo, hi := bounds(element)
		from, fromErr := netip.ParseAddr(value.Text(lo))
		to, toErr := netip.ParseAddr(value.Text(hi))
		if fromErr != nil || toErr != nil {
			return test{}
		}
		return understood(impact.AddressRange(name, from, to))
	}
	return k
}

func version(element any) test {
	switch value.Text(element) {
	case "ipv4", "ip":
		return understood(impact.IPv4(impact.Src))
	case "ipv6", "ip6":
		return understood(impact.IPv6(impact.Src))
	default:
		return test{}
	}
}

func state(element any) test {
	name := value.Text(element)
	if !slices.Contains(states, name) {
		return test{}
	}
	return understood(impact.Is(stateField, name))
}

// device is an interface, by its name or by its index. At some hooks a packet has none.
func device(name string, byIndex, absent bool) key {
	return key{is: func(element any) test {
		text, isText := element.(string)
		prefix, wild := strings.CutSuffix(text, "*")
		switch {
		case !isText || byIndex && strings.Trim(text, "0123456789") == "":
			// An index is listed as a number once its interface has gone.
			return test{}
		case absent:
			return understood(impact.Never())
		case wild && strings.HasSuffix(prefix, `\`):
			return understood(impact.Is(name, strings.TrimSuffix(prefix, `\`)+"*"))
		case wild && !byIndex:
			return understood(impact.HasPrefix(name, prefix))
		default:
			return understood(impact.Is(name, text))
		}
	}}
}

func (m *meaning) concatenation(body any) key {
	lefts, _ := body.([]any)
	var whole key
	parts, present := make([]key, len(lefts)), make([]impact.Cond, len(lefts))
	for i, left := range lefts {
		parts[i] = m.key(left)
		present[i], whole.inexact = parts[i].present, append(whole.inexact, parts[i].inexact...)
	}
	whole.present = impact.And(present...)
	if slices.ContainsFunc(parts, func(k key) bool { return k.is == nil }) {
		return whole
	}
	whole.is = func(element any) test {
		values, _ := field(element, "concat").([]any)
		if len(values) != len(parts) {
			return test{}
		}
		all := make([]impact.Cond, len(parts))
		for i, part := range parts {
			t := part.is(values[i])
			if !t.understood {
				return t
			}
			all[i] = t.holds
		}
		return understood(impact.And(all...))
	}
	return whole
}

// match reads one match statement.
func (m *meaning) match(body any) impact.Cond {
	left, op, right := field(body, "left"), value.Text(field(body, "op")), field(body, "right")
	k, t := m.key(left), test{}
	if k.is != nil {
		t = m.compare(k, left, op, right)
	}
	if t.understood && k.inexact == nil {
		return impact.And(k.present, t.holds)
	}
	spelling := spell(left) + " " + op + " " + spell(right)
	opaque := impact.Unknown(spelling)
	if _, fixed := m.elements(right); !fixed || !steady(left) {
		opaque = impact.Volatile(spelling)
	}
	if !t.understood {
		return impact.And(k.present, opaque)
	}
	inexact := impact.Or(k.inexact...)
	return impact.And(k.present, impact.Or(impact.And(impact.Not(inexact), t.holds), impact.And(inexact, opaque)))
}

func (m *meaning) compare(k key, left any, op string, right any) test {
	var t test
	_, isList := right.([]any)
	switch {
	case isList && op != "in" && op != "!":
		// Only these two mean "any of the flags". The others compare with all of them at once.
	case op == "==" || op == "in" || op == "!=" || op == "!":
		t = m.member(k, left, right)
	case k.lowest != "" && (op == "<=" || op == ">"):
		t = k.is(value.Object{"range": []any{k.lowest, right}})
	case k.lowest != "" && (op == ">=" || op == "<"):
		t = k.is(value.Object{"range": []any{right, k.highest}})
	}
	if op == "!=" || op == "!" || op == ">" || op == "<" {
		t.holds = impact.Not(t.holds)
	}
	return t
}
