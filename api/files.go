package api

import (
	"context"
	"regexp"
	"strconv"
	"time"

	"chief/storage/ledger"
	"chief/tools/document"
)

// File is one revision of a document, an upload, a table or a chart.
type File struct {
	ID        string          `json:"id,omitempty" doc:"Absent from a file of your own message that chief has not kept, or not yet."`
	Revision  int             `json:"revision,omitempty"`
	Kind      ledger.FileKind `json:"kind" enum:"document,upload,table,result,chart"`
	Title     string          `json:"title,omitempty"`
	Name      string          `json:"name"`
	Type      string          `json:"type,omitempty"`
	Size      int             `json:"size"`
	URL       string          `json:"url,omitempty" doc:"The path of its content."`
	CreatedAt time.Time       `json:"created_at,omitzero" required:"false"`
}

func contentPath(id string) string { return Prefix + "/documents/" + id + "/content" }

// FileOf describes a stored file.
func FileOf(f ledger.FileInfo) File {
	return File{
		ID: f.ID, Revision: f.Revision, Kind: f.Kind, Title: f.Title, Name: f.Name, Type: f.MIME, Size: f.Size, CreatedAt: f.CreatedAt,
		URL: contentPath(f.ID) + "?revision=" + strconv.Itoa(f.Revision),
	}
}

var chartTarget = regexp.MustCompile(`\(chart:([a-z0-9]+)\)`)

// Render makes safe HTML of Markdown. A chart is loaded through the API, which checks whose it is.
// Render waits its turn for memory, so the caller must hold no transaction and no share for parsing.
func Render(ctx context.Context, markdown string) (string, error) {
	share, err := document.Share(ctx, markdown, document.HTML)
	if err != nil {
		return "", err
	}
	defer share.Release()
	var charts []document.Image
	for _, match := range chartTarget.FindAllStringSubmatch(markdown, -1) {
		charts = append(charts, document.Image{ID: match[1], Name: "Chart"})
	}
	return document.Fragment(markdown, func(chart document.Image) string { return contentPath(chart.ID) }, charts...), nil
}
