package inbox

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"chief/accounts"
	"chief/bot"
	"chief/core"
	"chief/scheduler"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools"
	"chief/tools/rest"
	"chief/words"
)

// A mailbox is looked at only while a task listens to it. A look lists the ids of recent mail, and reads those that are new.

const (
	// lookGap makes five looks a second at most.
	lookGap = 200 * time.Millisecond
	// maxPerLook keeps the backlog of an outage within one person's quota.
	maxPerLook = 100
	// overlap is how long a mail may take to be listed after the time that it bears.
	overlap = time.Hour
	// stuckFor is how long a mail is tried that the provider lists, and will not give.
	stuckFor = 24 * time.Hour
)

// A watch is how far a mailbox has been looked through.
type watch struct {
	// All mail before Since has been dealt with.
	Since    time.Time `db:"since"`
	Progress progress  `db:"progress"`
}

type progress struct {
	// Seen has the ids of later mail that has been dealt with, and when each came.
	Seen map[string]time.Time
	// Stuck has those of mail that could not be fetched, and since when. They are tried again however far the watch moves on.
	Stuck map[string]time.Time
	accounts.Reach
}

// Scan implements sql.Scanner.
func (p *progress) Scan(src any) error {
	*p = progress{Seen: map[string]time.Time{}, Stuck: map[string]time.Time{}}
	return core.ScanJSON(p, src)
}

func (m *Mailboxes) accountChanged(tx *storage.Tx, a accounts.Account) error {
	if a.Use != accounts.Mailbox {
		return nil
	} else if a.Works { // One that is connected again goes on from where it was.
		return tx.Exec(`INSERT INTO inboxes (id, owner, look_at, since, progress) VALUES ($1, $2, $3, $3, '{}')
			ON CONFLICT (id) DO UPDATE SET look_at = $3`, a.ID, a.Owner, tx.Now)
	}
	m.providers.Delete(a.ID)
	stored, err := m.keeper.List(tx.Reader, a.Owner, accounts.Mailbox)
	tasks, tasksErr := scheduler.Listening(tx.Reader, scheduler.OnMail, a.Owner)
	if err := cmp.Or(err, tasksErr); err != nil || len(tasks) == 0 || len(stored) != 1 || !stored[0].Works {
		return err // The keeper tells of a grant that has ended.
	}
	return ledger.Tell(tx, a.Owner, ledger.Body{Plain: "Your tasks that start on mail will not run until you connect a mailbox again."})
}

func wake(tx *storage.Tx, owner string) error {
	return tx.Exec(`UPDATE inboxes SET look_at = $2 WHERE owner = $1 AND look_at IS NULL`, owner, tx.Now)
}

// skipToNow passes over the mail that has come since a backup, since tasks may have run on it.
func skipToNow(tx *storage.Tx) error {
	listeners, err := storage.Many[string](tx.Reader, `SELECT DISTINCT owner FROM inboxes WHERE void_before IS NOT NULL`)
	for _, owner := range listeners {
		err = cmp.Or(err, ledger.Tell(tx, owner, ledger.Body{Plain: ledger.InDoubt + "your tasks have run on the mail that came since. They go on with new mail."}))
	}
	return cmp.Or(err, tx.Exec(`UPDATE inboxes SET since = $1, progress = '{}'`, tx.Now))
}

func (m *Mailboxes) look(ctx context.Context, _ *bot.Bot, person core.Person) (func(*storage.Tx) error, error) {
	boxes, err := m.of(ctx, person.ID)
	if errors.Is(err, errNoMailbox) {
		return nil, nil
	}
	for _, box := range boxes {
		if box.Works && person.Active {
			err = cmp.Or(err, m.lookInto(ctx, box))
		}
	}
	return nil, err
}

// lookInto fires tasks mail by mail, and stores how far it came at the end. After a crash, the mails' keys keep them from firing again.
func (m *Mailboxes) lookInto(ctx context.Context, box mailbox) error {
	r := m.store.Read(ctx)
	w, err := storage.One[watch](r, `SELECT since, progress FROM inboxes WHERE id = $1`, box.ID)
	listeners, listenersErr := scheduler.ListeningSince(r, scheduler.OnMail, box.Owner)
	if err := cmp.Or(listenersErr, err); len(listeners) == 0 || err != nil {
		return err
	}
	if w.Since.After(r.Now) { // The clock has been set back.
		w.Since = r.Now.Add(-overlap)
	}
	w.advance(slices.MinFunc(slices.Collect(maps.Values(listeners)), time.Time.Compare))
	ids, failure := box.since(ctx, tools.AwaitedMail{Since: w.Since})
	ids, backlog := w.Progress.unread(ids)
	lost := 0
	for i := 0; i < len(ids) && failure == nil; i++ {
		id, p := ids[i], &w.Progress
		stuckSince, stuck := p.Stuck[id]
		switch found, err := box.get(ctx, id, whole); {
		case err == nil && !stuck && !found.cameSince(w.Since):
			p.settle(id, found.at)
		case err == nil:
			if err := m.fire(ctx, box, found); err != nil {
				return err
			}
			p.settle(id, found.at)
		case rest.Missing(err):
			delete(p.Stuck, id)
		case !itsOwn(err):
			failure = err
		case !stuck:
			p.Stuck[id] = r.Now
		case r.Now.Sub(stuckSince) >= stuckFor:
			p.settle(id, r.Now)
			lost++
		}
	}
	if failure == nil && !backlog {
		w.advance(r.Now.Add(-overlap))
	}
	return cmp.Or(ctx.Err(), m.store.WriteIn(ctx, storage.Scope{box.Owner}, func(tx *storage.Tx) error { return w.save(tx, box, failure, lost) }))
}

