package slack

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"chief/bot"
	"chief/core"
	"chief/storage/ledger"
)

const (
	// Slack shares a file only after scanning it.
	trialScanWait = 30 * time.Second
	trialTidyTime = 30 * time.Second
)

// ErrNotTried marks a Check that could not be made, which is no fault of its own.
var ErrNotTried = errors.New("not tried")

// Check is one thing that chief assumes of Slack. Differs is nil if that held. It names
// the method and what came back, and no person, channel, address or token.
type Check struct {
	Name, Assumes string
	Differs       error
}

// trial is what has been posted so far in one person's DM.
type trial struct {
	*Surface
	person                    colleague
	token, dm, root, streamed string
	file                      string
}

// Try makes in a person's DM the calls that chief's deliveries make, reads back what came of them, and
// removes it again. It reports each check as it ends, and returns the person's mail address.
func (s *Surface) Try(ctx context.Context, user string, report func(Check)) (email string) {
	t := &trial{Surface: s, token: rand.Text()}
	for _, step := range []struct {
		name, assumes string
		needs         *string
		try           func(context.Context) error
	}{
		{"person", "is a member, with a time zone and a mail address", &user, func(ctx context.Context) error { return t.meet(ctx, user) }},
		{"post", "is read back with its metadata", &t.dm, t.post},
		{"reaction", "is added and removed", &t.root, t.react},
		{"status", "shows that chief is at work", &t.root, t.setStatus},
		{"stream", "joins its pieces, and takes metadata as it stops", &t.root, t.stream},
		{"edit", "changes a message and keeps its metadata", &t.root, t.edit},
		{"upload", "appears in the thread, and downloads unchanged", &t.root, t.share},
		{"App Home", "is published", &t.dm, t.publish},
		{"removal", "leaves nothing behind", &t.dm, t.tidy},
	} {
		check := Check{step.name, step.assumes, ErrNotTried}
		if *step.needs != "" {
			check.Differs = step.try(ctx)
		}
		report(check)
	}
	return t.person.Email
}

// did makes a call, waiting out any rate limit, and words its failure.
func did(ctx context.Context, method string, call func() error) error {
	err := patiently(ctx, call)
	if answer, ok := errors.AsType[slack.SlackErrorResponse](err); ok {
		return fmt.Errorf("%s answered %w %s", method, answer, strings.Join(answer.ResponseMetadata.Messages, "; "))
	} else if err != nil {
		return fmt.Errorf("%s failed: %w", method, fault(err))
	}
	return nil
}

func expect(holds bool, otherwise string) error {
	if holds {
		return nil
	}
	return errors.New(otherwise)
}

func (t *trial) meet(ctx context.Context, user string) error {
	var person colleague
	if err := did(ctx, "users.info", func() (err error) { person, err = t.fetchPerson(ctx, user); return err }); err != nil {
		return err
	} else if !person.Member {
		return errors.New("users.info knows no full member with that id; copy one from the menu of a Slack profile")
	}
	t.person = person
	_, zoneErr := time.LoadLocation(person.Zone)
	return errors.Join(
		did(ctx, "conversations.open", func() (err error) { t.dm, err = t.channelID(ctx, core.Place{Person: user}); return err }),
		expect(person.Zone != "" && zoneErr == nil, fmt.Sprintf("users.info gave the time zone %q", person.Zone)),
		expect(person.Email != "", "users.info gave no mail address"))
}

// trialFace has a button that names nothing, so a click does no harm.
var trialFace = core.Face{Title: "A trial", Lines: []string{"Nothing is needed from you."}, Buttons: []core.Button{{Verb: core.Undo, Target: "trial"}}}

func trialMessage(state string) message {
	text := "**chief doctor** is trying this conversation, and will remove what it posts.\n\n| Trial | State |\n|---|---|\n| Slack | " + state + " |"
	return layout(ledger.Body{Markdown: text}, []ledger.Card{{Face: trialFace}}, ledger.Progress{WholeCards: true})[0]
}

// find reads back the first message that matches, or else the zero one.
func find(ctx context.Context, method string, messages iter.Seq2[posted, error], match func(posted) bool) (found posted, err error) {
	err = did(ctx, method, func() error {
		seen := 0
		for m, err := range messages {
			if seen++; err != nil || seen > minReadBackSize {
				return err
			} else if match(m) {
				found = m
				break
			}
		}
		return nil
	})
	return found, err
}

