package worker

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

const largestMergedData = 64 << 20

var errMalformed = errors.New("the module is not valid WebAssembly; it may be cut short")

// prepare rewrites a module to bound its tables, which wazero's memory limit ignores, and to merge its data,
// which Go's linker splits into tens of thousands of segments. If it can be rewound, its globals are exported too.
func prepare(wasm []byte, tableEntries int, isInterpreter bool) ([]byte, error) {
	if !bytes.HasPrefix(wasm, []byte(wasmHeader)) {
		return nil, errors.New("the file is not a WebAssembly module of version 1 (components are not supported)")
	}
	sections, err := sectionsOf(wasm)
	globals, isRewindable := inspect(sections)
	segmentsAreNamed := false
	for i := 0; i < len(sections) && err == nil; i++ {
		switch s := &sections[i]; {
		case s.id == importSection && !isInterpreter:
			// Only wazero's compiler can go back to a stack that has been saved.
			s.body, err = checkImports(s.body, isRewindable && Compiles())
		case s.id == tableSection:
			s.body, err = clampTables(s.body, tableEntries)
		case s.id == exportSection:
			s.body = exportGlobals(s.body, globals)
		case s.id == dataCountSection:
			segmentsAreNamed = true
		case s.id == dataSection && !segmentsAreNamed:
			s.body = mergeData(s.body)
		}
	}
	return assemble(sections), err
}

// checkImports refuses all but the functions of WASI. If the guest is to be rewound, it gets fd_read from [readShim].
func checkImports(section []byte, isRewound bool) ([]byte, error) {
	r := &reader{data: section}
	count := r.uint()
	out := binary.AppendUvarint(nil, uint64(count))
	for range count {
		from, name, kind, signature := string(r.sized()), string(r.sized()), r.byte(), r.uint()
		switch {
		case r.failed:
			return nil, errMalformed
		case from != wasiName || kind != functionKind:
			return nil, fmt.Errorf("the module imports %.80s.%.80s, and a guest may import only WASI preview 1", from, name)
		case name == "fd_read" && isRewound:
			from = shimName
		}
		out = binary.AppendUvarint(append(appendSized(appendSized(out, from), name), kind), uint64(signature))
	}
	return append(out, r.data...), nil
}

// globalName returns the name under which the nth of a guest's mutable globals is exported.
func globalName(n int) string { return fmt.Sprint("sluice.global.", n) }

func exportGlobals(section []byte, globals []int) []byte {
	r := &reader{data: section}
	out := binary.AppendUvarint(nil, uint64(r.uint()+len(globals)))
	for n, index := range globals {
		out = binary.AppendUvarint(append(appendSized(out, globalName(n)), globalKind), uint64(index))
	}
	return append(out, r.data...)
}

// withoutBodies makes each function of a valid module a bare trap.
func withoutBodies(wasm []byte) []byte {
	sections, _ := sectionsOf(wasm)
	for i, s := range sections {
		if s.id == codeSection {
			count := (&reader{data: s.body}).uint()
			sections[i].body = append(binary.AppendUvarint(nil, uint64(count)), bytes.Repeat([]byte{3, 0, 0, opEnd}, count)...)
		}
	}
	return assemble(sections)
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
		data := r.sized()
		segments, start, end = append(segments, segment{at, data}), min(start, at), max(end, at+len(data))
	}
	if r.failed || len(r.data) > 0 || len(segments) < 2 || end-start > min(largestMergedData, 4*len(section)) {
		return section
	}
	merged := make([]byte, end-start)
	for _, s := range segments {
		copy(merged[s.at-start:], s.data)
	}
	return appendSized(append(appendSigned([]byte{1, 0, opI32Const}, start), opEnd), merged)
}
