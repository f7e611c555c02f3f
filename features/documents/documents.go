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
	writing := tools.Does(core.Act{What: "a document", Denial: "**No document was written or attached.**"})
	return bot.Feature{
		Name: "documents",
		Tools: []tools.Spec{
			{Name: "create_document", Doing: "Writing", Needs: core.AnyGrant, Inside: true, Act: writing, State: state, Bind: tools.Typed(createDocument)},
			{
				Name: "edit_document", Doing: "Editing", Needs: core.AnyGrant, Inside: true, Act: writing,
				Offered: tools.WithFiles(ledger.Document), Bind: tools.Typed(editDocument),
			},
		},
		Actions: []bot.Action{{Verb: core.Undo, On: changeSubject, OnCard: undo}},
		Routes:  []bot.Routes{{Tag: "Documents", About: "What chief wrote, computed or drew, and what you sent it.", Add: addRoutes}},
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

type documentOutput struct {
	ledger.FileRef
	Warning string `json:"warning,omitempty"`
}

func findText(r storage.Reader, audience core.Audience, id string) (ledger.File, error) {
	info, err := ledger.FindFile(r, audience, id)
	if err != nil {
		return ledger.File{}, err
	}
	return ledger.GetText(r, info.FileRef)
}

func createDocument(ctx context.Context, s *tools.Session, in documentInput) (tools.Commit, error) {
	if in.ID == "" {
		return write(ctx, s, in, ledger.File{})
	}
	earlier, err := findText(s.Store.Read(ctx), s.Actor.Audience(), in.ID)
	if err != nil {
		return nil, err
	} else if earlier.Kind != ledger.Document {
		earlier = ledger.File{}
	}
	return write(ctx, s, in, earlier)
}

// write renders a document: a new one, or the successor of an earlier one.
func write(ctx context.Context, s *tools.Session, in documentInput, earlier ledger.File) (tools.Commit, error) {
	r := s.Store.Read(ctx)
	shown := s.ForOwner(r, in.Markdown, earlier.Markdown)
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
	if earlier.Owner == file.Owner && earlier.Room == file.Room {
		file.ID = earlier.ID
	}
	before, err := asFound(r, s.Run.ID, earlier)
	var face core.Face
	if before.ID != "" {
		face = compare(before, file)
	}
	return func(tx *storage.Tx) (any, error) {
		made := file // The id of a try that was rolled back is not kept.
		if err := s.AddMade(tx, &made); err != nil || before.ID == "" {
			return documentOutput{FileRef: made.FileRef}, err
		}
		return documentOutput{made.FileRef, shrinkage(before.Markdown, made.Markdown)}, showChange(s, tx, change{before.FileRef, made.FileRef}, face)
	}, err
}
