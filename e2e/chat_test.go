package e2e

import (
	"bytes"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"chief/e2e/fakegemini"
)

// terminal runs the binary's commands on a world's data folder.
func (w *world) terminal() *host { return &host{services: w.services, dir: w.t.TempDir()} }

// chat runs chief chat with piped input, and returns its two outputs and its status.
func (h *host) chat(input string, args ...string) (stdout, stderr string, status int) {
	h.t.Helper()
	var out, errs bytes.Buffer
	cmd := h.chief(append([]string{"chat"}, args...)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &out, &errs
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		h.must(err)
	}
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

func TestChatAnswersOnceAndExitsWithAStatus(t *testing.T) {
	w := newWorld(t, withoutSlack)
	h := w.terminal()
	w.script(call("todo", `{"action": "add", "text": "milk"}`).WithText("One moment."), say("Added.\x1b[2J"))
	file := filepath.Join(h.dir, "a,b.txt")
	w.must(os.WriteFile(file, []byte("swordfish"), 0o600))
	out, errs, status := h.chat("from the pipe\n", "add", "milk", "-f", file)
	equal(t, "status", status, 0)
	has(t, out, "Added.", "Todo added: milk")
	lacks(t, out, "One moment.", "\x1b")
	has(t, errs, "Todos: add")
	has(t, string(w.lastRequest().Raw), `add milk\n\nfrom the pipe`, "swordfish")

	w.script(call("send_email", `{"to": ["x@elsewhere.example"], "subject": "Offer", "markdown": "Ten."}`))
	out, errs, _ = h.chat("mail it", "--continue")
	has(t, string(w.lastRequest().Raw), "from the pipe")
	has(t, out, "To: x@elsewhere.example", "Ten.")
	id := regexp.MustCompile(`--approve (\w+)`).FindStringSubmatch(errs)[1]
	_, _, status = h.chat("", "--approve", id, "but shorter")
	equal(t, "status", status, 2)
	w.mails(0)
	out, _, status = h.chat("", "--approve", id)
	equal(t, "status", status, 0)
	has(t, out, "Approved")
	w.settle()
	w.mails(1)

	w.script(fakegemini.Finish("SAFETY"))
	for input, want := range map[string]string{
		"hello": "could not finish", "!nonsense": "no command", "": "needs a text", "\xff": "UTF-8", strings.Repeat("a", 40_001): "at most 40,000",
	} {
		out, errs, status = h.chat(input)
		equal(t, "status", status, 1)
		has(t, out+errs, want)
	}
}

func TestAnInterruptStopsTheAnswer(t *testing.T) {
	w := newWorld(t, withoutSlack)
	w.hold(1, func(request) reply { return call("todo", `{"action": "list"}`) })
	var out bytes.Buffer
	cmd := w.terminal().chief("chat", "work")
	cmd.Stdout = &out
	progress, err := cmd.StderrPipe()
	w.must(err)
	w.must(cmd.Start())
	_, err = progress.Read(make([]byte, 1))
	w.must(err)
	w.must(cmd.Process.Signal(os.Interrupt))
	_ = cmd.Wait()
	equal(t, "status", cmd.ProcessState.ExitCode(), 1)
	has(t, out.String(), "Stopped.")
}

func TestTokenWorksWhetherOrNotChiefRunsAndChatSaysWhich(t *testing.T) {
	w := newIdleWorld(t, withoutSlack)
	h := w.terminal()
	first, _ := h.output("token")
	w.start()
	second, _ := h.output("token")
	link, _ := h.output("token", "--link")
	_, path := w.linkIn(link)
	w.signInAt(path).gets(http.StatusOK, "GET /tasks", "")

	local := filepath.Join(w.env["CHIEF_DATA_DIR"], "chief.json")
	leftBehind, err := os.ReadFile(local)
	w.must(err)
	w.stop()
	for range 2 { // After a clean stop, and after a kill.
		_, errs, status := h.chat("", "hello")
		equal(t, "status", status, 1)
		has(t, errs, "chief is not running")
		w.must(os.WriteFile(local, leftBehind, 0o644))
	}
	third, _ := h.output("token")
	w.start()
	for _, token := range []string{first, second, third} {
		has(t, w.stranger().sending("Authorization", "Bearer "+strings.TrimSpace(token)).gets(http.StatusOK, "GET /me", ""), `"id":"owner"`)
	}
	info, err := os.Stat(local)
	w.must(err)
	equal(t, "permissions", info.Mode().Perm(), 0o600)
}
