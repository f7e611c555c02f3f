// Package fakesmtp is a strict SMTP server on loopback that keeps what it receives and fails on request.
package fakesmtp

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"net"
	"slices"
	"strings"
	"sync"

	"github.com/emersion/go-smtp"
)

// MaxBytes is the size of the largest mail that the server takes.
const MaxBytes = 10 << 20

// Options say what the server demands of a client.
type Options struct {
	TLS                string // "starttls", "tls", or "none", which is the default
	Username, Password string // with a username, mail needs a login
	Token              string // with a token, the only login is XOAUTH2
	NamesOnly          bool   // a client must greet with a full name, and may not give its address instead
}

// Fault is one way for an exchange to fail.
type Fault int

// The faults.
const (
	BusyGreeting    Fault = iota + 1 // 421 in place of the greeting
	DeferData                        // 451 to the content, which is not kept
	DropBeforeDot                    // hang up at the command after the first RCPT
	DropAfterAccept                  // keep the mail, then hang up without the 250
	DropAtQuit                       // keep the mail and say so, then hang up at the next command
)

// Server is a running fake. Its methods are safe for concurrent use.
type Server struct {
	Host string
	Port int

	options Options
	roots   *x509.CertPool
	smtp    *smtp.Server
	stopped chan struct{}

	mu       sync.Mutex
	mails    []Mail
	refused  map[string]int
	faults   []Fault
	onAccept func(Mail)
	open     int
	changed  chan struct{} // closed and replaced at each change
}

// New starts a server on a free port. Like httptest, it panics if it cannot.
func New(options Options) *Server {
	tcp := must(net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}))
	s := &Server{
		Host:    "127.0.0.1",
		Port:    tcp.Addr().(*net.TCPAddr).Port,
		options: options,
		roots:   x509.NewCertPool(),
		stopped: make(chan struct{}),
		refused: map[string]int{},
		changed: make(chan struct{}),
	}
	cert := SelfSigned()
	s.roots.AddCert(cert.Leaf)
	tlsConfig := &tls.Config{Certificates: []tls.Certificate{cert}}

	s.smtp = smtp.NewServer(smtp.BackendFunc(s.newSession))
	s.smtp.Domain = "mail.example.com"
	s.smtp.MaxLineLength = 1000
	s.smtp.MaxMessageBytes = MaxBytes
	s.smtp.MaxRecipients = 100
	s.smtp.ErrorLog = log.New(io.Discard, "", 0)

	l := listener{Listener: tcp, server: s}
	switch options.TLS {
	case "starttls":
		s.smtp.TLSConfig = tlsConfig
	case "tls":
		l.implicitTLS = tlsConfig
	case "none", "":
		s.smtp.AllowInsecureAuth = true
	default:
		panic(fmt.Sprintf("fakesmtp: unknown TLS mode %q", options.TLS))
	}
	accepting := make(chan struct{})
	l.accepting = sync.OnceFunc(func() { close(accepting) })
	go func() {
		defer close(s.stopped)
		_ = s.smtp.Serve(l)
	}()
	<-accepting // go-smtp closes only a listener that it already serves.
	return s
}

// Roots holds the server's certificate, which is valid for 127.0.0.1 and localhost.
func (s *Server) Roots() *x509.CertPool { return s.roots }

// Close stops listening and hangs up on every client.
func (s *Server) Close() {
	_ = s.smtp.Close()
	<-s.stopped
}

// Mails returns the accepted mails, oldest first.
func (s *Server) Mails() []Mail {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.mails)
}

// Connections counts the connections that are open.
func (s *Server) Connections() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.open
}

// Wait returns once cond holds or ctx ends. It asks cond again whenever a mail arrives, a fault strikes, or a
// connection opens or closes. cond may call the server's methods.
func (s *Server) Wait(ctx context.Context, cond func() bool) error {
	for {
		s.mu.Lock()
		changed := s.changed
		s.mu.Unlock()
		if cond() {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return fmt.Errorf("fakesmtp: still waiting after %d mails: %w", len(s.Mails()), ctx.Err())
		}
	}
}

// Refuse answers every RCPT for address with code. Code 0 accepts the address again.
func (s *Server) Refuse(address string, code int) {
	s.update(func() { s.refused[strings.ToLower(address)] = code })
}

// FailNext queues a fault. Faults strike in order, once each, when an exchange reaches their point.
func (s *Server) FailNext(fault Fault) {
	s.update(func() { s.faults = append(s.faults, fault) })
}

// OnAccept has f called with each mail after it is stored and before the client is told. f may block; nil removes it.
func (s *Server) OnAccept(f func(Mail)) {
	s.update(func() { s.onAccept = f })
}

// strikes reports whether fault is next in the queue, and if so uses it up.
func (s *Server) strikes(fault Fault) (struck bool) {
	s.update(func() {
		if struck = len(s.faults) > 0 && s.faults[0] == fault; struck {
			s.faults = s.faults[1:]
		}
	})
	return struck
}

func (s *Server) refusal(address string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.refused[strings.ToLower(address)]
}

func (s *Server) accept(m Mail) {
	var onAccept func(Mail)
	s.update(func() { s.mails, onAccept = append(s.mails, m), s.onAccept })
	if onAccept != nil {
		onAccept(m)
	}
}

func (s *Server) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	close(s.changed)
	s.changed = make(chan struct{})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic("fakesmtp: " + err.Error())
	}
	return value
}
