package main

import "math/bits"

// places maps hashes to places in a stream, which are above zero. In WebAssembly, Go's own map takes several times as long.
type places struct {
	entries []place
	shift   int
}

type place struct {
	hash uint64
	at   int
}

// newPlaces has room for so many hashes.
func newPlaces(most int) places {
	size := bits.Len(uint(most + most/4 + 1))
	return places{make([]place, 1<<size), 64 - size}
}

// slot returns where the place of a hash is kept. It holds zero if the hash is new, and the caller must then set it.
func (p places) slot(hash uint64) *int {
	i := int(mix(hash) >> p.shift)
	for p.entries[i].at != 0 && p.entries[i].hash != hash {
		i = (i + 1) & (len(p.entries) - 1)
	}
	p.entries[i].hash = hash
	return &p.entries[i].at
}