// unread returns what one look fetches, given what is listed: new mail, the oldest first, and then what is stuck.
func (p progress) unread(listed []string) (ids []string, backlog bool) {
	fresh := slices.DeleteFunc(listed, func(id string) bool { return !p.Seen[id].IsZero() || !p.Stuck[id].IsZero() })
	slices.Reverse(fresh)
	ids = slices.AppendSeq(fresh, maps.Keys(p.Stuck))
	return ids[:min(len(ids), maxPerLook)], len(fresh) > maxPerLook
}

func (p progress) settle(id string, at time.Time) {
	p.Seen[id] = at
	delete(p.Stuck, id)
}

// advance moves the watch on to a time, unless it is past that.
func (w *watch) advance(to time.Time) {
	if to.After(w.Since) {
		w.Since = to
	}
	maps.DeleteFunc(w.Progress.Seen, func(_ string, at time.Time) bool { return w.Since.Sub(at) >= time.Minute }) // The providers round.
}

// fire reads the tasks anew, since one may have been made after the look began, and before the mail came.
func (m *Mailboxes) fire(ctx context.Context, box mailbox, found mail) error {
	if !m.fromOutside(found) {
		return nil
	}
	r, text := m.store.Read(ctx), found.written()
	tasks, err := scheduler.Listening(r, scheduler.OnMail, box.Owner)
	listeners, listenersErr := scheduler.ListeningSince(r, scheduler.OnMail, box.Owner)
	tasks = slices.DeleteFunc(tasks, func(t scheduler.Task) bool { return !found.cameSince(listeners[t.ID]) || !t.Spec.Trigger.Matches(text) })
	if err := cmp.Or(err, listenersErr); err != nil || len(tasks) == 0 {
		return err
	}
	return m.store.WriteIn(ctx, storage.Scope{box.Owner}, func(tx *storage.Tx) (err error) {
		for _, task := range tasks {
			event := scheduler.Event{Key: "mail:" + box.ID + ":" + found.id, Text: text, Link: found.link, At: found.at, Remains: "(Its text has not been kept.)"}
			if task.Spec.Mode != scheduler.Remind { // A reminder quotes the text, and has no use for the id.
				event.Text, event.Remains = words.Lines("Id: "+found.id, text), "Id: "+found.id+"\n(Its text has not been kept: read it with inbox.)"
			}
			event.Text = cmp.Or(event.Text, "(a mail that cannot be read)")
			err = cmp.Or(err, scheduler.Fire(tx, task, event), tools.NoteMail(tx, box.Owner, task.ID, text))
		}
		return err
	})
}

// save stores a watch after a look, and tells the person of mail that is lost to their tasks, or once if looks keep failing.
func (w watch) save(tx *storage.Tx, box mailbox, failure error, lost int) (err error) {
	if len(w.Progress.Stuck) > 1 { // Several are more likely the provider's fault than their own.
		failure = cmp.Or(failure, errors.New("some of its mails cannot be fetched"))
	}
	if failure == nil || w.Progress.WholeAt.IsZero() {
		w.Progress.Reach = accounts.Reach{WholeAt: tx.Now}
	} else {
		err = w.Progress.Warn(tx, box.Owner, words.Sentence(box.unreadable(failure).Error())+" I keep trying, and your tasks that start on mail will catch up when it can.")
	}
	if lost > 0 {
		notice := "For a day I could not fetch " + words.Count(lost, "mail") + " from your " + box.Label + ". I have given up, so your tasks did not run on that."
		err = cmp.Or(err, ledger.Tell(tx, box.Owner, ledger.Body{Plain: notice}))
	}
	return cmp.Or(err, tx.Exec(`UPDATE inboxes SET since = $2, progress = $3 WHERE id = $1`, box.ID, w.Since, storage.AsJSON(w.Progress)))
}
