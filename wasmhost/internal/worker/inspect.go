package worker

// inspect lists a module's mutable globals, if all that it can change is those and its memory.
// Otherwise it cannot be rewound, and nor can one whose start function could read its input.
func inspect(sections []section) (globals []int, isRewindable bool) {
	for _, s := range sections {
		r := &reader{data: s.body}
		switch s.id {
		case startSection:
			return nil, false
		case globalSection:
			for i, count := 0, r.uint(); i < count && !r.failed; i++ {
				const f64, i32 = 0x7c, 0x7f
				if kind, isMutable := r.byte(), r.byte() == 1; isMutable {
					globals, r.failed = append(globals, i), r.failed || kind < f64 || kind > i32
				}
				for !r.failed && r.instruction() != opEnd { //nolint:revive // The condition does the work.
				}
			}
		case codeSection:
			for count := r.uint(); count > 0 && !r.failed; count-- {
				body := &reader{data: r.sized()}
				for body.skipNumbers(2 * body.uint()); len(body.data) > 0 && !body.failed; {
					body.instruction()
				}
				r.failed = r.failed || body.failed
			}
		}
		if r.failed {
			return nil, false
		}
	}
	return globals, true
}

// instruction passes over one instruction and returns its opcode.
// It fails on one that changes a table or drops a segment, and on any that it does not know.
func (r *reader) instruction() byte {
	op := r.byte()
	switch {
	case op <= 0x01, op == 0x05, op == opEnd, op == 0x0f, op == 0x1a, op == 0x1b, 0x45 <= op && op <= 0xc4, op == 0xd1:
		// These are unreachable, nop, else, end, return, drop, select, arithmetic and ref.is_null.
	case op <= 0x04, op == 0x0c, op == 0x0d, op == 0x10, op == 0x12, 0x20 <= op && op <= 0x25,
		0x3f <= op && op <= 0x42, op == 0xd0, op == 0xd2:
		r.skipNumbers(1) // These are blocks, branches, calls, variables, table.get, the memory's size, integers and references.
	case op == 0x11, op == 0x13, 0x28 <= op && op <= 0x3e:
		r.skipNumbers(2) // These are indirect calls, loads and stores.
	case op == 0x0e:
		r.skipNumbers(r.uint() + 1) // This is br_table.
	case op == 0x1c:
		r.sized() // This is select with types.
	case op == 0x43:
		r.bytes(4)
	case op == 0x44:
		r.bytes(8)
	case op == 0xfc:
		const lastConversion, memoryInit, memoryCopy, memoryFill, tableSize = 7, 8, 10, 11, 16
		switch next := r.uint(); next {
		case memoryInit, memoryCopy:
			r.skipNumbers(2)
		case memoryFill, tableSize:
			r.skipNumbers(1)
		default:
			r.failed = r.failed || next > lastConversion
		}
	default:
		r.failed = true
	}
	return op
}
