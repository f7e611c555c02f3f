package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"chief/bot/web"
	"chief/config"
	"chief/storage/ledger"
	"chief/storage/queue"
	"chief/storage/upkeep"
	"chief/words"
)

// onDatabase is operate for a command that works on the database, whether or not a chief is running on it.
func onDatabase(c console, command func(context.Context, config.Config, upkeep.Database) error) error {
	return operate(func(ctx context.Context, cfg config.Config) error {
		db, err := queue.OpenExisting(ctx, location(cfg), storeOptions(time.Now, NewLog(cfg, c.err)))
		if err != nil {
			return err
		}
		return errors.Join(command(ctx, cfg, upkeep.Database{Store: db.Store, Tables: Tables()}), db.Close())
	})
}

type backupCommand struct {
	File  string `arg:"" help:"The file to write."`
	Force bool   `help:"Replace the file if it exists."`
}

func (b backupCommand) Run(c console) error {
	return onDatabase(c, func(ctx context.Context, _ config.Config, db upkeep.Database) error {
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
	Move  bool   `help:"chief was stopped before the backup and has not run since, so what was waiting is surely unsent, and no token or account was revoked."`
}

func (r restoreCommand) Run(c console) error {
	return operate(func(ctx context.Context, cfg config.Config) error {
		restore := upkeep.Restore{File: r.File, To: location(cfg), Overwrite: r.Force, Move: r.Move, Options: storeOptions(time.Now, NewLog(cfg, c.err)), Tables: Tables()}
		amends, err := restore.Run(ctx)
		if err == nil {
			fmt.Fprintln(c.out, words.Lines(fmt.Sprintf("Restored %s into %s. Start chief.", r.File, restore.To), amends.String()))
		}
		return err
	})
}

type exportCommand struct {
	Person string `arg:"" help:"A Slack member id, or owner."`
}

func (e exportCommand) Run(c console) error {
	return onDatabase(c, func(ctx context.Context, _ config.Config, db upkeep.Database) error {
		id := personID(e.Person)
		if held, err := db.Holds(ctx, id); err != nil {
			return err
		} else if !held {
			return unknownPerson(id)
		}
		return db.Export(ctx, id, c.out)
	})
}

type eraseCommand struct {
	Person string `arg:"" help:"A Slack member id, or owner."`
	Yes    bool   `help:"Do not ask first."`
}

func (e eraseCommand) Run(c console) error {
	return onDatabase(c, func(ctx context.Context, cfg config.Config, db upkeep.Database) error {
		id := personID(e.Person)
		held, err := db.Holds(ctx, id)
		if err != nil {
			return err
		} else if !held {
			return errors.Join(unknownPerson(id), scrub(ctx, db)) // An earlier attempt may have got no further.
		}
		who := id
		if person, err := ledger.GetPerson(db.Read(ctx), id); err == nil && person.Name != "" {
			who = fmt.Sprintf("%s (%s)", words.Line(person.Name, 80), id)
		}
		if !e.Yes && !confirmed(ctx, c, "This removes all that chief has stored about "+who+", and cannot be undone.") {
			return errors.New("nothing was erased: answer yes, or give --yes")
		}
		keeper, err := operatorsKeeper(cfg, db.Store)
		if err != nil {
			return err
		}
		unrevoked, err := keeper.Erase(ctx, id, func() error { return db.Erase(ctx, id) })
		if err != nil {
			return err
		}
		fmt.Fprintln(c.out, words.Lines("Erased "+who+". Earlier backups still hold their data.", words.Lines(unrevoked...)))
		return scrub(ctx, db)
	})
}

func scrub(ctx context.Context, db upkeep.Database) error {
	if err := db.Scrub(ctx); err != nil {
		return fmt.Errorf("erased rows may have left their bytes in the file (%w): run this again", err)
	}
	return nil
}

func confirmed(ctx context.Context, c console, warning string) bool {
	fmt.Fprint(c.err, warning, " Type yes to go on: ")
	select {
	case answer := <-linesOf(os.Stdin):
		return strings.EqualFold(strings.TrimSpace(answer), "yes")
	case <-ctx.Done():
		return false
	}
}

func personID(typed string) string {
	if typed = strings.TrimSpace(typed); strings.EqualFold(typed, web.OwnerID) {
		return web.OwnerID
	}
	return strings.ToUpper(typed)
}

func unknownPerson(id string) error {
	return fmt.Errorf(`nothing is stored about %q: give the id from "Copy member ID" in their Slack profile, or owner`, id)
}
