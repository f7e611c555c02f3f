package documents

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"

	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools"
	"chief/tools/document"
	"chief/words"
)

const changeSubject = "revision:"

// How much of a change its receipt shows.
const (
	changesShown = 6
	passageShown = 300
	leadShown    = 60
)

// change is what a run has made of a document. A receipt remembers it for Undo.
type change struct {
	Before ledger.FileRef `json:"before"`
	After  ledger.FileRef `json:"after"`
}

// asFound returns a document as it was before a run changed it. Of one that the run made, it returns the zero File.
func asFound(r storage.Reader, runID int64, latest ledger.File) (ledger.File, error) {
	if latest.RunID != runID {
		return latest, nil
	}
	ref, err := storage.One[ledger.FileRef](r, `SELECT id, revision, name FROM files WHERE id = $1 AND run_id <> $2 ORDER BY revision DESC LIMIT 1`, latest.ID, runID)
	if errors.Is(err, storage.ErrNotFound) {
		return ledger.File{}, nil
	} else if err != nil {
		return ledger.File{}, err
	}
	return ledger.GetText(r, ref)
}

// showChange gives a run one receipt for all that it has done to a document. A copy needs no Undo.
func showChange(s *tools.Session, tx *storage.Tx, c change, face core.Face) error {
	memo, err := json.Marshal(c)
	if c.Before.ID == c.After.ID {
		face.Buttons = []core.Button{{Verb: core.Undo}}
	} else {
		face.Status = "This is your own copy. The original stays as it was."
	}
	subject := fmt.Sprint(changeSubject, c.After.ID, ":", s.Run.ID)
	return cmp.Or(err, ledger.DropReceipt(tx, s.Run.ID, subject), ledger.Receipt(tx, s.Actor, ledger.Card{Subject: subject, Face: face, Memo: memo}))
}

// compare says how two revisions differ, as their readers see them.
func compare(before, after ledger.File) core.Face {
	face := core.Face{Title: "Changed: " + after.Title}
	if before.Title != after.Title {
		face.Lines = append(face.Lines, "Its title was: "+before.Title)
	}
	if before.Format != after.Format {
		face.Lines = append(face.Lines, "Its format was "+before.Format+", and is now "+after.Format+".")
	}
	if warning := shrinkage(before.Markdown, after.Markdown); warning != "" {
		face.Lines = append(face.Lines, warning)
	}
	changes := differences(sentences(before.Markdown), sentences(after.Markdown))
	face.Quote = words.Paragraphs(changes[:min(len(changes), changesShown)]...)
	if more := len(changes) - changesShown; more > 0 {
		face.Quote += "\n\nAnd " + words.Count(more, "more change") + "."
	} else if len(changes) == 0 && len(face.Lines) == 0 {
		face.Lines = []string{"Its words are the same."}
	}
	return face
}

// shrinkage warns of a revision that has lost most of the text, as when only the changed sentence was sent.
func shrinkage(was, now string) string {
	if len(now) >= len(was)/2 {
		return ""
	}
	return fmt.Sprintf("Most of the text is gone: it had %s, and now has %s.", words.Count(len(strings.Fields(was)), "word"), words.Number(len(strings.Fields(now))))
}

var sentenceEnd = regexp.MustCompile(`([.?!]) +|([。？！])|\n+`)

// sentences returns a text without its markup, a sentence to a line.
func sentences(markdown string) string {
	return sentenceEnd.ReplaceAllString(document.PlainText(markdown), "$1$2\n")
}

// differences describes each run of lines that differ.
func differences(was, now string) (changes []string) {
	differ := diffmatchpatch.New()
	a, b, lines := differ.DiffLinesToRunes(was, now)
	var removed, added string
	for _, d := range append(differ.DiffCharsToLines(differ.DiffMainRunes(a, b, false), lines), diffmatchpatch.Diff{}) {
		switch d.Type {
		case diffmatchpatch.DiffDelete:
			removed += d.Text
		case diffmatchpatch.DiffInsert:
			added += d.Text
		case diffmatchpatch.DiffEqual:
			skip := max(0, differ.DiffCommonPrefix(removed, added)-leadShown) // In a long sentence, the change must not be what is cut.
			changes = append(changes, words.Lines(marked("Removed: ", removed, skip), marked("Added: ", added, skip)))
			removed, added = "", ""
		}
	}
	return slices.DeleteFunc(changes, func(change string) bool { return change == "" })
}

func marked(mark, passage string, skip int) string {
	if strings.TrimSpace(passage) == "" {
		return ""
	} else if skip > leadShown {
		passage = "…" + string([]rune(passage)[skip:])
	}
	return mark + words.Line(passage, passageShown)
}

// undo brings back what a document was, as a new revision, and hands that over where the receipt stands.
func undo(o bot.Request, card ledger.Card) error {
	var c change
	if err := json.Unmarshal(card.Memo, &c); err != nil {
		return err
	}
	r := o.Tx.Reader
	latest, err := findText(r, o.Actor.Audience(), c.After.ID)
	if err != nil {
		return err
	}
	after, afterErr := ledger.GetText(r, c.After)
	restored, beforeErr := ledger.GetFile(r, c.Before)
	place, err := ledger.ShownAt(r, o.Actor.Person, card)
	if err := cmp.Or(afterErr, beforeErr, err); err != nil {
		return err
	} else if latest.Markdown != after.Markdown || latest.Title != after.Title || latest.Format != after.Format {
		return core.Refusal("The document has been changed again since. Undo that change first.")
	}
	restored.RunID = o.Run.ID
	if err := ledger.AddFile(o.Tx, &restored); err != nil {
		return err
	}
	handOver := ledger.Delivery{Purpose: ledger.Answer, Owner: card.Owner, RunID: o.Run.ID, Place: place, Body: ledger.Body{Title: restored.Name, Files: []ledger.FileRef{restored.FileRef}}}
	return cmp.Or(ledger.DeliverPart(o.Tx, &handOver), o.Inform(o.Tx, place, "change_undone", restored), ledger.Settle(o.Tx, card.Subject, "Undone."))
}
