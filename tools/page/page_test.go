package page

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"chief/e2e/fakeweb"
	"chief/tools/extract"
)

var loopback = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}

func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func readBody(t *testing.T, contentType, body string) (Page, error) {
	t.Helper()
	return NewReader(loopback).Read(t.Context(), serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["Content-Type"] = []string{contentType}
		fmt.Fprint(w, body)
	}), 0)
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("error = %v, want one with %q", err, words)
	}
}

func TestGuardAdmitsOnlyPublicAndAllowedAddresses(t *testing.T) {
	g := newGuard([]netip.Prefix{netip.MustParsePrefix("10.1.0.0/16")})
	for address, want := range map[string]error{
		"93.184.216.34:443": nil, "[2606:2800::1]:80": nil, "10.1.2.3:9000": nil,
		"93.184.216.34:25": errPort,
		"10.2.0.1:80":      errPrivate, "127.0.0.1:80": errPrivate, "0.0.0.0:80": errPrivate, "169.254.1.1:80": errPrivate,
		"100.64.0.1:80": errPrivate, "192.168.0.1:8080": errPrivate, "[::1]:80": errPrivate, "[fd00::1]:80": errPrivate,
		"[fe80::1%eth0]:80": errPrivate, "[::ffff:127.0.0.1]:80": errPrivate, "[64:ff9b::a00:1]:80": errPrivate,
	} {
		if got := g.control("tcp", address, nil); !errors.Is(got, want) {
			t.Errorf("%s: got %v, want %v", address, got, want)
		}
	}
}

func TestLoopbackIsRefusedByDefault(t *testing.T) {
	url := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the server was reached") })
	for _, url := range []string{url, strings.Replace(url, "127.0.0.1", "localhost", 1)} {
		_, err := NewReader(nil).Read(t.Context(), url, 0)
		wantError(t, err, "CHIEF_FETCH_ALLOW")
	}
}

func TestRedirectsAreFollowedUnderTheSameRules(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.2:0")
	if err != nil {
		t.Skip("there is no second loopback address:", err)
	}
	inner := &httptest.Server{Listener: listener, Config: &http.Server{
		Handler: http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the inner server was reached") }),
	}}
	inner.Start()
	defer inner.Close()
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		targets := map[string]string{
			"/moved": "/end", "/loop": "/loop", "/inner": inner.URL,
			"/ftp": "ftp://" + r.Host, "/login": "http://me:pw@" + r.Host + "/end",
		}
		if target, ok := targets[r.URL.Path]; ok {
			http.Redirect(w, r, target, http.StatusFound)
			return
		}
		fmt.Fprint(w, "arrived")
	})
	reader := NewReader(loopback)
	if page, err := reader.Read(t.Context(), url+"/moved", 0); err != nil || page.URL != url+"/end" {
		t.Errorf("got %+v, %v", page, err)
	}
	for path, want := range map[string]error{"/loop": errRedirects, "/inner": errPrivate, "/ftp": errNotAddress, "/login": errCredentials} {
		if _, err := reader.Read(t.Context(), url+path, 0); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", path, err, want)
		}
	}
}

func TestAChangeShowsAtOnce(t *testing.T) {
	web := fakeweb.New()
	defer web.Close()
	reader := NewReader(loopback)
	for _, price := range []string{"$10", "$12"} {
		page, err := reader.Read(t.Context(), web.AddPage("/price", "Price", "<p>"+price+"</p>"), 0)
		if err != nil || page.Text != price || page.Title != "Price" {
			t.Errorf("got %+v, %v", page, err)
		}
	}
	_, err := reader.Read(t.Context(), web.URL+"/price", 3)
	wantError(t, err, "past the end")
	_, err = reader.Read(t.Context(), web.URL+"/price", -1)
	wantError(t, err, "negative")
	web.RemovePage("/price")
	_, err = reader.Read(t.Context(), web.URL+"/price", 0)
	wantError(t, err, "HTTP 404")
}

func TestTheSizeLimitCountsDecompressedBytes(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain")
		w.Header().Set("Content-Encoding", "gzip")
		zipped := gzip.NewWriter(w)
		defer zipped.Close() //nolint:errcheck // the reader hangs up
		fmt.Fprint(zipped, strings.Repeat("a", extract.MaxTextBytes+1))
	})
	_, err := NewReader(loopback).Read(t.Context(), url, 0)
	wantError(t, err, "5 MB")
}

func TestAStalledPageEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	url := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	if _, err := NewReader(loopback).Read(ctx, url, 0); !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v", err)
	}
}

func TestTextArrivesAsWrittenInAnyCharset(t *testing.T) {
	late := strings.Repeat("a", 2000) + "é"
	for _, tc := range []struct{ contentType, body, want string }{
		{"text/plain; charset=ISO-8859-1", "caf\xe9\r\n", "café\n"},
		{"text/plain", "\xff\xfeh\x00\xe9\x00", "hé"},
		{"text/markdown", "\ufeff# a_b <i>\U000E0041", "# a_b <i>"},
		{"text/html", "<meta charset=shift_jis><p>\x93\xfa\x96\x7b", "日本"},
		{"text/html", late, late},
		{"application/json", `"` + late + `"`, `"` + late + `"`},
		{"application/atom+xml", "<feed>é</feed>", "<feed>é</feed>"},
		{"", "<html><p>no type", "no type"},
	} {
		if page, err := readBody(t, tc.contentType, tc.body); err != nil || page.Text != tc.want {
			t.Errorf("%s: got %q, %v; want %q", tc.contentType, page.Text, err, tc.want)
		}
	}
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	for _, tc := range []struct{ contentType, body, want string }{
		{"", "PK\x03\x04", "application/zip"},
		{"image/svg+xml", "<svg/>", "image/svg+xml"},
		{"text/html", "<div id=app></div><script>start()</script>", "JavaScript"},
	} {
		_, err := readBody(t, tc.contentType, tc.body)
		wantError(t, err, tc.want)
	}
}

func TestWindowsLoseAndDoubleNothing(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	pieces := []string{"é", "語", "😀", "word", " ", "\n"}
	for round := range 12 {
		var text, joined strings.Builder
		var want, got []string
		for i := range 1 + rng.IntN(30_000) {
			text.WriteString(pieces[rng.IntN(1+round%len(pieces))])
			if round >= len(pieces) && i%100 == 0 {
				want = append(want, fmt.Sprint("https://example.com/", i))
				fmt.Fprintf(&text, " [link](%s) ", want[len(want)-1])
			}
		}
		for offset, more := 0, true; more; {
			page, err := window(text.String(), offset)
			if err != nil || utf8.RuneCountInString(page.Text) > windowLength {
				t.Fatalf("round %d, offset %d: bad window, %v", round, offset, err)
			}
			joined.WriteString(page.Text)
			got = append(got, page.Links...)
			offset, more = page.Next, page.Next != 0
		}
		if joined.String() != text.String() || !slices.Equal(got, want) {
			t.Fatalf("round %d: the windows do not add up to the text and its links", round)
		}
	}
}
