package impact

import (
	"cmp"
	"math"
	"net"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// The fields of a packet.
const (
	Protocol = "protocol"
	Src      = "src"
	Dst      = "dst"
	SrcPort  = "srcPort"
	DstPort  = "dstPort"
	In       = "in"
	Out      = "out"
)

// The numbers of the IP protocols that rules name most.
const (
	ICMP    = 1
	TCP     = 6
	UDP     = 17
	DCCP    = 33
	ICMPv6  = 58
	SCTP    = 132
	UDPLite = 136
)

const usualSrcPort = "1024"

// Packets returns the requests of a firewall whose verdicts are words. The caller
// may add fields, which examples then give as name=value.
func Packets(words []string, more ...Field) *Requests {
	hasPorts := Equals(Protocol, TCP, UDP, DCCP, SCTP, UDPLite)
	protocols := map[string]uint64{
		"icmp": ICMP, "igmp": 2, "tcp": TCP, "udp": UDP, "dccp": DCCP, "gre": 47, "esp": 50, "ah": 51,
		"icmpv6": ICMPv6, "ospf": 89, "vrrp": 112, "sctp": SCTP, "udplite": UDPLite,
	}
	rest := []string{In, Out}
	for _, f := range more {
		rest = append(rest, f.Name)
	}
	return &Requests{
		Words: words,
		Fields: append([]Field{
			{Name: Protocol, Kind: Number, Max: math.MaxUint8, Names: protocols, Usual: "tcp"},
			{Name: Src, Kind: Address, Usual: "198.51.100.1"},
			{Name: Dst, Kind: Address, Usual: "192.0.2.1"},
			{Name: SrcPort, Kind: Number, Max: math.MaxUint16, Only: hasPorts, Usual: usualSrcPort},
			{Name: DstPort, Kind: Number, Max: math.MaxUint16, Only: hasPorts, Usual: "443"},
			{Name: In, Kind: Pattern},
			{Name: Out, Kind: Pattern},
		}, more...),
		Format: func(e Example) string { return formatPacket(e, rest) },
	}
}

// formatPacket writes "tcp 10.0.9.1 -> 10.2.0.1:443 in=lan". It leaves out the
// usual source port, which is there only to make the request complete.
func formatPacket(e Example, rest []string) string {
	end := func(address, port string) string {
		host := cmp.Or(value.Text(e[address]), "any")
		number := value.Text(e[port])
		if number == "" || port == SrcPort && number == usualSrcPort {
			return host
		}
		return net.JoinHostPort(host, number)
	}
	var words []string
	switch protocol := e[Protocol].(type) {
	case string:
		words = append(words, protocol)
	case float64:
		words = append(words, "protocol", value.Text(protocol))
	}
	words = append(words, end(Src, SrcPort), "->", end(Dst, DstPort))
	return strings.Join(append(words, e.pairs(rest...)...), " ")
}
