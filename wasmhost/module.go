package wasmhost

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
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
	// source is a script's.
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
	// Facts are those to send beside the path; nil means all.
	Facts []string `json:"facts"`
}

// Load asks a module to describe itself, within timeout if that is not zero.
// A module that the cache knows is not run, nor compiled, until it is called.
func (h *Host) Load(ctx context.Context, wasm []byte, timeout time.Duration) (*Module, error) {
	if len(wasm) > h.limits.ModuleSize {
		return nil, fmt.Errorf("the module is %s, past the size limit of %s", worker.Size(len(wasm)), worker.Size(h.limits.ModuleSize))
	}
	if len(wasm) == 0 {
		return nil, errors.New("the file is empty, and not a WebAssembly module")
	}
	m := h.newModule(wasm)
	if err := m.introduce(ctx, m.Digest, timeout); err != nil {
		return nil, err
	}
	return m, nil
}

func (h *Host) newModule(wasm []byte) *Module {
	sum := digest(wasm)
	return &Module{Digest: sum, Size: len(wasm), host: h, guest: worker.Guest{Digest: sum, Wasm: wasm}}
}

// introduce takes the description from the cache under a key, or else asks the guest.
func (m *Module) introduce(ctx context.Context, key string, timeout time.Duration) error {
	cached := m.host.cachePath(filepath.Join("described", key))
	if reply, ok := readChecked(cached); ok && m.describe(reply) == nil {
		return nil
	}
	return m.exchange(ctx, m.guest, map[string]any{"abi": ABI, "op": "describe"}, timeout, func(reply []byte) error {
		err := m.describe(reply)
		if err == nil {
			writeChecked(cached, reply)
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
	for _, entry := range append(m.Checkers[:len(m.Checkers):len(m.Checkers)], m.Tools...) {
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
	reply, stderr, err := m.host.call(ctx, m.Name, m.guest, request, timeout)
	return reply, withStderr(err, stderr)
}

// exchange sends a request and hands its reply to accept. Any error ends in the guest's last words.
func (m *Module) exchange(ctx context.Context, guest worker.Guest, request any, timeout time.Duration, accept func([]byte) error) error {
	data, err := encode(request)
	if err != nil {
		return err
	}
	reply, stderr, err := m.host.call(ctx, m.Name, guest, data, timeout)
	if err == nil {
		err = accept(reply)
	}
	return withStderr(err, stderr)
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

func withStderr(err error, stderr string) error {
	if err == nil || stderr == "" {
		return err
	}
	return fmt.Errorf("%w; its standard error ends:\n%s", err, stderr)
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

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// A cached description starts with its own digest, so a damaged or half-written one is passed over.

func readChecked(path string) ([]byte, bool) {
	data, err := os.ReadFile(path)
	sum, content, _ := bytes.Cut(data, []byte("\n"))
	return content, err == nil && string(sum) == digest(content)
}

func writeChecked(path string, content []byte) {
	if path != "" && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		_ = os.WriteFile(path, append([]byte(digest(content)+"\n"), content...), 0o600)
	}
}
