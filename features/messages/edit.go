package messages

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"chief/api"
	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/words"
)

// An edit never changes an approval. It withdraws that and asks anew, so that an id, and
// with it every button that was ever shown, stands for the same words for good.

// Draft is the wording of a mail or a post that waits for approval.
type Draft struct {
	ID       string `json:"id" doc:"The approval that holds exactly these words."`
	Subject  string `json:"subject,omitempty" doc:"Only a mail has one."`
	Markdown string `json:"markdown" doc:"A result or a chart stands in it as {{table:ID}} or {{chart:ID}}."`
}

// Rewording is a change to a draft. What it leaves out stays.
type Rewording struct {
	Subject  *string `json:"subject,omitempty"`
	Markdown *string `json:"markdown,omitempty"`
}

type rewordInput struct {
	api.Named
	Body Rewording
}

func addRoutes(a api.API, _ *bot.Bot) {
	missing := api.OrMissing(storage.ErrNotFound, "approval")
	api.Read(a, api.Op("GET /approvals/{id}/draft", "getDraft", "Get the words of a mail or post that waits"), func(r storage.Reader, c api.Caller, in *api.Named) (Draft, error) {
		h, err := openDraft(r, c.Actor, in.ID, missing)
		return h.Draft, err
	})
	edit := api.Op("POST /approvals/{id}/edit", "editDraft", "Change its words, which replaces the approval with a new one")
	api.Change(a, api.WithExample(edit, Rewording{Markdown: new("Thursday suits me.")}), func(tx *storage.Tx, actor core.Actor, in *rewordInput) (Draft, error) {
		return reword(tx, actor, in.ID, in.Body, missing)
	})
}

var draftForm = bot.Form{
	On: "a", Title: "Edit draft",
	Fields: func(r storage.Reader, actor core.Actor, id string) (fields []bot.Field, err error) {
		h, err := openDraft(r, actor, id, ledger.ErrNotYours)
		if h.Subject != "" {
			fields = []bot.Field{{Name: "subject", Label: "Subject", Value: h.Subject}}
		}
		return append(fields, bot.Field{Name: "markdown", Label: "Text", Value: h.Markdown, Long: true}), err
	},
	Save: func(tx *storage.Tx, actor core.Actor, id string, values map[string]string) error {
		_, err := reword(tx, actor, id, Rewording{new(values["subject"]), new(values["markdown"])}, ledger.ErrNotYours)
		return err
	},
}

// held is a draft as it is stored: its card, and a delivery for each place and each file that goes ahead.
type held struct {
	Draft
	approval ledger.Approval
	card     ledger.Card
	parts    []ledger.Delivery
	// text is one of the parts that have the words.
	text ledger.Delivery
}

// openDraft returns one of the actor's drafts that still waits. If they have no approval with the id, its error is missing.
func openDraft(r storage.Reader, actor core.Actor, id string, missing error) (h held, err error) {
	if h.approval, err = ledger.GetApproval(r, actor.Person.ID, id); core.IsRefusal(err) {
		return h, missing
	} else if err := cmp.Or(err, h.approval.CheckWaiting(r.Now)); err != nil {
		return h, err
	}
	if h.card, err = ledger.ApprovalCard(r, h.approval); err != nil || !h.card.Face.Offers(core.Change) {
		return h, cmp.Or[error](err, core.Refusal("That request has no text to edit."))
	} else if h.parts, err = ledger.HeldBy(r, h.approval); err != nil {
		return h, err
	}
	h.text = h.parts[len(h.parts)-1]
	h.Draft = Draft{ID: id, Markdown: h.text.Body.Markdown}
	if slices.Contains(h.card.Face.Lines, subjectLine+h.text.Body.Title) {
		h.Subject = h.text.Body.Title
	}
	return h, nil
}

