package bot

import (
	"errors"

	"chief/core"
	"chief/storage"
)

// Parcel is a delivery with everything that it refers to.
type Parcel struct {
	*storage.Delivery
	// Content is the Body as people read it, with its placeholders filled in from the Charts and results.
	Content storage.Body
	Charts  []storage.File
	Cards   []storage.Card
	Files   []storage.File
	// Overview is set for a delivery with that purpose.
	Overview *Overview
	// From is the delivery's owner.
	From core.Person
	// Original is the delivery that an edit rewrites. The Content and the Cards are then its own.
	Original *storage.Delivery
	// Save makes the delivery's Progress durable.
	Save func() error
}

func (b *Bot) pack(r storage.Reader, d *storage.Delivery) (p *Parcel, err error) {
	p = &Parcel{Delivery: d}
	if p.From, err = r.Person(d.Owner); err != nil && !errors.Is(err, storage.ErrNotFound) {
		return nil, err
	}
	if d.Purpose == storage.Overview {
		p.Overview, err = b.overview(r, p.From)
		return p, err
	}
	for _, ref := range d.Body.Files {
		file, err := r.File(ref)
		if err != nil {
			return nil, err
		}
		p.Files = append(p.Files, file)
	}
	shown := d
	if d.Revises != 0 {
		original, err := r.Delivery(d.Revises)
		if err != nil {
			return nil, err
		}
		shown, p.Original = &original, &original
	}
	filled, err := r.Fill(shown.Body.Markdown, shown.Body.Fills)
	if err != nil {
		return nil, err
	}
	p.Content, p.Charts = shown.Body, filled.Charts
	p.Content.Markdown = filled.Markdown
	p.Cards, err = r.Cards(shown.ID)
	return p, err
}
