// Package inbox searches and reads a person's own mailbox, saves replies in it as drafts, and starts tasks on its mail.
// It never sends from a mailbox, and keeps no copy of one.
package inbox

import (
	"context"
	"fmt"
	"net/http"
	"sync"

	"chief/accounts"
	"chief/bot"
	"chief/core"
	"chief/scheduler"
	"chief/storage"
	"chief/tools"
	"chief/tools/rest"
)

const errNoMailbox = core.Refusal("No mailbox is connected. Connect one with /chief connect.")

// Mailboxes are those that people have connected.
type Mailboxes struct {
	keeper *accounts.Keeper
	store  *storage.Store
	// chief is the address from which chief itself sends mail, if it does.
	chief string
	// providers has one for each account that has been used, so that its calls share a limit.
	providers sync.Map
}

// New returns the mailboxes among a keeper's accounts.
func New(keeper *accounts.Keeper, store *storage.Store, chief string) *Mailboxes {
	m := &Mailboxes{keeper: keeper, store: store, chief: chief}
	keeper.Follow(m.accountChanged)
	return m
}

// Feature returns the feature.
func (m *Mailboxes) Feature() bot.Feature {
	watch := &accounts.Watch{
		Name: "look into the mailbox", Run: "mailbox", Trigger: scheduler.OnMail, Table: "inboxes", Owner: "owner", Gap: lookGap, Look: m.look,
		Resting: `look_at = NULL, progress = '{}'`,
	}
	return bot.Feature{
		Name: "inbox",
		Tools: []tools.Spec{{
			Name: "inbox", Doing: "Looking in your mailbox", Needs: core.AnyGrant, Offered: (*tools.Session).HasMailbox,
			Looks: true, Fleeting: true, Act: tools.Does(drafting, "search", "read"), Bind: tools.Typed(m.call),
		}},
		Inbox: m,
		Due:   append([]storage.Sweep{scheduler.Noticing(scheduler.OnMail, wake)}, watch.Sweeps()...),
		Runs:  watch.Runs(),
		Tables: []storage.Table{{
			Name: "inboxes", Scoped: true, Theirs: storage.Owned, Documents: []string{"progress"}, Restored: skipToNow,
		}, {
			Name: "mail_marks", Scoped: true, Theirs: storage.Owned, Hidden: []string{"key"},
			Prune: storage.Pruning(`DELETE FROM mail_marks WHERE noted_at < $1 AND length(key) = 64`), // Addresses, that is.
		}},
	}
}

// Trigger is the source of on_mail.
func (m *Mailboxes) Trigger() scheduler.Source {
	return scheduler.Source{Offered: (*tools.Session).HasMailbox, Check: func(ctx context.Context, s *tools.Session) error {
		if connected, err := m.Connected(s.Store.Read(ctx), s.Actor.Person.ID); connected || err != nil {
			return err
		}
		return errNoMailbox
	}}
}

// Connected implements tools.Inbox. A mailbox whose grant has ended counts, so that its owner hears what to do about it.
func (m *Mailboxes) Connected(r storage.Reader, person string) (bool, error) {
	return r.Exists(`inboxes WHERE owner = $1`, person)
}

// A provider is Gmail or Microsoft 365, for one account. It lists mail by its ids, newest first.
type provider interface {
	// search lists at most limit mails. Without a query, they are those of the inbox.
	search(ctx context.Context, query string, limit int) ([]string, error)
	// since lists all mail that fits, and may list more.
	since(ctx context.Context, wanted tools.AwaitedMail) ([]string, error)
	drafts(ctx context.Context, thread string) ([]string, error)
	// get downloads at most so many bytes of a mail. Of a larger one it has little more than the header.
	get(ctx context.Context, id string, most int) (mail, error)
	// draft makes one attempt.
	draft(ctx context.Context, r reply) error
}

// How much of a mail is downloaded.
const whole, glance = rest.MaxAnswer, 1 << 20

// itsOwn reports whether a fault may be one mail's, which must not hold up the others.
func itsOwn(err error) bool {
	return rest.Is(err, http.StatusBadRequest, http.StatusInternalServerError)
}

type mailbox struct {
	accounts.Account
	provider
}

// of returns a person's mailboxes, or a refusal if they have none.
func (m *Mailboxes) of(ctx context.Context, person string) (boxes []mailbox, err error) {
	list, err := m.keeper.List(m.store.Read(ctx), person, accounts.Mailbox)
	if err == nil && len(list) == 0 {
		err = errNoMailbox
	}
	for _, a := range list {
		var fresh provider = gmail{rest.New("Gmail", m.keeper.Client(a), nil), a.Address}
		if a.Kind == accounts.Microsoft {
			fresh = &outlook{api: rest.NewGraph(m.keeper.Client(a)), address: a.Address}
		}
		kept, _ := m.providers.LoadOrStore(a.ID, fresh)
		boxes = append(boxes, mailbox{a, kept.(provider)})
	}
	return boxes, err
}

// unreadable names the mailbox in an error of its provider's.
func (b mailbox) unreadable(err error) error {
	return fmt.Errorf("your %s could not be read: %w", b.Label, err)
}
