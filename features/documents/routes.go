package documents

import (
	"cmp"
	"context"
	"mime"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"chief/api"
	"chief/bot"
	"chief/core"
	"chief/memory"
	"chief/storage"
	"chief/storage/ledger"
	"chief/words"
)

// maxTextShown is how much of an upload's text is given as such. The rest is in its content.
const maxTextShown = 200_000

// Document is a file with what there is to read of it.
type Document struct {
	api.File
	Latest   int    `json:"latest" doc:"Its last revision. They count from 1."`
	Markdown string `json:"markdown,omitempty" doc:"A document's source, or the first rows of a result."`
	HTML     string `json:"html,omitempty"`
	Text     string `json:"text,omitempty" doc:"The first 200,000 characters of an upload."`
}

type fileInput struct {
	api.Named
	Revision int `query:"revision" minimum:"0" maximum:"1000000" doc:"By default the latest."`
}

type download struct {
	Type        string `header:"Content-Type"`
	Disposition string `header:"Content-Disposition"`
	Policy      string `header:"Content-Security-Policy" hidden:"true"`
	Body        []byte
}

func addRoutes(a api.API, _ *bot.Bot) {
	api.Read(a, api.Op("GET /documents", "listDocuments", "List your documents and files, newest first"), func(r storage.Reader, c api.Caller, p *api.Paging) (api.Page[api.File], error) {
		files, err := ledger.Files(r, c.Audience(), p.Cursor, p.Fetch())
		if err != nil {
			return api.Page[api.File]{}, err
		}
		return api.PageOf(*p, files, api.Surely(api.FileOf))
	})
	api.Read(a, api.Op("GET /documents/{id}", "getDocument", "Read a document"), getDocument)
	get := api.Op("GET /documents/{id}/content", "downloadDocument", "Download a document")
	get.Responses = map[string]*huma.Response{"200": {Description: "The file.", Content: map[string]*huma.MediaType{"*/*": {}}}}
	api.Handle(a, get, func(ctx context.Context, c api.Caller, in *fileInput) (*download, error) {
		return content(ctx, a.Store.Read(ctx), c, in)
	})
}

func findFile(r storage.Reader, c api.Caller, in *fileInput) (ledger.FileInfo, error) {
	info, err := ledger.FindFile(r, c.Audience(), in.ID)
	if err != nil {
		return info, api.OrMissing(err, "document")
	}
	info, err = ledger.GetFileInfo(r, ledger.FileRef{ID: info.ID, Revision: cmp.Or(in.Revision, info.Revision)})
	return info, api.OrMissing(err, "revision")
}

func getDocument(r storage.Reader, c api.Caller, in *fileInput) (Document, error) {
	info, err := findFile(r, c, in)
	if err != nil {
		return Document{}, err
	}
	file, err := ledger.GetText(r, info.FileRef)
	if err != nil {
		return Document{}, err
	}
	latest, err := ledger.FindFile(r, c.Audience(), in.ID)
	if err != nil {
		return Document{}, err
	}
	doc := Document{File: api.FileOf(file.FileInfo), Latest: latest.Revision}
	if file.Kind == ledger.Upload {
		doc.Text = words.Cut(file.Markdown, maxTextShown)
		return doc, nil
	}
	refs, err := ledger.Placeholders(r, c.Audience(), file.Markdown)
	if err != nil && !core.IsRefusal(err) {
		return doc, err
	}
	filled, err := ledger.Fill(r, file.Markdown, refs)
	if doc.Markdown = filled.Markdown; err == nil {
		doc.HTML, err = api.Render(r.Context(), filled.Markdown)
	}
	return doc, err
}

// downloadPatience is how long a slow client may keep others waiting for memory.
const downloadPatience = 5 * time.Minute

// content never lets a browser treat a file as a page or a script of chief's, whatever it says it is.
func content(ctx context.Context, r storage.Reader, c api.Caller, in *fileInput) (*download, error) {
	info, err := findFile(r, c, in)
	if err != nil {
		return nil, err
	}
	_, share, err := memory.Take(ctx, memory.Content, memory.Stored(info.Size))
	if err != nil {
		return nil, err
	}
	stalled := time.AfterFunc(downloadPatience, share.Release)
	context.AfterFunc(ctx, func() { stalled.Stop(); share.Release() }) // It ends once the answer is written.
	defer share.Keep(info.Size)
	file, err := ledger.GetFile(r, info.FileRef)
	if err != nil {
		return nil, err
	}
	if file.Kind == ledger.Upload || file.Kind == ledger.Table {
		file.MIME = "application/octet-stream"
	}
	return &download{
		Type: file.MIME, Disposition: mime.FormatMediaType("attachment", map[string]string{"filename": file.Name}),
		Policy: "default-src 'none'; sandbox", Body: file.Data,
	}, nil
}
