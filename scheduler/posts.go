package scheduler

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"chief/bot"
	"chief/storage"
	"chief/words"
)

// firedTogether bounds the transaction of a post that matches many tasks.
const firedTogether = 100

// channels starts tasks on posts. It holds an *index for each channel's feed.
type channels struct{ indexes sync.Map }

// heard costs a post that matches no task one query, or two if it is a reply, and no write.
func (c *channels) heard(ctx context.Context, b *bot.Bot, post bot.Post) error {
	if post.StillHears != nil {
		return pauseAllDeaf(ctx, b.Store, post)
	} else if post.Root != "" && !post.ByApp {
		if err := heardReply(ctx, b.Store, post.Place.Thread); err != nil {
			return err
		}
	}
	r, feed := b.Store.Read(ctx), Trigger{Kind: OnMessage, Channel: post.Place}.feed()
	stored, _ := c.indexes.LoadOrStore(feed, new(index))
	x := stored.(*index)
	if heeded, err := x.catchUp(r, feed); err != nil || !heeded {
		return err
	} else if post.Deleted {
		return revisePost(ctx, b.Store, post.Key, "")
	} else if post.Closed {
		return b.Store.Write(ctx, func(tx *storage.Tx) error { return pauseDeaf(tx, feed) })
	}
	event := Event{Key: post.Key, Text: post.Text(ctx), At: post.At, Thread: post.Place.Thread, ByApp: post.ByApp}
	met := x.find(event.Text)
	if post.Before != nil { // An edit starts only the tasks that the post did not match until now.
		metBefore := x.find(post.Before(ctx))
		met = slices.DeleteFunc(met, func(matching string) bool { return slices.Contains(metBefore, matching) })
	}
	if post.Edited {
		if err := revisePost(ctx, b.Store, post.Key, event.Text); err != nil {
			return err
		}
	}
	tasks, err := listeners(r, feed, met, post)
	if err != nil || len(tasks) == 0 {
		return err
	}
	event.Author, event.Link = post.Byline(ctx)
	for some := range slices.Chunk(tasks, firedTogether) {
		var scope storage.Scope
		for _, task := range some {
			scope = append(scope, task.Owner)
		}
		err = cmp.Or(err, b.Store.WriteIn(ctx, scope, func(tx *storage.Tx) (err error) {
			for _, task := range some {
				err = cmp.Or(err, Fire(tx, task, event))
			}
			return err
		}))
	}
	return err
}

// listeners returns the active tasks of a feed that have one of some matchings, except those that the post or its root asked for.
// A reply that stays in its thread counts only for a task that names words, and that nothing in the thread has started yet.
//
// If it is not known what an edit replaced, only a task's own record can tell: had the post matched, the task would have its key, and
// Fire would do nothing. So such an edit counts only for a task that names words, and has a record from the post's writing on.
func listeners(r storage.Reader, feed string, matchings []string, post bot.Post) (all []Task, err error) {
	blind := post.Edited && post.Before == nil
	if blind && r.Now.Sub(post.At) > keysKept {
		return nil, nil
	}
	for _, matching := range matchings {
		tasks, err := storage.Many[Task](r, selectTasks+`id IN (SELECT task_id FROM triggers WHERE feed = $1 AND matching = $2 AND (NOT $7 OR $2 <> '' AND since <= $8))
			AND run_id NOT IN (SELECT id FROM runs WHERE key IN ($3, $4))
			AND NOT ($5 AND ($2 = '' OR EXISTS (SELECT 1 FROM events WHERE task_id = tasks.id AND thread = $6))) ORDER BY id`,
			feed, matching, post.Key, post.Root, post.InThread, post.Place.Thread, blind, post.At)
		if err != nil {
			return nil, err
		}
		all = append(all, tasks...)
	}
	return slices.DeleteFunc(all, func(t Task) bool {
		return t.State != Active || !t.Spec.Triggered() || post.Late && post.At.Before(t.CreatedAt.Truncate(time.Second))
	}), nil
}

// pauseAllDeaf is for the channels that were closed unheard.
func pauseAllDeaf(ctx context.Context, store *storage.Store, post bot.Post) error {
	feeds, err := storage.Many[string](store.Read(ctx).Apart(), `SELECT DISTINCT feed FROM triggers WHERE since <= $1`, post.At)
	for _, feed := range feeds {
		if channel, ofPosts := strings.CutPrefix(feed, string(OnMessage)); ofPosts && !post.StillHears(channel) {
			err = cmp.Or(err, store.Write(ctx, func(tx *storage.Tx) error { return pauseDeaf(tx, feed) }))
		}
	}
	return err
}

// pauseDeaf tells the owners of a feed's tasks that no post will come, which would otherwise pass for a quiet channel.
func pauseDeaf(tx *storage.Tx, feed string) error {
	tasks, err := storage.Many[Task](tx.Reader, selectTasks+`id IN (SELECT task_id FROM triggers WHERE feed = $1) AND state = 'active'`, feed)
	for _, task := range tasks {
		if err == nil && task.Spec.Triggered() {
			err = pauseFor(tx, task, "I can no longer read "+task.Spec.Trigger.Channel.Name+": it was archived or deleted, or I was removed. Invite me again before you resume.", "")
		}
	}
	return err
}

// revisePost gives a post a new text wherever it still waits for its run. With an empty one it is withdrawn, from a run too.
func revisePost(ctx context.Context, store *storage.Store, key, text string) error {
	const kept = `key = $1 AND text <> '' AND (run_key = '' OR $2 = '')`
	if some, err := store.Read(ctx).Exists(`events WHERE `+kept, key, text); err != nil || !some {
		return err
	}
	return store.Write(ctx, func(tx *storage.Tx) error {
		return tx.Exec(`UPDATE events SET text = $2 WHERE `+kept, key, words.Cut(text, maxEventText))
	})
}
