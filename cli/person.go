package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"chief/bot/web"
	"chief/storage/ledger"
	"chief/storage/upkeep"
	"chief/words"
)

type exportCommand struct {
	Person string `arg:"" help:"A Slack member id, or owner."`
}

func (e exportCommand) Run(c console) error {
	return onDatabase(c, func(ctx context.Context, db upkeep.Database) error {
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
	return onDatabase(c, func(ctx context.Context, db upkeep.Database) error {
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
		if err := db.Erase(ctx, id); err != nil {
			return err
		}
		fmt.Fprintf(c.out, "Erased %s. Earlier backups still hold their data.\n", who)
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
