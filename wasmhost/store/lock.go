package store

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/BurntSushi/toml"
)

// LockName is the name of a project's lock file.
const LockName = "sluice.lock"

const lockVersion = 1

// A Lock pins modules by name.
type Lock map[string]Pin

type lockFile struct {
	Version int  `toml:"version"`
	Modules Lock `toml:"modules"`
}

// ParseLock reads the text of a lock file.
func ParseLock(text string) (Lock, error) {
	const cure = "restore it from version control, or remove it and run `sluice mod add`"
	file := lockFile{Modules: Lock{}}
	_, err := toml.Decode(text, &file)
	syntax, malformed := errors.AsType[toml.ParseError](err)
	switch {
	case file.Version > lockVersion:
		return nil, fmt.Errorf("%s has format version %d, and this program reads %d; upgrade Sluice", LockName, file.Version, lockVersion)
	case malformed:
		return nil, fmt.Errorf("%s:%d: %s; %s", LockName, syntax.Position.Line, syntax.Message, cure)
	case err != nil:
		return nil, fmt.Errorf("%s: %w; %s", LockName, err, cure)
	case file.Version < 1:
		return nil, fmt.Errorf("%s:1: it has no version; %s", LockName, cure)
	}
	for name, pin := range file.Modules {
		written := pin.SHA256
		pin.SHA256 = strings.ToLower(written)
		if !isDigest(pin.SHA256) || pin.Source == "" {
			before, _, _ := strings.Cut(text, "modules."+name)
			return nil, fmt.Errorf("%s:%d: module %s needs a source, and a sha256 of 64 hexadecimal digits; %s", LockName, strings.Count(before, "\n")+1, name, cure)
		}
		file.Modules[name] = pin
	}
	return file.Modules, nil
}

// Encode returns the text of a lock file.
func (l Lock) Encode() ([]byte, error) {
	out := bytes.NewBufferString("# Written by `sluice mod add`. Commit it.\n")
	encoder := toml.NewEncoder(out)
	encoder.Indent = ""
	err := encoder.Encode(lockFile{lockVersion, l})
	return out.Bytes(), err
}
