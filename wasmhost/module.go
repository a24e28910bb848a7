package wasmhost

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sluice.example/sluice/wasmhost/internal/worker"
)

// ABI is the version of the guest interface that this host speaks.
const ABI = 1

// A Module is a guest that has described itself.
type Module struct {
	Description
	// Digest is the SHA-256 of the module, in hexadecimal.
	Digest string `json:"sha256"`
	Size   int    `json:"size"`

	host  *Host
	guest worker.Guest
	// source is empty unless the module is a script.
	source string
}

// A Description is a guest's answer to the describe request.
type Description struct {
	ABI     int    `json:"abi"`
	Name    string `json:"name"`
	Version string `json:"version"`
	// License is an SPDX expression such as MIT, or empty.
	License  string  `json:"license,omitempty"`
	Checkers []Entry `json:"checkers"`
	Tools    []Entry `json:"tools"`
}

// An Entry describes one checker or tool.
type Entry struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Params is a JSON Schema for the arguments; absent means anything.
	Params json.RawMessage `json:"params,omitempty"`
	// Facts names the facts to send beside the path; nil means all.
	Facts []string `json:"facts"`
}

// Load asks a module to describe itself, within timeout if that is not zero.
// A module that the cache knows is not run, nor compiled, until it is called.
func (h *Host) Load(ctx context.Context, wasm []byte, timeout time.Duration) (*Module, error) {
	if len(wasm) == 0 {
		return nil, errors.New("the file is empty, and not a WebAssembly module")
	}
	m := h.newModule(wasm)
	if err := m.loadDescription(ctx, "module", m.Digest, timeout); err != nil {
		return nil, err
	}
	return m, nil
}

func (h *Host) newModule(wasm []byte) *Module {
	sum := worker.Digest(wasm)
	return &Module{Digest: sum, Size: len(wasm), host: h, guest: worker.Guest{Digest: sum, Wasm: wasm}}
}

// loadDescription takes the description from the cache under a key, or else asks the guest.
// A cached description starts with its own digest, so that one which is damaged or half written is passed over.
func (m *Module) loadDescription(ctx context.Context, kind, key string, timeout time.Duration) error {
	if limit := m.host.limits.ModuleSize; m.Size > limit {
		return fmt.Errorf("the %s is %s, past the size limit of %s", kind, worker.Size(m.Size), worker.Size(limit))
	}
	file := m.host.cachePath(filepath.Join("described", key))
	cached, _ := os.ReadFile(file)
	if sum, reply, _ := bytes.Cut(cached, []byte("\n")); string(sum) == worker.Digest(reply) && m.describe(reply) == nil {
		return nil
	}
	return m.exchange(ctx, m.guest, map[string]any{"abi": ABI, "op": "describe"}, timeout, func(reply []byte) error {
		err := m.describe(reply)
		if err == nil && file != "" && os.MkdirAll(filepath.Dir(file), 0o700) == nil {
			_ = os.WriteFile(file, append([]byte(worker.Digest(reply)+"\n"), reply...), 0o600)
		}
		return err
	})
}

func (m *Module) describe(reply []byte) error {
	m.Description = Description{Checkers: []Entry{}, Tools: []Entry{}}
	if err := decode(reply, &m.Description); err != nil {
		return err
	}
	if m.ABI != ABI {
		return fmt.Errorf("the guest speaks ABI version %d, and this host speaks %d", m.ABI, ABI)
	}
	for _, entry := range slices.Concat(m.Checkers, m.Tools) {
		if entry.Name == "" {
			return errors.New("the guest describes a checker or tool without a name")
		}
		if _, err := entry.schema(); err != nil {
			return fmt.Errorf("the guest's schema for %s is not valid: %w", entry.Name, err)
		}
	}
	return nil
}

// Call sends a request as it is and returns the guest's output, for trying a guest by hand.
func (m *Module) Call(ctx context.Context, request []byte, timeout time.Duration) ([]byte, error) {
	return m.host.call(ctx, m.guest, request, timeout, io.Discard)
}

// exchange sends a request and hands its reply to accept. Any error ends with the last of the guest's standard error.
func (m *Module) exchange(ctx context.Context, guest worker.Guest, request any, timeout time.Duration, accept func([]byte) error) error {
	data, err := encode(request)
	if err != nil {
		return err
	}
	var stderr bytes.Buffer // The limit on output bounds it.
	reply, err := m.host.call(ctx, guest, data, timeout, &stderr)
	if m.host.Log != nil && stderr.Len() > 0 {
		m.host.Log(m.Name, stderr.String())
	}
	if err == nil {
		err = accept(reply)
	}
	if text := abridge(stderr.String()); err != nil && text != "" {
		return fmt.Errorf("%w; its standard error ends:\n%s", err, text)
	}
	return err
}

// abridge keeps the first line and the last bytes of a long log, since a panic's message comes first and any other last.
func abridge(log string) string {
	const head, tail = 256, 1024
	if len(log) > head+tail {
		first, _, _ := strings.Cut(log[:head], "\n")
		log = first + "\n…" + log[len(log)-tail:]
	}
	return strings.ToValidUTF8(strings.TrimSpace(log), "")
}

func encode(request any) ([]byte, error) {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(request); err != nil {
		return nil, fmt.Errorf("cannot send the request: %w", err)
	}
	return data.Bytes(), nil
}

// decode reads any reply, and makes an error of {"error":"why"}.
func decode(reply []byte, into any) error {
	if len(bytes.TrimSpace(reply)) == 0 {
		return errors.New("the guest gave no reply")
	}
	var envelope struct {
		ABI   *int `json:"abi"`
		Error any  `json:"error"`
	}
	err := json.Unmarshal(reply, &envelope)
	switch {
	case err != nil:
	case envelope.Error != nil && envelope.Error != "":
		return fmt.Errorf("the guest reports an error: %.2000s", fmt.Sprint(envelope.Error))
	case envelope.ABI != nil && *envelope.ABI != ABI:
		return fmt.Errorf("the guest speaks ABI version %d, and this host speaks %d", *envelope.ABI, ABI)
	default:
		err = json.Unmarshal(reply, into)
	}
	if err != nil {
		return fmt.Errorf("the guest's reply is not the JSON that the ABI asks for (%w): %.80q", err, reply)
	}
	return nil
}
