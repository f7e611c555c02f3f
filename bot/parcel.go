package bot

import (
	"cmp"
	"errors"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/storage/queue"
)

// Parcel is a delivery with everything that it refers to.
type Parcel struct {
	*ledger.Delivery
	// Content is the Body as people read it, with its placeholders filled in from the Charts and results.
	Content ledger.Body
	Charts  []ledger.File
	Cards   []ledger.Card
	Files   []ledger.File
	// Overview is set for a delivery with that purpose.
	Overview Overview
	// From is the delivery's owner.
	From core.Person
	// Original is the delivery that an edit rewrites. The Content and the Cards are then its own.
	Original *ledger.Delivery
	// Save makes the delivery's Progress durable.
	Save func() error

	reader storage.Reader
}

// GiveWay returns a fault if others are waiting at a limit, and it is not the parcel's turn.
func (p *Parcel) GiveWay(limit, reason string) error {
	if behind, _ := queue.Deliveries.MustLineUp(p.reader, &p.Ticket, limit); behind { // If that is not known, it may go.
		return &Fault{Kind: Paced, Limit: limit, Reason: reason}
	}
	return nil
}

func (b *Bot) pack(r storage.Reader, d *ledger.Delivery) (*Parcel, error) {
	p := &Parcel{Delivery: d, reader: r}
	if d.Purpose != ledger.Overview {
		return p, cmp.Or(b.noteAwaited(r, d), r.Together(p.readOwner, p.readContent))
	}
	page, err := ledger.HomePage(r, d.Owner)
	if err = cmp.Or(err, p.readOwner(r)); err == nil {
		p.Overview, err = b.Overview(r, p.From, page)
	}
	return p, err
}

func (p *Parcel) readOwner(r storage.Reader) (err error) {
	if p.From, err = ledger.GetPerson(r, p.Owner); errors.Is(err, storage.ErrNotFound) {
		return nil
	}
	return err
}

func (p *Parcel) readContent(r storage.Reader) error {
	for _, ref := range p.Body.Files {
		file, err := ledger.GetFile(r, ref)
		if err != nil {
			return err
		}
		p.Files = append(p.Files, file)
	}
	shown := p.Delivery
	if p.Revises != 0 {
		original, err := ledger.GetDelivery(r, p.Revises)
		if err != nil {
			return err
		}
		shown, p.Original = &original, &original
	}
	filled, err := ledger.Fill(r, shown.Body.Markdown, shown.Body.Fills)
	if err != nil {
		return err
	}
	p.Content, p.Charts = shown.Body, filled.Charts
	p.Content.Markdown = filled.Markdown
	p.Cards, err = ledger.Cards(r, shown.ID)
	return err
}

// noteAwaited marks a letter to others if a feature waits for the reply, and chief can receive that.
func (b *Bot) noteAwaited(r storage.Reader, d *ledger.Delivery) (err error) {
	if b.Tools.Postbox == nil || d.Place.Person != "" || !r.Surfaces.Of(d.Place).Letters {
		return nil
	}
	for _, f := range b.Features {
		if err == nil && f.Awaits != nil && !d.Body.Awaited {
			d.Body.Awaited, err = f.Awaits(r, d)
		}
	}
	return err
}
