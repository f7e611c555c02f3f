// Package bookmarks is a whole feature in one folder. It is an example, and only tests plug it in.
//
// To ship one like it, put the folder in features/, its prompt in prompts/ and
// its SQL in storage/migrations/, and add a line to features.All.
package bookmarks

import (
	"context"
	"embed"
	"net/url"
	"strings"

	"chief/api"
	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools"
	"chief/words"
)

// Files are the prompt and the migration.
//
//go:embed bookmark.md bookmarks.sql
var Files embed.FS

const (
	subject  = "bookmark:" // begins the subject of each receipt, which leads its Undo here
	shown    = 20
	maxTitle = 100
	maxURL   = 2000
)

// Feature returns the feature.
func Feature() bot.Feature {
	return bot.Feature{
		Name: "bookmarks",
		Tools: []tools.Spec{{
			Name: "bookmark", Doing: "Bookmarking", Needs: core.Attendance, Inside: true, State: state, Bind: tools.Typed(add),
			Act: tools.Does(core.Act{What: "a bookmark", Denial: "**No bookmark was saved.**"}),
		}},
		Commands: []bot.Command{{Name: "bookmarks", Help: "/chief bookmarks: your latest links", Do: command}},
		Actions:  []bot.Action{{Verb: core.Undo, On: subject, OnCard: undo}},
		Routes:   []bot.Routes{{Tag: "Bookmarks", About: "Links that you keep.", Add: addRoutes}},
		Overview: overview,
		Tables:   []storage.Table{{Name: "bookmarks", Theirs: storage.Owned}}, // All that export and erasure need.
	}
}

// Bookmark is a link that someone keeps.
type Bookmark struct {
	ID    string `db:"id" json:"id"`
	Title string `db:"title" json:"title"`
	URL   string `db:"url" json:"url"`
}

// Line describes a bookmark on one line.
func (b Bookmark) Line() string { return b.ID + " · " + b.Title + " · " + b.URL }

// list returns what an audience may see, newest first. In a channel, that is only what was kept there.
func list(r storage.Reader, a core.Audience, offset, limit int) ([]Bookmark, error) {
	visible, who := storage.Visible(a)
	return storage.Many[Bookmark](r, `SELECT id, title, url FROM bookmarks WHERE `+visible+` ORDER BY created_at DESC, id LIMIT $2 OFFSET $3`, who, limit, offset)
}

type input struct {
	Title string `json:"title"`
	URL   string `json:"url"`
}

// add is the tool. A refusal goes back to the model; unless it then does better, the answer gets the Act's Denial.
func add(_ context.Context, s *tools.Session, in input) (tools.Commit, error) {
	if u, err := url.Parse(in.URL); err != nil || u.Scheme != "https" || u.Host == "" || len(in.URL) > maxURL {
		return nil, core.Refusef("Give an address that begins with https:// and has at most %d characters.", maxURL)
	}
	return func(tx *storage.Tx) (_ any, err error) {
		b := Bookmark{Title: words.Line(in.Title, maxTitle), URL: in.URL}
		if b.ID, err = tx.NewID("bookmarks", 'b'); err != nil {
			return nil, err
		}
		if err := tx.Exec(`INSERT INTO bookmarks (id, owner, room, title, url, created_at) VALUES ($1, $2, $3, $4, $5, $6)`,
			b.ID, s.Actor.Person.ID, s.Actor.Room, b.Title, b.URL, tx.Now); err != nil {
			return nil, err
		}
		face := core.Face{Title: "Bookmarked: " + b.Title, Lines: []string{b.URL}, Buttons: []core.Button{{Verb: core.Undo}}}
		return b, ledger.Receipt(tx, s.Actor, ledger.Card{Subject: subject + b.ID, Face: face})
	}, nil
}

// undo gets only the clicker's own receipts, and only while they are open.
func undo(o bot.Request, receipt ledger.Card) error {
	if err := o.Tx.Exec(`DELETE FROM bookmarks WHERE id = $1`, strings.TrimPrefix(receipt.Subject, subject)); err != nil {
		return err
	}
	o.Tx.Touch(receipt.Owner) // So that their overview is drawn again.
	return ledger.Settle(o.Tx, receipt.Subject, "Undone.")
}

func state(s *tools.Session, r storage.Reader) (string, error) {
	latest, err := list(r, s.Actor.Audience(), 0, shown)
	if err != nil {
		return "", err
	}
	return s.Prompts.Render("bookmarks", latest)
}

func command(o bot.Request, _ string) (string, error) {
	latest, err := list(o.Tx.Reader, o.Actor.Audience(), 0, shown)
	if len(latest) == 0 {
		return "You have no bookmarks.", err
	}
	var lines []string
	for _, b := range latest {
		lines = append(lines, b.Line())
	}
	return words.Bullets(lines...), err
}

func overview(r storage.Reader, actor core.Actor, _ int) (core.Section, error) {
	latest, err := list(r, actor.Audience(), 0, shown)
	section := core.Section{Title: "Latest bookmarks"}
	for _, b := range latest {
		section.Items = append(section.Items, core.Face{Title: b.Title, Lines: []string{b.URL}})
	}
	return section, err
}

func addRoutes(a api.API, _ *bot.Bot) {
	op := api.Op("GET /bookmarks", "listBookmarks", "List your bookmarks, newest first")
	api.Read(a, op, func(r storage.Reader, c api.Caller, p *api.Paging) (api.Page[Bookmark], error) {
		rows, err := list(r, c.Audience(), p.Cursor, p.Fetch())
		if err != nil {
			return api.Page[Bookmark]{}, err
		}
		return api.PageOf(*p, rows, api.Surely(func(b Bookmark) Bookmark { return b }))
	})
}
