// Package smtp hands a mail to an SMTP server and, when that fails, says whether it may have been sent.
package smtp

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"os"
	"regexp"
	"strconv"
	"time"

	gomail "github.com/wneessen/go-mail"
	wire "github.com/wneessen/go-mail/smtp"

	"chief/bot/email/oauth"
	"chief/config"
)

const (
	signInTimeout   = 30 * time.Second
	transferTimeout = 5 * time.Minute // enough for MaxBytes at 1 Mbit/s
	quitTimeout     = 2 * time.Second
)

// Client sends each mail over a connection of its own. It is safe for concurrent use.
type Client struct {
	cfg      config.SMTP
	tls      *tls.Config
	hostname string
	token    func(context.Context) (string, error) // nil for a password or no login
}

// New returns a client that trusts roots, or the system's if roots is nil.
func New(cfg config.SMTP, roots *x509.CertPool) *Client {
	hostname, _ := os.Hostname() // Without one, the address will do.
	return &Client{cfg: cfg, hostname: hostname, tls: &tls.Config{ServerName: cfg.Host, RootCAs: roots, MinVersion: tls.VersionTLS12}}
}

// WithToken returns a client that, if the settings have a username and no password, signs in with XOAUTH2.
func (c *Client) WithToken(token func(context.Context) (string, error)) *Client {
	if c.cfg.Username == "" || c.cfg.Password != "" {
		return c
	}
	return &Client{cfg: c.cfg, tls: c.tls, hostname: c.hostname, token: token}
}

// Check signs in and sends nothing. Every error is an *Error.
func (c *Client) Check(ctx context.Context) error {
	return c.exchange(ctx, func(*Client, *wire.Client) error { return nil })
}

// Send delivers m to all of its recipients or to none.
//
// It calls starting once it is signed in and nothing has been sent yet; an error from starting aborts the mail and is
// returned as it is. Every other error is an *Error, also when ctx ends the exchange.
func (c *Client) Send(ctx context.Context, m Message, starting func() error) error {
	mail, err := compose(c.cfg.From, m)
	if err != nil {
		return &Error{Refused, "The mail cannot be sent: " + err.Error() + "."}
	}
	return c.exchange(ctx, func(c *Client, session *wire.Client) error {
		if err := starting(); err != nil {
			return err
		}
		if err := c.sendEnvelope(session, mail); err != nil {
			return err
		}
		return c.sendContent(session, mail.content)
	})
}

// withFreshToken returns a client for one exchange. The token is its password, and so is kept out of its errors.
func (c *Client) withFreshToken(ctx context.Context) (*Client, error) {
	if c.token == nil {
		return c, nil
	}
	if c.cfg.TLS == config.NoTLS && !config.IsLoopback(c.cfg.Host) {
		return nil, &Error{Refused, "The access token would go over the network unencrypted. " + transportFix}
	}
	token, err := c.token(ctx)
	if failure, ok := errors.AsType[*oauth.Error](err); ok && failure.Lasting {
		return nil, &Error{Refused, failure.Reason}
	} else if err != nil {
		return nil, &Error{Retry, err.Error()}
	}
	fresh := *c
	fresh.cfg.Password = config.Secret(token)
	return &fresh, nil
}

// exchange calls use on a connection that is signed in, with the client that signed in.
func (c *Client) exchange(ctx context.Context, use func(*Client, *wire.Client) error) error {
	c, err := c.withFreshToken(ctx)
	if err != nil {
		return err
	}

	// The socket is ours: go-mail leaks it on some failures, and heeds a context only while it dials.
	dialer := net.Dialer{Timeout: signInTimeout}
	conn, err := dialer.DialContext(ctx, "tcp", c.address())
	if err != nil {
		return c.signInError(err)
	}
	hangUp := func() { _ = conn.Close() }
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)()

	session, err := c.signIn(ctx, conn)
	if err != nil {
		return c.signInError(err)
	}
	if err := use(c, session); err != nil {
		return err
	}
	// The work is done, however the goodbye goes.
	_ = session.UpdateDeadline(quitTimeout)
	_ = session.Quit()
	return nil
}

