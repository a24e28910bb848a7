package store

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
)

// An archive is a gzipped tar of an index, and then each module as sha256/DIGEST.wasm and each pack as sha256/DIGEST.toml.
const (
	indexName    = "index.json"
	largestIndex = 1 << 20
)

func memberName(name string, pin Pin) string {
	if IsRemote(name) {
		return "sha256/" + pin.SHA256 + ".toml"
	}
	return "sha256/" + pin.SHA256 + ".wasm"
}

// Archive returns one archive of the locked modules, which must all be here.
func (s Store) Archive(lock Lock) ([]byte, error) {
	index, err := json.Marshal(lock.file())
	if err != nil {
		return nil, err
	}
	members := map[string][]byte{indexName: index}
	for name, pin := range lock {
		members[memberName(name, pin)], err = s.Read(pin)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", Describe(name), err)
		}
	}
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	archive := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		// A tar.Writer keeps its first error for Close.
		_ = archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(members[name])), Mode: 0o644})
		_, _ = archive.Write(members[name])
	}
	err = errors.Join(archive.Close(), zipped.Close())
	return out.Bytes(), err
}

// Unarchive puts an archive's modules in the cache, and returns its index. No
// name in the archive becomes a path: each module is kept under its own digest.
func (s Store) Unarchive(r io.Reader) (Lock, error) {
	unzipped, err := gzip.NewReader(r)
	if err != nil {
		return nil, errNoArchive
	}
	archive := tar.NewReader(unzipped)
	lock, err := readIndex(archive)
	if err != nil {
		return nil, err
	}
	awaited := map[string]Pin{}
	for name, pin := range lock {
		awaited[memberName(name, pin)] = pin
	}
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) && len(awaited) == 0 {
			return lock, nil
		} else if err != nil {
			return nil, errDamaged
		}
		pin, listed := awaited[header.Name]
		if !listed || header.Typeflag != tar.TypeReg {
			return nil, fmt.Errorf("the archive holds %.100q, which is not a module of its index; make it again with `sluice mod save`",
				header.Name)
		}
		delete(awaited, header.Name)
		wasm, err := s.readAll(archive, header.Size)
		if err != nil && !errors.Is(err, ErrTooLarge) {
			return nil, errDamaged
		}
		if err == nil {
			err = pin.verify("the archive's copy of "+pin.Source, wasm)
		}
		if err == nil {
			err = s.Put(wasm)
		}
		if err != nil {
			return nil, err
		}
	}
}

// IsArchive reports whether a reader has an archive that [Store.Archive] wrote.
func IsArchive(r io.Reader) bool {
	unzipped, err := gzip.NewReader(r)
	if err == nil {
		_, err = readIndex(tar.NewReader(unzipped))
	}
	return err == nil
}

var (
	errNoArchive = errors.New("it is not an archive that `sluice mod save` wrote")
	errDamaged   = errors.New("the archive is cut short or damaged; copy it again")
)

func readIndex(archive *tar.Reader) (Lock, error) {
	var index lockFile
	header, err := archive.Next()
	if err != nil || header.Name != indexName || header.Size > largestIndex {
		return nil, errNoArchive
	}
	if err := json.NewDecoder(archive).Decode(&index); index.Version > latestVersion {
		return nil, fmt.Errorf("the archive has format version %d, and this program reads %d; upgrade Sluice", index.Version, latestVersion)
	} else if err != nil || index.Version < 1 {
		return nil, errDamaged
	}
	return index.lock(), nil
}
