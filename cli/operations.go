package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"chief/config"
	"chief/storage/queue"
	"chief/storage/upkeep"
)

// operations are the commands for whoever runs chief.
type operations struct {
	Doctor  doctorCommand  `cmd:"" help:"Try each configured service, and say what to fix."`
	Health  healthCommand  `cmd:"" help:"Ask the running chief whether it works."`
	Backup  backupCommand  `cmd:"" help:"Write a consistent copy of the database, also while chief runs."`
	Restore restoreCommand `cmd:"" help:"Put a backup in the place of the database."`
	Export  exportCommand  `cmd:"" help:"Print all that is stored about one person, as JSON."`
	Erase   eraseCommand   `cmd:"" help:"Remove all that is stored about one person."`
}

// operate runs a command with the settings. An interrupt lets it clear up, and no secret gets into its error.
func operate(command func(context.Context, config.Config) error) error {
	cfg, err := config.Load()
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	if err := command(ctx, cfg); err != nil {
		return errors.New(cfg.Redact(err.Error()))
	}
	return nil
}

// onDatabase is operate for a command that works on the database, whether or not a chief is running on it.
func onDatabase(c console, command func(context.Context, upkeep.Database) error) error {
	return operate(func(ctx context.Context, cfg config.Config) error {
		db, err := queue.OpenExisting(ctx, location(cfg), storeOptions(time.Now, NewLog(cfg, c.err)))
		if err != nil {
			return err
		}
		return errors.Join(command(ctx, upkeep.Database{Store: db.Store, Tables: Tables()}), db.Close())
	})
}
