package email

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"chief/bot"
	"chief/bot/email/imap"
	"chief/core"
	"chief/storage"
	"chief/tools/letter"
)

// inbox implements imap.Inbox.
type inbox struct {
	*Surface
	bot    *bot.Bot
	people People
}

func (in inbox) Cursor(ctx context.Context) (cursor imap.Cursor, err error) {
	stored, err := storage.Many[core.JSON](in.store.Read(ctx), `SELECT reached FROM mailboxes WHERE account = $1`, in.account)
	if len(stored) > 0 {
		err = json.Unmarshal(stored[0], &cursor)
	}
	return cursor, err
}

func (in inbox) Advance(ctx context.Context, to imap.Cursor) error {
	return in.store.Write(ctx, func(tx *storage.Tx) error {
		return tx.Exec(`INSERT INTO mailboxes (account, reached) VALUES ($1, $2)
			ON CONFLICT (account) DO UPDATE SET reached = $2`, in.account, storage.AsJSON(to))
	})
}

// arrival is a mail that has come in.
type arrival struct {
	letter.Letter
	tooLarge bool
	// sent is the latest of chief's mails that it refers to. Its Token is empty if there is none.
	sent sentMail
}

// key names the mail and who provably sent it, so that a forgery cannot take the place of the real one.
func (a arrival) key() string {
	return "mail:" + digest(fmt.Appendf(nil, "%q %t %q", strings.ToLower(a.From.Address), a.Verified, a.Key))
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// Receive deals with a mail once, however often it is given.
func (in inbox) Receive(ctx context.Context, mail imap.Mail) (err error) {
	a := arrival{tooLarge: mail.TooLarge}
	// Anyone can send a mail, and one that made for a panic would be read again at every start.
	if core.Contain(func() (err error) { a.Letter, err = letter.Parse(mail.Raw, in.authServers...); return err }) != nil {
		return in.ignore("it cannot be read")
	}
	a.Verified = a.Verified || a.FromTenantOf(in.addresses...)
	r := in.store.Read(ctx)
	if a.Bounce != nil {
		a.Thread = append(a.Thread, a.Bounce.MessageID)
	}
	if a.sent, err = latestSent(r, a.Thread...); err != nil {
		return err
	}
	itself, err := latestSent(r, a.MessageID)
	if err != nil {
		return err
	}
	switch seen, err := hasLetter(r, a.key()); {
	case err != nil:
		return err
	case a.Bounce != nil && a.sent.Token != "":
		return in.store.Write(ctx, func(tx *storage.Tx) error { return in.bounce(tx, a) })
	case itself.Token != "" || among(in.addresses, a.From.Address):
		return in.ignore("it is chief's own")
	case a.Automatic:
		return in.ignore("it is automatic")
	case a.From.Address == "":
		return in.ignore("it does not have exactly one sender")
	case seen:
		return in.ignore("it has come before")
	}
	return in.take(ctx, a)
}

func (in inbox) ignore(why string) error {
	in.log.Info("a mail was passed over", "why", why)
	return nil
}

var ownID = regexp.MustCompile(`(?i)^([A-Z2-7]{26,})@`)

// latestSent returns the last of chief's mails among the Message-IDs, if there is one.
func latestSent(r storage.Reader, ids ...string) (sentMail, error) {
	for _, id := range slices.Backward(ids) {
		if match := ownID.FindStringSubmatch(id); match != nil {
			sent, err := storage.One[sentMail](r, `SELECT * FROM sent_mails WHERE token = $1`, strings.ToUpper(match[1]))
			if !errors.Is(err, storage.ErrNotFound) {
				return sent, err
			}
		}
	}
	return sentMail{}, nil
}

func among(addresses []string, address string) bool {
	return slices.ContainsFunc(addresses, func(other string) bool { return strings.EqualFold(other, address) })
}

// bounce reports each recipient of a mail once.
func (in inbox) bounce(tx *storage.Tx, a arrival) error {
	all, named := a.sent.Outline.Recipients, strings.Split(a.Bounce.Recipient, ", ")
	failed := slices.DeleteFunc(slices.Clone(all), func(recipient string) bool { return !among(named, recipient) })
	if len(failed) == 0 { // It names an address that one of them forwards to.
		failed = []string{strings.Join(all, " or ")}
	}
	var news []string
	for _, recipient := range failed {
		if first, err := tx.Once("bounce:" + a.sent.Token + ":" + strconv.Itoa(slices.Index(all, recipient))); err != nil {
			return err
		} else if first {
			news = append(news, recipient)
		}
	}
	if len(news) == 0 {
		return nil
	}
	return bounced(in.bot, tx, a.sent, news, a.Bounce.Reason)
}
