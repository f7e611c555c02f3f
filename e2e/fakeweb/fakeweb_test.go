package fakeweb

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
)

func call(t *testing.T, method, url, body string, header http.Header) (int, string) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	req.Header = header
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	if err != nil {
		t.Fatal(err)
	}
	return resp.StatusCode, string(text)
}

func TestMalformedSearchesAreRefusedAndRecorded(t *testing.T) {
	s := New()
	defer s.Close()
	none, browser := http.Header{}, http.Header{"User-Agent": {"Mozilla/5.0"}}
	for i, tc := range []struct {
		method, path, body string
		header             http.Header
		status             int
	}{
		{"GET", "/html/?q=go", "", none, 403},
		{"GET", "/html/?q=!w+go", "", browser, 303},
		{"GET", "/html/?q=go&s=10", "", browser, 403},
		{"GET", "/news.js?q=go&o=json&vqd=4-1", "", browser, 403},
		{"POST", "/search", `{"query":"go"}`, http.Header{"Content-Type": {"application/json"}}, 401},
		{"GET", "/res/v1/web/search?q=go", "", none, 422},
		{"GET", "/res/v1/web/search?q=go&count=21", "", http.Header{"X-Subscription-Token": {BraveKey}}, 422},
		{"GET", "/search?q=go", "", none, 403},
	} {
		if status, _ := call(t, tc.method, s.URL+tc.path, tc.body, tc.header); status != tc.status || len(s.Violations()) != i+1 {
			t.Errorf("%s: status %d, want %d; violations %q", tc.path, status, tc.status, s.Violations())
		}
	}
}

func TestPagesAreReplacedRemovedAndRecorded(t *testing.T) {
	s := New()
	defer s.Close()
	s.AddPage("/a", "A", "old")
	url := s.AddPage("a", "A", "new")
	if _, page := call(t, "GET", url+"?x=1", "", http.Header{}); !strings.Contains(page, "new") {
		t.Errorf("page = %s", page)
	}
	s.RemovePage("/a")
	if status, _ := call(t, "GET", url, "", http.Header{}); status != http.StatusNotFound {
		t.Errorf("status = %d", status)
	}
	if got := s.Fetched(); !slices.Equal(got, []string{"/a?x=1", "/a"}) {
		t.Errorf("fetched %q", got)
	}
}
