package fortiosfake

import (
	"cmp"
	"maps"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// schema is one table. A field's type is that of its default.
type schema struct {
	key       string
	defaults  value.Object
	required  []string
	options   map[string][]string // but for switches
	prefixKey string              // what the elements of src and dst are keyed by
}

func row(parts ...value.Object) value.Object {
	all := value.Object{}
	for _, part := range parts {
		maps.Copy(all, part)
	}
	return all
}

func each(v any, names string) value.Object {
	o := value.Object{}
	for name := range strings.FieldsSeq(names) {
		o[name] = v
	}
	return o
}

const noUUID = "00000000-0000-0000-0000-000000000000"

var none = []any{}

// memberKeys has the lists whose elements are not keyed by name.
var memberKeys = map[string]string{
	"sgt": "id", "src-vendor-mac": "id", "application": "id", "app-category": "id",
	"custom-log-fields": "field-id", "ntlm-enabled-browsers": "user-agent-string",
}

// memberKey is what the elements of a list are keyed by.
func (s schema) memberKey(field string) string {
	if field == "src" || field == "dst" {
		return s.prefixKey
	}
	return cmp.Or(memberKeys[field], "name")
}

var lengths = map[string]int{"name": 35, "comments": 1023, "comment": 255, "global-label": 63, "label": 63}

const profiles = `av-profile webfilter-profile dnsfilter-profile emailfilter-profile dlp-profile file-filter-profile ips-sensor
	application-list voip-profile sctp-filter-profile icap-profile videofilter-profile waf-profile ssh-filter-profile`

var policy = row(
	each("enable", "status anti-replay auto-asic-offload outbound port-preserve match-vip"),
	each("disable", `nat64 nat46 ztna-status ztna-device-ownership internet-service internet-service-src internet-service6 internet-service6-src
		rtp-nat send-deny-packet schedule-timeout policy-expiry tos-negate tcp-session-without-syn geoip-anycast dynamic-shaping
		passive-wan-health-measurement utm-status http-policy-redirect ssh-policy-redirect ztna-policy-redirect logtraffic-start
		capture-packet wanopt webcache webcache-https nat pcp-outbound pcp-inbound permit-any-host permit-stun-host fixedport ippool
		inbound natinbound natoutbound fec wccp ntlm ntlm-guest auth-path disclaimer email-collect match-vip-only diffserv-copy
		diffserv-forward diffserv-reverse block-notification srcaddr-negate srcaddr6-negate dstaddr-negate dstaddr6-negate
		service-negate internet-service-negate internet-service-src-negate internet-service6-negate internet-service6-src-negate
		timeout-send-rst captive-portal-exempt dsri radius-mac-auth-bypass delay-tcp-npu-session sgt-check scim`),
	each(none, `srcintf dstintf srcaddr dstaddr srcaddr6 dstaddr6 service ztna-ems-tag ztna-ems-tag-secondary ztna-geo-tag
		internet-service-name internet-service-group internet-service-custom internet-service-custom-group network-service-dynamic
		internet-service-src-name internet-service-src-group internet-service-src-custom internet-service-src-custom-group
		internet-service6-name internet-service6-group internet-service6-src-name internet-service6-src-group src-vendor-mac rtp-addr
		pcp-poolname poolname poolname6 ntlm-enabled-browsers groups users fsso-groups custom-log-fields sgt
		scim-users scim-groups ztna-ems-tag6 ztna-destination`),
	each("", profiles+` name schedule policy-expiry-date-utc webproxy-profile profile-group wanopt-profile wanopt-peer
		webproxy-forward-server traffic-shaper traffic-shaper-reverse per-ip-shaper fsso-agent-for-ntlm vpntunnel comments label
		global-label auth-cert auth-redirect-addr redirect-url identity-based-route replacemsg-override-group
		decrypted-traffic-mirror vlan-filter`),
	each(0.0, "policyid uuid-idx reputation-minimum reputation-minimum6 tcp-mss-sender tcp-mss-receiver"),
	each(255.0, "vlan-cos-fwd vlan-cos-rev"),
	each("0x00", "tos tos-mask"),
	each("000000", "diffservcode-forward diffservcode-rev"),
	each("destination", "reputation-direction reputation-direction6"),
	value.Object{
		"uuid": noUUID, "action": "deny", "logtraffic": "utm", "inspection-mode": "flow", "profile-type": "single",
		"profile-protocol-options": "default", "ssl-ssh-profile": "no-inspection", "ztna-tags-match-logic": "or",
		"firewall-session-dirty": "check-all", "geoip-match": "physical-location", "policy-expiry-date": "0000-00-00 00:00:00",
		"wanopt-detection": "active", "wanopt-passive-opt": "default", "session-ttl": "0", "natip": "0.0.0.0 0.0.0.0",
	},
)

var schemas = map[string]schema{
	"firewall/policy": {
		key: "policyid", defaults: policy, required: []string{"srcintf", "dstintf", "schedule"},
		options: map[string][]string{
			"action": {"accept", "deny", "ipsec"}, "logtraffic": {"all", "utm", "disable"}, "tcp-session-without-syn": {"all", "data-only", "disable"},
			"http-policy-redirect": {"enable", "disable", "legacy"},
		},
	},
	"firewall/local-in-policy": {
		key: "policyid", required: []string{"intf", "srcaddr", "dstaddr", "service", "schedule"},
		options: map[string][]string{"action": {"accept", "deny"}},
		defaults: row(
			each(none, "intf srcaddr dstaddr service"), each("", "schedule comments"),
			each("disable", "ha-mgmt-intf-only srcaddr-negate dstaddr-negate service-negate virtual-patch"),
			value.Object{"policyid": 0.0, "uuid": noUUID, "status": "enable", "action": "deny"},
		),
	},
	"firewall/central-snat-map": {
		key: "policyid", required: []string{"srcintf", "dstintf"},
		defaults: row(
			each(none, "srcintf dstintf orig-addr orig-addr6 dst-addr dst-addr6 nat-ippool nat-ippool6"),
			each("enable", "status nat port-preserve"), each("disable", "nat46 nat64"), each("0", "orig-port nat-port dst-port"),
			value.Object{"policyid": 0.0, "uuid": noUUID, "type": "ipv4", "protocol": 0.0, "comments": ""},
		),
	},
	"firewall/shaping-policy": {
		key: "id", required: []string{"dstintf"},
		defaults: row(
			each(none, "srcintf dstintf srcaddr dstaddr srcaddr6 dstaddr6 service users groups application app-category"),
			each("", "name comment schedule traffic-shaper traffic-shaper-reverse per-ip-shaper"), each("0x00", "tos tos-mask"),
			value.Object{"id": 0.0, "uuid": noUUID, "status": "enable", "ip-version": "4", "traffic-type": "forwarding", "class-id": 0.0},
		),
	},
	"firewall/ttl-policy": {
		key: "id", required: []string{"srcintf", "srcaddr", "service", "schedule", "ttl"},
		options:  map[string][]string{"action": {"accept", "deny"}},
		defaults: row(each(none, "srcaddr service"), each("", "srcintf schedule ttl"), value.Object{"id": 0.0, "status": "enable", "action": "deny"}),
	},
	"firewall/acl": {
		key: "policyid", options: map[string][]string{"fragment": {"pass", "drop"}},
		defaults: row(
			each(none, "srcaddr dstaddr service"), each("", "name comments interface"),
			value.Object{"policyid": 0.0, "status": "enable", "fragment": "pass"},
		),
	},
	"firewall/multicast-policy": {
		key: "id", required: []string{"srcintf", "dstintf"},
		options: map[string][]string{"action": {"accept", "deny"}},
		defaults: row(
			each(none, "srcaddr dstaddr"), each("", "name comments srcintf dstintf"), each("disable", "snat logtraffic"), each("0.0.0.0", "snat-ip dnat"),
			value.Object{"id": 0.0, "uuid": noUUID, "status": "enable", "action": "accept", "protocol": 0.0, "start-port": 1.0, "end-port": 65535.0},
		),
	},
	"router/policy6": {
		key: "seq-num", prefixKey: "addr6",
		options: map[string][]string{"action": {"permit", "deny"}},
		defaults: row(
			each(none, "input-device src dst"), each(0.0, "seq-num protocol"), each(1.0, "start-port start-source-port"),
			each(65535.0, "end-port end-source-port"), each("0x00", "tos tos-mask"), each("", "output-device comments"),
			value.Object{"status": "enable", "action": "permit", "gateway": "::"},
		),
	},
	"router/policy": {
		key: "seq-num", prefixKey: "subnet",
		options: map[string][]string{"action": {"permit", "deny"}},
		defaults: row(
			each(none, "input-device src srcaddr dst dstaddr"), each("disable", "input-device-negate src-negate dst-negate"),
			each(0.0, "seq-num protocol start-port start-source-port"), each(65535.0, "end-port end-source-port"),
			each("0x00", "tos tos-mask"), each("", "output-device comments"),
			value.Object{"status": "enable", "action": "permit", "gateway": "0.0.0.0"},
		),
	},
}
