package oauth

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"chief/config"
)

// provider answers each request with answer(n), counting from 1, and keeps the forms.
type provider struct {
	*httptest.Server
	mu    sync.Mutex
	forms []string
}

func newSource(t *testing.T, refresh config.Secret, status int, answer func(n int) string) (*Source, *provider) {
	t.Helper()
	p := &provider{}
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.mu.Lock()
		defer p.mu.Unlock()
		if err := r.ParseForm(); err != nil {
			t.Error(err)
		}
		p.forms = append(p.forms, r.PostForm.Encode())
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
		fmt.Fprint(w, answer(len(p.forms)))
	}))
	t.Cleanup(p.Close)
	return New(config.MailOAuth{TokenURL: p.URL, ClientID: "id", ClientSecret: "hush", RefreshToken: refresh, Scope: "mail"}), p
}

func TestATokenIsSharedUntilItIsNearlySpent(t *testing.T) {
	const client = "client_id=id&client_secret=hush&grant_type="
	for refresh, want := range map[config.Secret][]string{
		"":   {client + "client_credentials&scope=mail", client + "client_credentials&scope=mail"},
		"r0": {client + "refresh_token&refresh_token=r0&scope=mail", client + "refresh_token&refresh_token=r1&scope=mail"},
	} {
		source, p := newSource(t, refresh, http.StatusOK, func(n int) string {
			return fmt.Sprintf(`{"access_token":"a%d","refresh_token":"r%[1]d","expires_in":600}`, n)
		})
		start := time.Now()
		expect := func(after time.Duration, want string) {
			source.now = func() time.Time { return start.Add(after) }
			var callers sync.WaitGroup
			for range 5 {
				callers.Go(func() {
					if got, err := source.Token(t.Context()); got != want || err != nil {
						t.Errorf("after %s: got %q, %v; want %q", after, got, err, want)
					}
				})
			}
			callers.Wait()
		}
		expect(0, "a1")
		expect(7*time.Minute, "a1")
		expect(9*time.Minute, "a2")
		if diff := cmp.Diff(want, p.forms); diff != "" {
			t.Error(diff)
		}
	}
}

func TestFailuresSayWhetherTheyLastAndHoldNoSecret(t *testing.T) {
	for _, tt := range []struct {
		status       int
		body, reason string
		lasting      bool
	}{
		{400, `{"error":"invalid_grant","error_description":"bad hush"}`, "MAIL_OAUTH_REFRESH_TOKEN", true},
		{401, `{"error":"invalid_client","error_description":"AADSTS7000222: hush expired"}`, "AADSTS7000222", true},
		{400, `{"error":"hush"}`, "HTTP 400", true},
		{307, `hush`, "MAIL_OAUTH_TOKEN_URL", true},
		{400, `{"error":"temporarily_unavailable"}`, "just now", false},
		{429, `hush`, "429", false},
		{503, `hush`, "503", false},
		{200, `hush`, "no token", false},
	} {
		source, p := newSource(t, "hush-too", tt.status, func(int) string { return tt.body })
		_, err := source.Token(t.Context())
		failure, ok := errors.AsType[*Error](err)
		if !ok || failure.Lasting != tt.lasting || !strings.Contains(failure.Reason, tt.reason) ||
			strings.Contains(failure.Reason, "hush") || len(p.forms) != 1 {
			t.Errorf("%d %s: got %#v after %d requests", tt.status, tt.body, err, len(p.forms))
		}
	}
}
