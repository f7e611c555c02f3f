package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"chief/bot/web"
	"chief/config"
	"chief/storage"
)

type tokenCommand struct {
	Name string `default:"chief token" help:"What the web page's settings call the token."`
	Link bool   `help:"Print a link that signs a browser in instead. chief must be running."`
}

func (t tokenCommand) Run(c console) error {
	return operate(func(ctx context.Context, cfg config.Config) error {
		secret, err := t.issue(ctx, cfg, c)
		if err == nil {
			_, err = fmt.Fprintln(c.out, secret)
		}
		return err
	})
}

// issue asks the running chief, which has the database locked, or else opens that itself.
func (t tokenCommand) issue(ctx context.Context, cfg config.Config, c console) (secret string, err error) {
	running, err := dial(ctx, cfg.DataDir)
	switch {
	case err == nil && t.Link:
		var link web.Link
		err = running.call(ctx, "POST /links", nil, &link)
		return link.URL, err
	case err == nil:
		var token web.Token
		err = running.call(ctx, "POST /tokens", web.NewToken{Name: t.Name}, &token)
		return token.Secret, err
	case t.Link || !errors.Is(err, errNotRunning):
		return "", err
	}
	store, err := openStore(ctx, cfg, time.Now, NewLog(cfg, c.err))
	if err != nil {
		return "", err
	}
	err = store.Write(ctx, func(tx *storage.Tx) (err error) {
		secret, err = web.AddCredential(tx, &web.Credential{Person: web.OwnerID, Kind: web.APIToken, Name: t.Name})
		return err
	})
	return secret, errors.Join(err, store.Close())
}
