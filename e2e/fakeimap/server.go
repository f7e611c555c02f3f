// Package fakeimap is go-imap's in-memory server on loopback, with one mailbox that a test fills and disturbs.
package fakeimap

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"net"
	"sync"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapserver"
	"github.com/emersion/go-imap/v2/imapserver/imapmemserver"

	"chief/e2e/fakesmtp"
)

const inbox = "INBOX"

// Options say what the server demands of a client.
type Options struct {
	Username string
	Password string // empty to refuse every password
	Token    string // the access token for XOAUTH2; empty to refuse every token
	TLS      string // "starttls", "tls", or "none", which is the default
}

// Server is a running fake. Its methods are safe for concurrent use.
type Server struct {
	Host string
	Port int

	options Options
	roots   *x509.CertPool
	user    *imapmemserver.User
	tcp     net.Listener
	stopped chan struct{}

	mu      sync.Mutex
	mails   []stored
	latest  time.Time // when the last delivered mail arrived
	links   map[*link]bool
	down    bool
	changed chan struct{} // closed and replaced at each change
}

type stored struct {
	raw     []byte
	arrived time.Time
}

// New starts a server on a free port. Like httptest, it panics if it cannot.
func New(options Options) *Server {
	tcp, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	check(err)
	s := &Server{
		Host:    "127.0.0.1",
		Port:    tcp.Addr().(*net.TCPAddr).Port,
		options: options,
		roots:   x509.NewCertPool(),
		user:    imapmemserver.NewUser(options.Username, options.Password),
		tcp:     tcp,
		stopped: make(chan struct{}),
		links:   map[*link]bool{},
		changed: make(chan struct{}),
	}
	check(s.user.Create(inbox, nil))
	cert := fakesmtp.SelfSigned()
	s.roots.AddCert(cert.Leaf)
	tlsConfig := &tls.Config{Certificates: []tls.Certificate{cert}}

	settings := &imapserver.Options{NewSession: s.newSession, Logger: log.New(io.Discard, "", 0)}
	var l net.Listener = listener{tcp, s}
	switch options.TLS {
	case "starttls":
		settings.TLSConfig = tlsConfig
	case "tls":
		l = tls.NewListener(l, tlsConfig)
	case "none", "":
		settings.InsecureAuth = true
	default:
		panic(fmt.Sprintf("fakeimap: unknown TLS mode %q", options.TLS))
	}
	go func() {
		defer close(s.stopped)
		_ = imapserver.New(settings).Serve(l)
	}()
	return s
}

// Roots holds the server's certificate, which is valid for 127.0.0.1 and localhost.
func (s *Server) Roots() *x509.CertPool { return s.roots }

// Close stops listening and hangs up on every client.
func (s *Server) Close() {
	_ = s.tcp.Close()
	<-s.stopped
	s.update(s.hangUp)
}

// Deliver puts a mail in the mailbox. IMAP dates mail in whole seconds, so each arrives at least a second after the
// one before, and a quick test's mail is as distinct in time as real mail.
func (s *Server) Deliver(raw []byte) {
	s.update(func() {
		if s.latest = s.latest.Add(time.Second); s.latest.Before(time.Now()) {
			s.latest = time.Now().Truncate(time.Second)
		}
		s.store(stored{raw, s.latest})
	})
}

// Restore puts in a mail that arrived at another time, as moving it from another folder does.
func (s *Server) Restore(raw []byte, arrived time.Time) {
	s.update(func() { s.store(stored{raw, arrived}) })
}

// Renumber rebuilds the mailbox with the same mail under a new UIDVALIDITY, and hangs up on every client.
func (s *Server) Renumber() {
	s.update(func() {
		s.hangUp()
		check(s.user.Delete(inbox))
		check(s.user.Create(inbox, nil))
		mails := s.mails
		s.mails = nil
		for _, m := range mails {
			s.store(m)
		}
	})
}

// Silence makes every open connection lose what is sent on it, without closing it. New connections work.
func (s *Server) Silence() {
	s.update(func() {
		for l := range s.links {
			l.silent.Store(true)
		}
	})
}

// SetDown starts or ends an outage, during which the server hangs up on everyone. Mail still arrives.
func (s *Server) SetDown(down bool) {
	s.update(func() {
		if s.down = down; down {
			s.hangUp()
		}
	})
}

// Idling counts the clients that would hear of a new mail at once.
func (s *Server) Idling() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	n := 0
	for l, idling := range s.links {
		if idling && !l.silent.Load() {
			n++
		}
	}
	return n
}

// CaughtUp reports whether a client has looked at the mailbox as it is now, and gone back to waiting.
func (s *Server) CaughtUp() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for l, idling := range s.links {
		if idling && l.saw.Load() == int64(len(s.mails)) {
			return true
		}
	}
	return false
}

// Unseen counts the mails that nobody has marked as read.
func (s *Server) Unseen() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	status, err := s.user.Status(inbox, &imap.StatusOptions{NumUnseen: true})
	check(err)
	return int(*status.NumUnseen)
}

// Wait returns once cond holds or ctx ends. It asks cond again whenever the mailbox changes, a client starts or stops
// idling, or a connection opens or closes. cond may call the server's methods.
func (s *Server) Wait(ctx context.Context, cond func() bool) error {
	for {
		changed := s.nextChange()
		if cond() {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return fmt.Errorf("fakeimap: still waiting, with %d clients idling: %w", s.Idling(), ctx.Err())
		}
	}
}

// store and hangUp run inside update.
func (s *Server) store(m stored) {
	_, err := s.user.Append(inbox, bytes.NewReader(m.raw), &imap.AppendOptions{Time: m.arrived})
	check(err)
	s.mails = append(s.mails, m)
}

func (s *Server) hangUp() {
	for l := range s.links {
		_ = l.Conn.Close()
	}
	clear(s.links)
}

func (s *Server) nextChange() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.changed
}

func (s *Server) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	close(s.changed)
	s.changed = make(chan struct{})
}

func check(err error) {
	if err != nil {
		panic("fakeimap: " + err.Error())
	}
}
