// Package store turns a reference to a module or a pack into verified bytes. It fetches
// from files, https and OCI registries, keeps what it fetched by digest, and
// reads and writes the lock file that pins it.
package store

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"sluice.example/sluice/engine/internal/workspace"
	"sluice.example/sluice/rules"
)

// A Store is a user's cache of modules.
type Store struct {
	// Dir is the cache. If it is empty, only files can be read.
	Dir string
	// Base is the folder from which a file's path starts.
	Base string
	// MaxSize is the size in bytes of the largest module that is read.
	MaxSize int
	// Complete, if it is not nil, adds its files to a pack that was read from a full path or from a web server.
	// For a web server, download fetches a file by its path from the pack.
	Complete func(source string, data []byte, download func(path string) ([]byte, error)) ([]byte, error)
}

// A Pin says which bytes a source must have.
type Pin struct {
	Source string `toml:"source" json:"source"`
	// SHA256 is in hexadecimal.
	SHA256 string `toml:"sha256" json:"sha256"`
	// Name, Version and License are what the bytes say of themselves. Only a pack's pin has Name.
	Name    string `toml:"name,omitempty" json:"name,omitempty"`
	Version string `toml:"version,omitempty" json:"version,omitempty"`
	License string `toml:"license,omitempty" json:"license,omitempty"`
	// Key is an SSH public key that must have made Signature, which is in base64. A pin may have a signature and no key.
	// The signature is checked on each load, since a check only in `mod add` would miss a digest that was edited in the lock file.
	Key       string `toml:"key,omitempty" json:"key,omitempty"`
	Signature string `toml:"signature,omitempty" json:"signature,omitempty"`
}

// ErrAbsent means that a module has yet to be fetched.
var ErrAbsent = errors.New("it is not on this machine")

// A MismatchError refuses bytes that are not the pinned ones.
type MismatchError struct{ Where, Want, Got string }

func (e *MismatchError) Error() string {
	return fmt.Sprintf("%s has sha256 %s, but the pin is %s", e.Where, e.Got, e.Want)
}

// IsModule reports whether some bytes are WebAssembly, and not a pack.
func IsModule(data []byte) bool { return bytes.HasPrefix(data, []byte("\x00asm")) }

// IsRemote reports whether a source is fetched over the network.
func IsRemote(source string) bool { return strings.Contains(source, "://") }

func isDigest(text string) bool {
	return len(text) == 2*sha256.Size && strings.Trim(text, "0123456789abcdef") == ""
}

func (p Pin) verify(where string, wasm []byte) error {
	if got := rules.Digest(wasm); got != p.SHA256 {
		return &MismatchError{where, p.SHA256, got}
	}
	return p.VerifySignature(wasm)
}

// Fetch returns what a source holds now. It keeps nothing.
func (s Store) Fetch(ctx context.Context, source string) ([]byte, error) {
	return s.fetch(ctx, Pin{Source: source})
}

func (s Store) fetch(ctx context.Context, pin Pin) (data []byte, err error) {
	scheme, _, remote := strings.Cut(pin.Source, "://")
	switch scheme = strings.ToLower(scheme); {
	case !remote:
		pin.Source = s.path(pin.Source)
		data, err = s.readFile(pin.Source)
	case scheme == "oci":
		return retryBroken(func() ([]byte, error) { return s.pull(ctx, pin) })
	case scheme == "https", scheme == "http":
		data, err = s.download(ctx, pin.Source, "")
	default:
		err = fmt.Errorf("%s:// is no source of modules; use a file's path, https:// or oci://", scheme)
	}
	if err != nil || s.Complete == nil || IsModule(data) {
		return data, err
	}
	return s.Complete(pin.Source, data, func(path string) ([]byte, error) { return s.download(ctx, pin.Source, path) })
}

// Read returns a pinned module, and never uses the network. A file that is
// there must match its pin, whatever the cache holds.
func (s Store) Read(pin Pin) ([]byte, error) {
	if !IsRemote(pin.Source) {
		if wasm, err := s.readFile(s.path(pin.Source)); err == nil {
			return wasm, pin.verify(pin.Source, wasm)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	if s.Dir == "" || !isDigest(pin.SHA256) {
		return nil, ErrAbsent
	}
	wasm, err := s.readFile(s.entry(pin.SHA256))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrAbsent
	} else if err != nil {
		return nil, err
	}
	if err := (Pin{SHA256: pin.SHA256}).verify("the cached copy", wasm); err != nil {
		return nil, fmt.Errorf("%w whole: %s", ErrAbsent, err.Error())
	}
	return wasm, pin.VerifySignature(wasm)
}

// Sync fetches a pinned module, unless it is here already.
func (s Store) Sync(ctx context.Context, pin Pin) (fetched bool, err error) {
	if _, err := s.Read(pin); !errors.Is(err, ErrAbsent) {
		return false, err
	}
	wasm, err := s.fetch(ctx, pin)
	if err == nil {
		err = pin.verify(pin.Source, wasm)
	}
	if err == nil {
		err = s.Put(wasm)
	}
	return err == nil, err
}

// Put keeps a module under its own digest. The entry appears whole or not at all.
func (s Store) Put(wasm []byte) error {
	if s.Dir == "" {
		return errors.New("there is no cache folder; set XDG_CACHE_HOME")
	}
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return err
	}
	return WriteFile(s.entry(rules.Digest(wasm)), wasm)
}

// WriteFile is [workspace.Workspace.WriteFile] for a file anywhere. It writes through a symbolic link.
func WriteFile(name string, data []byte) error {
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() { // A rename would replace a device or a pipe.
		return fmt.Errorf("cannot write %s: it is not a regular file; choose another name", name)
	} else if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target
	}
	folder, err := workspace.Open(filepath.Dir(name))
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", name, errors.Unwrap(err))
	}
	defer folder.Close()
	return folder.WriteFile(filepath.Base(name), data)
}

func (s Store) entry(digest string) string { return filepath.Join(s.Dir, digest+".wasm") }

func (s Store) path(source string) string {
	source = filepath.FromSlash(source)
	if filepath.IsAbs(source) {
		return source
	}
	return filepath.Join(s.Base, source)
}

func (s Store) readFile(name string) ([]byte, error) {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", name, errors.Unwrap(err))
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a file; name a .wasm file", name)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return s.readAll(file, info.Size())
}

// ErrTooLarge refuses a module of more than the store's MaxSize.
var ErrTooLarge = errors.New("the module is past the size limit")

// readAll refuses by the stated size, if there is one, before it reads anything.
func (s Store) readAll(r io.Reader, size int64) (data []byte, err error) {
	if size <= int64(s.MaxSize) {
		data, err = io.ReadAll(io.LimitReader(r, int64(s.MaxSize)+1))
	}
	if max(size, int64(len(data))) > int64(s.MaxSize) {
		return nil, fmt.Errorf("%w of %d bytes; raise sandbox.module_size if you trust it", ErrTooLarge, s.MaxSize)
	}
	return data, err
}
