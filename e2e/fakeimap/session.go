package fakeimap

import (
	"crypto/tls"
	"net"
	"sync/atomic"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapserver"
	"github.com/emersion/go-imap/v2/imapserver/imapmemserver"
	"github.com/emersion/go-sasl"

	"chief/e2e/fakesmtp"
)

// listener registers each connection as a link.
type listener struct {
	net.Listener
	server *Server
}

func (l listener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	accepted := &link{Conn: conn, server: l.server}
	l.server.update(func() {
		if l.server.links[accepted] = false; l.server.down {
			l.server.hangUp()
		}
	})
	return accepted, nil
}

// link is a connection that can fall silent.
type link struct {
	net.Conn
	server *Server
	silent atomic.Bool
	// saw is how many mails there were when the client last opened the mailbox.
	saw atomic.Int64
}

func (l *link) Write(p []byte) (int, error) {
	if l.silent.Load() {
		return len(p), nil
	}
	return l.Conn.Write(p)
}

func (l *link) Close() error {
	l.server.update(func() { delete(l.server.links, l) })
	return l.Conn.Close()
}

func (l *link) setIdling(idling bool) {
	l.server.update(func() {
		if _, open := l.server.links[l]; open {
			l.server.links[l] = idling
		}
	})
}

// session is one client's exchange. The IMAP server itself holds back every command until the client has signed in.
type session struct {
	*imapmemserver.UserSession
	link    *link
	options Options
}

func (s *Server) newSession(conn *imapserver.Conn) (imapserver.Session, *imapserver.GreetingData, error) {
	under := conn.NetConn()
	if secured, ok := under.(*tls.Conn); ok {
		under = secured.NetConn()
	}
	return &session{imapmemserver.NewUserSession(s.user), under.(*link), s.options}, nil, nil
}

func (s *session) Login(username, password string) error {
	if password == "" || username != s.options.Username || password != s.options.Password {
		return imapserver.ErrAuthFailed
	}
	return nil
}

func (*session) AuthenticateMechanisms() []string { return []string{"XOAUTH2"} }

func (s *session) Authenticate(mechanism string) (sasl.Server, error) {
	if mechanism != "XOAUTH2" {
		return nil, imapserver.ErrAuthFailed
	}
	return &fakesmtp.XOAuth2{
		Username: s.options.Username, Token: s.options.Token, Accept: func() {}, Refusal: imapserver.ErrAuthFailed,
	}, nil
}

func (s *session) Select(name string, options *imap.SelectOptions) (*imap.SelectData, error) {
	data, err := s.UserSession.Select(name, options)
	if err == nil {
		s.link.saw.Store(int64(data.NumMessages))
	}
	return data, err
}

// Idle also announces mail that came just before it began, as real servers do and the in-memory one does not.
func (s *session) Idle(w *imapserver.UpdateWriter, stop <-chan struct{}) error {
	s.link.setIdling(true)
	defer s.link.setIdling(false)
	for {
		changed := s.link.server.nextChange()
		if err := s.Poll(w, true); err != nil {
			return err
		}
		select {
		case <-changed:
		case <-stop:
			return nil
		}
	}
}
