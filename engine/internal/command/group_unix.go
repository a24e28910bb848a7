//go:build unix

package command

import (
	"os"
	"os/exec"
	"syscall"
)

// setProcessGroup makes cmd start in a new process group, so that a timeout can kill its children too.
func setProcessGroup(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

func killGroup(p *os.Process) error { return syscall.Kill(-p.Pid, syscall.SIGKILL) }

// endStragglers kills the children that a process has left running.
func endStragglers(p *os.Process) { _ = killGroup(p) }
