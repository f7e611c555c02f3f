package imap

import (
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	goimap "github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"chief/config"
	"chief/core"
)

var errSilent = errors.New("the server did not answer in time")

// session is one connection, signed in.
type session struct {
	conn    net.Conn
	wire    *imapclient.Client
	limits  limits
	news    chan struct{} // the server has announced mail
	release func() bool   // detaches the connection from its context
}

func (c *Client) connect(ctx context.Context) (*session, error) {
	address := net.JoinHostPort(c.cfg.Host, strconv.Itoa(c.cfg.Port))
	dialer := net.Dialer{Timeout: c.limits.command}
	conn, err := dialer.DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot reach the mailbox's server (%w): check IMAP_HOST and IMAP_PORT", err)
	}
	s := &session{conn: conn, limits: c.limits, news: make(chan struct{}, 1)}
	s.release = context.AfterFunc(ctx, s.hangUp)
	if err = s.within(s.limits.command, func() error { return s.greet(c.cfg.TLS, c.tls) }); err != nil {
		err = fmt.Errorf("cannot open a session at %s (%w): check IMAP_HOST, IMAP_PORT and IMAP_TLS", address, err)
	} else {
		err = c.signIn(ctx, s)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *session) greet(mode string, tlsConfig *tls.Config) (err error) {
	options := &imapclient.Options{
		TLSConfig:             tlsConfig,
		UnilateralDataHandler: &imapclient.UnilateralDataHandler{Mailbox: s.announce},
	}
	switch mode {
	case config.NoTLS:
		s.wire = imapclient.New(s.conn, options)
	case config.StartTLS:
		if s.wire, err = imapclient.NewStartTLS(s.conn, options); err != nil {
			return err
		}
	default:
		secured := tls.Client(s.conn, tlsConfig)
		if err := secured.Handshake(); err != nil {
			return err
		}
		s.wire = imapclient.New(secured, options)
	}
	return s.wire.WaitGreeting()
}

func (s *session) announce(update *imapclient.UnilateralDataMailbox) {
	if update.NumMessages != nil {
		core.Nudge(s.news)
	}
}

func (c *Client) signIn(ctx context.Context, s *session) error {
	if c.cfg.TLS == config.NoTLS && !config.IsLoopback(c.cfg.Host) {
		return errors.New("the login would go over the network unencrypted: set IMAP_TLS to tls or starttls")
	}
	secret := c.cfg.Password.Reveal()
	login := func() error { return s.wire.Login(c.cfg.Username, secret).Wait() }
	fix := "check IMAP_USERNAME and IMAP_PASSWORD; some providers take only an app password, or only OAuth"
	if secret == "" && c.token != nil {
		var err error
		if secret, err = c.token(ctx); err != nil {
			return err
		}
		login = func() error { return s.wire.Authenticate(xoauth2{c.cfg.Username, secret}) }
		fix = "check IMAP_USERNAME, and that the OAuth application may read this mailbox"
	}
	err := s.within(s.limits.command, login)
	if err == nil {
		return nil
	}
	// A server may echo what it refuses.
	encoded := base64.StdEncoding.EncodeToString(xoauth2{c.cfg.Username, secret}.response())
	hidden := c.cfg.Password.String()
	words := strings.NewReplacer(encoded, hidden, strconv.Quote(secret), hidden, secret, hidden).Replace(err.Error())
	if _, refused := errors.AsType[*goimap.Error](err); refused {
		return fmt.Errorf("the mailbox refused the login (%s): %s", words, fix)
	}
	return fmt.Errorf("the connection ended during the login (%s)", words)
}

// xoauth2 is the SASL mechanism of Gmail and Microsoft 365.
type xoauth2 struct{ username, token string }

func (x xoauth2) response() []byte {
	return []byte("user=" + x.username + "\x01auth=Bearer " + x.token + "\x01\x01")
}

func (x xoauth2) Start() (string, []byte, error) { return "XOAUTH2", x.response(), nil }

// Next gives up at a challenge, which can only be the details of a refusal. The protocol asks for an empty line here,
// which go-imap cannot send.
func (xoauth2) Next(details []byte) ([]byte, error) {
	return nil, &goimap.Error{Type: goimap.StatusResponseTypeNo, Text: string(details)}
}

// within hangs up on an exchange that takes too long: go-imap would wait for ever on a link that died in silence.
func (s *session) within(limit time.Duration, exchange func() error) error {
	watchdog := time.AfterFunc(limit, s.hangUp)
	err := exchange()
	if !watchdog.Stop() {
		return errSilent
	}
	return err
}

// wait returns when the mailbox is worth another look, and reports whether the connection still works.
func (s *session) wait() bool {
	err := s.within(s.limits.poll+s.limits.command, func() error {
		if s.wire.Caps().Has(goimap.CapIdle) {
			if idle, err := s.wire.Idle(); err == nil {
				s.pause()
				return errors.Join(idle.Close(), idle.Wait())
			}
		}
		s.pause()
		return s.wire.Noop().Wait()
	})
	return err == nil
}

func (s *session) pause() {
	select {
	case <-s.news:
	case <-s.wire.Closed():
	case <-time.After(s.limits.poll):
	}
}

func (s *session) hangUp() { _ = s.conn.Close() }

func (s *session) close() {
	s.release()
	s.hangUp()
	if s.wire != nil {
		<-s.wire.Closed()
	}
}
