package fortios

import (
	"math"
	"strconv"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/impact"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

func (r *resolver) service(u use) impact.Cond {
	path, row, _ := r.find(u.name, serviceTable, serviceGroupTable)
	if path == serviceGroupTable {
		return r.members(u, row["member"])
	}
	if path == "" || row["proxy"] == on || !zero(row["app-service-type"]) {
		return u.unknown()
	}
	holds, understood := protocols(row)
	if !understood {
		return u.unknown()
	}
	// A service can be limited to some destinations.
	field := impact.Field{Name: impact.Dst, Kind: impact.Address}
	within, err := field.Parse(row["iprange"])
	switch {
	case !blank(row["fqdn"]), err != nil && !zero(row["iprange"]):
		return impact.And(holds, u.unknown())
	case zero(row["iprange"]):
		return holds
	default:
		return impact.And(holds, impact.Or(within, impact.And(version(true), u.unknown())))
	}
}

func protocols(service value.Object) (holds impact.Cond, understood bool) {
	switch value.Text(service["protocol"]) {
	case "TCP/UDP/SCTP", "TCP/UDP/UDP-Lite/SCTP":
		return ports(service)
	case "ICMP":
		return icmp(impact.ICMP, service), true
	case "ICMP6":
		return icmp(impact.ICMPv6, service), true
	case "IP":
		if zero(service["protocol-number"]) {
			return impact.Always(), true
		}
		number, err := strconv.ParseUint(value.Text(service["protocol-number"]), 10, 8)
		return impact.Equals(impact.Protocol, number), err == nil
	default:
		return impact.Cond{}, false
	}
}

// icmp does not understand types and codes, which are no fields of a request.
func icmp(protocol uint64, service value.Object) impact.Cond {
	conds := []impact.Cond{impact.Equals(impact.Protocol, protocol)}
	for _, field := range []string{"icmptype", "icmpcode"} {
		if text := value.Text(service[field]); text != "" {
			conds = append(conds, impact.Unknown(field+" "+text))
		}
	}
	return impact.And(conds...)
}

var portFields = []struct {
	name     string
	protocol uint64
}{{"tcp-portrange", impact.TCP}, {"udp-portrange", impact.UDP}, {"udplite-portrange", impact.UDPLite}, {"sctp-portrange", impact.SCTP}}

// ports reads lists such as "80 8000-8080 53:1024-65535", in which what follows a
// colon is the source port.
func ports(service value.Object) (holds impact.Cond, understood bool) {
	dst := impact.Field{Name: impact.DstPort, Kind: impact.Number, Max: math.MaxUint16}
	src := impact.Field{Name: impact.SrcPort, Kind: impact.Number, Max: math.MaxUint16}
	var byProtocol []impact.Cond
	for _, field := range portFields {
		var ranges []impact.Cond
		for text := range strings.FieldsSeq(value.Text(service[field.name])) {
			to, from, limited := strings.Cut(text, ":")
			cond, err := dst.Parse(to)
			if limited && err == nil {
				var source impact.Cond
				source, err = src.Parse(from)
				cond = impact.And(cond, source)
			}
			if err != nil {
				return impact.Cond{}, false
			}
			ranges = append(ranges, cond)
		}
		byProtocol = append(byProtocol, impact.And(impact.Equals(impact.Protocol, field.protocol), impact.Or(ranges...)))
	}
	return impact.Or(byProtocol...), true
}