func (t *trial) readReply(ctx context.Context, ts string) (posted, error) {
	m, err := find(ctx, "conversations.replies", t.replies(ctx, t.dm, t.root, ""), func(m posted) bool { return m.TS == ts })
	return m, cmp.Or(err, expect(m.TS != "", "conversations.replies does not list the message"))
}

func shows(m posted, text string) bool {
	return strings.Contains(m.seen(), text)
}

func (t *trial) post(ctx context.Context) error {
	var channel string
	postErr := did(ctx, "chat.postMessage", func() (err error) {
		channel, t.root, err = t.api.PostMessageContext(ctx, t.person.ID, tag(t.token, 0), trialMessage("posted").options(),
			slack.MsgOptionDisableLinkUnfurl(), slack.MsgOptionDisableMediaUnfurl())
		return err
	})
	// A post that seemed to fail may be there all the same, and must then be removed.
	m, err := find(ctx, "conversations.history", t.history(ctx, t.dm), func(m posted) bool { return m.TS == t.root || tagged(t.token, 0)(m) })
	t.root = cmp.Or(t.root, m.TS)
	return cmp.Or(postErr, err, expect(m.TS != "", "conversations.history does not list the post"), errors.Join(
		expect(channel == t.dm, "chat.postMessage named another channel than conversations.open"),
		expect(tagged(t.token, 0)(m), "conversations.history gave the post without its metadata, so a message could be posted twice after a timeout"),
		expect(shows(m, "posted"), "conversations.history gave the post without its text")))
}

func (t *trial) react(ctx context.Context) error {
	ref := slack.NewRefToMessage(t.dm, t.root)
	return cmp.Or(
		did(ctx, "reactions.add", func() error { return t.api.AddReactionContext(ctx, workingReaction, ref) }),
		did(ctx, "reactions.remove", func() error { return t.api.RemoveReactionContext(ctx, workingReaction, ref) }))
}

