package slack

import (
	"cmp"
	"context"
	"iter"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/slack-go/slack"
)

// before compares two timestamps. They are decimals too long for a float.
func before(a, b string) bool {
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) < 0
}

// pages yields the items of every page of a listing. page returns the next cursor, or "" after the last.
func pages[T any](ctx context.Context, page func(cursor string) ([]T, string, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for cursor := ""; ; {
			var items []T
			var next string
			err := call(ctx, func() (err error) {
				items, next, err = page(cursor)
				return err
			})
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
			if cursor = next; cursor == "" {
				return
			}
		}
	}
}

type patientKey struct{}

// withPatience has listings wait out the rate limit between pages. One that starts again each time might never finish.
func withPatience(ctx context.Context) context.Context {
	return context.WithValue(ctx, patientKey{}, true)
}

func call(ctx context.Context, do func() error) error {
	if ctx.Value(patientKey{}) != nil {
		return patiently(ctx, do)
	}
	return do()
}

// messagePages yields the messages of a history or a thread.
func messagePages(ctx context.Context, ask func(context.Context, string, url.Values) (lenientAnswer, error), method string, args url.Values) iter.Seq2[posted, error] {
	return pages(ctx, func(cursor string) ([]posted, string, error) {
		args.Set("cursor", cursor)
		page, err := ask(ctx, method, args)
		unreadableOrRepeated := func(m posted) bool { return m.TS == "" || cursor != "" && m.TS == args.Get("ts") }
		return slices.DeleteFunc(page.Messages, unreadableOrRepeated), page.ResponseMetadata.Cursor, err
	})
}

// replies yields a thread's parent and its replies after oldest, in order.
func (s *Surface) replies(ctx context.Context, channel, thread, oldest string) iter.Seq2[posted, error] {
	args := url.Values{"channel": {channel}, "ts": {thread}, "limit": {"500"}, "include_all_metadata": {"true"}}
	if oldest != "" {
		args.Set("oldest", oldest)
	}
	return messagePages(ctx, s.postForm, "conversations.replies", args)
}

// history yields a channel's top-level messages, newest first.
func (s *Surface) history(ctx context.Context, channel string) iter.Seq2[posted, error] {
	return messagePages(ctx, s.postForm, "conversations.history", url.Values{"channel": {channel}, "limit": {"200"}, "include_all_metadata": {"true"}})
}

func (s *Surface) members(ctx context.Context, channel string) iter.Seq2[string, error] {
	return pages(ctx, func(cursor string) ([]string, string, error) {
		return s.api.GetUsersInConversationContext(ctx, &slack.GetUsersInConversationParameters{ChannelID: channel, Cursor: cursor, Limit: 1000})
	})
}

// channels yields the public channels, and the private ones that chief is in.
func (s *Surface) channels(ctx context.Context) iter.Seq2[slack.Channel, error] {
	return pages(ctx, func(cursor string) ([]slack.Channel, string, error) {
		params := &slack.GetConversationsParameters{Cursor: cursor, Limit: 999, ExcludeArchived: true, Types: []string{"public_channel", "private_channel"}}
		return s.api.GetConversationsContext(ctx, params)
	})
}

// channelsOf yields the channels of some types that a person is in, or with no person, chief. It leaves out private ones that chief is not in.
func (s *Surface) channelsOf(ctx context.Context, person string, types ...string) iter.Seq2[slack.Channel, error] {
	return pages(ctx, func(cursor string) ([]slack.Channel, string, error) {
		params := &slack.GetConversationsForUserParameters{UserID: person, Cursor: cursor, Limit: 999, ExcludeArchived: true, Types: types}
		return s.api.GetConversationsForUserContext(ctx, params)
	})
}

func (s *Surface) users(ctx context.Context) iter.Seq2[slack.User, error] {
	return pages(ctx, func(cursor string) ([]slack.User, string, error) {
		answer, err := s.api.GetUsersPaginated(slack.GetUsersOptionLimit(500), slack.GetUsersOptionCursor(cursor)).Next(ctx)
		return answer.Users, answer.Cursor, err
	})
}

// timeOf reads a timestamp to the second.
func timeOf(ts string) time.Time {
	seconds, _ := strconv.ParseFloat(ts, 64)
	return time.Unix(int64(seconds), 0)
}
