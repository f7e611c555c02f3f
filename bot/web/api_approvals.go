package web

import (
	"errors"
	"time"

	"chief/core"
	"chief/storage"
)

// Approval is a question to a person: may this go out?
type Approval struct {
	ID        string           `json:"id"`
	Title     string           `json:"title"`
	State     storage.Decision `json:"state" enum:"pending,approved,rejected,withdrawn,expired"`
	Card      *Card            `json:"card,omitempty" doc:"Exactly what is to be approved. Only a pending approval has one."`
	Files     []File           `json:"files,omitempty" doc:"The attachments, at the revisions that would be sent."`
	CreatedAt time.Time        `json:"created_at"`
	ExpiresAt time.Time        `json:"expires_at"`
	DecidedAt time.Time        `json:"decided_at,omitzero" required:"false"`
}

func (a api) addApprovals() {
	read(a, op("GET /approvals", "listApprovals", "List what waits for your approval, oldest first"), func(r storage.Reader, c caller, p *Paging) (Page[Approval], error) {
		pending, err := r.PendingApprovals(c.ID)
		if err != nil {
			return Page[Approval]{}, err
		}
		return pageOf(*p, from(*p, pending), func(row storage.Approval) (Approval, error) { return approvalOf(r, row) })
	})
	read(a, op("GET /approvals/{id}", "getApproval", "Get an approval"), func(r storage.Reader, c caller, in *Named) (Approval, error) {
		return getApproval(r, c.ID, in.ID)
	})
	change(a, op("POST /approvals/{id}/approve", "approve", "Approve, and let it go out"), a.deciding(storage.Approved))
	change(a, op("POST /approvals/{id}/reject", "reject", "Reject"), a.deciding(storage.Rejected))
}

func (s *Server) deciding(decision storage.Decision) func(*storage.Tx, core.Actor, *Named) (Approval, error) {
	return func(tx *storage.Tx, actor core.Actor, in *Named) (Approval, error) {
		if _, err := tx.Approval(actor.Person.ID, in.ID); err != nil {
			return Approval{}, orMissing(err, "approval")
		}
		if _, err := s.Bot().Decide(tx, actor, in.ID, decision); err != nil {
			return Approval{}, err
		}
		return getApproval(tx.Reader, actor.Person.ID, in.ID)
	}
}

func getApproval(r storage.Reader, person, id string) (Approval, error) {
	row, err := r.Approval(person, id)
	if err != nil {
		return Approval{}, orMissing(err, "approval")
	}
	return approvalOf(r, row)
}

func approvalOf(r storage.Reader, row storage.Approval) (Approval, error) {
	approval := Approval{ID: row.ID, Title: row.Title, State: row.State, CreatedAt: row.CreatedAt, ExpiresAt: row.ExpiresAt, DecidedAt: row.DecidedAt}
	card, err := r.ApprovalCard(row)
	if errors.Is(err, storage.ErrNotFound) {
		return approval, nil // It has been decided.
	} else if err != nil {
		return approval, err
	}
	approval.Card = &Card{Face: card.Face}
	approval.Files, err = heldFiles(r, row)
	return approval, err
}

func heldFiles(r storage.Reader, approval storage.Approval) (files []File, err error) {
	if approval.RunID == 0 {
		return nil, nil // A mail that waits for a click has no run yet.
	}
	deliveries, err := r.Deliveries(approval.RunID)
	seen := map[storage.FileRef]bool{}
	for _, d := range deliveries {
		for _, ref := range d.Body.Files {
			if d.ApprovalID != approval.ID || seen[ref] {
				continue
			}
			file, err := r.File(ref)
			if err != nil {
				return nil, err
			}
			seen[ref], files = true, append(files, fileOf(file.FileInfo))
		}
	}
	return files, err
}
