package worker

import (
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// A memory is one instance's linear memory. All of its buffer past its size is zero.
type memory struct {
	pages
	limit, size int
	// isShrinking makes the next request for more bytes give only the image's size.
	isShrinking bool
}

// Allocate implements [experimental.MemoryAllocator].
func (m *memory) Allocate(_, _ uint64) experimental.LinearMemory { return m }

// Reallocate implements [experimental.LinearMemory].
func (m *memory) Reallocate(size uint64) []byte {
	if m.isShrinking {
		size = uint64(len(m.image))
	}
	if size > uint64(m.limit) || !m.reserve(int(size), m.limit) {
		return nil
	}
	m.size = int(size)
	return m.buffer[:size:size]
}

// Free implements [experimental.LinearMemory]. The instance releases the pages itself, since wazero does not if it fails to start.
func (m *memory) Free() {}

// restore goes back to the bytes and the size that were saved, and reports whether it could.
func (m *memory) restore(linear api.Memory) bool {
	m.revert(m.size)
	if m.size > len(m.image) { // WebAssembly's memory cannot shrink, but wazero takes whatever slice its allocator returns.
		m.isShrinking = true
		linear.Grow(1)
		m.isShrinking = false
	}
	return m.size == len(m.image) && int(linear.Size()) == m.size
}
