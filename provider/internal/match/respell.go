package match

import (
	"encoding/json"
	"maps"
	"net"
	"net/netip"
	"slices"
	"strings"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/index"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/state"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// Respelt returns want as the server has spelled it in live. It takes over the parts of
// live that differ from want only in letter case, outer white space, a number against
// its text, or the spelling of one address. Every other part stays as it is in want.
func Respelt(want, live value.Object) value.Object {
	respelt, _ := respell(want, live).(value.Object)
	return respelt
}

func respell(want, live any) any {
	switch want := want.(type) {
	case value.Object:
		live, _ := live.(value.Object)
		out := make(value.Object, len(want))
		for name, field := range want {
			out[name] = respell(field, live[name])
		}
		return out
	case []any:
		live, _ := live.([]any)
		if len(live) != len(want) {
			return want
		}
		// A sorted set may be in another order once its members are respelled.
		if respelledSet(want, live) {
			return live
		}
		out := make([]any, len(want))
		for i := range want {
			out[i] = respell(want[i], live[i])
		}
		return out
	default:
		if isScalar(want) && isScalar(live) && plainSpelling(value.Text(want)) == plainSpelling(value.Text(live)) {
			return live
		}
		return want
	}
}

// respelledSet reports whether two lists of scalars are both sorted as sets are, and
// have the same members but for their spelling.
func respelledSet(want, live []any) bool {
	var members [2][]string
	for i, list := range [][]any{want, live} {
		if slices.ContainsFunc(list, func(member any) bool { return !isScalar(member) }) || !value.Equal(list, value.Set(list)) {
			return false
		}
		for _, member := range list {
			members[i] = append(members[i], plainSpelling(value.Text(member)))
		}
		slices.Sort(members[i])
	}
	return slices.Equal(members[0], members[1])
}

func isScalar(v any) bool {
	switch v.(type) {
	case string, float64, json.Number:
		return true
	default:
		return false
	}
}

// plainSpelling is equal for two texts exactly when one is a respelling of the other.
func plainSpelling(text string) string {
	text = strings.ToLower(strings.TrimSpace(text))
	if prefix, isAddress := parseAddress(text); isAddress {
		return prefix.String()
	}
	return text
}

// parseAddress reads "10.0.0.1", "10.0.0.0/24", "::0/0", and a mask after a slash or a space.
func parseAddress(text string) (netip.Prefix, bool) {
	host, length, hasLength := strings.Cut(strings.Replace(text, " ", "/", 1), "/")
	address, err := netip.ParseAddr(host)
	if err != nil || address.Zone() != "" {
		return netip.Prefix{}, false
	}
	if !hasLength {
		return netip.PrefixFrom(address, address.BitLen()), true
	}
	if mask, err := netip.ParseAddr(length); err == nil {
		ones, bits := net.IPMask(mask.AsSlice()).Size()
		return netip.PrefixFrom(address, ones), bits == address.BitLen()
	}
	prefix, err := netip.ParsePrefix(host + "/" + length)
	return prefix, err == nil
}

// HoldsRespelt reports whether live is want, but for the server's spelling.
func (m *Model) HoldsRespelt(want, live value.Object) bool {
	return len(m.Changed(want, live, nil)) == 0 || len(m.Changed(Respelt(want, live), live, nil)) == 0
}

// asStored returns a declared value in the spelling that the server is known to have
// given it, or nil if it has given it none. A field counts only if it was sent just so,
// and was read back so: any other respelling is a change by hand.
func (m *Model) asStored(want, live value.Object, r *state.Record) value.Object {
	if r == nil || r.Stored == nil && !r.Has(state.Creating) {
		return nil
	}
	var stored value.Object
	for _, name := range m.Changed(want, live, nil) {
		spelled := respell(want[name], live[name])
		known := r.Has(state.Creating) || value.Equal(spelled, respell(want[name], r.Stored[name]))
		if known && value.Equal(want[name], r.Value[name]) && !value.Equal(spelled, want[name]) {
			if stored == nil {
				stored = maps.Clone(want)
			}
			stored[name] = spelled
		}
	}
	return stored
}

// Lookalikes finds the items that hold a value in any spelling.
type Lookalikes struct {
	model  *Model
	live   []target.Item
	byName map[entry][]index.Item
}

// NewLookalikes looks among the live items that pass a test.
func NewLookalikes(m *Model, live []target.Item, counted func(index.Item) bool) Lookalikes {
	l := Lookalikes{m, live, map[entry][]index.Item{}}
	for i := range index.Item(len(live)) {
		if counted(i) && !live[i].Fixed {
			key := l.key(live[i].Partition, live[i].Name)
			l.byName[key] = append(l.byName[key], i)
		}
	}
	return l
}

func (l Lookalikes) key(partition, name string) entry {
	if value.IsContent(name) {
		name = ""
	}
	return entry{partition, plainSpelling(name)}
}

// Of returns those that hold v.
func (l Lookalikes) Of(partition string, v value.Object) []index.Item {
	candidates := slices.Clone(l.byName[l.key(partition, l.model.Name(v))])
	return slices.DeleteFunc(candidates, func(i index.Item) bool { return !l.model.HoldsRespelt(v, l.live[i].Value) })
}

// Resembles reports whether a live item is most likely what the server made of a value:
// it has that name, or, where there are none, most of those fields.
func (m *Model) Resembles(sent value.Object, live *target.Item) bool {
	if name := m.Name(sent); name != "" && !value.IsContent(name) {
		return plainSpelling(name) == plainSpelling(live.Name)
	}
	differ := slices.DeleteFunc(m.Changed(Respelt(sent, live.Value), live.Value, nil), func(name string) bool { return sent[name] == nil })
	return 2*len(differ) <= len(sent)
}
