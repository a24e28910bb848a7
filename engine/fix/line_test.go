package fix

import (
	"strings"
	"testing"
)

func TestOnlyTheChangeAroundAFindingIsTaken(t *testing.T) {
	for _, c := range []struct{ line, reply, offending, want string }{
		{"Rust is obviously a _typed_ language, which means that it", "Rust is a _typed_ language, which means that it is safe.", "obviously", "Rust is a _typed_ language, which means that it"},
		{"that takes care of the the details of work for us!", "That takes care of the details of work for us.", "the the ", "that takes care of the details of work for us!"},
		{"so the hasher here is obviously a", "So the hasher here is a type that hashes.", "obviously", "so the hasher here is a"},
		{"Obviously it works for all of them", "It works for all of them.", "Obviously", "It works for all of them"},
		{"| a | parent of the the current module    | b |", "| a | parent of the current module | b |", "the the ", "| a | parent of the current module    | b |"},
		{"one two three really four five six", "one two five six", "really", ""},
		{"one two three really four five six", "Something else.", "really", ""},
	} {
		first := strings.Index(c.line, c.offending)
		if got := spliced(c.line, c.reply, first, first+len(c.offending)); got != c.want {
			t.Errorf("%q gave %q, want %q", c.reply, got, c.want)
		}
	}
}
