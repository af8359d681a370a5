package fortios

// table describes one of the device's ordered tables.
type table struct {
	path     string
	key      string // the field that holds the id
	named    bool   // rows have a name
	comment  string // the field for remarks, if there is one
	required []string
	fields   fields

	// acts says that action is the verdict. Elsewhere a row's effect is all its
	// settings, and no two effects are taken to be the same.
	acts     bool
	fallback string
	// zoned says that the members of a zone cannot be named beside the zone, so
	// that different interface names never share a packet.
	zoned bool
	// resolved says that the objects which rows name are read, and so understood.
	resolved bool
	// only is the IP version of all the table's requests, or 0 if it has both.
	only int
}

var (
	localIn = common.with(scalar(note, nil), "logtraffic").
		with(switchedOff(setting), "virtual-patch").
		with(field{role: dimension, preset: []any{}, memberKey: "name", listSince: "v7.4.2"}, "intf")

	routes = common.
		with(choice(outcome, "permit", "deny"), "action").
		with(scalar(outcome, ""), "output-device").
		with(members(shifts, "name"), "input-device").
		with(scalar(narrows, 65535.0), "end-port end-source-port").
		with(switchedOff(shifts), "input-device-negate src-negate dst-negate")

	tables = byPath(
		&table{
			path: "firewall/policy", key: "policyid", named: true, comment: "comments", acts: true, fallback: "deny", zoned: true, resolved: true,
			required: []string{"srcintf", "dstintf", "schedule"},
			fields:   common.with(choice(outcome, "deny", "accept", "ipsec"), "action"),
		},
		&table{
			path: "firewall/security-policy", key: "policyid", named: true, comment: "comments", acts: true, fallback: "deny", zoned: true, resolved: true,
			required: []string{"srcintf", "dstintf", "schedule"},
			fields: common.
				with(switchedOn(shifts), "enforce-default-app-port").
				with(scalar(narrows, nil), "url-category"), // a list or text, by version
		},
		&table{
			path: "firewall/proxy-policy", key: "policyid", named: true, comment: "comments", acts: true,
			required: []string{"proxy", "schedule"},
			fields: common.
				with(choice(outcome, "deny", "accept", "redirect", "isolate"), "action").
				with(scalar(shifts, ""), "proxy").
				with(switchedOff(shifts), "https-sub-category").
				with(scalar(outcome, ""), "isolator-server").
				with(members(shifts, "name"), "access-proxy access-proxy6 ztna-proxy").
				with(choice(setting, off, "domain", "policy", "user"), "disclaimer").
				with(scalar(setting, 0.0), "session-ttl"),
		},
		&table{
			path: "firewall/local-in-policy", key: "policyid", comment: "comments", acts: true, resolved: true, only: 4,
			required: []string{"intf", "schedule"}, fields: localIn,
		},
		&table{
			path: "firewall/local-in-policy6", key: "policyid", comment: "comments", acts: true, resolved: true, only: 6,
			required: []string{"intf", "schedule"}, fields: localIn,
		},
		&table{
			path: "firewall/central-snat-map", key: "policyid", comment: "comments",
			required: []string{"srcintf", "dstintf"},
			fields: common.
				with(choice(shifts, "ipv4", "ipv6"), "type").
				with(scalar(narrows, "0"), "orig-port dst-port").
				with(switchedOn(outcome), "nat").
				with(pools(outcome), "nat-ippool nat-ippool6").
				with(scalar(outcome, "0"), "nat-port"),
		},
		&table{
			path: "firewall/shaping-policy", key: "id", named: true, comment: "comment",
			fields: common.
				with(choice(shifts, "4", "6"), "ip-version").
				with(scalar(shifts, "forwarding"), "traffic-type").
				with(idle("000"), "cos cos-mask").
				with(scalar(outcome, ""), "traffic-shaper traffic-shaper-reverse per-ip-shaper").
				with(scalar(outcome, 0.0), "class-id"),
		},
		&table{path: "firewall/DoS-policy", key: "policyid", named: true, comment: "comments", required: []string{"interface"}, fields: common},
		&table{path: "firewall/interface-policy", key: "policyid", comment: "comments", required: []string{"interface"}, fields: common},
		&table{path: "firewall/acl", key: "policyid", named: true, comment: "comments", fields: common.with(choice(shifts, "pass", "drop"), "fragment")},
		&table{
			path: "firewall/multicast-policy", key: "id", named: true, comment: "comments", acts: true,
			required: []string{"srcintf", "dstintf"},
			fields: common.
				with(choice(outcome, "accept", "deny"), "action").
				with(scalar(dimension, ""), "srcintf dstintf").
				with(scalar(note, nil), "logtraffic").
				with(scalar(narrows, 1.0), "start-port").
				with(scalar(narrows, 65535.0), "end-port"),
		},
		&table{
			path: "firewall/ttl-policy", key: "id", acts: true,
			required: []string{"srcintf", "schedule", "ttl"},
			fields:   common.with(scalar(dimension, ""), "srcintf").with(scalar(shifts, ""), "ttl"),
		},
		&table{
			path: "router/policy", key: "seq-num", comment: "comments",
			fields: routes.
				with(field{role: shifts, preset: []any{}, memberKey: "subnet", respell: subnet4("/")}, "src dst").
				with(scalar(narrows, 0.0), "start-port start-source-port").
				with(scalar(outcome, "0.0.0.0"), "gateway"),
		},
		&table{
			path: "router/policy6", key: "seq-num", comment: "comments",
			fields: routes.
				with(field{role: shifts, preset: []any{}, memberKey: "addr6", respell: prefix6, listSince: "v7.2.1", unset: "::/0"}, "src dst").
				with(scalar(narrows, 1.0), "start-port start-source-port").
				with(field{role: outcome, preset: "::", respell: address6}, "gateway"),
		},
	)
)

func byPath(all ...*table) map[string]*table {
	index := map[string]*table{}
	for _, t := range all {
		index[t.path] = t
	}
	return index
}
