package slack

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
)

// Slack allows each method that is used here 50 calls a minute. Reading back leaves 20 of them to live work.
var catchUpRate = storage.Rate{Every: time.Minute / 25, Burst: 5}

const (
	// lookBack is how long chief looks after a thread in which it has spoken, however far up that has moved, and after a message that it has read.
	lookBack = 30 * 24 * time.Hour
	// replyLookBack takes its place for a reply: no listing shows that one has changed, so each thread costs a call.
	replyLookBack = 24 * time.Hour
)

// review goes through one conversation for what an outage has hidden.
type review struct {
	intake
	unread
	place  core.Place
	missed []change
	// unseen has the thread of each message that chief knows, by its ts, until Slack lists the message.
	unseen map[string]string
	seen   map[string]bool
}

// missedIn returns what was written, edited and deleted in a source during an outage, in order.
func (in intake) missedIn(ctx context.Context, u unread) (_ []change, err error) {
	r := &review{intake: in, unread: u, place: core.Place{Surface: core.Slack, Channel: u.Source}, seen: map[string]bool{}}
	if isPerson(u.Source) {
		dm, err := in.ask(ctx, "conversations.open", url.Values{"users": {u.Source}, "prevent_creation": {"true"}})
		if lasting(err) && code(err) != "missing_scope" || err == nil && dm.Channel.ID == "" {
			return nil, nil // They have no DM with chief.
		} else if err != nil {
			return nil, err
		}
		r.place.Person, r.place.Channel = u.Source, dm.Channel.ID
	}
	if r.unseen, err = r.known(in.inbox.Store.Read(ctx)); err != nil {
		return nil, err
	}
	threads, err := r.readTop(ctx)
	if err != nil {
		return nil, err
	}
	for ts, thread := range r.unseen {
		if ts == thread || before(timestamp(u.Since.Add(-replyLookBack)), ts) {
			threads = append(threads, thread)
		}
	}
	for _, thread := range slices.Compact(slices.Sorted(slices.Values(threads))) {
		if err := r.readThread(ctx, thread); err != nil && !lasting(err) {
			return nil, err
		}
	}
	when := func(c change) string { return cmp.Or(c.editedAt, c.TS) }
	slices.SortFunc(r.missed, func(a, b change) int { return cmp.Compare(when(a), when(b)) })
	return r.missed, nil
}

// known returns the threads of the messages that chief has lately been sent or has read, and takes to be there still.
func (r *review) known(db storage.Reader) (map[string]string, error) {
	channel, from, to := r.place.Channel, timestamp(r.Until.Add(-lookBack)), exactTimestamp(r.Until)
	runs, err := storage.Many[ledger.Run](db, `SELECT key, place FROM runs WHERE key BETWEEN $1 AND $2 AND kind NOT IN ('command', 'deletion')
		AND NOT EXISTS (SELECT 1 FROM runs AS later WHERE later.origin <> '' AND later.origin = runs.key AND later.kind = 'deletion')`,
		messageKey(channel, from), messageKey(channel, to))
	copies, readErr := ledger.CopiesIn(db, channel, from, to)
	threads := map[string]string{}
	for _, c := range copies {
		threads[c.Ref] = c.Thread
	}
	for _, run := range runs {
		if ts, here := strings.CutPrefix(run.Key, messageKey(channel, "")); here { // A collation may let other channels in.
			threads[ts] = run.Place.Thread
		}
	}
	return threads, cmp.Or(err, readErr)
}

// see notes a message's writing and its last edit, as far as they fell in the outage.
func (r *review) see(m posted, amongOthers bool) {
	if r.seen[m.TS] || m.isTombstone() {
		return
	}
	r.seen[m.TS] = true
	delete(r.unseen, m.TS)
	c := change{posted: m, channel: r.place.Channel, direct: r.place.Person != "", late: true, amongOthers: amongOthers}
	if r.covers(m.TS) {
		r.missed = append(r.missed, c)
	}
	if m.Edited != nil && r.covers(m.Edited.TS) {
		c.editedAt = m.Edited.TS
		r.missed = append(r.missed, c)
	}
}

// readTop sees the messages outside threads, and returns the threads that may have new replies.
func (r *review) readTop(ctx context.Context) (threads []string, err error) {
	older := 0
	for m, err := range r.past(ctx, "conversations.history", url.Values{"channel": {r.place.Channel}}) {
		if err != nil {
			return nil, err
		}
		if !m.isReply() {
			r.see(m, false)
		} else if r.covers(m.TS) { // It was also sent to the channel.
			threads = append(threads, m.Thread)
		}
		if !before(m.LatestReply, r.oldest()) {
			threads = append(threads, m.TS)
		}
		if !before(m.TS, r.oldest()) {
			continue
		} else if older++; older >= olderParents {
			maps.DeleteFunc(r.unseen, func(ts, thread string) bool { return ts == thread && before(ts, m.TS) })
			own, err := r.ownThreads(r.inbox.Store.Read(ctx), m.TS)
			return append(threads, own...), err
		}
	}
	return threads, nil
}

// ownThreads lists the threads that began before a message, and in which chief has lately spoken.
func (r *review) ownThreads(db storage.Reader, ts string) ([]string, error) {
	return storage.Many[string](db, `SELECT DISTINCT thread FROM turns WHERE conversation IN ($1, $1 || thread) AND thread <> '' AND thread < $2 AND created_at > $3`,
		db.Surfaces.Conversation(r.place), ts, db.Now.Add(-lookBack))
}

// readThread sees a thread's messages. Only one that is missing from its whole thread is taken to be deleted.
func (r *review) readThread(ctx context.Context, thread string) error {
	involved := r.place.Person != "" // Until chief has a part in the thread, people talk among themselves.
	for m, err := range r.past(ctx, "conversations.replies", url.Values{"channel": {r.place.Channel}, "ts": {thread}}) {
		if code(err) == "thread_not_found" {
			break
		} else if err != nil {
			return err
		}
		involved = involved || string(m.User) == r.me.UserID || names(m.Text, r.me.UserID)
		r.see(m, !involved)
	}
	for ts, itsThread := range r.unseen {
		if itsThread == thread {
			gone := posted{TS: ts, Thread: thread, User: anyID(r.place.Person)}
			r.missed = append(r.missed, change{posted: gone, channel: r.place.Channel, direct: r.place.Person != "", deleted: true})
		}
	}
	return nil
}

// past yields the messages of a history or a thread, at the pace of reading back.
func (in intake) past(ctx context.Context, method string, args url.Values) iter.Seq2[posted, error] {
	args.Set("limit", "999")
	return messagePages(ctx, in.ask, method, args)
}

// ask calls a method at the pace of reading back.
func (in intake) ask(ctx context.Context, method string, args url.Values) (answer lenientAnswer, err error) {
	for wait := time.Duration(1); wait > 0; {
		wait = in.allowances.Take(ctx, "slack:catch up:"+method, catchUpRate)
		if !sleep(ctx, min(wait, time.Second)) {
			return answer, ctx.Err()
		}
	}
	err = patiently(ctx, func() (err error) {
		answer, err = in.postForm(ctx, method, args)
		return err
	})
	return answer, err
}

func exactTimestamp(t time.Time) string { return fmt.Sprintf("%d.%06d", t.Unix(), t.Nanosecond()/1000) }
