package pgtest

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"net"
	"net/url"
	"sync/atomic"
	"time"
)

// Proxy stands on loopback between chief and a PostgreSQL server. It makes the server distant, and counts what is sent to it.
type Proxy struct {
	// URL is the database's address by way of the proxy. TLS is off, since the proxy reads along.
	URL string
	// Statements counts all that were sent, BEGIN and COMMIT among them, and RoundTrips the waits for an answer.
	Statements, RoundTrips atomic.Int64

	listener net.Listener
	server   string
	delay    time.Duration
}

// NewProxy starts a proxy that adds a delay to each round trip.
func NewProxy(database string, delay time.Duration) (*Proxy, error) {
	address, err := url.Parse(database)
	if err != nil {
		return nil, err
	}
	p := &Proxy{server: net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), "5432")), delay: delay}
	if p.listener, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
		return nil, err
	}
	query := address.Query()
	query.Set("sslmode", "disable")
	address.Host, address.RawQuery = p.listener.Addr().String(), query.Encode()
	p.URL = address.String()
	go func() {
		for client, err := p.listener.Accept(); err == nil; client, err = p.listener.Accept() {
			go p.serve(client)
		}
	}()
	return p, nil
}

// Close takes no more connections. Those that are open last until either side ends them.
func (p *Proxy) Close() { _ = p.listener.Close() }

func (p *Proxy) serve(client net.Conn) {
	defer client.Close() //nolint:errcheck // Nobody is left to tell.
	server, err := net.Dial("tcp", p.server)
	if err != nil {
		return
	}
	go func() {
		p.count(bufio.NewReader(io.TeeReader(client, server)))
		_ = server.Close()
	}()
	p.relayLate(client, server)
}

// relayLate delays each piece from its own arrival, so that a long answer is late only once.
func (p *Proxy) relayLate(to io.Writer, from io.Reader) {
	type piece struct {
		data []byte
		due  time.Time
	}
	pieces := make(chan piece, 1024)
	go func() {
		defer close(pieces)
		buffer := make([]byte, 32<<10)
		for n, err := from.Read(buffer); err == nil; n, err = from.Read(buffer) {
			pieces <- piece{bytes.Clone(buffer[:n]), time.Now().Add(p.delay)}
		}
	}()
	for next := range pieces {
		time.Sleep(time.Until(next.due))
		_, _ = to.Write(next.data) // If the client has gone, serve's reader finds out.
	}
}

// count reads a client's messages to their end. Each has a kind, except the first, and then its length.
func (p *Proxy) count(messages *bufio.Reader) {
	const simpleQuery, execute, sync = 'Q', 'E', 'S'
	var err error
	for kind := byte(0); err == nil; kind, err = messages.ReadByte() {
		var length int32
		if binary.Read(messages, binary.BigEndian, &length) != nil {
			return
		}
		size := int(length) - 4
		if kind == simpleQuery || kind == execute {
			p.Statements.Add(1)
		}
		if kind == simpleQuery || kind == sync {
			p.RoundTrips.Add(1)
		}
		if _, err := messages.Discard(size); err != nil {
			return
		}
	}
}
