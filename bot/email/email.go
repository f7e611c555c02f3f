// Package email is the mail surface. It sends deliveries as mail, and decides
// what each mail that arrives may start. The packages below it speak the protocols.
package email

import (
	"context"
	"crypto/x509"
	"log/slog"
	"strings"
	"sync/atomic"

	"chief/bot"
	"chief/bot/email/imap"
	"chief/bot/email/oauth"
	"chief/bot/email/smtp"
	"chief/config"
	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
)

// Traits declares the surface. Mail gives up after about an hour, since its owner can be told.
var Traits = core.Surface{Name: core.Mail, Own: "your mailbox", Help: help, Letters: true, Threads: true, Tries: 65}

const help = `Just write to me. I research, write documents, send mail and do any of that later or on a schedule.
These need no model. In a mail, start with ! instead of /chief, as in !tasks.`

// answering is the kind of approval that holds the run of a letter which starts a thread.
const answering ledger.ApprovalKind = "mail"

// Feature is what the surface keeps in the kernel and the database, whether or not mail is set up.
func Feature() bot.Feature {
	return bot.Feature{
		Name:      "mail",
		Approvals: map[ledger.ApprovalKind]bot.Decider{answering: decideLetter},
		Tables: []storage.Table{
			{Name: "mailboxes"},
			oauth.Table,
			{Name: "sent_mails", Scoped: true, Theirs: storage.Owned, Documents: []string{"outline"}},
			{Name: "letters", Scoped: true, Theirs: storage.Owned, Documents: []string{"heading", "held"}, Prune: Prune},
		},
	}
}

// Servers are the clients of the configured mail servers. Each has a Check that signs in and sends nothing.
type Servers struct {
	SMTP *smtp.Client
	// IMAP is nil if chief reads no mail.
	IMAP *imap.Client

	tokens *oauth.Source
}

// NewServers returns clients that trust roots, or the system's if that is nil. They call nothing until they are used.
func NewServers(cfg config.Config, roots *x509.CertPool, log *slog.Logger) Servers {
	var token func(context.Context) (string, error)
	tokens := oauth.New(cfg.MailOAuth)
	if cfg.MailOAuth.On() {
		token = tokens.Token
	}
	servers := Servers{SMTP: smtp.New(cfg.SMTP, roots).WithToken(token), tokens: tokens}
	if cfg.IMAP.On() {
		servers.IMAP = imap.New(cfg.IMAP, roots, token, log)
	}
	return servers
}

// KeepingIn returns servers that keep in store a refresh token which the provider has replaced.
func (s Servers) KeepingIn(store *storage.Store, log *slog.Logger) Servers {
	s.tokens.KeepIn(store, log)
	return s
}

// Surface implements bot.Sender and bot.Source.
type Surface struct {
	servers Servers
	store   *storage.Store
	log     *slog.Logger

	// addresses are chief's own.
	addresses   []string
	account     string
	authServers []string
	watching    atomic.Bool
	connections connections
}

// New returns a Surface.
func New(cfg config.Config, roots *x509.CertPool, store *storage.Store, log *slog.Logger) *Surface {
	return &Surface{
		servers: NewServers(cfg, roots, log).KeepingIn(store, log), store: store, log: log,
		addresses:   []string{cfg.SMTP.From.Address, cfg.IMAP.Username},
		account:     strings.ToLower(cfg.IMAP.Username + " at " + cfg.IMAP.Host),
		authServers: cfg.IMAP.AuthServer,
	}
}

// Watch takes in mail until ctx ends. Only one replica may watch at a time.
func (s *Surface) Watch(ctx context.Context, b *bot.Bot, people People) {
	s.watching.Store(true)
	defer s.watching.Store(false)
	s.servers.IMAP.Watch(ctx, inbox{s, b, people})
}

// Ready says why the mailbox cannot be read. A replica whose turn it is not has no reason.
func (s *Surface) Ready() error {
	if !s.watching.Load() {
		return nil
	}
	return s.servers.IMAP.Ready()
}
