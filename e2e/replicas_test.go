//go:build unix

package e2e

import (
	"io"
	"net"
	"net/url"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"chief/e2e/fakeslack"
)

// newCluster returns two replicas, of which the first is running.
func newCluster(t *testing.T) (first, second *host) {
	t.Helper()
	first = newHost(t)
	if first.env["CHIEF_DATABASE_URL"] == "" {
		t.Skip("CHIEF_TEST_POSTGRES is not set")
	}
	first.start()
	return first, first.replica()
}

func (h *host) signal(s syscall.Signal) { h.must(h.process.Process.Signal(s)) }

func TestAnotherReplicaTakesOverAKilledOnesRun(t *testing.T) {
	first, second := newCluster(t)
	reached, _ := first.hold(1, func(request) reply { return call("create_document", `{"title": "Doc", "markdown": "Text."}`) })
	first.write(ana, "", "", "write")
	first.waitFor(reached)
	second.start()
	first.script(say("Lost."), say("Finished."))
	first.kill()
	killed := time.Now()
	first.posted("Finished.")
	t.Logf("answered %.1f s after the kill", time.Since(killed).Seconds())
	first.drain()
	has(t, uploaded(first.exactly(2, first.slack.Posts()), ".md"), "Text.")
}

func TestStopReachesARunOnAnotherReplica(t *testing.T) {
	first, second := newCluster(t)
	reached, _ := first.hold(0, func(request) reply { return say("Never.") })
	first.write(ana, "", "", "go")
	first.waitFor(reached)
	first.slack.Silence() // Only a replica that connects from now on hears anything.
	second.start()
	first.write(ana, "", "", "stop")
	first.posted("Stopped.")
}

func TestAReplicaThatWakesUpLeavesNothingDoubled(t *testing.T) {
	first, second := newCluster(t)
	// One run is frozen while the model thinks, and another's post is on its way to Slack.
	reached, release := first.hold(0, func(r request) reply {
		if r.Step() == 0 {
			return call("todo", `{"action": "add", "text": "milk"}`)
		}
		return say("Added.")
	})
	first.write(ana, "", "", "add milk")
	first.waitFor(reached)
	posting, arrive := make(chan struct{}), make(chan struct{})
	var once sync.Once
	first.slack.Intercept(func(c fakeslack.Call) *fakeslack.Fault {
		if late := false; c.Method == "chat.postMessage" {
			if once.Do(func() { late = true }); late {
				close(posting)
				<-arrive
			}
		}
		return nil
	})
	first.write(ben, "", "", "!todo eggs")
	first.waitFor(posting)
	first.signal(syscall.SIGSTOP)
	release()

	second.start()
	first.drain()
	close(arrive)
	first.await("the late post", func() bool { return len(first.with("eggs")) == 2 })
	first.signal(syscall.SIGCONT)
	first.await("its removal", func() bool { return len(first.with("eggs")) == 1 })
	first.terminate()
	first.drain()
	first.exactly(2, first.slack.Posts())
	equal(t, "todos", first.counter()("count(*) FROM todos"), 2)
}

// wire stands between chief and its database, and can be cut.
type wire struct {
	mu    sync.Mutex
	cut   bool
	conns []net.Conn
}

func newWire(t *testing.T, address string) (*wire, string) {
	w := &wire{}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	database, _ := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close(); w.set(true) })
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			w.connect(near, database.Host)
		}
	}()
	return w, strings.Replace(address, database.Host, listener.Addr().String(), 1)
}

func (w *wire) connect(near net.Conn, server string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.cut {
		_ = near.Close()
		return
	}
	far, err := net.Dial("tcp", server)
	if err != nil {
		_ = near.Close()
		return
	}
	w.conns = append(w.conns, near, far)
	pass := func(to, from net.Conn) { _, _ = io.Copy(to, from); _ = to.Close() }
	go pass(near, far)
	go pass(far, near)
}

func (w *wire) set(cut bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, conn := range w.conns {
		_ = conn.Close()
	}
	w.cut, w.conns = cut, nil
}

func TestAfterTheDatabaseWasAwayChiefCarriesOn(t *testing.T) {
	h := newHost(t)
	if h.env["CHIEF_DATABASE_URL"] == "" {
		t.Skip("CHIEF_TEST_POSTGRES is not set")
	}
	link, address := newWire(t, h.env["CHIEF_DATABASE_URL"])
	h.own = settings{"CHIEF_DATABASE_URL": address}
	h.start()
	reached, release := h.hold(0, func(r request) reply { return say("Answer to " + r.Prompt() + ".") })
	h.write(ana, "", "", "before")
	h.waitFor(reached)

	link.set(true)
	release()
	during := h.write(ben, "", "", "during")
	h.slack.Command(ana.ID, general.ID, "todo lost")
	h.posted("I could not store that")
	link.set(false)
	h.slack.Redeliver(during) // As Slack does with what was not acknowledged.
	h.posted("Answer to before.")
	h.posted("Answer to during.")
	h.drain()
	h.exactly(2, h.with("Answer to"))
	equal(t, "todos", h.counter()("count(*) FROM todos"), 0)
}
