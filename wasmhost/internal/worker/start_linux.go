package worker

import (
	"os/exec"
	"runtime"
	"sync"
	"syscall"
)

// executable stays this very program, even if its file is replaced meanwhile.
func executable() (string, error) { return "/proc/self/exe", nil }

// The death signal follows the thread that forked, not the process, so one
// thread that never ends starts every worker.
var starter = sync.OnceValue(func() chan<- func() {
	jobs := make(chan func())
	go func() {
		runtime.LockOSThread()
		for job := range jobs {
			job()
		}
	}()
	return jobs
})

func start(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	started := make(chan error)
	starter() <- func() { started <- cmd.Start() }
	return <-started
}

// watchParent has nothing to do: the kernel kills an orphan.
func watchParent() {}
