package page

import (
	"context"
	"errors"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"syscall"

	"code.dny.dev/ssrf"
	"golang.org/x/net/http/httpproxy"
)

var (
	errPrivate = errors.New("the address leads to a private or reserved network, which is not opened unless an administrator lists it in CHIEF_FETCH_ALLOW")
	errPort    = errors.New("the address uses an unusual port, and public pages are opened only on ports 80 and 443")
)

// guard judges the address that is about to be dialled. That is after DNS and
// for every redirect, so neither can lead it into a private network.
type guard struct {
	allow  []netip.Prefix
	public *ssrf.Guardian
}

func newGuard(allow []netip.Prefix) guard {
	return guard{allow: slices.Clone(allow), public: ssrf.New()}
}

func (g guard) allows(address netip.Addr) bool {
	return slices.ContainsFunc(g.allow, func(p netip.Prefix) bool { return p.Contains(address) })
}

func (g guard) control(_, address string, _ syscall.RawConn) error {
	target, err := netip.ParseAddrPort(address)
	switch {
	case err != nil:
		return errPrivate
	case g.allows(target.Addr()):
		return nil
	case g.public.SafeAddr(target.Addr()) != nil:
		return errPrivate
	case g.public.SafeAddrPort(target) != nil:
		return errPort
	}
	return nil
}

// Guarded returns a transport that reaches just what a Reader may. Its errors quote no address.
func Guarded(allow []netip.Prefix) http.RoundTripper {
	return explained{newRouter(newGuard(allow), *httpproxy.FromEnvironment())}
}

type explained struct{ router *router }

func (e explained) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := e.router.RoundTrip(req)
	if err == nil {
		return resp, nil
	} else if errors.Is(err, context.Canceled) {
		return nil, context.Canceled
	}
	why, _, _ := strings.Cut(explain(err).Error(), ":") // What follows is advice for the model.
	return nil, errors.New(why)
}
