package tools

import (
	"cmp"
	"context"

	"chief/core"
	"chief/storage"
	"chief/tools/document"
	"chief/words"
)

const (
	maxFilesPerRun   = 20
	documentsInState = 8
	maxDocumentTitle = 200
)

var createDocument = spec{
	name: "create_document", doing: "Writing",
	bind: typed((*Session).createDocument),
	snapshot: func(s *Session, r storage.Reader) (string, error) {
		files, err := r.Files(s.actor.Audience(), 0, documentsInState)
		if err != nil {
			return "", err
		}
		return s.Prompts.Render("documents", files)
	},
}

type documentInput struct {
	Title    string          `json:"title"`
	Markdown string          `json:"markdown"`
	Format   document.Format `json:"format,omitempty" enum:"md,html,docx,pdf"`
	ID       string          `json:"id,omitempty"`
}

func (s *Session) createDocument(ctx context.Context, in documentInput) (commit, error) {
	r := s.Store.Read(ctx)
	var earlier storage.FileInfo
	if in.ID != "" {
		var err error
		if earlier, err = r.FindFile(s.actor.Audience(), in.ID); err != nil {
			return nil, err
		}
	}
	filled, _, err := s.fill(r, in.Markdown)
	if err != nil {
		return nil, err
	}
	format := cmp.Or(in.Format, document.Format(earlier.Format), document.Markdown)
	title := words.Line(in.Title, maxDocumentTitle)
	rendered, err := document.Render(title, filled.Markdown, format, Images(filled)...)
	if err != nil {
		return nil, refuse(ctx, err)
	}
	// The source keeps its placeholders: it is what recall shows the model.
	file := storage.NewFile(s.actor, storage.Document, rendered.Name, rendered.MIME, rendered.Data)
	file.Title, file.Format, file.Markdown = title, string(format), in.Markdown
	// Revising another person's document, or a channel's in private, makes a copy.
	if earlier.Kind == storage.Document && earlier.Owner == file.Owner && earlier.Room == file.Room {
		file.ID = earlier.ID
	}
	return func(tx *storage.Tx) (any, error) {
		err := s.addMade(tx, &file)
		return file.FileRef, err
	}, nil
}

// addMade stores a file that will be delivered with the run's answer.
func (s *Session) addMade(tx *storage.Tx, file *storage.File) error {
	if err := tx.AddFile(file); err != nil {
		return err
	}
	made, err := tx.FilesMadeBy(s.run.ID)
	if err == nil && len(made) > maxFilesPerRun {
		err = core.Refusef("One request can make at most %d files.", maxFilesPerRun)
	}
	return err
}

// fill returns a text as its readers will get it, and the files that went into it.
func (s *Session) fill(r storage.Reader, markdown string) (storage.Filled, []storage.FileRef, error) {
	refs, err := r.Placeholders(s.actor.Audience(), markdown)
	if err != nil {
		return storage.Filled{}, nil, err
	}
	filled, err := r.Fill(markdown, refs)
	return filled, refs, err
}

// Images are the charts of a filled text, for rendering it.
func Images(filled storage.Filled) []document.Image {
	var images []document.Image
	for _, chart := range filled.Charts {
		images = append(images, document.Image{ID: chart.ID, Name: chart.Title, PNG: chart.Data})
	}
	return images
}
