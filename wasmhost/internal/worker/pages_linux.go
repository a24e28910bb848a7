package worker

import (
	"encoding/binary"
	"os"
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// pages hold a memory's bytes, and the image of them that it goes back to. The system commits only those that are touched.
// Where it can, the buffer starts as a private mapping of the image, so that the kernel knows which pages have been written.
type pages struct {
	buffer, image []byte
	// entries is nil unless the image is mapped. It has room for what the kernel says of each page.
	entries []byte
}

const (
	readWrite = unix.PROT_READ | unix.PROT_WRITE
	entrySize = 8
)

// pageMap is nil where the kernel does not describe a process's pages.
var pageMap = sync.OnceValue(func() *os.File {
	file, _ := os.Open("/proc/self/pagemap")
	return file
})

// reserve makes the buffer at least so long, and reports whether it could.
func (p *pages) reserve(_, limit int) bool {
	if p.buffer == nil {
		p.buffer, _ = unix.Mmap(-1, 0, limit, readWrite, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
	}
	return p.buffer != nil
}

// keep makes the first bytes the image.
func (p *pages) keep(size int) {
	p.image = slices.Clone(p.buffer[:size])
	fd, err := unix.MemfdCreate("guest", unix.MFD_CLOEXEC)
	if err != nil {
		return
	}
	defer unix.Close(fd)
	if n, _ := unix.Write(fd, p.image); n == size && size > 0 {
		if _, err := unix.MmapPtr(fd, 0, unsafe.Pointer(&p.buffer[0]), uintptr(size), readWrite, unix.MAP_PRIVATE|unix.MAP_FIXED); err == nil {
			p.entries = make([]byte, entrySize*size/os.Getpagesize())
		}
	}
}

// revert copies the image back, and zeroes the bytes after it up to a size.
func (p *pages) revert(size int) {
	const worthKeeping = 4 << 20 // To clear a page is quicker than to be given a new one, but keeps it from the system.
	kept := min(size, len(p.image)+worthKeeping)
	if kept < size && unix.Madvise(p.buffer[kept:size], unix.MADV_DONTNEED) != nil {
		kept = size
	}
	clear(p.buffer[len(p.image):kept])

	pageSize := os.Getpagesize()
	first := int64(uintptr(unsafe.Pointer(unsafe.SliceData(p.buffer))) / uintptr(pageSize))
	if _, err := pageMap().ReadAt(p.entries, entrySize*first); err != nil || p.entries == nil {
		copy(p.buffer, p.image)
		return
	}
	const ofFile, swapped, present = 1 << 61, 1 << 62, 1 << 63
	for at := 0; at < len(p.image); at += pageSize {
		if entry := binary.NativeEndian.Uint64(p.entries[at/pageSize*entrySize:]); entry&swapped != 0 || entry&(present|ofFile) == present {
			copy(p.buffer[at:at+pageSize], p.image[at:])
		}
	}
}

func (p *pages) release() {
	if p.buffer != nil {
		_ = unix.Munmap(p.buffer)
	}
	*p = pages{}
}
