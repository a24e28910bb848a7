//go:build !linux

package worker

import (
	"os"
	"os/exec"
	"time"
)

func executable() (string, error) { return os.Executable() }

func start(cmd *exec.Cmd) error { return cmd.Start() }

// watchParent ends a busy worker whose parent has died. An idle one ends when its input closes.
func watchParent() {
	parent := os.Getppid()
	go func() {
		// Windows can wait for any process; elsewhere this fails at once, and an orphan gets a new parent.
		if process, err := os.FindProcess(parent); err == nil {
			if _, err := process.Wait(); err == nil {
				os.Exit(1)
			}
		}
		for os.Getppid() == parent {
			time.Sleep(200 * time.Millisecond)
		}
		os.Exit(1)
	}()
}
