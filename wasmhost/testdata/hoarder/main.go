// Command hoarder is a guest that tries every way to remember a call, and reports what it finds.
package main

import (
	"crypto/rand"
	"fmt"
	"hash/crc32"
	"os"
	"strings"
	"syscall"
	"time"
	"unsafe"

	"sluice.example/sluice/guests/sdk"
)

var (
	calls int
	hoard []string
)

func main() {
	fmt.Fprintln(os.Stderr, "starting")
	sdk.Main(sdk.Module{Name: "hoarder", Checkers: []sdk.Checker{{Name: "state", Facts: []string{"raw"}, Check: state}}})
}

func state(pass *sdk.Pass) ([]sdk.Finding, error) {
	calls++
	fresh := make([]byte, 2<<20) // The runtime takes new memory to be zero, and does not clear it.
	below := unsafe.Slice((*byte)(unsafe.Pointer(uintptr(4096))), uintptr(unsafe.Pointer(&fresh[0]))+uintptr(len(fresh))-4096)
	_, closed := syscall.Write(2, nil)
	message := fmt.Sprintf("calls=%d hoard=%d memory=%d:%x time=%d random=%s closed=%v",
		calls, len(hoard), len(below), crc32.ChecksumIEEE(below), time.Now().UnixNano(), rand.Text(), closed)
	raw := pass.Documents[0].Raw
	hoard = append(hoard, raw)
	switch strings.TrimSpace(raw) {
	case "grow":
		hoard = append(hoard, strings.Repeat("x", 3<<20))
	case "grow much":
		hoard = append(hoard, strings.Repeat("x", 30<<20))
	case "close":
		_ = syscall.Close(2)
	case "crash":
		panic("on purpose")
	}
	return []sdk.Finding{{Message: message}}, nil
}
