package tools

import (
	"cmp"
	"context"

	"chief/storage"
	"chief/tools/document"
	"chief/words"
)

const (
	maxDocumentsPerRun = 10
	documentsInState   = 8
	maxDocumentTitle   = 200
)

var createDocument = spec{
	name: "create_document",
	bind: typed((*Session).createDocument),
	snapshot: func(s *Session, r storage.Reader) (string, error) {
		files, err := r.RecentFiles(s.actor.Audience(), documentsInState)
		if err != nil {
			return "", err
		}
		return s.Prompts.Render("documents", files)
	},
}

type documentInput struct {
	Title    string          `json:"title"`
	Markdown string          `json:"markdown"`
	Format   document.Format `json:"format,omitempty" enum:"md,html"`
	ID       string          `json:"id,omitempty"`
}

func (s *Session) createDocument(ctx context.Context, in documentInput) (commit, error) {
	var earlier storage.FileInfo
	if in.ID != "" {
		var err error
		if earlier, err = s.Store.Read(ctx).FindFile(s.actor.Audience(), in.ID); err != nil {
			return nil, err
		}
	}
	format := cmp.Or(in.Format, document.Format(earlier.Format), document.Markdown)
	title := words.Line(in.Title, maxDocumentTitle)
	rendered, err := document.Render(title, in.Markdown, format)
	if err != nil {
		return nil, refuse(ctx, err)
	}
	file := storage.File{Markdown: in.Markdown, Data: rendered.Data, FileInfo: storage.FileInfo{
		FileRef: storage.FileRef{Name: rendered.Name},
		Owner:   s.actor.Person.ID, Room: s.actor.Room, RunID: s.run.ID,
		Title: title, MIME: rendered.MIME, Format: string(format),
	}}
	// Revising another person's document, or a channel's in private, makes a copy.
	if earlier.Owner == file.Owner && earlier.Room == file.Room {
		file.ID = earlier.ID
	}
	return func(tx *storage.Tx) (any, error) {
		if err := tx.AddFile(&file); err != nil {
			return nil, err
		}
		written, err := tx.DocumentsBy(s.run.ID)
		if err == nil && len(written) > maxDocumentsPerRun {
			err = storage.Refusef("One request can make at most %d documents.", maxDocumentsPerRun)
		}
		return file.FileRef, err
	}, nil
}
