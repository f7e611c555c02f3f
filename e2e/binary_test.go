package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"chief/e2e/fakesmtp"
	"chief/tools/table"
)

var buildDir string

func TestMain(m *testing.M) {
	table.ServeIfChild()
	var err error
	if buildDir, err = os.MkdirTemp("", "chief-e2e"); err != nil {
		panic(err)
	}
	status := m.Run()
	_ = os.RemoveAll(buildDir)
	os.Exit(status)
}

var buildChief = sync.OnceValues(func() (string, error) {
	path := filepath.Join(buildDir, "chief")
	if output, err := exec.Command("go", "build", "-o", path, "chief").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return path, nil
})

// host runs the built binary as a process of its own, in real time.
type host struct {
	*services
	dir     string
	process *exec.Cmd
}

func newHost(t *testing.T) *host {
	t.Helper()
	t.Parallel()
	h := &host{services: newServices(t, time.Now, fakesmtp.Options{TLS: "none"}), dir: t.TempDir()}
	t.Cleanup(h.kill)
	return h
}

func (h *host) chief(args ...string) *exec.Cmd {
	h.t.Helper()
	path, err := buildChief()
	h.must(err)
	cmd := exec.Command(path, args...)
	cmd.Dir, cmd.Env = h.dir, []string{"HOME=" + h.dir}
	for name, value := range h.env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

// output runs a command to its end, and returns all that it printed and its exit status.
func (h *host) output(args ...string) (string, int) {
	h.t.Helper()
	cmd := h.chief(args...)
	output, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		h.must(err)
	}
	return string(output), cmd.ProcessState.ExitCode()
}

func (h *host) spawn() {
	h.t.Helper()
	h.process = h.chief()
	h.process.Stderr = h.log
	h.must(h.process.Start())
}

func (h *host) start() {
	h.t.Helper()
	_, before := h.slack.Connections()
	h.spawn()
	h.await("the socket", func() bool { _, total := h.slack.Connections(); return total > before })
}

// kill is kill -9.
func (h *host) kill() {
	if h.process != nil {
		_ = h.process.Process.Kill()
		_ = h.process.Wait()
		h.process = nil
	}
}

// terminate asks chief to stop, and expects it to do so cleanly.
func (h *host) terminate() {
	h.t.Helper()
	h.must(h.process.Process.Signal(syscall.SIGTERM))
	h.must(h.process.Wait())
	h.process = nil
}

// with returns the posts that hold a text.
func (s *services) with(text string) []post {
	return slices.DeleteFunc(s.slack.Posts(), func(p post) bool { return !strings.Contains(p.Text, text) })
}

// posted waits for a finished post that holds a text.
func (s *services) posted(text string) post {
	s.t.Helper()
	s.await(text, func() bool { found := s.with(text); return len(found) > 0 && !found[0].Streaming })
	return s.with(text)[0]
}
