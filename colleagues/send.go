package colleagues

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/words"
)

// courier carries the approaches of all features.
type courier struct {
	topics  []Topic
	backlog Backlog
}

func (c courier) of(a Approach) (Topic, error) {
	i := slices.IndexFunc(c.topics, func(t Topic) bool { return strings.HasPrefix(a.Subject, t.Prefix) })
	if i < 0 {
		return Topic{}, fmt.Errorf("no feature knows the subject %q", a.Subject)
	}
	return c.topics[i], nil
}

// sendDue deals with all that is due for an approach's recipient, and sends what may go now as one message.
func (c courier) sendDue(tx *storage.Tx, id string) error {
	due, err := storage.Many[Approach](tx.Reader, `SELECT * FROM approaches WHERE waits AND due_at <= $2
		AND recipient = (SELECT recipient FROM approaches WHERE id = $1) ORDER BY nudge, deadline = $3, deadline, id`, id, tx.Now, time.Time{})
	if err != nil || len(due) == 0 { // It has gone with an earlier one.
		return err
	}
	diary, diaryErr := DiaryFor(tx.Reader, due[0].To)
	sent, err := storage.One[int](tx.Reader, `SELECT count(*) FROM approaches WHERE recipient = $1 AND due_at >= $2 AND delivery_id <> 0`,
		due[0].To, core.DayStart(tx.Now, diary.Person, 0))
	var going []Approach
	for _, a := range due {
		next, failure := c.decide(tx.Reader, diary, a, sent+len(going) >= DailyCap)
		if err = cmp.Or(diaryErr, err, failure); err != nil {
			return err
		} else if next.Fate == Sending {
			going = append(going, next)
		} else {
			err = c.save(tx, a, next)
		}
	}
	if err != nil || len(going) == 0 {
		return err
	}
	return c.post(tx, diary.Person, going)
}

// decide returns a due approach as it is to be from now on: going out, waiting, or ended.
func (c courier) decide(r storage.Reader, d Diary, a Approach, capped bool) (Approach, error) {
	topic, unknown := c.of(a)
	muted, mutedErr := HasMuted(r, a.To, a.From)
	unasked, err := r.Exists(`approaches WHERE subject = $1 AND waits AND NOT nudge`, a.Subject)
	unheard, failure := c.backlog.Unheard(r, topic.Replies, a.To)
	away := !d.AwayUntil(r.Now).IsZero()
	at, _ := d.Arrival(r.Now, a.Deadline)
	if a.AnyHour && a.Fate == Waiting && !away {
		at = r.Now
	}
	switch a.Waits, a.DueAt = false, r.Now; {
	case !d.Person.Active:
		a.Fate = Undeliverable
	case muted:
		a.Fate = Muted
	case a.Nudge && unasked || !a.Deadline.IsZero() && !r.Now.Before(a.Deadline):
	case away:
		a.hold(Away, at)
	case at.After(r.Now):
		a.hold(a.Fate, at)
	case capped:
		at, _ = d.Arrival(core.DayStart(r.Now, d.Person, 1), a.Deadline)
		a.hold(Capped, at)
	case a.Nudge && unheard:
		a.hold(a.Fate, r.Now.Add(LookAgain))
	default:
		a.Fate = Sending
	}
	return a, cmp.Or(unknown, mutedErr, err, failure)
}

// hold keeps an approach until a time, which may be zero, or until its deadline if that comes first.
func (a *Approach) hold(why Fate, until time.Time) {
	a.Fate, a.Waits, a.DueAt = why, true, earlier(cmp.Or(until, a.Deadline), cmp.Or(a.Deadline, until))
}

