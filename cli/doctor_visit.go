package cli

import (
	"context"
	"errors"
	"os"
	"time"

	"chief/bot/email"
	"chief/config"
	"chief/storage"
	"chief/tools/mcp"
)

// visit is what the doctor's examinations share.
type visit struct {
	// unhurried ends with an interrupt, and not with an examination's time.
	unhurried context.Context
	mail      email.Servers
	// tokens is open only if the mailbox has a refresh token.
	tokens *storage.Store
	// connected is nil if no server is configured, or if unloaded says why not.
	connected *mcp.Servers
	unloaded  error
}

func beginVisit(ctx context.Context, cfg config.Config) *visit {
	v := &visit{unhurried: ctx, mail: email.NewServers(cfg, nil, unheard)}
	if cfg.MailOAuth.RefreshToken != "" {
		if store, err := openForTokens(ctx, cfg); err == nil { // The database's own examination reports a failure.
			v.tokens, v.mail = store, v.mail.KeepingIn(store, unheard)
		}
	}
	if v.connected, v.unloaded = loadConnectedTools(cfg, unheard); v.connected != nil {
		v.connected.Start(context.WithoutCancel(ctx))
	}
	return v
}

// openForTokens makes the database if there is none: signing in may spend the refresh token, and chief will need the next.
func openForTokens(ctx context.Context, cfg config.Config) (*storage.Store, error) {
	ctx, cancel := context.WithTimeout(ctx, examinationTime)
	defer cancel()
	store, err := storage.OpenExisting(ctx, location(cfg), storeOptions(time.Now, unheard))
	if errors.Is(err, storage.ErrNoDatabase) {
		made, err := openStore(ctx, cfg, time.Now, unheard)
		if err != nil {
			return nil, err
		} else if err := made.Close(); err != nil { // So that it does not look as if chief were running.
			return nil, err
		}
		return storage.OpenExisting(ctx, location(cfg), storeOptions(time.Now, unheard))
	}
	return store, err
}

func (v *visit) end() {
	if v.connected != nil {
		v.connected.Close()
	}
	if v.tokens != nil {
		_ = v.tokens.Close() // What was written is committed.
	}
}

// withScratchStore lends an empty database, since a running chief has the real one.
func withScratchStore(ctx context.Context, use func(*storage.Store) error) error {
	dir, err := os.MkdirTemp("", "chief-doctor")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // It is private, and in the system's temporary folder.
	store, err := storage.Open(ctx, storage.Location{Dir: dir}, storeOptions(time.Now, unheard))
	if err != nil {
		return err
	}
	return errors.Join(use(store), store.Close())
}
