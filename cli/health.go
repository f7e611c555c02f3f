package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"chief/config"
)

// addProbes serves /healthz, which says that the process works, and /readyz, which says that messages can reach it too.
func (a *App) addProbes() {
	a.routes.Handle("GET /healthz", probe(a.alive))
	a.routes.Handle("GET /readyz", probe(func(ctx context.Context) error {
		err := a.alive(ctx)
		for _, check := range a.checks {
			err = errors.Join(err, check())
		}
		return err
	}))
}

func (a *App) alive(ctx context.Context) error {
	if err := a.Store.Ping(ctx); err != nil {
		a.log.Error("the database does not answer", "error", err)
		return errors.New("the database does not answer")
	}
	return nil
}

func probe(check func(context.Context) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := check(r.Context()); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	}
}

// healthCommand is a health check for images that have no HTTP client.
type healthCommand struct {
	Ready bool `help:"Ask also whether Slack and the mailbox are connected."`
}

func (h healthCommand) Run(c console) error {
	return operate(func(_ context.Context, cfg config.Config) error {
		host, port, _ := net.SplitHostPort(cfg.HTTPAddr) // The settings have been validated.
		if host == "" || net.ParseIP(host).IsUnspecified() {
			host = "localhost"
		}
		path := "/healthz"
		if h.Ready {
			path = "/readyz"
		}
		client := http.Client{Timeout: 4 * time.Second, Transport: &http.Transport{}} // Not through a proxy.
		resp, err := client.Get("http://" + net.JoinHostPort(host, port) + path)
		if err != nil {
			return fmt.Errorf("%w at CHIEF_HTTP_ADDR (%w)", errNotRunning, err)
		}
		defer resp.Body.Close()
		answer, err := io.ReadAll(io.LimitReader(resp.Body, 1000))
		if err != nil || resp.StatusCode != http.StatusOK {
			return errors.Join(err, errors.New(strings.TrimSpace(string(answer))))
		}
		_, err = c.out.Write(answer)
		return err
	})
}
