package wasmhost

import (
	"flag"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sluice.example/sluice/rules/api"
)

// sameAfterAnyCalls fails unless a checker that reports all of its state says the same of a document whatever it was given before.
func sameAfterAnyCalls(t *testing.T, m *Module, name string) {
	_ = flag.Set("rapid.checks", "30")
	checker := must(m.Checker(name, nil))
	state := func(raw string) string {
		findings, err := checker.Check(t.Context(), &api.Pass{Documents: []*api.Document{{Path: "a.md", Raw: raw}}})
		if err != nil {
			return err.Error()
		}
		return findings[0].Message
	}
	first := state("probe")
	if !strings.HasPrefix(first, "calls=1 ") {
		t.Fatal(first)
	}
	rapid.Check(t, func(t *rapid.T) {
		for _, deed := range rapid.SliceOfN(rapid.SampledFrom([]string{"grow", "grow much", "close", "crash", "plain"}), 1, 4).Draw(t, "deeds") {
			state(deed + strings.Repeat(" ", rapid.IntRange(0, 200_000).Draw(t, "size")))
		}
		if got := state("probe"); got != first {
			t.Fatalf("it saw\n%s\nand at first\n%s", got, first)
		}
	})
}

func TestAGuestRemembersNothing(t *testing.T) {
	h := New(Options{CacheDir: scratch + "/cache", Workers: 1})
	defer h.Close()
	starts := 0
	h.Log = func(_, text string) { starts += strings.Count(text, "starting") }
	m := must(h.Load(t.Context(), buildGo(t, "./testdata/hoarder"), 0))
	for range 5 {
		must(check(t.Context(), m, "state", 0))
	}
	if starts != 1 {
		t.Errorf("it started %d times", starts)
	}
	sameAfterAnyCalls(t, m, "state")
}

// Each guest reads, writes the byte at address 16, and then changes some state from which it takes that byte the next time.
func TestNoKindOfStateOutlivesACall(t *testing.T) {
	const (
		read  = "\x41\x00\x41\x00\x41\x00\x41\x08\x10\x00\x1a"
		write = "\x3a\x00\x00" + "\x41\x01\x41\x00\x41\x01\x41\x08\x10\x01\x1a"
	)
	for name, c := range map[string]struct{ value, change string }{
		"memory":          {"\x41\x20\x2d\x00\x00", "\x41\x20\x41\x07\x3a\x00\x00"},
		"its size":        {"\x3f\x00", "\x41\x03\x40\x00\x1a"},
		"memory it grows": {"\x41\x01\x40\x00\x1a\x41\x80\x80\x04\x2d\x00\x00", "\x41\x80\x80\x04\x41\x07\x3a\x00\x00"},
		"a global":        {"\x23\x00", "\x41\x07\x24\x00"},
		"a table":         {"\xfc\x10\x00", "\xd0\x70\x41\x01\xfc\x0f\x00\x1a"},
	} {
		wasm := strings.Join([]string{
			"\x00asm\x01\x00\x00\x00",
			"\x01", sized("\x02", "\x60\x04\x7f\x7f\x7f\x7f\x01\x7f", "\x60\x00\x00"),
			"\x02", sized("\x02", sized("wasi_snapshot_preview1"), sized("fd_read"), "\x00\x00",
				sized("wasi_snapshot_preview1"), sized("fd_write"), "\x00\x00"),
			"\x03", sized("\x01\x01"), "\x04", sized("\x01\x70\x00\x00"), "\x05", sized("\x01\x00\x01"), "\x06", sized("\x01\x7f\x01\x41\x00\x0b"),
			"\x07", sized("\x02", sized("_start"), "\x00\x02", sized("memory"), "\x02\x00"),
			"\x0a", sized("\x01", sized("\x00", read, "\x41\x10", c.value, write, c.change, "\x0b")),
			"\x0b", sized("\x01\x00\x41\x00\x0b", sized("\x10\x00\x00\x00\x01\x00\x00\x00")),
		}, "")
		m := described(newHost(t, Limits{}), []byte(wasm))
		first := must(m.Call(t.Context(), nil, 0))
		for range 3 {
			if got := must(m.Call(t.Context(), nil, 0)); len(got) != 1 || got[0] != first[0] {
				t.Errorf("%s: got %v after %v", name, got, first)
			}
		}
	}
}

// Zig's writer tries fd_pwrite first, and turns to fd_write if it is told that the output is a pipe.
func TestTheOutputIsAPipeAndTailCallsRun(t *testing.T) {
	const tryOffset = "\x41\x01\x41\x00\x41\x01\x42\x00\x41\x08\x10\x01" + "\x41\xc6\x00\x47\x04\x40\x00\x0b"
	wasm := strings.Join([]string{
		"\x00asm\x01\x00\x00\x00",
		"\x01", sized("\x03", "\x60\x04\x7f\x7f\x7f\x7f\x01\x7f", "\x60\x05\x7f\x7f\x7f\x7e\x7f\x01\x7f", "\x60\x00\x00"),
		"\x02", sized("\x02", sized("wasi_snapshot_preview1"), sized("fd_write"), "\x00\x00",
			sized("wasi_snapshot_preview1"), sized("fd_pwrite"), "\x00\x01"),
		"\x03", sized("\x02\x02\x02"), "\x05", sized("\x01\x00\x01"),
		"\x07", sized("\x02", sized("_start"), "\x00\x02", sized("memory"), "\x02\x00"),
		"\x0a", sized("\x02", sized("\x00", tryOffset, "\x12\x03\x0b"), sized("\x00\x41\x01\x41\x00\x41\x01\x41\x08\x10\x00\x1a\x0b")),
		"\x0b", sized("\x01\x00\x41\x00\x0b", sized("\x0c\x00\x00\x00\x02\x00\x00\x00....ok")),
	}, "")
	if got, err := described(newHost(t, Limits{}), []byte(wasm)).Call(t.Context(), nil, 0); string(got) != "ok" {
		t.Errorf("got %q, %v", got, err)
	}
}

// This guest's start function reads two bytes, and its _start writes them.
func TestAStartFunctionCanRead(t *testing.T) {
	wasm := strings.Join([]string{
		"\x00asm\x01\x00\x00\x00",
		"\x01", sized("\x02", "\x60\x04\x7f\x7f\x7f\x7f\x01\x7f", "\x60\x00\x00"),
		"\x02", sized("\x02", sized("wasi_snapshot_preview1"), sized("fd_read"), "\x00\x00",
			sized("wasi_snapshot_preview1"), sized("fd_write"), "\x00\x00"),
		"\x03", sized("\x02\x01\x01"), "\x05", sized("\x01\x00\x01"),
		"\x07", sized("\x02", sized("_start"), "\x00\x03", sized("memory"), "\x02\x00"), "\x08", sized("\x02"),
		"\x0a", sized("\x02", sized("\x00\x41\x00\x41\x00\x41\x01\x41\x08\x10\x00\x1a\x0b"),
			sized("\x00\x41\x01\x41\x00\x41\x01\x41\x08\x10\x01\x1a\x0b")),
		"\x0b", sized("\x01\x00\x41\x00\x0b", sized("\x10\x00\x00\x00\x02\x00\x00\x00")),
	}, "")
	m := described(newHost(t, Limits{}), []byte(wasm))
	for _, request := range []string{"ab", "cd"} {
		if got, err := m.Call(t.Context(), []byte(request), 0); string(got) != request {
			t.Errorf("got %q, %v; want %q", got, err, request)
		}
	}
}
