package tables

import (
	"cmp"
	"context"

	"chief/api"
	"chief/bot"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools"
	"chief/tools/table"
)

// Rows are the beginning of a table.
type Rows struct {
	HTML string `json:"html" doc:"Up to 100 rows of its first sheet, as a query would read them."`
}

func addRoutes(a api.API, _ *bot.Bot) {
	a.Followers[ResultSubject] = func(r storage.Reader, _ ledger.Card, id string, card *api.Card) error {
		info, err := ledger.GetFileInfo(r, ledger.FileRef{ID: id, Revision: 1})
		if err == nil {
			card.Files = []api.File{api.FileOf(info)}
		}
		return err
	}
	api.Handle(a, api.Op("GET /documents/{id}/rows", "getRows", "Read the first rows of a table that you sent"), func(ctx context.Context, c api.Caller, in *api.Named) (*api.Response[Rows], error) {
		r := a.Store.Read(ctx)
		info, err := ledger.FindFile(r, c.Audience(), in.ID)
		if err != nil || info.Kind != ledger.Table {
			return nil, api.OrMissing(cmp.Or(err, storage.ErrNotFound), "table")
		}
		done, err := runOnStored(ctx, r, table.Job{SQL: "SELECT * FROM source LIMIT 100", ReadOptions: table.ReadOptions{AllRows: true}}, []ledger.FileInfo{info})
		if err != nil {
			return nil, tools.ForPerson(err)
		}
		done.release()
		html, err := api.Render(ctx, done.Markdown)
		return &api.Response[Rows]{Body: Rows{html}}, err
	})
}
