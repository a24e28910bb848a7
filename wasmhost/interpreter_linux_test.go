package wasmhost

import (
	"os"
	"os/exec"
	"testing"

	"golang.org/x/sys/unix"
)

// This guest's _start does nothing, where the cached shell's traps.
const emptyGuest = "\x00asm\x01\x00\x00\x00\x01\x04\x01\x60\x00\x00\x03\x02\x01\x00\x07\x0a\x01\x06_start\x00\x00\x0a\x04\x01\x02\x00\x0b"

func TestTheInterpreterDoesNotRunTheCachedShell(t *testing.T) {
	const variable = "SLUICE_TEST_WARM_CACHE"
	cache := os.Getenv(variable)
	isChild := cache != ""
	if !isChild {
		cache = t.TempDir()
	} else if unix.Prctl(unix.PR_SET_MDWE, unix.PR_MDWE_REFUSE_EXEC_GAIN, 0, 0, 0) != nil {
		t.Skip("this kernel cannot deny executable memory")
	}
	host := New(Options{CacheDir: cache})
	defer host.Close()
	_, err := host.Load(t.Context(), []byte(emptyGuest), 0)
	if err == nil || err.Error() != "the guest gave no reply" || Compiles() == isChild {
		t.Fatalf("got %v, with Compiles() %t", err, Compiles())
	}
	if !isChild {
		child := exec.Command(os.Args[0], "-test.run", t.Name())
		child.Env = append(os.Environ(), variable+"="+cache)
		if out, err := child.CombinedOutput(); err != nil {
			t.Errorf("%s", out)
		}
	}
}
