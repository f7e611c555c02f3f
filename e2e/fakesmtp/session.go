package fakesmtp

import (
	"io"
	"regexp"
	"slices"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
)

var (
	fullName       = regexp.MustCompile(`^[a-zA-Z0-9-]+(\.[a-zA-Z0-9-]+)+$`)
	addressLiteral = regexp.MustCompile(`^\[([0-9.]+|IPv6:[0-9a-f:]+)\]$`)
)

// session is one client's exchange.
type session struct {
	server   *Server
	link     *link
	greeting string
	secure   bool
	signedIn bool
	from     string
	to       []string
}

func (s *Server) newSession(conn *smtp.Conn) (smtp.Session, error) {
	_, secure := conn.TLSConnectionState()
	return &session{server: s, link: linkUnder(conn.Conn()), greeting: conn.Hostname(), secure: secure}, nil
}

func reply(code int, message string) error { return &smtp.SMTPError{Code: code, Message: message} }

func (s *session) AuthMechanisms() []string {
	if s.server.options.Username == "" {
		return nil
	}
	if s.server.options.Token != "" {
		return []string{"XOAUTH2"}
	}
	return []string{sasl.Plain}
}

func (s *session) Auth(mechanism string) (sasl.Server, error) {
	if !slices.Contains(s.AuthMechanisms(), mechanism) {
		return nil, smtp.ErrAuthUnknownMechanism
	}
	if options := s.server.options; options.Token != "" {
		return &XOAuth2{
			Username: options.Username, Token: options.Token, Accept: func() { s.signedIn = true }, Refusal: smtp.ErrAuthFailed,
		}, nil
	}
	return sasl.NewPlainServer(func(_, username, password string) error {
		if username != s.server.options.Username || password != s.server.options.Password {
			return smtp.ErrAuthFailed
		}
		s.signedIn = true
		return nil
	}), nil
}

func (s *session) Mail(from string, _ *smtp.MailOptions) error {
	if s.server.options.TLS == "starttls" && !s.secure {
		return reply(530, "Must issue a STARTTLS command first")
	}
	if s.server.options.Username != "" && !s.signedIn {
		return reply(530, "Authentication required")
	}
	s.from = from
	return nil
}

func (s *session) Rcpt(to string, _ *smtp.RcptOptions) error {
	// Like Postfix, it objects to the greeting only now.
	if !fullName.MatchString(s.greeting) && (s.server.options.NamesOnly || !addressLiteral.MatchString(s.greeting)) {
		return reply(504, "<"+s.greeting+">: Helo command rejected: need fully-qualified hostname")
	}
	if code := s.server.refusal(to); code != 0 {
		return reply(code, "Mailbox unavailable")
	}
	if s.server.strikes(DropBeforeDot) {
		s.link.doomed.Store(true)
	}
	s.to = append(s.to, to)
	return nil
}

func (s *session) Data(r io.Reader) error {
	raw, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	if s.server.strikes(DeferData) {
		return reply(451, "Local error, try again later")
	}
	m, err := decode(raw)
	if err != nil {
		return reply(550, "Malformed message: "+err.Error())
	}
	m.From, m.To = s.from, s.to

	// Settled before anyone sees the mail, so that a fault queued on seeing it is left for the next one.
	drop := s.server.strikes(DropAfterAccept)
	s.link.doomed.Store(!drop && s.server.strikes(DropAtQuit))
	s.server.accept(m)
	if drop {
		return s.link.Close()
	}
	return nil
}

func (s *session) Reset() { s.from, s.to = "", nil }

func (s *session) Logout() error { return nil }
