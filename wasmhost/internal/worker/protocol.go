// Package worker runs guests in a child process that can be killed. wazero's own timeout slows a guest severalfold,
// and cannot stop one that recurses without a loop, which then freezes the host at the next garbage collection.
package worker

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
)

// Config is what a worker is started with. Sizes are in bytes.
type Config struct {
	Memory, Output, TableEntries int
	// CacheDir holds compiled code; if it is empty, nothing is kept.
	CacheDir string
}

const (
	// configVariable holds a Config as JSON, and makes the process a worker.
	configVariable = "SLUICE_WASM_WORKER"
	// greeting starts the worker's output, after whatever another package's init has printed.
	greeting = "sluice worker 2\n"

	digestLength = 64
)

// Parent and worker exchange frames: a kind, a length and a payload.
const (
	loadFrame        = 'L' // It has a digest, and the module unless that is to come from the cache.
	interpreterFrame = 'I' // It is like loadFrame, for the interpreter of scripts.
	scriptFrame      = 'J' // It has a script's digest, and then what [Script.encode] returns.
	callFrame        = 'C' // It has the digest of a module or a script, and a request.
	replyFrame       = 'R' // It has the guest's output.
	errorFrame       = 'E' // It says why there is no output.
	uncachedFrame    = 'U' // It is empty, and asks for the bytes of a module or a script.
	stderrFrame      = 'S' // It is sent as it is written, so that it survives a kill.
)

func writeFrame(w *bufio.Writer, kind byte, parts ...[]byte) error {
	length := 0
	for _, part := range parts {
		length += len(part)
	}
	// A bufio.Writer keeps its first error for Flush.
	_, _ = w.Write(binary.BigEndian.AppendUint32([]byte{kind}, uint32(length)))
	for _, part := range parts {
		_, _ = w.Write(part)
	}
	return w.Flush()
}

func readFrame(r io.Reader, limit int) (kind byte, payload []byte, err error) {
	var header [5]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return 0, nil, err
	}
	length := int(binary.BigEndian.Uint32(header[1:]))
	if length > limit {
		return 0, nil, fmt.Errorf("a frame of %d bytes is past the limit", length)
	}
	payload = make([]byte, length)
	_, err = io.ReadFull(r, payload)
	return header[0], payload, err
}

// Digest returns the SHA-256 of some bytes, in hexadecimal. The sandbox does not link package rules, which has the same.
func Digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// Size writes a number of bytes for a message.
func Size(bytes int) string {
	switch {
	case bytes >= 1<<20 && bytes%(1<<20) == 0:
		return fmt.Sprintf("%d MiB", bytes>>20)
	case bytes >= 1<<20:
		return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
	case bytes >= 1<<10 && bytes%(1<<10) == 0:
		return fmt.Sprintf("%d KiB", bytes>>10)
	}
	return fmt.Sprintf("%d bytes", bytes)
}
