// Package documents writes and revises documents, and serves all of a person's files.
package documents

import (
	"cmp"
	"context"

	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools"
	"chief/tools/document"
	"chief/words"
)

const (
	documentsInState = 8
	maxDocumentTitle = 200
)

// Feature returns the feature.
func Feature() bot.Feature {
	return bot.Feature{
		Name: "documents",
		Tools: []tools.Spec{{
			Name: "create_document", Doing: "Writing", Needs: core.AnyGrant, Inside: true, State: state, Bind: tools.Typed(createDocument),
			Act: tools.Does(core.Act{What: "a document", Denial: "**No document was written or attached.**"}),
		}},
		Routes: []bot.Routes{{Tag: "Documents", About: "What chief wrote, computed or drew, and what you sent it.", Add: addRoutes}},
	}
}

func state(s *tools.Session, r storage.Reader) (string, error) {
	files, err := ledger.Files(r, s.Actor.Audience(), 0, documentsInState)
	if err != nil {
		return "", err
	}
	return s.Prompts.Render("documents", files)
}

type documentInput struct {
	Title    string          `json:"title"`
	Markdown string          `json:"markdown"`
	Format   document.Format `json:"format,omitempty" enum:"md,html,docx,pdf"`
	ID       string          `json:"id,omitempty"`
}

func createDocument(ctx context.Context, s *tools.Session, in documentInput) (tools.Commit, error) {
	r := s.Store.Read(ctx)
	var earlier ledger.FileInfo
	if in.ID != "" {
		var err error
		if earlier, err = ledger.FindFile(r, s.Actor.Audience(), in.ID); err != nil {
			return nil, err
		}
	}
	shown := s.ForOwner(r, in.Markdown)
	filled, _, err := s.Fill(r, shown)
	if err != nil {
		return nil, err
	}
	format := cmp.Or(in.Format, document.Format(earlier.Format), document.Markdown)
	title, images := words.Line(in.Title, maxDocumentTitle), tools.Images(filled)
	share, err := document.Share(ctx, filled.Markdown, format, images...)
	if err != nil {
		return nil, err
	}
	defer share.Release()
	rendered, err := document.Render(title, filled.Markdown, format, images...)
	if err != nil {
		return nil, tools.Refuse(ctx, err)
	}
	// The source keeps its placeholders: it is what recall shows the model.
	file := ledger.NewFile(s.Actor, ledger.Document, rendered.Name, rendered.MIME, rendered.Data)
	file.Title, file.Format, file.Markdown = title, string(format), shown
	// Revising another person's document, or a channel's in private, makes a copy.
	if earlier.Kind == ledger.Document && earlier.Owner == file.Owner && earlier.Room == file.Room {
		file.ID = earlier.ID
	}
	return func(tx *storage.Tx) (any, error) {
		made := file // The id of a try that was rolled back is not kept.
		err := s.AddMade(tx, &made)
		return made.FileRef, err
	}, nil
}