// post sends approaches as one message. It is the recipient's own, since it may be from several askers.
func (c courier) post(tx *storage.Tx, to core.Person, going []Approach) error {
	slices.SortFunc(going, func(a, b Approach) int { return cmp.Compare(a.ID, b.ID) })
	var cards []ledger.Card
	known := []string{"(A colleague's message about:"} // The history gets none of their words, which could not be erased from it.
	for _, a := range going {
		topic, err := c.of(a)
		if err != nil {
			return err
		}
		known = append(known, a.Subject)
		face, err := topic.Card(tx.Reader, a, to)
		if cards = append(cards, ledger.Card{Subject: a.Subject, Face: face}); err != nil {
			return err
		}
	}
	d := ledger.Delivery{Purpose: ledger.Notice, Owner: to.ID, Place: to.Home(), Body: ledger.Body{Quoted: true, Known: strings.Join(known, " ") + ")"}}
	if len(going) > 1 {
		d.Body.Plain = words.Number(len(going)) + " things from your colleagues:"
	}
	err := ledger.Deliver(tx, &d, cards...)
	for i := 0; err == nil && i < len(going); i++ {
		going[i].DeliveryID = d.ID
		err = c.save(tx, Approach{}, going[i])
	}
	return err
}

// arrived notes the messages that show a delivery's approaches, so that replies find them.
func (c courier) arrived(tx *storage.Tx, d *ledger.Delivery) error {
	if !d.Body.Quoted { // No query for a plain reminder.
		return nil
	}
	return c.conclude(tx, Sent, " "+strings.Join(d.Progress.Refs, " ")+" ", `fate = 'sending' AND delivery_id = $1`, d.ID)
}

// failed follows a delivery that has ended without arriving.
func (c courier) failed(tx *storage.Tx, id string) error {
	return c.conclude(tx, Undeliverable, "", `id = $1`, id)
}

// doubt sends nothing that may have gone out since a backup. A topic may follow one such with the next, which may be in doubt too.
func (c courier) doubt(tx *storage.Tx) (err error) {
	const next = `SELECT * FROM approaches WHERE waits AND due_at <= $1 AND id > $2 ORDER BY id LIMIT 1`
	for a := (Approach{}); err == nil; {
		if a, err = storage.One[Approach](tx.Reader, next, tx.Now, a.ID); err == nil {
			err = c.doubtOne(tx, a)
		}
	}
	if errors.Is(err, storage.ErrNotFound) {
		err = nil
	}
	for _, topic := range c.topics {
		if err == nil && topic.Restored != nil {
			err = topic.Restored(tx)
		}
	}
	return err
}

func (c courier) doubtOne(tx *storage.Tx, a Approach) error {
	diary, err := DiaryFor(tx.Reader, a.To)
	if at, _ := diary.Arrival(a.DueAt, a.Deadline); !a.AnyHour {
		a.DueAt = later(a.DueAt, at)
	}
	if a.Fate, a.Waits = Doubted, false; err != nil || a.DueAt.After(tx.Now) { // It would still be waiting for working hours.
		return err
	}
	return c.save(tx, Approach{}, a)
}

func (c courier) conclude(tx *storage.Tx, fate Fate, refs, which string, value any) error {
	some, err := storage.Many[Approach](tx.Reader, `SELECT * FROM approaches WHERE `+which+` ORDER BY id`, value)
	for i := 0; err == nil && i < len(some); i++ {
		a := some[i]
		a.Fate, a.Waits, a.Refs = fate, false, refs
		err = c.save(tx, some[i], a)
	}
	return err
}

// save stores an approach, and tells its topic of any news.
func (c courier) save(tx *storage.Tx, before, a Approach) error {
	tx.Touch(a.To)
	found, err := tx.Changes(`UPDATE approaches SET fate = $2, waits = $3, due_at = $4, delivery_id = $5, refs = $6 WHERE id = $1`,
		a.ID, a.Fate, a.Waits, a.DueAt, a.DeliveryID, a.Refs)
	topic, unknown := c.of(a)
	if err = cmp.Or(err, unknown); err != nil || !found || topic.Changed == nil || a.Fate == before.Fate && a.Waits == before.Waits {
		return err
	}
	return topic.Changed(tx, a)
}