func (t *trial) setStatus(ctx context.Context) error {
	for _, status := range []string{"processing", "active"} {
		err := did(ctx, "agents.sessions.setStatus", func() error {
			_, err := t.api.SetAgentSessionStatusContext(ctx, slack.AgentSessionSetStatusParameters{ChannelID: t.dm, ThreadTS: t.root, Status: status, Title: trialFace.Title})
			return err
		})
		if viewIsOff(err) {
			return fmt.Errorf("%w: the agent view is off (%s), which chief can do without", ErrNotTried, code(err))
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (t *trial) stream(ctx context.Context) error {
	piece := func(text, status string) update {
		return update{text: text, cards: []taskCard{{ID: "trial", Title: "Trying a stream", Status: status}}}
	}
	var started shown
	if err := did(ctx, "chat.startStream", func() error {
		return t.startStream(ctx, thread{t.dm, t.root}, t.person.ID, &started, func() error { return nil }, piece("Begun, ", "in_progress"))
	}); err != nil {
		return err
	}
	t.streamed = started.Refs[0]
	if err := errors.Join(did(ctx, "chat.appendStream", func() error {
		_, _, err := t.api.AppendStreamContext(ctx, t.dm, t.streamed, piece("continued ", "complete").chunks())
		return err
	}), did(ctx, "chat.stopStream", func() error {
		_, _, err := t.api.StopStreamContext(ctx, t.dm, t.streamed, update{text: "and ended."}.chunks(), tag(t.token, 1), slack.MsgOptionBlocks(actions(trialFace.Buttons)))
		return err
	})); err != nil {
		return err
	}
	m, err := t.readReply(ctx, t.streamed)
	return cmp.Or(err, errors.Join(
		expect(shows(m, "Begun,") && shows(m, "continued") && shows(m, "and ended."), "conversations.replies gave the stream without some of its pieces"),
		expect(tagged(t.token, 1)(m), "conversations.replies gave the stream without the metadata of chat.stopStream")))
}

// edit rewrites the post as a click does, and the stream as an answer does that differs from its preview.
func (t *trial) edit(ctx context.Context) error {
	rewrite := func(ts string, part int, options ...slack.MsgOption) error {
		if err := did(ctx, "chat.update", func() error {
			_, _, _, err := t.api.UpdateMessageContext(ctx, t.dm, ts, append(options, trialMessage("rewritten").options())...)
			return err
		}); err != nil {
			return err
		}
		m, err := t.readReply(ctx, ts)
		return cmp.Or(err, expect(shows(m, "rewritten"), "after chat.update the message has its old text"),
			expect(tagged(t.token, part)(m), "after chat.update the message lacks its metadata"))
	}
	if err := rewrite(t.root, 0); err != nil || t.streamed == "" {
		return err
	}
	return rewrite(t.streamed, 2, tag(t.token, 2))
}

func (t *trial) share(ctx context.Context) error {
	const content = "A trial by chief doctor.\n"
	var id string
	var file ledger.File
	file.Name, file.Data = "chief-doctor.txt", []byte(content)
	if err := did(ctx, "files.getUploadURLExternal, or the upload to its address,", func() (err error) {
		id, err = t.transfer(ctx, &parcel{Parcel: &bot.Parcel{Files: []ledger.File{file}}})
		return err
	}); err != nil {
		return err
	}
	t.file = id
	if err := did(ctx, "files.completeUploadExternal", func() error {
		_, err := t.api.CompleteUploadExternalContext(ctx, slack.CompleteUploadExternalParameters{Files: []slack.FileSummary{{ID: id}}, Channel: t.dm, ThreadTimestamp: t.root})
		return err
	}); err != nil {
		return err
	}
	back := ledger.Attachment{Source: id}
	return cmp.Or(t.awaitShare(ctx), did(ctx, "files.info, or the download,", func() error { return t.download(ctx, &back) }),
		expect(string(back.Data) == content, fmt.Sprintf("the download has %d bytes that are not the %d uploaded", len(back.Data), len(content))))
}

func (t *trial) awaitShare(ctx context.Context) error {
	holdsFile := func(m posted) bool {
		return slices.ContainsFunc(m.Files, func(f file) bool { return f.ID == t.file })
	}
	for deadline := time.After(trialScanWait); ; {
		if m, err := find(ctx, "conversations.replies", t.replies(ctx, t.dm, t.root, ""), holdsFile); err != nil || m.TS != "" {
			return err
		}
		select {
		case <-deadline:
			return fmt.Errorf("conversations.replies does not list the file after %s", trialScanWait)
		case <-time.After(time.Second): // An ended ctx fails the next call.
		}
	}
}

// publish ends on a page with nothing of the trial. What was there cannot be read, but chief draws it anew whenever it is opened.
func (t *trial) publish(ctx context.Context) error {
	show := func(sections ...core.Section) error {
		view := homeView(bot.Overview{Sections: sections, Usage: "Your own things show here when you open this tab while chief runs."})
		return did(ctx, "views.publish", func() error {
			_, err := t.api.PublishViewContext(ctx, slack.PublishViewContextRequest{UserID: t.person.ID, View: view})
			return err
		})
	}
	return cmp.Or(show(core.Section{Title: "chief doctor", Items: []core.Face{trialFace}}), show())
}

// tidy runs also after an interrupt. It leaves whatever the person has written in the thread, and any answer to that.
func (t *trial) tidy(ctx context.Context) (err error) {
	if t.root == "" {
		return ErrNotTried
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), trialTidyTime)
	defer cancel()
	made := []string{t.root, t.streamed}
	ours := func(m posted) bool {
		mark := m.Metadata.Payload.ID
		return m.BotID != "" && !m.isTombstone() && (mark == "" || strings.HasPrefix(mark, t.token))
	}
	// The listing adds the file's message, and a stream whose start was not confirmed. If it fails, so will the last check.
	for m := range t.replies(withPatience(ctx), t.dm, t.root, "") {
		if ours(m) && !slices.Contains(made, m.TS) {
			made = append(made, m.TS)
		}
	}
	for _, ts := range slices.Backward(slices.DeleteFunc(made, func(ts string) bool { return ts == "" })) {
		err = cmp.Or(err, did(ctx, "chat.delete", func() error { return t.delete(ctx, ts) }))
	}
	if t.file != "" {
		err = errors.Join(err, did(ctx, "files.delete", func() error { return t.api.DeleteFileContext(ctx, t.file) }))
	}
	left, readErr := find(ctx, "conversations.replies", t.replies(ctx, t.dm, t.root, ""), ours)
	if code(readErr) == "thread_not_found" {
		readErr = nil
	}
	return cmp.Or(err, readErr, expect(left.TS == "", "conversations.replies still lists a message after chat.delete"))
}

func (t *trial) delete(ctx context.Context, ts string) error {
	if ts != t.root {
		_ = t.endStream(ctx, t.dm, ts) // It may be an open stream, which cannot be deleted.
	}
	_, _, err := t.api.DeleteMessageContext(ctx, t.dm, ts)
	return err
}
