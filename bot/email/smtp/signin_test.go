package smtp_test

import (
	"context"
	"net/mail"
	"testing"

	"chief/bot/email/oauth"
	"chief/bot/email/smtp"
	"chief/config"
	"chief/e2e/fakesmtp"
)

func issuing(token string, err error) func(context.Context) (string, error) {
	return func(context.Context) (string, error) { return token, err }
}

func TestCheckSignsInAndSendsNothing(t *testing.T) {
	f := newFixture(t, config.StartTLS)
	// A password wins over a token.
	if err := smtp.New(f.cfg, f.Roots()).WithToken(issuing("unused", nil)).Check(t.Context()); err != nil || len(f.Mails()) > 0 {
		t.Errorf("got %v and %d mails", err, len(f.Mails()))
	}
	f.cfg.Password = "wrong"
	expectFailure(t, smtp.New(f.cfg, f.Roots()).Check(t.Context()), smtp.Refused, "SMTP_PASSWORD")
}

func TestXOAuth2(t *testing.T) {
	for _, mode := range []string{config.StartTLS, config.ImplicitTLS, config.NoTLS} {
		server := fakesmtp.New(fakesmtp.Options{TLS: mode, Username: "chief", Token: "good"})
		t.Cleanup(server.Close)
		cfg := config.SMTP{Host: server.Host, Port: server.Port, TLS: mode, Username: "chief", From: mail.Address{Address: "c@example.com"}}
		send := func(token string, err error) error {
			return smtp.New(cfg, server.Roots()).WithToken(issuing(token, err)).Send(t.Context(), note(), proceed)
		}
		expectFailure(t, send(password, nil), smtp.Refused, "OAuth application")
		expectFailure(t, send("", &oauth.Error{Lasting: true, Reason: "revoked"}), smtp.Refused, "revoked")
		expectFailure(t, send("", &oauth.Error{Reason: "busy"}), smtp.Retry, "busy")
		if err := send("good", nil); err != nil || len(server.Mails()) != 1 {
			t.Errorf("%s: got %v and %d mails", mode, err, len(server.Mails()))
		}
	}
}

func TestATokenNeverGoesToAnotherHostUnencrypted(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel() // so that nothing is dialled, whatever the client does
	client := smtp.New(config.SMTP{Host: "mail.invalid", TLS: config.NoTLS, Username: "chief"}, nil)
	expectFailure(t, client.WithToken(issuing(password, nil)).Check(ended), smtp.Refused, "unencrypted")
}
