package smtp

import (
	"net"
	"regexp"
)

var (
	fullName  = regexp.MustCompile(`(?i)^([a-z0-9]([a-z0-9-]*[a-z0-9])?\.)+[a-z]{2,}$`)
	localName = regexp.MustCompile(`(?i)^localhost\.|\.(local|localdomain|localhost|internal|lan|home)$`)
)

// greetingName is what chief calls itself in EHLO. Servers may refuse anything but a full public
// name or, from a machine without one, its address in brackets (RFC 5321, section 4.1.4).
func greetingName(hostname string, local *net.TCPAddr) string {
	switch address := local.AddrPort().Addr().Unmap().WithZone(""); {
	case fullName.MatchString(hostname) && !localName.MatchString(hostname):
		return hostname
	case address.Is6():
		return "[IPv6:" + address.String() + "]"
	default:
		return "[" + address.String() + "]"
	}
}
