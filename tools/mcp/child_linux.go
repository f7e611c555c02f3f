package mcp

import (
	"os"
	"os/exec"
	"syscall"
)

// isolate gives the child a process group of its own, and has it killed if chief is.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// killGroup ends whatever the child has started, as launchers such as npx do.
func killGroup(child *os.Process) {
	_ = syscall.Kill(-child.Pid, syscall.SIGKILL) // Fails if nothing is left.
}
