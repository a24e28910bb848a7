package store

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// LockName is the name of a project's lock file.
const LockName = "sluice.lock"

// A lock file or an archive has version 2 if it holds a pack or a key, which a program that reads only version 1 would pass over.
const latestVersion = 2

// A Lock pins modules by name, and packs by their address.
type Lock map[string]Pin

// A lockFile is a lock as it is stored, in a lock file or in an archive's index.
type lockFile struct {
	Version int  `toml:"version" json:"version"`
	Modules Lock `toml:"modules,omitempty" json:"modules"`
	Packs   Lock `toml:"packs,omitempty" json:"packs,omitempty"`
}

func (l Lock) file() lockFile {
	file := lockFile{1, Lock{}, Lock{}}
	for name, pin := range l {
		if IsRemote(name) {
			file.Packs[name] = pin
		} else {
			file.Modules[name] = pin
		}
		if IsRemote(name) || pin.Key != "" {
			file.Version = latestVersion
		}
	}
	return file
}

func (f lockFile) lock() Lock {
	lock := Lock{}
	maps.Copy(lock, f.Modules)
	maps.Copy(lock, f.Packs)
	return lock
}

// Names lists the entries, sorted.
func (l Lock) Names() []string { return slices.Sorted(maps.Keys(l)) }

// Describe names an entry of a lock for a message, as in "module house".
func Describe(name string) string {
	if IsRemote(name) {
		return "pack " + name
	}
	return "module " + name
}

// ParseLock reads the text of a lock file.
func ParseLock(text string) (Lock, error) {
	const hint = "restore it from version control, or remove it and run `sluice mod add`"
	var file lockFile
	_, err := toml.Decode(text, &file)
	syntax, malformed := errors.AsType[toml.ParseError](err)
	switch {
	case file.Version > latestVersion:
		return nil, fmt.Errorf("%s has format version %d, and this program reads %d; upgrade Sluice", LockName, file.Version, latestVersion)
	case malformed:
		return nil, fmt.Errorf("%s:%d: %s; %s", LockName, syntax.Position.Line, syntax.Message, hint)
	case err != nil:
		return nil, fmt.Errorf("%s: %w; %s", LockName, err, hint)
	case file.Version < 1:
		return nil, fmt.Errorf("%s:1: it has no version; %s", LockName, hint)
	}
	lock := file.lock()
	for name, pin := range lock {
		pin.SHA256 = strings.ToLower(pin.SHA256)
		if !isDigest(pin.SHA256) || pin.Source == "" {
			before, _, _ := strings.Cut(strings.ReplaceAll(text, `packs."`, "modules."), "modules."+name)
			return nil, fmt.Errorf("%s:%d: %s needs a source, and a sha256 of 64 hexadecimal digits; %s",
				LockName, strings.Count(before, "\n")+1, Describe(name), hint)
		}
		lock[name] = pin
	}
	return lock, nil
}

// Encode returns the text of a lock file.
func (l Lock) Encode() []byte {
	out := bytes.NewBufferString("# Written by `sluice mod add`. Commit it.\n")
	encoder := toml.NewEncoder(out)
	encoder.Indent = ""
	_ = encoder.Encode(l.file()) // It holds only text and a number.
	return out.Bytes()
}
