//go:build unix

package command

import (
	"os"
	"os/exec"
	"syscall"
)

func foundFamily(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

func killFamily(p *os.Process) error { return syscall.Kill(-p.Pid, syscall.SIGKILL) }

func endStragglers(p *os.Process) { _ = killFamily(p) }
