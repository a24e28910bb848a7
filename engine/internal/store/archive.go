package store

import (
	"archive/tar"
	"bytes"
	"cmp"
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
	index, _ := json.Marshal(lock.file()) // It holds only text and a number.
	members := map[string][]byte{indexName: index}
	for name, pin := range lock {
		data, err := s.Read(pin)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", Describe(name), err)
		}
		members[memberName(name, pin)] = data
	}
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	archive := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		// A tar.Writer keeps its first error for Close.
		_ = archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(members[name])), Mode: 0o644})
		_, _ = archive.Write(members[name])
	}
	err := errors.Join(archive.Close(), zipped.Close())
	return out.Bytes(), err
}

// Unarchive puts an archive's modules in the cache, and returns its index. No
// name in the archive becomes a path: each module is kept under its own digest.
func (s Store) Unarchive(r io.Reader) (Lock, error) {
	archive, lock, err := openArchive(r)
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
		data, err := s.readAll(archive, header.Size)
		if err != nil && !errors.Is(err, ErrTooLarge) {
			return nil, errDamaged
		}
		if err := cmp.Or(err, pin.verify("the archive's copy of "+pin.Source, data)); err != nil {
			return nil, err
		} else if err := s.Put(data); err != nil {
			return nil, err
		}
	}
}

// IsArchive reports whether some data is an archive that [Store.Archive] wrote.
func IsArchive(data []byte) bool {
	_, _, err := openArchive(bytes.NewReader(data))
	return err == nil
}

var (
	errNoArchive = errors.New("it is not an archive that `sluice mod save` wrote")
	errDamaged   = errors.New("the archive is cut short or damaged; copy it again")
)

// openArchive returns the members that follow an archive's index, and the index.
func openArchive(r io.Reader) (*tar.Reader, Lock, error) {
	unzipped, err := gzip.NewReader(r)
	if err != nil {
		return nil, nil, errNoArchive
	}
	archive := tar.NewReader(unzipped)
	if header, err := archive.Next(); err != nil || header.Name != indexName || header.Size > largestIndex {
		return nil, nil, errNoArchive
	}
	var index lockFile
	if err := json.NewDecoder(archive).Decode(&index); index.Version > latestVersion {
		return nil, nil, fmt.Errorf("the archive has format version %d, and this program reads %d; upgrade Sluice", index.Version, latestVersion)
	} else if err != nil || index.Version < 1 {
		return nil, nil, errDamaged
	}
	return archive, index.lock(), nil
}
