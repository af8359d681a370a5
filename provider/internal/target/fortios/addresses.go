package fortios

import (
	"cmp"
	"errors"
	"net"
	"net/netip"
	"strconv"
	"strings"
)

// subnet4 spells an IPv4 subnet as the device does: an address, the separator and a
// dotted mask. It takes a prefix length too, and an address alone for one host.
func subnet4(separator string) func(string) (string, error) {
	return func(text string) (string, error) {
		parts := strings.Fields(strings.Replace(text, "/", " ", 1))
		if len(parts) == 1 {
			parts = append(parts, "32")
		}
		if len(parts) == 2 {
			if length, err := strconv.Atoi(parts[1]); err == nil {
				parts[1] = net.IP(net.CIDRMask(length, 32)).String()
			}
			if isIPv4(parts[0]) && isIPv4(parts[1]) {
				return parts[0] + separator + parts[1], nil
			}
		}
		return text, errors.New(`give an IPv4 subnet, as in "10.0.0.0/24" or "10.0.0.0 255.255.255.0"`)
	}
}

func isIPv4(text string) bool {
	address, err := netip.ParseAddr(text)
	return err == nil && address.Is4()
}

// prefix6 spells an IPv6 prefix in its shortest form. An address alone is one host.
func prefix6(text string) (string, error) {
	address, length, _ := strings.Cut(strings.TrimSpace(text), "/")
	prefix, err := netip.ParsePrefix(address + "/" + cmp.Or(length, "128"))
	if err != nil || !prefix.Addr().Is6() {
		return text, errors.New(`give an IPv6 prefix, as in "2001:db8::/32"`)
	}
	return prefix.String(), nil
}

// address6 spells an IPv6 address in its shortest form.
func address6(text string) (string, error) {
	address, err := netip.ParseAddr(strings.TrimSpace(text))
	if err != nil || !address.Is6() {
		return text, errors.New(`give an IPv6 address, as in "2001:db8::1"`)
	}
	return address.String(), nil
}
