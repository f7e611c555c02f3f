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
)

const draftsInState = 12

var withdrawing = core.Act{What: "withdrawing a draft", Denial: "**Nothing was withdrawn.**"}

// withdrawSpec is the tool through which the model knows what the cards say: what waits, and what became of the rest.
func (b *Bot) withdrawSpec() tools.Spec {
	return tools.Spec{
		Name: "withdraw_draft", Doing: "Withdrawing a draft", Needs: core.Attendance, Act: tools.Does(withdrawing), Inside: true,
		Offered: func(s *tools.Session) bool {
			drafts, err := ledger.Drafts(s.Reader, s.Actor, 1)
			return err != nil || len(drafts) > 0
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
			drafts[i].Fate, err = ledger.Fate(parts), cmp.Or(err, failure)
			if slices.ContainsFunc(parts, func(d ledger.Delivery) bool { return d.Reason != "" }) {
				s.Expose() // The cause is in a server's words.
			}
		default:
			drafts[i].Fate = "Not sent: " + string(a.State) + "."
		}
	}
	if err != nil {
		return "", err
	}
	return s.Prompts.Render("drafts", drafts)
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
