package fortios

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// The dimensions. A request is of one IP version, and meets only its addresses.
const (
	src4 = iota
	dst4
	src6
	dst6
	service
	inbound
	outbound
	schedule
	dimensions

	facets = 5 // source, destination, service and the two interfaces
)

// rule is the meaning of one enabled row.
type rule struct {
	// sketch settles most calls of Covers, of which a long table takes millions.
	sketch [facets]uint64

	spans [dimensions]span
	// narrows and shifts spell the fields of those roles that are not at their defaults.
	narrows, shifts string

	// matchVIP says whether its addresses take traffic to virtual IPs too: enable,
	// disable, or "" for the default, which only the device knows.
	matchVIP string
	namesVIP [2]bool // by IP version, whether a destination may be a virtual IP

	zoned   bool
	verdict string
	effect  string // its settings, where there is no verdict
	facets  [facets][]string
}

// rules reads the rows of a table, knowing the device's virtual IPs if vips is not nil.
type rules struct {
	*table
	vips *vips
}

func (l rules) Fallback() string { return l.fallback }

func (l rules) Rule(v value.Object) target.Rule {
	if v["status"] == off {
		return nil
	}
	set, inverted := l.byRole(v)
	r := &rule{narrows: spell(set[narrows]), shifts: spell(set[shifts]), matchVIP: off, zoned: l.zoned && !inverted}
	r.readSpans(v, set[source], set[destination])
	if inverted {
		// What is negated is not known, so only a row with the same lists is comparable.
		r.shifts += string(r.appendSpans(nil))
	}
	action := value.Text(cmp.Or(v["action"], l.fields["action"].preset))
	if l.acts {
		delete(set[outcome], "action")
		r.verdict = strings.TrimSpace(action + " " + spell(set[outcome]))
	} else {
		r.effect = spell(set[outcome]) + spell(set[setting])
	}
	if l.translated() {
		r.readVIPs(v, action, l.vips)
	}
	s := &r.spans
	r.facets = [facets][]string{facet(&s[src4], &s[src6]), facet(&s[dst4], &s[dst6]), facet(&s[service]), facet(&s[inbound]), facet(&s[outbound])}
	for d, names := range r.facets {
		r.sketch[d] = sketch(names)
	}
	return r
}

// byRole sorts the fields that are not at their defaults. inverted says that one
// of them negates something that is not modelled.
func (t *table) byRole(v value.Object) (set [narrows + 1]value.Object, inverted bool) {
	for name, field := range v {
		f := t.fields[name]
		switch {
		case f.role == note || f.role == dimension || f.role == setting && t.acts || name == t.key || bookkeeping(name):
		case value.Equal(field, f.preset):
		case f.preset == nil && (blank(field) || field == off || field == 0.0):
		default:
			if set[f.role] == nil {
				set[f.role] = value.Object{}
			}
			set[f.role][name] = field
			inverted = inverted || f.role == shifts && strings.Contains(name, "negate")
		}
	}
	return set, inverted
}

func spell(fields value.Object) string {
	if len(fields) == 0 {
		return ""
	}
	return value.Canonical(fields)
}

func (r *rule) readSpans(v, sources, destinations value.Object) {
	first := func(names ...string) any {
		for _, name := range names {
			if !blank(v[name]) {
				return v[name]
			}
		}
		return nil
	}
	s := &r.spans
	s[inbound] = newSpan(first("srcintf", "intf", "interface"), "any", false)
	s[outbound] = newSpan(first("dstintf"), "any", false)
	s[schedule] = newSpan(first("schedule"), "always", false)
	s[service] = newSpan(first("service"), "ALL", v["service-negate"] == on)
	if destinations != nil {
		s[service] = opaqueSpan(destinations, first("service"), v["service-negate"] == on)
	}

	lists := [...]any{src4: first("srcaddr", "orig-addr"), dst4: first("dstaddr", "dst-addr"), src6: first("srcaddr6", "orig-addr6"), dst6: first("dstaddr6", "dst-addr6")}
	negates := [...]bool{src4: v["srcaddr-negate"] == on, dst4: v["dstaddr-negate"] == on, src6: v["srcaddr6-negate"] == on, dst6: v["dstaddr6-negate"] == on}
	services := [...]value.Object{sources, destinations}
	six := lists[src6] != nil || lists[dst6] != nil || v["internet-service6"] == on || v["internet-service6-src"] == on
	four := lists[src4] != nil || lists[dst4] != nil || v["internet-service"] == on || v["internet-service-src"] == on || !six
	for d := range lists {
		switch end := d % 2; {
		case d < src6 && !four, d >= src6 && !six:
		case services[end] != nil, d >= src6 && negates[end]: // before 7.2, one switch negated both versions
			s[d] = opaqueSpan(services[end], lists[d], negates[d], negates[end])
		default:
			s[d] = newSpan(lists[d], "all", negates[d])
		}
	}
}

func (r *rule) readVIPs(v value.Object, action string, known *vips) {
	four, six := &r.spans[dst4], &r.spans[dst6]
	r.namesVIP[0] = (four.kind == named || four.kind == negated) && slices.ContainsFunc(four.names, known.mayBe)
	r.namesVIP[1] = six.kind == named || six.kind == negated // those of IPv6 are not read
	if action == "deny" && (known.mayExist() || six.kind != unused) {
		r.matchVIP = value.Text(v["match-vip"])
	}
}

func (r *rule) Verdict() string { return r.verdict }

func (r *rule) Facets() [][]string { return r.facets[:] }

func (r *rule) Key() string {
	key := r.appendSpans(make([]byte, 0, 256))
	for _, part := range []string{r.narrows, r.shifts, r.matchVIP, r.verdict, r.effect} {
		key = append(append(key, '\n'), part...)
	}
	return string(key)
}

func (r *rule) appendSpans(key []byte) []byte {
	for d := range r.spans {
		key = r.spans[d].appendKey(key)
	}
	return key
}

func (r *rule) Covers(other target.Rule) bool {
	o, ok := other.(*rule)
	if !ok {
		return false
	}
	for d := range r.sketch {
		if o.sketch[d]&^r.sketch[d] != 0 {
			return false
		}
	}
	for d := range r.spans {
		if !r.spans[d].covers(&o.spans[d]) {
			return false
		}
	}
	return r.shifts == o.shifts && (r.narrows == "" || r.narrows == o.narrows) && r.coversVIPs(o)
}

func (r *rule) coversVIPs(o *rule) bool {
	for version, d := range [...]int{dst4, dst6} {
		if o.namesVIP[version] && r.spans[d].kind != named && (r.spans[d].kind != everything || r.matchVIP != on) {
			return false
		}
	}
	return r.matchVIP == on || o.matchVIP == off || r.matchVIP == o.matchVIP
}

func (r *rule) Overlaps(other target.Rule) bool {
	o, ok := other.(*rule)
	if !ok || !r.zoned || !o.zoned {
		return true
	}
	a, b := &r.spans, &o.spans
	if a[inbound].sharesNoName(&b[inbound]) || a[outbound].sharesNoName(&b[outbound]) {
		return false
	}
	if r.shifts != o.shifts {
		return true // a name may not mean the same in both
	}
	meet := func(src, dst int) bool {
		return a[src].kind != unused && b[src].kind != unused && !a[src].excludes(&b[src]) &&
			(!a[dst].excludes(&b[dst]) || r.namesVIP[dst/2] || o.namesVIP[dst/2])
	}
	return !a[service].excludes(&b[service]) && (meet(src4, dst4) || meet(src6, dst6))
}
