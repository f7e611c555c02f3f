package fakesmtp

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// listener reaches what go-smtp has no hook for: the greeting, and the socket under TLS.
type listener struct {
	net.Listener
	server      *Server
	implicitTLS *tls.Config
	accepting   func()
}

func (l listener) Accept() (net.Conn, error) {
	l.accepting()
	for {
		conn, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		l.server.update(func() { l.server.open++ })
		conn = &link{Conn: conn, closed: sync.OnceFunc(func() { l.server.update(func() { l.server.open-- }) })}
		if l.implicitTLS != nil {
			conn = tls.Server(conn, l.implicitTLS)
		}
		if !l.server.strikes(BusyGreeting) {
			return conn, nil
		}
		go func() {
			fmt.Fprint(conn, "421 4.3.2 Too busy, try again later\r\n")
			_ = conn.Close()
		}()
	}
}

// link is a socket that can be told to hang up when the client next speaks.
type link struct {
	net.Conn
	doomed atomic.Bool
	closed func()
}

func linkUnder(conn net.Conn) *link {
	if secured, ok := conn.(*tls.Conn); ok {
		conn = secured.NetConn()
	}
	return conn.(*link)
}

func (l *link) Read(p []byte) (int, error) {
	n, err := l.Conn.Read(p)
	if l.doomed.Load() {
		_ = l.Close()
		return 0, io.EOF
	}
	return n, err
}

func (l *link) Close() error {
	defer l.closed()
	return l.Conn.Close()
}

// SelfSigned returns a new certificate for 127.0.0.1 and localhost.
func SelfSigned() tls.Certificate {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{
		DNSNames:    []string{"localhost"},
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore:   time.Now().Add(-time.Hour),
		NotAfter:    time.Now().AddDate(1, 0, 0),
	}
	der := must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: must(x509.ParseCertificate(der))}
}
