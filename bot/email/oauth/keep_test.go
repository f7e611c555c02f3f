package oauth

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"chief/config"
	"chief/storage"
)

func TestAReplicaThatLosesTheRaceForARefreshTokenTakesTheWinners(t *testing.T) {
	store, err := storage.Open(t.Context(), storage.Location{Dir: t.TempDir()}, storage.Options{Clock: time.Now, Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	var winner atomic.Pointer[Source]
	var current atomic.Int32
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if first := winner.Swap(nil); first != nil { // It overtakes the request that is under way.
			if _, err := first.Token(r.Context()); err != nil {
				t.Error(err)
			}
		}
		w.Header().Set("Content-Type", "application/json")
		if r.FormValue("refresh_token") != fmt.Sprint("r", current.Load()) {
			http.Error(w, `{"error":"invalid_grant"}`, http.StatusBadRequest)
			return
		}
		fmt.Fprintf(w, `{"access_token":"a%d","refresh_token":"r%[1]d"}`, current.Add(1))
	}))
	defer issuer.Close()
	replica := func() *Source {
		source := New(config.MailOAuth{TokenURL: issuer.URL, ClientID: "id", RefreshToken: "r0"})
		source.KeepIn(store, slog.New(slog.DiscardHandler))
		return source
	}
	winner.Store(replica())
	if token, err := replica().Token(t.Context()); token != "a2" || err != nil {
		t.Errorf("got %q, %v", token, err)
	}
}
