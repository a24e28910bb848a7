package wasmhost

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestAWorkerDiesWithItsParent(t *testing.T) {
	parent := exec.CommandContext(t.Context(), os.Args[0])
	parent.Env = append(os.Environ(), "SPIN=1")
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	// After the name come the state, the parent, and nine fields later the user time.
	status := func(file string) []string {
		data, _ := os.ReadFile(file)
		_, rest, _ := strings.Cut(string(data), ") ")
		return strings.Fields(rest)
	}
	await := func(what string, done func() bool) {
		for start := time.Now(); !done(); time.Sleep(10 * time.Millisecond) {
			if time.Since(start) > time.Minute {
				t.Fatal("the worker never " + what)
			}
		}
	}
	worker := ""
	await("spun", func() bool {
		for _, file := range must(filepath.Glob("/proc/[0-9]*/stat")) {
			if s := status(file); len(s) > 11 && s[1] == fmt.Sprint(parent.Process.Pid) && must(strconv.Atoi(s[11])) > 10 {
				worker = file
			}
		}
		return worker != ""
	})
	_ = parent.Process.Kill()
	_ = parent.Wait()
	await("died", func() bool { s := status(worker); return len(s) == 0 || s[0] == "Z" })
}
