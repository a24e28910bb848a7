package worker

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

const (
	wasmHeader = "\x00asm\x01\x00\x00\x00"

	customSection    = 0
	tableSection     = 4
	codeSection      = 10
	dataSection      = 11
	dataCountSection = 12

	opI32Const = 0x41
	opEnd      = 0x0b

	largestMergedData = 64 << 20
)

var errMalformed = errors.New("the module is not valid WebAssembly; it may be cut short")

// prepare rewrites a module to bound its tables, which wazero's memory limit
// ignores, and to merge its data, which Go's linker splits into tens of
// thousands of segments that are each copied on every call.
func prepare(wasm []byte, tableEntries int) ([]byte, error) {
	rest, ok := bytes.CutPrefix(wasm, []byte(wasmHeader))
	if !ok {
		return nil, errors.New("the file is not a WebAssembly module of version 1 (components are not supported)")
	}
	out := append(make([]byte, 0, len(wasm)+len(wasm)/4), wasmHeader...)
	segmentsAreNamed := false
	for r := (&reader{data: rest}); len(r.data) > 0; {
		id := r.byte()
		body := r.bytes(r.uint())
		if r.failed {
			return nil, errMalformed
		}
		switch id {
		case customSection:
			continue
		case dataCountSection:
			segmentsAreNamed = true
		case dataSection:
			if !segmentsAreNamed {
				body = mergeData(body)
			}
		case tableSection:
			var err error
			body, err = clampTables(body, tableEntries)
			if err != nil {
				return nil, err
			}
		}
		out = append(binary.AppendUvarint(append(out, id), uint64(len(body))), body...)
	}
	return out, nil
}

// withoutBodies makes each function of a valid module a bare trap.
func withoutBodies(wasm []byte) []byte {
	out := []byte(wasmHeader)
	for r := (&reader{data: wasm[len(wasmHeader):]}); len(r.data) > 0; {
		id := r.byte()
		body := r.bytes(r.uint())
		if id == codeSection {
			count := (&reader{data: body}).uint()
			body = append(binary.AppendUvarint(nil, uint64(count)), bytes.Repeat([]byte{3, 0, 0, opEnd}, count)...)
		}
		out = append(binary.AppendUvarint(append(out, id), uint64(len(body))), body...)
	}
	return out
}

// clampTables gives each table a maximum, so that together they hold at most limit entries.
func clampTables(section []byte, limit int) ([]byte, error) {
	r := &reader{data: section}
	count := r.uint()
	out := binary.AppendUvarint(nil, uint64(count))
	for range count {
		kind, bounded := r.byte(), r.byte()
		least, most := r.uint(), limit/count
		if bounded == 1 {
			most = min(most, r.uint())
		}
		if r.failed || bounded > 1 || kind != 0x70 && kind != 0x6f {
			return nil, errMalformed
		}
		if least > most {
			return nil, fmt.Errorf("the module's tables are past the limit of %d entries", limit)
		}
		out = binary.AppendUvarint(binary.AppendUvarint(append(out, kind, 1), uint64(least)), uint64(most))
	}
	return out, nil
}

// mergeData returns one segment with the same effect on a zeroed memory, or
// the section unchanged if it is not all plain segments lying close together.
func mergeData(section []byte) []byte {
	type segment struct {
		at   int
		data []byte
	}
	r := &reader{data: section}
	var segments []segment
	start, end := math.MaxInt32, 0
	for range r.uint() {
		if r.byte() != 0 || r.byte() != opI32Const {
			return section
		}
		at := r.int()
		if r.byte() != opEnd || at < 0 {
			return section
		}
		data := r.bytes(r.uint())
		segments, start, end = append(segments, segment{at, data}), min(start, at), max(end, at+len(data))
	}
	if r.failed || len(r.data) > 0 || len(segments) < 2 || end-start > min(largestMergedData, 4*len(section)) {
		return section
	}
	merged := make([]byte, end-start)
	for _, s := range segments {
		copy(merged[s.at-start:], s.data)
	}
	out := appendSigned([]byte{1, 0, opI32Const}, start)
	return append(binary.AppendUvarint(append(out, opEnd), uint64(len(merged))), merged...)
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
