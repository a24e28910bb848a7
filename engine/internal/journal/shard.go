package journal

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"path"
	"strconv"
	"strings"

	"sluice.example/sluice/engine/internal/workspace"
)

const shardsDir = workspace.StateDir + "/shards"

// A Shard is one of Count shares of every batch's items, numbered from 1. The zero value is all of them.
type Shard struct {
	Number int `json:"number"`
	Count  int `json:"count"`
}

// ParseShard reads K/N.
func ParseShard(text string) (s Shard, err error) {
	number, count, _ := strings.Cut(text, "/")
	s.Number, _ = strconv.Atoi(strings.TrimSpace(number))
	s.Count, _ = strconv.Atoi(strings.TrimSpace(count))
	if s.Number < 1 || s.Number > s.Count {
		return Shard{}, fmt.Errorf("--shard %s: write K/N with K from 1 to N, as in --shard 1/4", text)
	}
	return s, nil
}

// Has reports whether an item belongs to the shard. That depends on the item alone, so every machine agrees, and a new item moves no other.
func (s Shard) Has(item string) bool {
	sum := sha256.Sum256([]byte(item))
	return s.Count == 0 || binary.BigEndian.Uint64(sum[:])%uint64(s.Count) == uint64(s.Number-1)
}

// Dir returns the folder of the shard's journal and lock.
func (s Shard) Dir() string {
	if s.Count == 0 {
		return workspace.StateDir
	}
	return path.Join(shardsDir, fmt.Sprint(s.Number, "-of-", s.Count))
}
