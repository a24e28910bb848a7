package worker

import (
	"encoding/binary"
	"math"
)

// These constants belong to WebAssembly's binary format.
const (
	wasmHeader = "\x00asm\x01\x00\x00\x00"

	customSection    = 0
	importSection    = 2
	tableSection     = 4
	globalSection    = 6
	exportSection    = 7
	startSection     = 8
	codeSection      = 10
	dataSection      = 11
	dataCountSection = 12

	functionKind = 0
	globalKind   = 3

	opI32Const = 0x41
	opEnd      = 0x0b
)

// A section is one part of a module.
type section struct {
	id   byte
	body []byte
}

// sectionsOf returns the sections after a module's header, less the custom ones.
func sectionsOf(wasm []byte) (sections []section, err error) {
	for r := (&reader{data: wasm[len(wasmHeader):]}); len(r.data) > 0; {
		s := section{r.byte(), r.sized()}
		if r.failed {
			return nil, errMalformed
		} else if s.id != customSection {
			sections = append(sections, s)
		}
	}
	return sections, nil
}

func assemble(sections []section) []byte {
	out := []byte(wasmHeader)
	for _, s := range sections {
		out = appendSized(append(out, s.id), s.body)
	}
	return out
}

func appendSized[T string | []byte](out []byte, data T) []byte {
	return append(binary.AppendUvarint(out, uint64(len(data))), data...)
}

// appendSigned writes a number that is not negative as signed LEB128.
func appendSigned(out []byte, n int) []byte {
	for ; n >= 0x40; n >>= 7 {
		out = append(out, byte(n&0x7f)|0x80)
	}
	return append(out, byte(n))
}

// A reader of the binary format returns zeros once it has failed.
type reader struct {
	data   []byte
	failed bool
}

func (r *reader) bytes(n int) []byte {
	r.failed = r.failed || n > len(r.data)
	if r.failed {
		return nil
	}
	taken := r.data[:n]
	r.data = r.data[n:]
	return taken
}

func (r *reader) byte() byte {
	if b := r.bytes(1); b != nil {
		return b[0]
	}
	return 0
}

func (r *reader) uint() int {
	value, size := binary.Uvarint(r.data)
	r.failed = r.failed || size <= 0 || size > 5 || value > math.MaxUint32
	if r.failed {
		return 0
	}
	r.data = r.data[size:]
	return int(value)
}

// int reads signed LEB128, and returns -1 for any negative number.
func (r *reader) int() int {
	before := r.data
	value := r.uint()
	if r.failed || before[len(before)-len(r.data)-1]&0x40 != 0 || value > math.MaxInt32 {
		return -1
	}
	return value
}

func (r *reader) sized() []byte { return r.bytes(r.uint()) }

// skipNumbers passes over so many numbers in LEB128, of any sign and size.
func (r *reader) skipNumbers(count int) {
	for count > 0 && !r.failed {
		if r.byte() < 0x80 {
			count--
		}
	}
}
