package bot

import (
	"context"
	"errors"
	"time"

	"chief/core"
)

// Post is news of what someone other than chief has posted in a channel, whether or not it is meant for chief.
type Post struct {
	// Key is the same however often the post is reported, and for its edits and its deletion.
	Key string
	// Place is its channel, and the thread in which it can be answered.
	Place core.Place
	// Root is the Key of the post to which it replies, if it does. InThread is set unless it was also sent to the channel.
	Root     string
	InThread bool
	// At is when it was written. Late is set if the news was held up on its way.
	At      time.Time
	Late    bool
	ByApp   bool
	Edited  bool
	Deleted bool
	// Closed is set, with nothing else but the Place, if chief will hear no more of the channel.
	Closed bool
	// StillHears is set, with nothing else but At, after a time in which such news may have been lost. Any other channel was closed by then.
	StillHears func(channel string) bool
	// Text returns all that it says, in plain words. Before returns what it said until an edit, and is nil unless that is known.
	// They may have to look names up, and so may Byline, which is why nobody pays for what nobody reads.
	Text, Before func(context.Context) string
	Byline       func(context.Context) (author, link string)
}

// Hear tells the features of a post. Once it has returned without an error, whatever that starts is stored.
func (b *Bot) Hear(ctx context.Context, post Post) (err error) {
	for _, f := range b.Features {
		if f.Posted != nil {
			err = errors.Join(err, f.Posted(ctx, b, post))
		}
	}
	return err
}
