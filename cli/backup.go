package cli

import (
	"context"
	"fmt"
	"time"

	"chief/config"
	"chief/storage/upkeep"
)

type backupCommand struct {
	File  string `arg:"" help:"The file to write."`
	Force bool   `help:"Replace the file if it exists."`
}

func (b backupCommand) Run(c console) error {
	return onDatabase(c, func(ctx context.Context, db upkeep.Database) error {
		err := db.Backup(ctx, b.File, b.Force)
		if err == nil {
			fmt.Fprintf(c.out, "Wrote %s.\n", b.File)
		}
		return err
	})
}

type restoreCommand struct {
	File  string `arg:"" help:"A file that chief backup wrote."`
	Force bool   `help:"Replace the data that is there."`
	Move  bool   `help:"chief was stopped before the backup and has not run since, so what was waiting is surely unsent."`
}

func (r restoreCommand) Run(c console) error {
	return operate(func(ctx context.Context, cfg config.Config) error {
		restore := upkeep.Restore{File: r.File, To: location(cfg), Overwrite: r.Force, Move: r.Move, Options: storeOptions(time.Now, NewLog(cfg, c.err)), Tables: Tables()}
		err := restore.Run(ctx)
		if err == nil {
			fmt.Fprintf(c.out, "Restored %s into %s. Start chief.\n", r.File, restore.To)
		}
		return err
	})
}
