package documents

import (
	"cmp"
	"context"
	"strings"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools"
	"chief/tools/document"
	"chief/words"
)

const maxEdits = 100

type editInput struct {
	ID     string          `json:"id"`
	Edits  []edit          `json:"edits,omitempty"`
	Title  string          `json:"title,omitempty"`
	Format document.Format `json:"format,omitempty" enum:"md,html,docx,pdf"`
}

type edit struct {
	Find    string `json:"find"`
	Replace string `json:"replace"`
	All     bool   `json:"all,omitempty"`
}

func editDocument(ctx context.Context, s *tools.Session, in editInput) (tools.Commit, error) {
	earlier, err := findText(s.Store.Read(ctx), s.Actor.Audience(), in.ID)
	switch {
	case err != nil:
		return nil, err
	case earlier.Kind != ledger.Document:
		return nil, core.Refusef("%s is not a document that you wrote. Use create_document.", earlier.ID)
	case len(in.Edits) > maxEdits:
		return nil, core.Refusef("One call can make at most %d edits.", maxEdits)
	}
	next := documentInput{Title: cmp.Or(in.Title, earlier.Title), Markdown: earlier.Markdown, Format: cmp.Or(in.Format, document.Format(earlier.Format))}
	for _, e := range in.Edits {
		if next.Markdown, err = e.apply(next.Markdown); err != nil {
			return nil, err
		}
	}
	if next == (documentInput{Title: earlier.Title, Markdown: earlier.Markdown, Format: document.Format(earlier.Format)}) {
		return nil, core.Refusal("That would change nothing. Give edits, a title or a format.")
	}
	keep, err := write(ctx, s, next, earlier)
	return func(tx *storage.Tx) (any, error) {
		if latest, err := ledger.FindFile(tx.Reader, s.Actor.Audience(), earlier.ID); err != nil {
			return nil, err
		} else if latest.Revision != earlier.Revision { // Storing this would lose that change.
			return nil, core.Refusal("Not done, because another call has just changed the document. Call again.")
		}
		return keep(tx)
	}, err
}

func (e edit) apply(text string) (string, error) {
	n, passage := strings.Count(text, e.Find), words.Line(e.Find, 60)
	switch {
	case e.Find == "" || n == 0:
		return "", core.Refusef("Nothing was changed: “%s” is not in the document. Read it with recall, and copy the passage exactly.", passage)
	case n > 1 && !e.All:
		return "", core.Refusef("Nothing was changed: “%s” occurs %d times. Give more of the words around it, or set all.", passage, n)
	case len(text)+n*(len(e.Replace)-len(e.Find)) > document.MaxBytes:
		return "", core.Refusef("Nothing was changed: the document would be over %d kB.", document.MaxBytes/1000)
	}
	return strings.ReplaceAll(text, e.Find, e.Replace), nil
}
