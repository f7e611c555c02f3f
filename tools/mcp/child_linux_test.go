package mcp

import (
	"bufio"
	"errors"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// watch returns a function that reports whether the process ends within some seconds.
func watch(t *testing.T, pid string) func() bool {
	t.Helper()
	number, _ := strconv.Atoi(strings.TrimSpace(pid))
	fd, err := unix.PidfdOpen(number, 0)
	if errors.Is(err, unix.ENOSYS) {
		t.Skip("this kernel cannot wait for another's child")
	} else if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Close(fd) })
	return func() bool {
		for {
			if n, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 10_000); err == nil {
				return n == 1
			}
		}
	}
}

func TestAStubbornChildDiesWithChief(t *testing.T) {
	t.Parallel()
	chief := exec.CommandContext(t.Context(), os.Args[0])
	chief.Env = []string{"ROLE=chief", "TMPDIR=" + t.TempDir(), "WIKI_TOKEN=" + token, "CONFIG=" + write(t, fileWith(stdioWiki(t, "stubborn")))}
	out, _ := chief.StdoutPipe()
	if err := chief.Start(); err != nil {
		t.Fatal(err)
	}
	pid, _ := bufio.NewReader(out).ReadString('\n')
	ended := watch(t, pid)
	_ = chief.Process.Kill()
	_ = chief.Wait()
	equal(t, "ended", ended(), true)
}

func TestClosingEndsWhatALauncherStarted(t *testing.T) {
	t.Parallel()
	servers := start(t, strings.Replace(strings.Replace(stdioWiki(t, "stubborn"),
		`"command":`, `"command": "sh", "args": ["-c", "\"$0\"; true",`, 1), `, "env"`, `], "env"`, 1))
	ended := watch(t, mustCall(t, servers, "pid", ""))
	servers.Close()
	equal(t, "ended", ended(), true)
}
