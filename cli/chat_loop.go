package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"chief/bot/web"
	"chief/storage"
)

const prompt = "\n> "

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
	for fmt.Fprint(t.err, prompt); ; {
		var said []web.Message
		var err error
		select {
		case line, ok := <-lines:
			if !ok {
				fmt.Fprintln(t.err)
				return nil
			} else if strings.TrimSpace(line) == "" {
				break
			}
			var reply web.Reply
			reply, err = t.say(ctx, line)
			said = reply.Messages
		case m, ok := <-arrivals:
			if ok && t.shown[m.ID] {
				continue // A slow answer arrives unread, too.
			}
			if fmt.Fprintln(t.err); !ok {
				return fmt.Errorf("%w any more", errNotRunning)
			}
			t.message(m)
			said = []web.Message{m}
		}
		if err := errors.Join(err, t.ask(ctx, approvalsIn(said), lines)); errors.Is(err, errNotRunning) {
			return err
		} else if err != nil {
			t.remark(err.Error())
		}
		fmt.Fprint(t.err, prompt)
	}
}

// ask puts each approval to the person. Anything but a yes or a no leaves it waiting.
func (t *talk) ask(ctx context.Context, approvals []string, lines <-chan string) (err error) {
	for _, id := range approvals {
		fmt.Fprintf(t.err, "Approve %s? (yes, no or later) ", id)
		switch strings.ToLower(strings.TrimSpace(<-lines)) {
		case "y", "yes":
			err = errors.Join(err, t.decide(ctx, id, storage.Approve))
		case "n", "no":
			err = errors.Join(err, t.decide(ctx, id, storage.Reject))
		default:
			t.remark("It waits in the web page, or for: chief chat --approve " + id)
		}
	}
	return err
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
