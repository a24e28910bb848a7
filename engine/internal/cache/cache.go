// Package cache keeps values between runs, in a folder that is the user's own. Any of its files may be deleted or damaged,
// and their values are then not there. It reports no error, since all that it holds can be worked out again.
package cache

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vmihailenco/msgpack/v5"
)

const (
	// Keys are spread over several files, so that a small check reads and writes little.
	shards = 16
	// A shard past largestShard keeps only the keys that were last used. Past largest, the files that were written longest ago go.
	largestShard = 8 << 20
	largest      = 256 << 20
)

// A Cache is one owner's values. It is safe for concurrent use.
type Cache struct {
	dir, owner, version string
	shards              [shards]shard
}

type shard struct {
	sync.Mutex
	// values is nil until the file has been read.
	values  map[string][]byte
	used    map[string]bool
	changed bool
}

// Open returns the values that an owner has kept in a folder under a version. Both must be fit for a file's name. It reads nothing yet.
func Open(dir, owner, version string) *Cache { return &Cache{dir: dir, owner: owner, version: version} }

func (c *Cache) file(n int) string {
	return filepath.Join(c.dir, fmt.Sprintf("%s-%s-%x", c.owner, c.version, n))
}

// lock returns the shard of a key, which is about to be used.
func (c *Cache) lock(key string) *shard {
	n := int(crc32.ChecksumIEEE([]byte(key)) % shards)
	s := &c.shards[n]
	s.Lock()
	if s.values == nil {
		data, _ := os.ReadFile(c.file(n))
		end := max(len(data)-crc32.Size, 0)
		if !bytes.Equal(data[end:], checksum(data[:end])) || msgpack.Unmarshal(data[:end], &s.values) != nil || s.values == nil {
			s.values = map[string][]byte{}
		}
		s.used = map[string]bool{}
	}
	s.used[key] = true
	return s
}

func checksum(data []byte) []byte {
	return binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(data))
}

// Get returns the value of a key, or nil.
func (c *Cache) Get(key string) []byte {
	s := c.lock(key)
	defer s.Unlock()
	return s.values[key]
}

// Put sets the value of a key, which is on disk only after [Cache.Save].
func (c *Cache) Put(key string, value []byte) {
	s := c.lock(key)
	defer s.Unlock()
	s.values[key], s.changed = value, true
}

// Save writes what has changed, and removes the owner's other versions. Nothing else may use the cache meanwhile.
func (c *Cache) Save() {
	var writers sync.WaitGroup
	changed := false
	for n := range c.shards {
		if s := &c.shards[n]; s.changed && (changed || os.MkdirAll(c.dir, 0o700) == nil) {
			changed, s.changed = true, false
			writers.Go(func() { s.write(c.file(n)) })
		}
	}
	if writers.Wait(); changed {
		c.trim()
	}
}

// write replaces a file whole, so that another process sees the old one or the new.
func (s *shard) write(name string) {
	data, _ := msgpack.Marshal(s.values) // It holds only bytes.
	if len(data) > largestShard {
		maps.DeleteFunc(s.values, func(key string, _ []byte) bool { return !s.used[key] })
		data, _ = msgpack.Marshal(s.values)
	}
	file, err := os.CreateTemp(filepath.Dir(name), filepath.Base(name)+".*")
	if err != nil {
		return
	}
	_, err = file.Write(append(data, checksum(data)...))
	if cmp.Or(err, file.Close()) != nil || os.Rename(file.Name(), name) != nil {
		_ = os.Remove(file.Name())
	}
}

func (c *Cache) trim() {
	entries, _ := os.ReadDir(c.dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	const mostFiles, longest = 100 * shards, 30 * 24 * time.Hour
	var total int64
	for i, file := range files {
		version, isOwn := strings.CutPrefix(file.Name(), c.owner+"-")
		isOutdated := isOwn && !strings.HasPrefix(version, c.version+"-")
		if isOutdated || total+file.Size() > largest || i >= mostFiles || time.Since(file.ModTime()) > longest {
			_ = os.Remove(filepath.Join(c.dir, file.Name()))
		} else {
			total += file.Size()
		}
	}
}
