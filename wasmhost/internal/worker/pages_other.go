//go:build !linux

package worker

import "slices"

// pages hold a memory's bytes, and the image of them that it goes back to.
type pages struct{ buffer, image []byte }

// reserve makes the buffer at least so long, and reports whether it could.
func (p *pages) reserve(size, _ int) bool {
	p.buffer = append(p.buffer, make([]byte, max(size-len(p.buffer), 0))...)
	return true
}

// keep makes the first bytes the image.
func (p *pages) keep(size int) { p.image = slices.Clone(p.buffer[:size]) }

// revert copies the image back, and zeroes the bytes after it up to a size.
func (p *pages) revert(size int) { clear(p.buffer[copy(p.buffer, p.image):size]) }

func (p *pages) release() { *p = pages{} }
