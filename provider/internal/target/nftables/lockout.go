package nftables

import (
	"context"
	"encoding/json"
	"maps"
	"net/netip"
	"slices"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/diag"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/host"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/impact"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
)

var (
	inboundHooks  = []string{"ingress", "prerouting", "input"}
	outboundHooks = []string{"output", "postrouting", "egress"}
)

// trackingPriority is where the kernel looks up a packet's connection. A chain that
// runs before that does not know the packet's state.
const trackingPriority = -200

// session is the provider's own SSH connection, as the host sees it.
type session struct {
	client, server netip.AddrPort
	// device is the interface that leads to the client, or "" if that is not known.
	device string
}

func sessionOf(ctx context.Context, h host.Host) (*session, error) {
	connection, err := h.Connection(ctx)
	if err != nil {
		return nil, err
	}
	plain := func(end netip.AddrPort) netip.AddrPort {
		return netip.AddrPortFrom(end.Addr().Unmap().WithZone(""), end.Port())
	}
	s := &session{client: plain(connection.Client), server: plain(connection.Server), device: connection.Client.Addr().Zone()}
	result, err := h.Run(ctx, host.Command{Args: []string{"ip", "-j", "route", "get", s.client.Addr().String()}})
	if err != nil {
		return nil, err
	}
	var routes []struct {
		Device string `json:"dev"`
	}
	if err := json.Unmarshal(result.Stdout, &routes); err == nil && len(routes) == 1 && s.device == "" {
		s.device = routes[0].Device
	}
	return s, nil
}

// packets returns the kinds of packet that a chain must let pass for a new
// connection like this one: its first, and those that follow in either direction.
func (s *session) packets(c *chainInfo) []impact.Cond {
	packet := func(from, to netip.AddrPort, side, state string) impact.Cond {
		all := []impact.Cond{
			impact.Equals(impact.Protocol, impact.TCP),
			impact.AddressRange(impact.Src, from.Addr(), from.Addr()), impact.Equals(impact.SrcPort, uint64(from.Port())),
			impact.AddressRange(impact.Dst, to.Addr(), to.Addr()), impact.Equals(impact.DstPort, uint64(to.Port())),
		}
		if s.device != "" {
			all = append(all, impact.Is(side, s.device))
		}
		early := c.Hook == "ingress" || c.Priority <= trackingPriority && (c.Hook == "prerouting" || c.Hook == "output")
		if !early {
			all = append(all, impact.Is(stateField, state))
		}
		return impact.And(all...)
	}
	inbound, outbound := slices.Contains(inboundHooks, c.Hook), slices.Contains(outboundHooks, c.Hook)
	switch {
	case inbound && c.Type == "nat":
		// Such a chain sees only the first packet of a connection.
		return []impact.Cond{packet(s.client, s.server, impact.In, "new")}
	case inbound:
		return []impact.Cond{packet(s.client, s.server, impact.In, "new"), packet(s.client, s.server, impact.In, "established")}
	case outbound && c.Type != "nat":
		return []impact.Cond{packet(s.server, s.client, impact.Out, "established")}
	default:
		return nil
	}
}

// vetLockout refuses rows that surely deny a packet of the provider's next
// connection, unless the chain denies it already. Any chain of the table that has
// a hook may lead to the rows, so each is tried.
func (c *chain) vetLockout(on target.Snapshot, rows []target.Row) error {
	m := memoOf(on)
	family := c.spec.Family
	if m.session == nil || family == "ip" && !m.session.client.Addr().Is4() || family == "ip6" && m.session.client.Addr().Is4() {
		return nil
	}
	live, _ := on.Rules.(*meaning)
	for _, name := range slices.Sorted(maps.Keys(m.table.chains)) {
		entry := m.table.chains[name]
		packets := m.session.packets(entry)
		if len(packets) == 0 {
			continue
		}
		before, after := live.enteredAt(entry), live.enteredAt(entry)
		rules := make([]impact.Rule, len(rows))
		for i, row := range rows {
			if row.Value == nil {
				row.Value = on.Items[row.From].Value
			}
			rules[i] = after.Rule(row.Value)
		}
		after.chains[c.spec.Chain] = rules
		for _, packet := range packets {
			if after.surelyDenies(packet) && !before.surelyDenies(packet) {
				return diag.New(diag.Refused, "this change would shut SSH out: the chain %s would deny a new connection from %s to %s, like the one that makes it; "+
					"accept that connection first, or set [[target.nftables.allowLockout]]", name, m.session.client.Addr(), m.session.server)
			}
		}
	}
	return nil
}

func (m *meaning) surelyDenies(packet impact.Cond) bool {
	list := impact.List{Rules: m.rulesOf(m.chain.Name), Fallback: m.Fallback()}
	return requests(m.family).Check(list, impact.Expectation{When: packet, Verdict: string(impact.Deny)}) == nil
}
