package page

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"
	"golang.org/x/net/idna"
)

// lookUpPatience is short because a network with a proxy may never answer for outside names.
const lookUpPatience = 2 * time.Second

var errProxy = errors.New("the proxy in HTTP_PROXY or HTTPS_PROXY could not be reached, or would not open the page: try another source, or ask an administrator")

// insideName matches a host that only a private network knows: one word, a reserved ending,
// or an address in one of the spellings that resolvers accept, such as 127.1.
var insideName = regexp.MustCompile(`^[^.]*$|\.(localhost|localdomain|local|internal|intranet|corp|home|lan|arpa|\d+|0x[0-9a-f]*)$`)

// router sends each request, redirects included, directly or through the proxy. When dialling
// a proxy, the guard would see only the proxy's address, so it judges the page's host beforehand.
type router struct {
	guard           guard
	proxyFor        func(*url.URL) (*url.URL, error)
	lookUp          func(ctx context.Context, network, host string) ([]netip.Addr, error)
	direct, proxied *http.Transport
}

func newRouter(g guard, proxies httpproxy.Config) *router {
	proxies.HTTPSProxy = cmp.Or(proxies.HTTPSProxy, proxies.HTTPProxy) // Whoever needs one for http needs one for https.
	r := &router{guard: g, proxyFor: proxies.ProxyFunc(), lookUp: net.DefaultResolver.LookupNetIP}
	r.direct, r.proxied = newTransport(&net.Dialer{Timeout: dialTimeout, Control: g.control}), newTransport(&net.Dialer{Timeout: dialTimeout})
	r.proxied.Proxy = func(req *http.Request) (*url.URL, error) { return r.proxyFor(req.URL) }
	r.proxied.OnProxyConnectResponse = func(_ context.Context, _ *url.URL, _ *http.Request, resp *http.Response) error {
		if resp.StatusCode != http.StatusOK {
			return errProxy
		}
		return nil
	}
	return r
}

func (r *router) RoundTrip(req *http.Request) (*http.Response, error) {
	transport, err := r.route(req.Context(), req.URL)
	if err != nil {
		return nil, err
	}
	resp, err := transport.RoundTrip(req)
	if failed, ok := errors.AsType[*net.OpError](err); ok && failed.Op == "proxyconnect" && req.Context().Err() == nil {
		return nil, errProxy
	}
	return resp, err
}

// route leaves the proxy to police only the names that mean nothing here.
func (r *router) route(ctx context.Context, page *url.URL) (*http.Transport, error) {
	if proxy, err := r.proxyFor(page); err != nil {
		return nil, errProxy
	} else if proxy == nil {
		return r.direct, nil
	}
	addresses, public := r.resolve(ctx, page.Hostname())
	for _, address := range addresses {
		if r.guard.allows(address.Unmap()) {
			return r.direct, nil
		}
		public = public && r.guard.public.SafeAddr(address.Unmap()) == nil
	}
	switch port := page.Port(); {
	case !public:
		return nil, errPrivate
	case port != "" && port != "80" && port != "443":
		return nil, errPort
	}
	return r.proxied, nil
}

// resolve returns the addresses that a host has here, and whether its form is that of a public one.
func (r *router) resolve(ctx context.Context, host string) (_ []netip.Addr, public bool) {
	if address, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{address}, true
	}
	name, _ := idna.Lookup.ToASCII(host) // It maps what it can also beside an error, as for an underscore.
	ctx, cancel := context.WithTimeout(ctx, lookUpPatience)
	defer cancel()
	addresses, _ := r.lookUp(ctx, "ip", name) // No answer is what a network with a proxy gives.
	return addresses, !insideName.MatchString(strings.ToLower(strings.TrimRight(name, ".")))
}
