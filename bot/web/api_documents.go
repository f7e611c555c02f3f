package web

import (
	"cmp"
	"context"
	"errors"
	"mime"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"chief/core"
	"chief/storage"
	"chief/words"
)

// maxTextShown is how much of an upload's text is given as such. The rest is in its content.
const maxTextShown = 200_000

// File is one revision of a document, an upload, a table or a chart.
type File struct {
	ID        string           `json:"id,omitempty" doc:"Absent from the files of your own messages."`
	Revision  int              `json:"revision,omitempty"`
	Kind      storage.FileKind `json:"kind" enum:"document,upload,table,result,chart"`
	Title     string           `json:"title,omitempty"`
	Name      string           `json:"name"`
	Type      string           `json:"type,omitempty"`
	Size      int              `json:"size"`
	URL       string           `json:"url,omitempty" doc:"The path of its content."`
	CreatedAt time.Time        `json:"created_at,omitzero" required:"false"`
}

// Document is a file with what there is to read of it.
type Document struct {
	File
	Markdown string `json:"markdown,omitempty" doc:"A document's source, or the first rows of a result."`
	HTML     string `json:"html,omitempty"`
	Text     string `json:"text,omitempty" doc:"The first 200,000 characters of an upload."`
}

func contentPath(id string) string { return Prefix + "/documents/" + id + "/content" }

func fileOf(f storage.FileInfo) File {
	return File{
		ID: f.ID, Revision: f.Revision, Kind: f.Kind, Title: f.Title, Name: f.Name, Type: f.MIME, Size: f.Size, CreatedAt: f.CreatedAt,
		URL: contentPath(f.ID) + "?revision=" + strconv.Itoa(f.Revision),
	}
}

type documentInput struct {
	Named
	Revision int `query:"revision" minimum:"0" maximum:"1000000" doc:"By default the latest."`
}

type download struct {
	Type        string `header:"Content-Type"`
	Disposition string `header:"Content-Disposition"`
	Policy      string `header:"Content-Security-Policy" hidden:"true"`
	Body        []byte
}

func (a api) addDocuments() {
	read(a, op("GET /documents", "listDocuments", "List your documents and files, newest first"), func(r storage.Reader, c caller, p *Paging) (Page[File], error) {
		files, err := r.Files(c.audience(), p.Cursor, p.fetch())
		if err != nil {
			return Page[File]{}, err
		}
		return pageOf(*p, files, surely(fileOf))
	})
	read(a, op("GET /documents/{id}", "getDocument", "Read a document"), getDocument)
	get := op("GET /documents/{id}/content", "downloadDocument", "Download a document")
	get.Responses = map[string]*huma.Response{"200": {Description: "The file.", Content: map[string]*huma.MediaType{"*/*": {}}}}
	handle(a, get, a.download)
}

func findFile(r storage.Reader, c caller, in *documentInput) (storage.File, error) {
	info, err := r.FindFile(c.audience(), in.ID)
	if err != nil {
		return storage.File{}, orMissing(err, "document")
	}
	file, err := r.File(storage.FileRef{ID: info.ID, Revision: cmp.Or(in.Revision, info.Revision)})
	return file, orMissing(err, "revision")
}

func getDocument(r storage.Reader, c caller, in *documentInput) (Document, error) {
	file, err := findFile(r, c, in)
	if err != nil {
		return Document{}, err
	}
	doc := Document{File: fileOf(file.FileInfo)}
	if file.Kind == storage.Upload {
		doc.Text = words.Cut(file.Markdown, maxTextShown)
		return doc, nil
	}
	refs, err := r.Placeholders(c.audience(), file.Markdown)
	if _, unknown := errors.AsType[core.Refusal](err); err != nil && !unknown {
		return doc, err
	}
	filled, err := r.Fill(file.Markdown, refs)
	doc.Markdown, doc.HTML = filled.Markdown, render(filled.Markdown)
	return doc, err
}

// download never lets a browser treat a file as a page or a script of chief's, whatever it says it is.
func (s *Server) download(ctx context.Context, c caller, in *documentInput) (*download, error) {
	file, err := findFile(s.Store.Read(ctx), c, in)
	if err != nil {
		return nil, err
	}
	if file.Kind == storage.Upload || file.Kind == storage.Table {
		file.MIME = "application/octet-stream"
	}
	return &download{
		Type: file.MIME, Disposition: mime.FormatMediaType("attachment", map[string]string{"filename": file.Name}),
		Policy: "default-src 'none'; sandbox", Body: file.Data,
	}, nil
}
