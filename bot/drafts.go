package bot

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools"
	"chief/tools/table"
	"chief/words"
)

const draftsInState = 12

// editedInState is how many characters of an edited draft the model is shown.
var editedInState = map[ledger.Decision]int{ledger.Pending: 20_000, ledger.Approved: 1000}

var withdrawing = core.Act{What: "withdrawing a draft", Denial: "**Nothing was withdrawn.**"}

// withdrawSpec is the tool through which the model knows what the cards say: what waits, and what became of the rest.
func (b *Bot) withdrawSpec() tools.Spec {
	return tools.Spec{
		Name: "withdraw_draft", Doing: "Withdrawing a draft", Needs: core.Attendance, Act: tools.Does(withdrawing), Inside: true,
		HasWork: func(r storage.Reader, actor core.Actor) (bool, error) {
			drafts, err := ledger.Drafts(r, actor, 1)
			return len(drafts) > 0, err
		},
		State: draftsState, Bind: tools.Typed(b.withdraw),
	}
}

func draftsState(s *tools.Session, r storage.Reader) (string, error) {
	type draft struct{ ID, Title, Fate string }
	approvals, err := ledger.Drafts(r, s.Actor, draftsInState)
	drafts := make([]draft, len(approvals))
	for i, a := range approvals {
		switch drafts[i] = (draft{ID: a.ID, Title: a.Title}); a.State {
		case ledger.Pending:
		case ledger.Approved:
			parts, failure := ledger.HeldBy(r, a)
			drafts[i].Fate, err = ledger.FateOf(parts).Words, cmp.Or(err, failure)
			if slices.ContainsFunc(parts, func(d ledger.Delivery) bool { return d.Reason != "" }) {
				s.Expose() // The cause is in a server's words.
			}
		default:
			drafts[i].Fate = "Not sent: " + string(a.State) + "."
		}
	}
	list, listErr := s.Prompts.Render("drafts", drafts)
	edits, editsErr := editedDrafts(s, r, approvals)
	return words.Lines(list, edits), cmp.Or(err, listErr, editsErr)
}

// editedDrafts gives the words of the drafts that the person has edited, since history has only the model's own.
func editedDrafts(s *tools.Session, r storage.Reader, approvals []ledger.Approval) (string, error) {
	type edited struct {
		ID, Text string
		Partly   bool
	}
	var drafts []edited
	for _, a := range approvals {
		limit, shown := editedInState[a.State]
		if a.Kind != ledger.Outgoing || a.Target == "" || !shown {
			continue
		}
		parts, err := ledger.HeldBy(r, a)
		if err != nil {
			return "", err
		} else if len(parts) > 0 {
			whole := parts[len(parts)-1].Body.Markdown
			text, _ := table.FindInText(whole) // Pasted cells are kept from the model here too.
			text = words.Cut(text, limit)
			drafts = append(drafts, edited{a.ID, text, text != whole})
		}
	}
	return s.Prompts.Render("edited_drafts", drafts)
}

type withdrawInput struct {
	ID string `json:"id"`
}

func (b *Bot) withdraw(_ context.Context, s *tools.Session, in withdrawInput) (tools.Commit, error) {
	return func(tx *storage.Tx) (any, error) {
		a, err := ledger.GetApproval(tx.Reader, s.Actor.Person.ID, strings.TrimSpace(in.ID))
		switch {
		case err != nil:
		case !s.Actor.Audience().Private() && a.Conversation != s.Actor.Conversation():
			err = storage.OrMissing(storage.ErrNotFound, "Request", in.ID)
		case a.State == ledger.Pending:
			err = b.decide(tx, a, ledger.Withdrawn)
		default:
			err = ledger.CallBack(tx, a)
		}
		if err != nil {
			return nil, err
		}
		return "withdrawn", ledger.Receipt(tx, s.Actor, ledger.Card{Face: core.Face{Title: "Withdrawn: " + a.Title}})
	}, nil
}
