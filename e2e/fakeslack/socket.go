package fakeslack

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gorilla/websocket"
)

const maxSockets = 10

// The hub is the state of Socket Mode.
type hub struct {
	tickets   map[string]bool
	sockets   []*socket
	total     int
	pingEvery time.Duration
	closed    bool
	// inTurn keeps the socket that sent last from sending next, if there are others.
	inTurn bool
	last   *socket

	queue   []*envelope
	pending map[*envelope]bool   // queued or sent
	sent    map[string]*envelope // by envelope id
	lost    int
}

func newHub() hub {
	return hub{
		tickets: map[string]bool{}, pending: map[*envelope]bool{}, sent: map[string]*envelope{},
		pingEvery: 2 * time.Second,
	}
}

func (h *hub) wake() {
	for _, c := range h.sockets {
		select {
		case c.wake <- struct{}{}:
		default:
		}
	}
}

type socket struct {
	conn   *websocket.Conn
	wake   chan struct{}
	leave  chan string // the reason for a disconnect frame
	done   chan struct{}
	pings  *time.Ticker
	silent bool
}

// PingEvery sets the real time between pings, which starts at two seconds.
func (s *Server) PingEvery(d time.Duration) {
	s.mu.Lock()
	defer s.commit()
	s.hub.pingEvery = d
	for _, c := range s.hub.sockets {
		if !c.silent {
			c.pings.Reset(d)
		}
	}
}

// SpreadEvents has the sockets take events in turn. Otherwise the quickest may take a whole burst.
func (s *Server) SpreadEvents() {
	s.mu.Lock()
	defer s.commit()
	s.hub.inTurn = true
}

// Silence leaves the current sockets open but sends nothing more on them. Events wait for a new one.
func (s *Server) Silence() {
	s.mu.Lock()
	defer s.commit()
	for _, c := range s.hub.sockets {
		c.mute()
		s.reclaim(c)
	}
}

// Disconnect asks the current sockets to leave, and closes those that have not after ten seconds. With an empty
// reason it cuts them at once, without a word.
func (s *Server) Disconnect(reason string) {
	s.mu.Lock()
	defer s.commit()
	for _, c := range slices.Clone(s.hub.sockets) {
		if reason == "" {
			s.drop(c)
		} else {
			c.dismiss(reason)
		}
	}
}

// Connections counts the sockets that are open, and all that have been.
func (s *Server) Connections() (open, total int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.hub.sockets), s.hub.total
}

func (c *socket) mute() {
	c.silent = true
	c.pings.Stop()
}

func (c *socket) dismiss(reason string) {
	c.mute()
	select {
	case c.leave <- reason:
	default:
	}
}

func (s *Server) openSocket(Call) (answer, error) {
	ticket := s.newID("ticket")
	s.hub.tickets[ticket] = true
	return answer{URL: "ws" + strings.TrimPrefix(s.web.URL, "http") + "/link/?ticket=" + ticket + "&app_id=" + appID}, nil
}

func (s *Server) redeem(ticket string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer delete(s.hub.tickets, ticket)
	return s.hub.tickets[ticket]
}

// Clients name Slack as their origin.
var upgrader = websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	if !s.redeem(r.URL.Query().Get("ticket")) {
		http.Error(w, "the ticket is unknown or used", http.StatusUnauthorized)
		return
	}
	conn, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return // Upgrade has answered
	}
	c, open := s.admit(conn)
	go s.write(c, open)
	for {
		_, frame, err := conn.ReadMessage()
		if err != nil {
			break
		}
		s.acknowledge(frame)
	}
	s.mu.Lock()
	defer s.commit()
	s.drop(c)
}

func (s *Server) admit(conn *websocket.Conn) (c *socket, open int) {
	s.mu.Lock()
	defer s.commit()
	c = &socket{
		conn: conn, wake: make(chan struct{}, 1), leave: make(chan string, 1), done: make(chan struct{}),
		pings: time.NewTicker(s.hub.pingEvery),
	}
	s.hub.sockets = append(s.hub.sockets, c)
	s.hub.total++
	if s.hub.closed {
		s.drop(c)
	} else if len(s.hub.sockets) > maxSockets {
		c.dismiss("too_many_websockets")
	}
	return c, len(s.hub.sockets)
}

func (s *Server) drop(c *socket) {
	i := slices.Index(s.hub.sockets, c)
	if i < 0 {
		return
	}
	s.hub.sockets = slices.Delete(s.hub.sockets, i, i+1)
	c.mute()
	close(c.done)
	_ = c.conn.Close() // the client may have closed it first
	s.reclaim(c)
	if len(s.hub.sockets) == 0 { // What waits was meant for this socket, which may have been dead for a while.
		for _, e := range s.hub.queue {
			e.missFirst()
		}
	}
}

// write is a socket's only writer. It leaves a broken connection for the reader to notice and drop.
func (s *Server) write(c *socket, open int) {
	const hello = `{"type":"hello","num_connections":%d,"connection_info":{"app_id":%q},` +
		`"debug_info":{"host":"fake","build_number":1,"approximate_connection_time":3600}}`
	const goodbye = `{"type":"disconnect","reason":%q,"debug_info":{"host":"fake"}}`

	err := c.conn.WriteMessage(websocket.TextMessage, fmt.Appendf(nil, hello, open, appID))
	for err == nil {
		ready := c.wake
		if frame := s.nextFrame(c); frame != nil {
			err = c.conn.WriteMessage(websocket.TextMessage, frame)
			ready = always
		}
		select {
		case <-ready:
		case <-c.pings.C:
			err = c.conn.WriteMessage(websocket.PingMessage, []byte("ping"))
		case reason := <-c.leave:
			err = c.conn.WriteMessage(websocket.TextMessage, fmt.Appendf(nil, goodbye, reason))
			_ = c.conn.NetConn().SetReadDeadline(time.Now().Add(10 * time.Second)) // fails only once closed
		case <-c.done:
			return
		}
	}
}

// always is a channel that never blocks.
var always = func() chan struct{} {
	c := make(chan struct{})
	close(c)
	return c
}()