func (c *Client) address() string { return net.JoinHostPort(c.cfg.Host, strconv.Itoa(c.cfg.Port)) }

// signIn greets the server, secures the link and logs in.
func (c *Client) signIn(ctx context.Context, conn net.Conn) (*wire.Client, error) {
	options := []gomail.Option{
		gomail.WithTimeout(signInTimeout),
		gomail.WithHELO(greetingName(c.hostname, conn.LocalAddr().(*net.TCPAddr))),
		gomail.WithTLSConfig(c.tls),
		gomail.WithDialContextFunc(func(context.Context, string, string) (net.Conn, error) { return conn, nil }),
	}
	switch c.cfg.TLS {
	case config.ImplicitTLS:
		conn = tls.Client(conn, c.tls)
		options = append(options, gomail.WithSSL())
	case config.NoTLS:
		options = append(options, gomail.WithTLSPolicy(gomail.NoTLS))
	default:
		options = append(options, gomail.WithTLSPolicy(gomail.TLSMandatory))
	}
	if c.cfg.Username != "" {
		mechanism := gomail.WithOpportunisticSMTPAuth(gomail.SMTPAuthPlain, gomail.SMTPAuthLogin)
		if c.token != nil {
			mechanism = gomail.WithSMTPAuth(gomail.SMTPAuthXOAUTH2)
		}
		options = append(options, mechanism, gomail.WithUsername(c.cfg.Username), gomail.WithPassword(c.cfg.Password.Reveal()))
	}
	client, err := gomail.NewClient(c.cfg.Host, options...)
	if err != nil {
		return nil, err
	}
	return client.DialToSMTPClientWithContext(ctx)
}

// sendEnvelope asks about every recipient, so that one error can name all who are refused.
func (c *Client) sendEnvelope(session *wire.Client, mail composed) error {
	if err := session.UpdateDeadline(transferTimeout); err != nil {
		return c.unsentError(err, "")
	}
	session.SkipSMTPUTF8(isASCII(string(mail.content)))
	if err := session.Mail(mail.sender); err != nil {
		return c.unsentError(err, "Check that SMTP_FROM is an address that this account may send from.")
	}
	var refusals []refusal
	for _, recipient := range mail.recipients {
		err := session.Rcpt(recipient)
		if reply, ok := asRefusal(err); ok && !needsLogin(reply) && !aboutGreeting(reply) {
			refusals = append(refusals, refusal{recipient, reply})
		} else if err != nil {
			return c.unsentError(err, "")
		}
	}
	return c.recipientsError(refusals)
}

func (c *Client) sendContent(session *wire.Client, content []byte) error {
	const fix = "Change the mail, or ask whoever runs the mail server."
	w, err := session.Data()
	if err == nil {
		_, err = w.Write(content)
	}
	if err != nil {
		return c.unsentError(err, fix)
	}
	// Close sends the final dot. From here on, only a refusal proves that the mail was not taken.
	err = w.Close()
	if _, refused := asRefusal(err); refused {
		return c.unsentError(err, fix)
	}
	if err != nil {
		return &Error{Unknown, "The mail server did not confirm the mail, so it may or may not have been sent. " +
			"Ask a recipient before sending it again."}
	}
	return nil
}

var (
	fullName  = regexp.MustCompile(`(?i)^([a-z0-9]([a-z0-9-]*[a-z0-9])?\.)+[a-z]{2,}$`)
	localName = regexp.MustCompile(`(?i)^localhost\.|\.(local|localdomain|localhost|internal|lan|home)$`)
)

// greetingName is what chief calls itself in EHLO. Servers may refuse anything but a full public
// name or, from a machine without one, its address in brackets (RFC 5321, section 4.1.4).
func greetingName(hostname string, local *net.TCPAddr) string {
	switch address := local.AddrPort().Addr().Unmap().WithZone(""); {
	case fullName.MatchString(hostname) && !localName.MatchString(hostname):
		return hostname
	case address.Is6():
		return "[IPv6:" + address.String() + "]"
	default:
		return "[" + address.String() + "]"
	}
}
