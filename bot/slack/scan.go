package slack

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"chief/storage/ledger"
	"chief/tools"
	"chief/tools/table"
	"chief/words"
)

// How far a search through history looks. Slack allows 50 calls a minute for histories, and as many for threads.
const (
	scanDays     = 90
	scanChannels = 20
	scanMessages = 400 // of each channel, outside threads
	scanThreads  = 30
	scanAtOnce   = 5
	// How much it returns.
	threadsFound, messagesOfThread = 10, 10
)

// topic is a message outside threads, with its replies if they have been read.
type topic struct {
	channel  tools.Match
	messages []posted
	score    int
}

// scan searches the recent history of some channels. reach completes "I searched only".
func (s *Surface) scan(ctx context.Context, channels []tools.Match, query string, run *ledger.Run) (found []tools.Said, reach string, err error) {
	terms, oldest := termsOf(query), timestamp(s.now().Add(-scanDays*24*time.Hour))
	likely := func(c tools.Match) int {
		if c.ID == run.Grant.Room {
			return len(terms) + 1
		}
		return terms.in(c.Name)
	}
	slices.SortStableFunc(channels, func(a, b tools.Match) int { return likely(b) - likely(a) })
	read := channels[:min(len(channels), scanChannels)]
	topics, busy, err := s.topicsIn(ctx, read, oldest)
	if err != nil {
		return nil, "", err
	}
	rank(topics, terms)
	threads := slices.DeleteFunc(slices.Clone(topics), func(t *topic) bool { return t.messages[0].ReplyCount == 0 })
	opened := threads[:min(len(threads), scanThreads)]
	if err := inParallel(opened, func(_ int, t *topic) error {
		thread, err := s.thread(ctx, t.channel.ID, t.messages[0], "")
		t.messages = thread
		return err
	}); err != nil {
		return nil, "", err
	}
	for _, t := range topics {
		t.messages = slices.DeleteFunc(t.messages, func(m posted) bool { return m.TS == run.Input.Ref })
		if t.messages, err = s.byOthers(ctx, t.messages); err != nil {
			return nil, "", err
		}
	}
	topics = slices.DeleteFunc(topics, func(t *topic) bool { return len(t.messages) == 0 })
	rank(topics, terms)
	for _, t := range topics[:min(len(topics), threadsFound)] {
		if t.score > 0 {
			found = append(found, s.said(ctx, t.channel, t.excerpt(terms)).Messages...)
		}
	}
	return found, scanReach(len(read), len(channels), busy, len(threads)), nil
}

func scanReach(read, shared int, busy []string, threads int) string {
	reach := fmt.Sprintf("the last %d days of %s that we are both in", scanDays, words.Count(read, "channel"))
	if shared > read {
		reach += ", out of " + words.Number(shared)
	}
	if len(busy) > 0 {
		reach += fmt.Sprintf("; in %s, the latest %d messages", strings.Join(busy, ", "), scanMessages)
	}
	if threads > scanThreads {
		reach += fmt.Sprintf("; and the replies in %d of %s", scanThreads, words.Count(threads, "thread"))
	}
	return reach + "."
}

func inParallel[T any](items []T, do func(int, T) error) error {
	var group errgroup.Group
	group.SetLimit(scanAtOnce)
	for i, item := range items {
		group.Go(func() error { return do(i, item) })
	}
	return group.Wait()
}

// topicsIn returns the topics with anything after oldest, and the names of the channels that have more of them than were read.
func (s *Surface) topicsIn(ctx context.Context, channels []tools.Match, oldest string) ([]*topic, []string, error) {
	topics, busy := make([][]*topic, len(channels)), make([]string, len(channels))
	err := inParallel(channels, func(i int, channel tools.Match) error {
		n := 0
		for m, err := range s.history(ctx, channel.ID) {
			if err != nil {
				return err
			} else if before(oldest, cmp.Or(m.LatestReply, m.TS)) && !m.isReply() {
				topics[i] = append(topics[i], &topic{channel: channel, messages: []posted{m}})
			}
			if n++; n == scanMessages {
				if before(oldest, m.TS) {
					busy[i] = channel.Name
				}
				break
			}
		}
		return nil
	})
	return slices.Concat(topics...), slices.DeleteFunc(busy, func(name string) bool { return name == "" }), err
}

// rank puts the topics with the most terms first, and of those the latest.
func rank(topics []*topic, terms terms) {
	latest := func(t *topic) string { return cmp.Or(t.messages[0].LatestReply, t.messages[len(t.messages)-1].TS) }
	for _, t := range topics {
		t.score = terms.in(searchable(t.messages...))
	}
	slices.SortStableFunc(topics, func(a, b *topic) int { return cmp.Or(b.score-a.score, cmp.Compare(latest(b), latest(a))) })
}

// excerpt is a thread's first message, the latest that fit, and its end, where a decision tends to be.
func (t *topic) excerpt(terms terms) []posted {
	const ending = 3
	var kept []posted
	for i, m := range slices.Backward(t.messages) {
		whole := len(t.messages) <= messagesOfThread
		if whole || i == 0 || len(kept) < ending || len(kept) < messagesOfThread-1 && terms.in(searchable(m)) > 0 {
			kept = append(kept, m)
		}
	}
	slices.Reverse(kept)
	return kept
}

// searchable leaves tables out, or a search could tell the model what their cells hold.
func searchable(messages ...posted) string {
	var texts []string
	for _, m := range messages {
		texts = append(texts, m.seen())
		for _, a := range m.attachments() {
			texts = append(texts, cmp.Or(a.Quote, a.Name))
		}
	}
	text, _ := table.FindInText(words.Paragraphs(texts...))
	return text
}

// terms are the beginnings of the words that a search looks for.
type terms []string

var (
	filler  = strings.Fields("a about an and any are at be did do does for from has have how i in is it of on or our said say that the this to was we were what when where which who why with")
	endings = regexp.MustCompile(`^(\pL{4,}?)(?:ing|ed|es|e|s|y|ies)$`)
)

func termsOf(query string) (all terms) {
	for word := range strings.FieldsSeq(fold(query)) {
		if stem := endings.ReplaceAllString(word, "$1"); !slices.Contains(filler, word) {
			if stem[0] < utf8.RuneSelf { // Some other scripts leave no space before a word.
				stem = " " + stem
			}
			all = append(all, stem)
		}
	}
	if len(all) == 0 { // Such as "IT".
		return terms{" " + fold(query) + " "}
	}
	return all
}

// in counts the terms that a text has.
func (ts terms) in(text string) (n int) {
	text = " " + fold(text) + " "
	for _, term := range ts {
		if strings.Contains(text, term) {
			n++
		}
	}
	return n
}
