package slack

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/slack-go/slack"

	"chief/bot"
	"chief/bot/slack/markdown"
	"chief/storage/ledger"
)

const (
	// An answer that is ready within streamDelay of its first word is simply posted.
	streamDelay = 500 * time.Millisecond
	streamPulse = 250 * time.Millisecond
	// Slack ends a stream at 300 seconds, and refuses to add to it from about 10,600 bytes.
	maxStreamAge   = 240 * time.Second
	maxStreamBytes = 9000
	maxUpdateBytes = 3000
	// closeGrace is how long an answer waits for a call of its own preview.
	closeGrace = 500 * time.Millisecond
)

// stream shows a run in Slack while it works. Whatever goes wrong, it just
// stops showing: the answer's delivery puts the messages right.
type stream struct {
	*Surface
	thread thread
	asker  string
	bot.PreviewStore

	mu    sync.Mutex
	draft draft

	// shown and open belong to the pump until it has ended.
	shown shown
	open  bool

	stop   chan struct{}
	abort  context.CancelFunc
	pumped chan struct{}
}

// Preview implements bot.Previewer.
func (s *Surface) Preview(ctx context.Context, run *ledger.Run, stage bot.PreviewStore) bot.Preview {
	st := &stream{
		Surface: s, thread: threadOf(run.Place), asker: run.Person, PreviewStore: stage,
		shown: shownIn(run.Preview), stop: make(chan struct{}), pumped: make(chan struct{}),
	}
	// After an earlier attempt nobody knows how far the text got, but cards can be sent twice.
	st.open = len(st.shown.Refs) > 0
	st.draft.frozen, st.shown.Exact = st.open, false
	if run.Place.Thread == "" {
		st.abort = func() {}
		close(st.pumped)
		return st
	}
	s.sessions.count(st.thread, 1)
	if st.shown.Status = st.shown.Status || run.Attempt > 1 || s.sessions.available(run.Place.Channel, s.now()) && s.may(ctx, "statuses", statusRate); st.shown.Status {
		s.showStatus(st.thread, titleOf(run.Input))
	}
	ctx, st.abort = context.WithCancel(context.WithoutCancel(ctx))
	go st.pump(ctx)
	return st
}

func (st *stream) Show(signal bot.Signal) {
	st.mu.Lock()
	defer st.mu.Unlock()
	st.draft.add(signal, st.now())
}

func (st *stream) Close() ledger.Progress {
	close(st.stop)
	timer := time.AfterFunc(closeGrace, st.abort)
	<-st.pumped
	timer.Stop()
	st.abort()
	st.shown.Tasks = nil
	if st.shown.Exact {
		st.draft.unsent = ""
		st.shown.Tasks = st.draft.take(maxStreamBytes).cards
	} else {
		st.shown.Text = ""
	}
	return ledger.Progress{Preview: st.shown.record()}
}

func (st *stream) pump(ctx context.Context) {
	defer close(st.pumped)
	defer st.sessions.count(st.thread, -1)
	pulse := time.NewTicker(streamPulse)
	defer pulse.Stop()
	for !st.shown.Opening { // A message of unknown fate is left for the delivery to find.
		select {
		case <-st.stop:
			return
		case <-pulse.C:
		}
		if err := st.flush(ctx); err != nil {
			st.log.Debug("a preview was given up", "error", fault(err))
			st.shown.Exact = false
			break
		}
	}
	<-st.stop
}

// flush makes at most one step: it ends a message that is full or old, begins one, or adds to it.
func (st *stream) flush(ctx context.Context) error {
	st.mu.Lock()
	ready, waited := st.draft.ready(), st.now().Sub(st.draft.since) >= streamDelay
	st.mu.Unlock()
	switch {
	case st.open && st.full(ready):
		return st.rollOver(ctx)
	case !ready || !waited:
		return nil
	case !st.open:
		return st.begin(ctx)
	case !st.may(ctx, "appends", appendRate):
		return nil
	}
	u := st.take()
	if u.empty() {
		return nil
	}
	_, _, err := st.api.AppendStreamContext(ctx, st.thread.channel, st.current(), u.chunks())
	return err
}

func (st *stream) current() string { return st.shown.Refs[len(st.shown.Refs)-1] }

func (st *stream) full(more bool) bool {
	return st.now().Sub(st.shown.OpenedAt) >= maxStreamAge || more && st.shown.Size > maxStreamBytes-500
}

// take returns the next update. If Slack would refuse its text, as it does a long table, the rest of the text waits for the answer.
func (st *stream) take() update {
	st.mu.Lock()
	defer st.mu.Unlock()
	u := st.draft.take(min(maxUpdateBytes, maxStreamBytes-st.shown.Size))
	if text := st.shown.Text + u.text; len(markdown.Split(text)) > 1 || markdown.Blocks(text)+len(st.draft.cards) > maxBlocks {
		u.text, st.draft.unsent, st.draft.frozen = "", "", true
	}
	st.shown.Text, st.shown.Size = st.shown.Text+u.text, st.shown.Size+u.size()
	return u
}

func (st *stream) begin(ctx context.Context) error {
	if free, err := st.Free(); err != nil || !free || !st.may(ctx, "streams", streamRate) {
		return err
	}
	st.shown.Text, st.shown.Size = "", 0
	first := st.take()
	if first.empty() {
		return nil
	}
	if err := st.startStream(ctx, st.thread, st.asker, &st.shown, st.remember, first); err != nil {
		return err
	}
	st.open, st.shown.Exact = true, len(st.shown.Refs) == 1
	if len(st.shown.Refs) > 1 && st.shown.Status {
		st.showStatus(st.thread, "") // Stopping the last message has cleared it.
	}
	return st.remember()
}

// remember stores which messages there are, and nothing that could be out of date after a crash.
func (st *stream) remember() error {
	return st.Save(ledger.Progress{Preview: shown{Refs: st.shown.Refs, Opening: st.shown.Opening, OpenedAt: st.shown.OpenedAt, Status: st.shown.Status}.record()})
}

func (st *stream) rollOver(ctx context.Context) error {
	st.mu.Lock()
	closing := st.draft.carryOver()
	st.mu.Unlock()
	st.open, st.shown.Exact = false, false
	return st.endStream(ctx, st.thread.channel, st.current(), closing.chunks())
}

// startStream begins a message and adds it to shown. Nothing can mark it as chief's until it is stopped, so save first records that it may exist.
func (s *Surface) startStream(ctx context.Context, t thread, reader string, shown *shown, save func() error, first update) error {
	self, err := s.identity(ctx)
	if err != nil {
		return err
	}
	shown.Opening, shown.OpenedAt = true, s.now()
	if err := save(); err != nil {
		shown.Opening = false
		return err
	}
	_, ts, err := s.api.StartStreamContext(ctx, t.channel, slack.MsgOptionTS(t.ts), first.chunks(),
		slack.MsgOptionRecipientUserID(reader), slack.MsgOptionRecipientTeamID(self.TeamID))
	if err != nil || ts == "" {
		shown.Opening, shown.OpenedAt = err == nil || unknown(err), s.now()
		return cmp.Or(err, errNoMessage)
	}
	shown.Refs, shown.Opening = append(shown.Refs, ts), false
	return nil
}

// endStream stops a stream, unless that has happened already.
func (s *Surface) endStream(ctx context.Context, channel, ts string, options ...slack.MsgOption) error {
	_, _, err := s.api.StopStreamContext(ctx, channel, ts, options...)
	if code(err) == "message_not_in_streaming_state" || code(err) == "stopped_by_user" {
		return nil
	}
	return err
}
