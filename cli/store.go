package cli

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"chief/config"
	"chief/storage"
)

// openStore opens the configured database.
func openStore(ctx context.Context, cfg config.Config, now func() time.Time, log *slog.Logger) (*storage.Store, error) {
	if cfg.DatabaseURL == "" {
		return storage.Open(ctx, cfg.DataDir, now, log)
	}
	if err := storage.PrivateFolder(cfg.DataDir); err != nil { // It still holds what can be made anew.
		return nil, fmt.Errorf("cannot use the data folder %s (%w): set CHIEF_DATA_DIR to a folder that this user owns and can write to", cfg.DataDir, err)
	}
	return storage.OpenPostgres(ctx, cfg.DatabaseURL.Reveal(), now, log)
}
