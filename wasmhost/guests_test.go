package wasmhost

import (
	"cmp"
	"context"
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sluice.example/sluice/rules/api"
)

// scratch outlives each test, so that guests are built and compiled once.
var scratch string

func TestMain(m *testing.M) {
	if os.Getenv("SPIN") != "" { // the parent in TestAWorkerDiesWithItsParent
		_, _ = New(Options{}).Load(context.Background(), recursion(), time.Hour)
		return
	}
	scratch, _ = os.MkdirTemp("", "wasmhost")
	defer os.RemoveAll(scratch)
	m.Run()
}

func buildGo(t testing.TB, dir string) []byte {
	file := filepath.Join(scratch, filepath.Base(dir)+".wasm")
	if _, err := os.Stat(file); err != nil {
		build := exec.Command("go", "build", "-ldflags=-s", "-o", file, dir)
		build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
		if out, err := build.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	return must(os.ReadFile(file))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newHost(t testing.TB, limits Limits) *Host {
	h := New(Options{Limits: limits, CacheDir: filepath.Join(scratch, "cache")})
	t.Cleanup(h.Close)
	return h
}

// check runs a checker as a rule would.
func check(ctx context.Context, m *Module, name string, timeout time.Duration) ([]api.Finding, error) {
	pass := &api.Pass{Timeout: timeout, Documents: []*api.Document{{Path: "a.md", Words: 3, Raw: "unasked"}}}
	return must(m.Checker(name, nil)).Check(ctx, pass)
}

// described stands in for the describe request, which a module of a few bytes cannot answer.
func described(h *Host, wasm []byte) *Module {
	m := h.newModule(wasm)
	m.Checkers = []Entry{{Name: "only"}}
	return m
}

// The rest assembles modules that no compiler would write.

func sized(parts ...string) string {
	body := strings.Join(parts, "")
	return string(binary.AppendUvarint(nil, uint64(len(body)))) + body
}

// An assembly has function 0 imported as fd_write, 1 exported as _start, and 2 taking an i32.
type assembly struct{ from, start, helper, table, pages, export, data string }

func (a assembly) bytes() []byte {
	sections := []string{
		"\x00asm\x01\x00\x00\x00",
		"\x01", sized("\x03", "\x60\x04\x7f\x7f\x7f\x7f\x01\x7f", "\x60\x00\x00", "\x60\x01\x7f\x00"),
		"\x02", sized("\x01", sized(cmp.Or(a.from, "wasi_snapshot_preview1")), sized("fd_write"), "\x00\x00"),
		"\x03", sized("\x02\x01\x02"),
		"\x04", sized("\x01\x70\x00", cmp.Or(a.table, "\x00")),
		"\x05", sized("\x01\x00", cmp.Or(a.pages, "\x01")),
		"\x07", sized("\x02", sized(cmp.Or(a.export, "_start")), "\x00\x01", sized("memory"), "\x02\x00"),
		"\x0a", sized("\x02", sized("\x00", a.start, "\x0b"), sized("\x00", a.helper, "\x0b")),
		"\x0b", sized("\x01\x00\x41\x00\x0b", sized(a.data)),
	}
	return []byte(strings.Join(sections, ""))
}

// saying writes a reply, whatever it is asked.
func saying(reply string) []byte {
	buffer := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, 8), uint32(len(reply)))
	return assembly{start: "\x41\x01\x41\x00\x41\x01\x41\x00\x10\x00\x1a", data: string(buffer) + reply}.bytes()
}

// recursion is f(n) = if n { f(n-1); f(n-1) }, from 60: shallow, endless and without a loop.
func recursion() []byte {
	const again = "\x20\x00\x41\x01\x6b\x10\x02"
	return assembly{start: "\x41\x3c\x10\x02", helper: "\x20\x00\x04\x40" + again + again + "\x0b"}.bytes()
}

// An attack is a guest's misdeed, and the cause that its error must give.
type attack struct {
	name  string
	wasm  []byte // nil for the hostile guest's checker of that name
	cause string
}

func attacks() []attack {
	return []attack{
		{"loop", nil, "timed out after 1s; its standard error ends:\nlast words"},
		{"memory", nil, "ran out of memory at the limit of"},
		{"flood", nil, "more than the limit of 4 MiB of output"},
		{"flood-error", nil, "more than the limit of 4 MiB of output"},
		{"sleep", nil, "tried to sleep"},
		{"panic", nil, "panic: on purpose"},
		{"silence", nil, "gave no reply"},
		{"exit", nil, "exited with status 7"},
		{"chatter", nil, "not the JSON that the ABI asks for"},
		{"loop-free-recursion", recursion(), "timed out after 1s"},
		{"deep-recursion", assembly{start: "\x10\x01"}.bytes(), "stack overflow"},
		// It grows its table by a million entries until that fails, and then traps.
		{"table-growth", assembly{start: "\x03\x40\xd0\x70\x41\x80\x80\x3c\xfc\x0f\x00\x41\x7f\x47\x0d\x00\x0b\x00"}.bytes(), "unreachable"},
		{"huge-table", assembly{table: "\x80\x80\x80\x20"}.bytes(), "tables are past the limit"},
		{"huge-memory", assembly{pages: "\x80\x80\x02"}.bytes(), "over limit"},
		{"wrong-abi", saying(`{"abi":2,"findings":[]}`), "speaks ABI version 2"},
		{"foreign-import", assembly{from: "env"}.bytes(), "imports env.fd_write"},
		{"no-start", assembly{export: "main"}.bytes(), "exports no _start"},
		{"cut-short", recursion()[:40], "cut short"},
		{"not-wasm", []byte("<html>"), "not a WebAssembly module"},
	}
}

func (a attack) run(ctx context.Context, hostile *Module, timeout time.Duration) ([]api.Finding, error) {
	if a.wasm == nil {
		return check(ctx, hostile, a.name, timeout)
	}
	return check(ctx, described(hostile.host, a.wasm), "only", timeout)
}
