//go:build !linux

package mcp

import (
	"os"
	"os/exec"
)

// Elsewhere, a server learns of chief's death only from the end of its input.

func isolate(*exec.Cmd) {}

func killGroup(*os.Process) {}
