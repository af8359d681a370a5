package impact

import (
	"cmp"
	"encoding/binary"
	"math"
	"net/netip"
)

// point is a number or an address. All of IPv4 comes before IPv6.
type point struct{ six, hi, lo uint64 }

// pointRange includes both ends.
type pointRange struct{ first, last point }

var (
	lastIPv4 = point{lo: math.MaxUint32}
	lastIPv6 = point{1, math.MaxUint64, math.MaxUint64}
)

func (p point) compare(q point) int {
	if p.six != q.six {
		return cmp.Compare(p.six, q.six)
	}
	if p.hi != q.hi {
		return cmp.Compare(p.hi, q.hi)
	}
	return cmp.Compare(p.lo, q.lo)
}

// next returns the following point of a field of the given kind.
func (p point) next(kind Kind) point {
	switch {
	case kind == Address && p == lastIPv4:
		return point{six: 1}
	case p.lo < math.MaxUint64:
		return point{p.six, p.hi, p.lo + 1}
	case p.hi < math.MaxUint64:
		return point{p.six, p.hi + 1, 0}
	default:
		return point{six: p.six + 1}
	}
}

func pointOf(a netip.Addr) point {
	b := a.As16()
	if a.Is4() {
		return point{lo: uint64(binary.BigEndian.Uint32(b[12:]))}
	}
	return point{1, binary.BigEndian.Uint64(b[:8]), binary.BigEndian.Uint64(b[8:])}
}

func (p point) address() netip.Addr {
	var b [16]byte
	binary.BigEndian.PutUint64(b[:8], p.hi)
	binary.BigEndian.PutUint64(b[8:], p.lo)
	if p.six == 0 {
		return netip.AddrFrom4([4]byte(b[12:]))
	}
	return netip.AddrFrom16(b)
}

func rangeOf(prefix netip.Prefix) pointRange {
	first := pointOf(prefix.Masked().Addr())
	last, hostBits := first, prefix.Addr().BitLen()-prefix.Bits()
	last.lo |= 1<<min(hostBits, 64) - 1
	last.hi |= 1<<max(hostBits-64, 0) - 1
	return pointRange{first, last}
}
