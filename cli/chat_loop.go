package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"chief/api"
	"chief/bot/web"
	"chief/core"
	"chief/words"
)

const prompt = "\n> "

var errLeft = errors.New("the input has ended")

// converse reads messages until the input ends. Between them it shows what arrives unasked, such as a reminder.
func (t *talk) converse(ctx context.Context, input io.Reader) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	arrivals, err := t.arrivals(ctx)
	if err != nil {
		return err
	}
	lines := linesOf(input)
	t.remark("Write to chief. !help lists the commands. Ctrl-C stops an answer, and Ctrl-D leaves.")
	if err := t.mentionUnread(ctx); err != nil {
		return err
	}
	for fmt.Fprint(t.err, prompt); ; fmt.Fprint(t.err, prompt) {
		line, said, err := t.await(lines, arrivals)
		if err == nil {
			err = t.exchange(ctx, line, said, lines)
		}
		switch {
		case errors.Is(err, errLeft):
			return nil
		case errors.Is(err, errNotRunning):
			return err
		case err != nil:
			t.remark(err.Error())
		}
	}
}

// mentionUnread tells of what came while no terminal was open.
func (t *talk) mentionUnread(ctx context.Context) error {
	var chats api.Page[web.Chat]
	err := t.call(ctx, "GET /chats?limit=200", nil, &chats)
	unread := 0
	for _, chat := range chats.Items {
		unread += chat.Unread
	}
	if unread > 0 {
		t.remark("Unread in the web page: " + words.Count(unread, "message") + ". `chief token --link` signs you in.")
	}
	return err
}

// await returns the next line, or shows and returns the next message to arrive.
func (t *talk) await(lines <-chan string, arrivals <-chan web.Message) (line string, said []web.Message, err error) {
	for {
		select {
		case line, ok := <-lines:
			if !ok {
				fmt.Fprintln(t.err)
				return "", nil, errLeft
			}
			return line, nil, nil
		case m, ok := <-arrivals:
			if ok && t.shown[m.ID] {
				continue // A slow answer arrives unread, too.
			}
			if fmt.Fprintln(t.err); !ok {
				return "", nil, fmt.Errorf("%w any more", errNotRunning)
			}
			t.message(m)
			return "", []web.Message{m}, nil
		}
	}
}

// exchange sends a line, if there is one, and puts each approval that comes up to the person.
func (t *talk) exchange(ctx context.Context, line string, said []web.Message, lines <-chan string) (err error) {
	for pending := approvalsIn(said); err == nil; {
		switch {
		case strings.TrimSpace(line) != "":
			for _, id := range pending {
				t.leave(id)
			}
			var reply web.Reply
			reply, err = t.say(ctx, line)
			line, pending = "", approvalsIn(reply.Messages)
		case len(pending) > 0:
			line, err = t.ask(ctx, pending[0], lines)
			pending = pending[1:]
		default:
			return nil
		}
	}
	return err
}

// ask puts an approval to the person. Anything but a yes or a no leaves it waiting, and other words, such as
// "make it shorter", are returned as a message. So is a line that was typed or pasted before the question.
func (t *talk) ask(ctx context.Context, id string, lines <-chan string) (message string, err error) {
	select {
	case message = <-lines:
	default:
		fmt.Fprintf(t.err, "Approve %s? (yes, no or later) ", id)
		message = <-lines
		switch strings.ToLower(strings.Trim(message, " \t.!")) {
		case "y", "yes":
			if err := t.decide(ctx, id, core.Approve); !errors.Is(err, errNotSent) { // They have been told, and the conversation goes on.
				return "", err
			}
			return "", nil
		case "n", "no":
			return "", t.decide(ctx, id, core.Reject)
		case "l", "later":
			message = ""
		}
	}
	t.leave(id)
	return message, nil
}

func (t *talk) leave(approval string) {
	t.remark("It waits in the web page, or for: chief chat --approve " + approval)
}

// arrivals yields the messages that arrive unread. They stay so in the page, since nobody may be at the terminal.
func (t *talk) arrivals(ctx context.Context) (<-chan web.Message, error) {
	stream, err := t.request(ctx, "GET /events", nil)
	if err != nil {
		return nil, err
	}
	arrivals := make(chan web.Message, 100)
	go func() {
		defer close(arrivals)
		for e := range events(stream) {
			if e.Kind == web.Said && e.Message.Unread {
				select {
				case arrivals <- *e.Message:
				case <-ctx.Done():
				}
			}
		}
	}()
	return arrivals, nil
}

func linesOf(input io.Reader) <-chan string {
	lines := make(chan string)
	go func() {
		defer close(lines)
		for scanner := bufio.NewScanner(input); scanner.Scan(); {
			lines <- scanner.Text()
		}
	}()
	return lines
}
