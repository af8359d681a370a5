package fortiosfake

import (
	"net"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// storedAddress returns text in the device's own spelling if the field holds an
// address, and else as it is.
func storedAddress(field, text string) (any, *failure) {
	switch field {
	case "natip":
		return storedSubnet(field, text, " ")
	case "subnet":
		return storedSubnet(field, text, "/")
	case "addr6", "src", "dst":
		prefix, err := netip.ParsePrefix(text)
		if err != nil {
			return nil, invalid(field)
		}
		return prefix.String(), nil
	case "gateway":
		address, err := netip.ParseAddr(text)
		if err != nil {
			return nil, invalid(field)
		}
		return address.String(), nil
	}
	return text, nil
}

func storedSubnet(field, text, separator string) (any, *failure) {
	if address, network, err := net.ParseCIDR(text); err == nil {
		return address.String() + separator + net.IP(network.Mask).String(), nil
	}
	parts := strings.Fields(strings.ReplaceAll(text, "/", " "))
	if len(parts) != 2 || net.ParseIP(parts[0]) == nil || net.ParseIP(parts[1]) == nil {
		return nil, invalid(field)
	}
	return parts[0] + separator + parts[1], nil
}

// linkExpiry keeps the two forms of a policy's expiry in step. The device's zone is UTC.
func linkExpiry(v, body value.Object) {
	const date, epoch = "policy-expiry-date", "policy-expiry-date-utc"
	if seconds, err := strconv.ParseInt(value.Text(body[epoch]), 10, 64); err == nil {
		v[date] = time.Unix(seconds, 0).UTC().Format(time.DateTime)
	} else if at, err := time.Parse(time.DateTime, value.Text(body[date])); err == nil {
		v[epoch] = strconv.FormatInt(at.Unix(), 10)
	}
}
