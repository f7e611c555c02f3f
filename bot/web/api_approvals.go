package web

import (
	"errors"
	"slices"
	"time"

	"chief/api"
	"chief/bot"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
	"chief/tools/document"
)

// Approval is a question to a person: may this go out?
type Approval struct {
	ID        string           `json:"id"`
	Title     string           `json:"title"`
	State     ledger.Decision  `json:"state" enum:"pending,approved,rejected,withdrawn,expired"`
	Card      *Card            `json:"card,omitempty" doc:"Exactly what is to be approved. Only a pending approval has one."`
	Files     []api.File       `json:"files,omitempty" doc:"The attachments, at the revisions that would be sent."`
	Fate      string           `json:"fate,omitempty" doc:"What has become of an approved message, as its card says it."`
	FateState ledger.FateState `json:"fate_state,omitempty" enum:"sending,retrying,sent,partly_sent,not_sent,unknown" doc:"The same, for a program."`
	Resumed   *Reply           `json:"resumed,omitempty" doc:"The request that went on after this decision, with its answer once that has come."`
	CreatedAt time.Time        `json:"created_at"`
	ExpiresAt time.Time        `json:"expires_at"`
	DecidedAt time.Time        `json:"decided_at,omitzero" required:"false"`
}

func (s *Server) addApprovals(a api.API, _ *bot.Bot) {
	api.Read(a, api.Op("GET /approvals", "listApprovals", "List what waits for your approval, oldest first"), func(r storage.Reader, c api.Caller, p *api.Paging) (api.Page[Approval], error) {
		pending, err := ledger.PendingApprovals(r, c.Person.ID)
		if err != nil {
			return api.Page[Approval]{}, err
		}
		return api.PageOf(*p, api.From(*p, pending), func(row ledger.Approval) (Approval, error) { return s.approvalOf(r, row) })
	})
	api.Read(a, api.Op("GET /approvals/{id}", "getApproval", "Get an approval"), func(r storage.Reader, c api.Caller, in *api.Named) (Approval, error) {
		return s.getApproval(r, c.Person.ID, in.ID)
	})
	api.Change(a, api.Op("POST /approvals/{id}/approve", "approve", "Approve, and let it go out"), s.deciding(ledger.Approved))
	api.Change(a, api.Op("POST /approvals/{id}/reject", "reject", "Reject"), s.deciding(ledger.Rejected))
}

func (s *Server) deciding(decision ledger.Decision) func(*storage.Tx, core.Actor, *api.Named) (Approval, error) {
	return func(tx *storage.Tx, actor core.Actor, in *api.Named) (Approval, error) {
		if _, err := ledger.GetApproval(tx.Reader, actor.Person.ID, in.ID); err != nil {
			return Approval{}, api.OrMissing(err, "approval")
		}
		if _, err := s.Bot().Decide(tx, actor, in.ID, decision); err != nil {
			return Approval{}, err
		}
		return s.getApproval(tx.Reader, actor.Person.ID, in.ID)
	}
}

func (s *Server) getApproval(r storage.Reader, person, id string) (Approval, error) {
	row, err := ledger.GetApproval(r, person, id)
	if err != nil {
		return Approval{}, api.OrMissing(err, "approval")
	}
	approval, err := s.approvalOf(r, row)
	if err == nil {
		approval.Resumed, err = s.resumedBy(r, row)
	}
	return approval, err
}

func (s *Server) resumedBy(r storage.Reader, approval ledger.Approval) (*Reply, error) {
	run, err := storage.One[ledger.Run](r, `SELECT id, place FROM runs WHERE key = $1`, approval.ResumedKey())
	if errors.Is(err, storage.ErrNotFound) || err == nil && run.Place.Surface != core.Web {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	reply := &Reply{Chat: chatID(run.Place.Thread), Run: run.ID, State: queue.Running}
	_, err = s.complete(r, reply)
	return reply, err
}

func (s *Server) approvalOf(r storage.Reader, row ledger.Approval) (Approval, error) {
	approval := Approval{ID: row.ID, Title: row.Title, State: row.State, CreatedAt: row.CreatedAt, ExpiresAt: row.ExpiresAt, DecidedAt: row.DecidedAt}
	if row.State == ledger.Approved {
		parts, err := ledger.HeldBy(r, row)
		if len(parts) > 0 {
			fate := ledger.FateOf(parts)
			approval.Fate, approval.FateState = fate.Words, fate.State
		}
		return approval, err
	}
	card, err := ledger.ApprovalCard(r, row)
	if errors.Is(err, storage.ErrNotFound) {
		return approval, nil // It has been decided.
	} else if err != nil {
		return approval, err
	}
	shown, err := s.followers.Show(r, card)
	approval.Card, approval.Files = &shown, shown.Files
	return approval, err
}

// showDraft adds what an approval holds to its card: the attachments, and the text as its readers will see it.
func showDraft(r storage.Reader, stored ledger.Card, id string, card *Card) error {
	approval, err := ledger.GetApproval(r, stored.Owner, id)
	if core.IsRefusal(err) {
		return nil // It has been pruned.
	} else if err != nil {
		return err
	}
	parts, err := ledger.HeldBy(r, approval)
	if err != nil || len(parts) == 0 {
		return err
	}
	for _, d := range parts {
		for _, ref := range d.Body.Files {
			file, err := ledger.GetFileInfo(r, ref)
			if err != nil {
				return err
			} else if shown := api.FileOf(file); !slices.Contains(card.Files, shown) {
				card.Files = append(card.Files, shown)
			}
		}
	}
	text := parts[len(parts)-1].Body
	filled, err := ledger.Fill(r, text.Markdown, text.Fills)
	if err != nil {
		return err
	}
	share, err := document.Share(r.Context(), filled.Markdown, document.HTML)
	if err != nil {
		return err
	}
	legible, source := document.Legible(filled.Markdown)
	share.Release()
	if source != "" && legible == card.Quote { // Only where the quote is that text alone, and its markup hides no words.
		card.HTML, err = api.Render(r.Context(), filled.Markdown)
	}
	return err
}