// changed returns the draft's words after a change, if they can be sent.
func (h held) changed(change Rewording) (Draft, error) {
	next, limit := h.Draft, maxPostText
	if change.Markdown != nil && strings.TrimSpace(*change.Markdown) != strings.TrimSpace(h.Markdown) {
		next.Markdown = strings.TrimSpace(*change.Markdown)
	}
	if h.Subject != "" {
		limit, next.Subject = maxMailText, words.Line(*cmp.Or(change.Subject, &h.Subject), maxSubject)
	}
	switch limit = max(limit, len(h.Markdown)); {
	case h.Subject != "" && next.Subject == "":
		return next, core.FieldRefusal{Field: "subject", Refusal: "A mail needs a subject."}
	case next.Markdown == "" && len(h.text.Body.Files) == 0:
		return next, core.FieldRefusal{Field: "markdown", Refusal: "Write something. To send nothing, reject the draft."}
	case len(next.Markdown) > limit:
		return next, core.FieldRefusal{Field: "markdown", Refusal: core.Refusal("The text can have at most " + words.Number(limit) + " bytes.")}
	}
	return next, nil
}

// reword replaces a draft with one in other words, for the same recipients, and asks for that where the first was shown.
func reword(tx *storage.Tx, actor core.Actor, id string, change Rewording, missing error) (Draft, error) {
	h, err := openDraft(tx.Reader, actor, id, missing)
	if err != nil {
		return Draft{}, err
	}
	next, err := h.changed(change)
	if err != nil || next == h.Draft {
		return next, err
	}
	old, was := h.approval, h.text.Body
	now := reworded(was, next)
	if next.Subject == "" && old.Topic != "" { // A post, and not a task's result, which keeps its task's title.
		now.Title = postTitle(next.Markdown)
	}
	approval := old
	approval.Target, approval.Title = old.ID, strings.Replace(old.Title, "“"+was.Title+"”", "“"+now.Title+"”", 1)
	filled, err := ledger.Fill(tx.Reader, now.Markdown, now.Fills)
	if err := cmp.Or(err, ledger.Settle(tx, old.Subject(), "Replaced by your edit."), ledger.Decide(tx, old, ledger.Withdrawn), ledger.AddApproval(tx, &approval)); err != nil {
		return next, err
	}
	face := quoting(h.card.Face, h.text.Place, filled.Markdown)
	face.Lines = replaceLine(replaceLine(face.Lines, subjectLine+was.Title, subjectLine+now.Title), notifying(was.Pings), notifying(now.Pings))
	next.ID = approval.ID
	return next, cmp.Or(h.holdAgain(tx, approval.ID, now), ledger.ShowAfter(tx, actor.Person, h.card, approval.DraftCard(face)))
}

// reworded returns a body with other words, and only those of its results and mentions that are still in them.
func reworded(body ledger.Body, next Draft) ledger.Body {
	body.Title, body.Markdown = cmp.Or(next.Subject, body.Title), next.Markdown
	body.Fills, body.Pings = ledger.StillUsed(next.Markdown, body.Fills), maps.Clone(body.Pings)
	maps.DeleteFunc(body.Pings, func(_, name string) bool { return !strings.Contains(next.Markdown, name) })
	return body
}

func replaceLine(lines []string, was, now string) []string {
	if i := slices.Index(lines, was); i >= 0 {
		lines = slices.Concat(lines[:i], slices.Collect(strings.Lines(now)), lines[i+1:])
	}
	return lines
}

// holdAgain copies the draft's deliveries for another approval, with the words of a body.
func (h held) holdAgain(tx *storage.Tx, approvalID string, now ledger.Body) (err error) {
	// A post's chart goes only with its placeholder, unless the card lists it.
	dropped := func(file ledger.FileRef) bool {
		listed := slices.ContainsFunc(h.card.Face.Lines, func(line string) bool { return strings.HasPrefix(line, attachedLine+file.Name) })
		return !listed && !slices.Contains(now.Fills, file)
	}
	for _, part := range h.parts {
		d := ledger.Delivery{Purpose: part.Purpose, Owner: part.Owner, RunID: part.RunID, ApprovalID: approvalID, Place: part.Place, Body: part.Body}
		if len(d.Body.Files) == 0 || tx.Surfaces.Of(d.Place).Letters {
			d.Body.Title, d.Body.Markdown, d.Body.Fills, d.Body.Pings = now.Title, now.Markdown, now.Fills, now.Pings
		} else if dropped(d.Body.Files[0]) {
			continue
		}
		err = cmp.Or(err, ledger.DeliverPart(tx, &d))
	}
	return err
}
