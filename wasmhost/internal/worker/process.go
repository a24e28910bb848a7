package worker

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
)

// A Process is the parent's end of one worker. It serves one caller at a time.
type Process struct {
	cmd    *exec.Cmd
	in     *bufio.Writer
	out    *bufio.Reader
	limit  int
	crash  bytes.Buffer // This is the worker's own standard error, which no guest can write to.
	loaded map[string]bool

	greeted bool
	dead    bool
	stop    func()
}

// Start runs this program again, as a worker.
func Start(config Config) (*Process, error) {
	self, err := executable()
	if err != nil {
		return nil, err
	}
	settings, _ := json.Marshal(config) // It holds only numbers and text.
	p := &Process{limit: max(config.Output, 1<<20), loaded: map[string]bool{}}
	p.cmd = &exec.Cmd{Path: self, Args: []string{"sluice-wasm-worker"}, Stderr: &p.crash}
	// Two threads, so that one can watch the parent while a guest spins on the other.
	p.cmd.Env = []string{configVariable + "=" + string(settings), "GOMAXPROCS=2", "SYSTEMROOT=" + os.Getenv("SYSTEMROOT")}
	stdin, err := p.cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := p.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p.in, p.out = bufio.NewWriterSize(stdin, 64<<10), bufio.NewReaderSize(stdout, 64<<10)
	if err := start(p.cmd); err != nil {
		return nil, fmt.Errorf("cannot start a worker process: %w", err)
	}
	p.stop = sync.OnceFunc(func() {
		_ = p.cmd.Process.Kill()
		_ = p.cmd.Wait()
	})
	return p, nil
}

// Stop kills the worker and waits for it.
func (p *Process) Stop() {
	p.dead = true
	p.stop()
}

// Dead reports whether the worker has ended, so that it must be replaced.
func (p *Process) Dead() bool { return p.dead }

// A Guest is a command, or a script with its interpreter.
type Guest struct {
	// Digest names Wasm. An interpreter must not have the digest of any command.
	Digest string
	Wasm   []byte
	// Script is nil for a command.
	Script *Script
}

// Load compiles a guest's module, unless the worker has it.
func (p *Process) Load(ctx context.Context, g Guest) error {
	if p.loaded[g.Digest] {
		return nil
	}
	kind := byte(loadFrame)
	if g.Script != nil {
		kind = interpreterFrame
	}
	_, err := p.exchange(ctx, kind, g.Digest, nil, io.Discard)
	if errors.Is(err, errUncached) {
		_, err = p.exchange(ctx, kind, g.Digest, g.Wasm, io.Discard)
	}
	p.loaded[g.Digest] = err == nil
	return err
}

// Call runs a guest that has been loaded, and returns its standard output. The guest has seen no earlier request.
func (p *Process) Call(ctx context.Context, g Guest, request []byte, stderr io.Writer) ([]byte, error) {
	if g.Script == nil {
		return p.exchange(ctx, callFrame, g.Digest, request, stderr)
	}
	reply, err := p.exchange(ctx, callFrame, g.Script.digest, request, stderr)
	if !errors.Is(err, errUncached) {
		return reply, err
	}
	if _, err := p.exchange(ctx, scriptFrame, g.Script.digest, g.Script.encode(g.Digest), stderr); err != nil {
		return nil, err
	}
	return p.exchange(ctx, callFrame, g.Script.digest, request, stderr)
}

// exchange kills the worker when ctx ends, and then returns the context's cause.
func (p *Process) exchange(ctx context.Context, kind byte, digest string, payload []byte, stderr io.Writer) ([]byte, error) {
	disarm := context.AfterFunc(ctx, p.stop)
	kind, answer, err := p.roundTrip(kind, digest, payload, stderr)
	if !disarm() {
		p.Stop()
		return nil, context.Cause(ctx)
	}
	if err != nil {
		p.Stop()
		cause, _, _ := strings.Cut(strings.TrimSpace(p.crash.String()), "\n")
		return nil, fmt.Errorf("the worker process died (%v) %.1000s", p.cmd.ProcessState, cause)
	}
	switch kind {
	case uncachedFrame:
		return nil, errUncached
	case errorFrame:
		return nil, errors.New(string(answer))
	}
	return answer, nil
}

func (p *Process) roundTrip(kind byte, digest string, payload []byte, stderr io.Writer) (byte, []byte, error) {
	if err := writeFrame(p.in, kind, []byte(digest), payload); err != nil {
		return 0, nil, err
	}
	for !p.greeted {
		line, err := p.out.ReadString('\n')
		if err != nil {
			return 0, nil, err
		}
		p.greeted = strings.HasSuffix(line, greeting)
	}
	for {
		kind, answer, err := readFrame(p.out, p.limit)
		if err != nil || kind != stderrFrame {
			return kind, answer, err
		}
		_, _ = stderr.Write(answer)
	}
}
