package page

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"testing"

	"golang.org/x/net/http/httpproxy"
)

// behind returns a router in a network whose DNS knows only a few names of its own.
func behind(proxy string) *router {
	r := newRouter(newGuard([]netip.Prefix{netip.MustParsePrefix("10.1.0.0/16")}),
		httpproxy.Config{HTTPProxy: proxy, NoProxy: "near.example"})
	r.lookUp = func(_ context.Context, _, host string) (addresses []netip.Addr, err error) {
		known := map[string]string{
			"wiki": "10.1.0.5", "db.team.example": "10.2.0.5", "mixed.example": "93.184.216.34 10.2.0.5", "www.example": "::ffff:93.184.216.34",
		}
		for address := range strings.FieldsSeq(known[host]) {
			addresses = append(addresses, netip.MustParseAddr(address))
		}
		if addresses == nil {
			return nil, &net.DNSError{IsNotFound: true}
		}
		return addresses, nil
	}
	return r
}

// Nothing is dialled here: route only decides.
func TestOnlyPublicHostsGoToTheProxy(t *testing.T) {
	r := behind("http://proxy.invalid")
	for want, hosts := range map[any][]string{
		r.proxied: {"news.example", "news.example.:443", "www.example", "bücher.example", "my_blog.example", "93.184.216.34", "[2606:2800::1]"},
		r.direct:  {"near.example", "wiki:8080", "10.1.0.5", "localhost", "127.0.0.1"}, // where the guard judges what is dialled
		errPort:   {"news.example:25"},
		errPrivate: {
			"10.2.0.5", "[fd00::1]", "[::ffff:10.2.0.5]", "[fe80::1%25eth0]", "0.0.0.0", "db.team.example", "DB.team.example", "mixed.example",
			"intranet", "intranet.", "printer.local", "db.internal", "DB.INTERNAL.", "my_db.internal",
			"10.2.5", "012.2.0.5", "0xa.2.0.0x5", "167903237", "１０.２.０.５", "10。2。0。5", "10.2.0.5.",
		},
	} {
		for _, host := range hosts {
			page, err := url.Parse("http://" + host + "/")
			if err != nil {
				t.Fatal(err)
			}
			if transport, err := r.route(t.Context(), page); any(transport) != want && any(err) != want {
				t.Errorf("%s: proxied %t, direct %t, error %v", host, transport == r.proxied, transport == r.direct, err)
			}
		}
	}
}

func TestAPageIsReadThroughTheProxyWithoutOutsideDNS(t *testing.T) {
	site := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "Through the tunnel.") }))
	defer site.Close()
	proxy := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.Host {
		case "news.example":
			fmt.Fprint(w, "Through the proxy.")
		case "moved.example":
			http.Redirect(w, r, "http://db.team.example/", http.StatusFound)
		case "login.example":
			w.WriteHeader(http.StatusProxyAuthRequired)
		case "banned.example:443":
			w.WriteHeader(http.StatusForbidden)
		case "example.com:443":
			tunnel(t, w, site.Listener.Addr().String())
		default:
			t.Errorf("the proxy was asked for %s", r.Host)
		}
	})
	router := behind(strings.Replace(proxy, "//", "//chief:hush@", 1))
	router.proxied.TLSClientConfig = site.Client().Transport.(*http.Transport).TLSClientConfig
	reader := &Reader{newClient(router)}
	for address, want := range map[string]string{"http://news.example/a": "Through the proxy.", "https://example.com": "Through the tunnel."} {
		if page, err := reader.Read(t.Context(), address, 0); err != nil || page.Text != want {
			t.Errorf("%s: got %q, %v", address, page.Text, err)
		}
	}
	for address, want := range map[string]error{"http://moved.example": errPrivate, "http://login.example": errProxy, "https://banned.example": errProxy} {
		if _, err := reader.Read(t.Context(), address, 0); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", address, err, want)
		}
	}
}

func TestAProxyThatIsDownIsNamed(t *testing.T) {
	router := behind("http://proxy.invalid")
	router.proxied.DialContext = func(context.Context, string, string) (net.Conn, error) { return nil, &net.DNSError{IsNotFound: true} }
	_, err := (&Reader{newClient(router)}).Read(t.Context(), "news.example", 0)
	wantError(t, err, "HTTPS_PROXY")
}

func tunnel(t *testing.T, w http.ResponseWriter, to string) {
	client, _, hijackErr := http.NewResponseController(w).Hijack()
	site, err := net.Dial("tcp", to)
	if err := errors.Join(hijackErr, err); err != nil {
		t.Error(err)
		return
	}
	defer func() { _ = client.Close() }()
	fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = site.(*net.TCPConn).ReadFrom(client); _ = site.Close() }()
	_, _ = site.(*net.TCPConn).WriteTo(client)
}
