package email

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"testing/synctest"

	"chief/bot/email/imap"
)

func TestALookUpThatNeverEndsSetsItsMailAside(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &Surface{log: slog.New(slog.DiscardHandler)}
		err := s.lookUp(t.Context(), func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() })
		if !errors.Is(err, imap.ErrLater) {
			t.Errorf("got %v", err)
		}
	})
}
