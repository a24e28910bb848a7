package wasmhost

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func loadHostile(t testing.TB, limits Limits) *Module {
	return must(newHost(t, limits).Load(t.Context(), buildGo(t, "./testdata/hostile"), 0))
}

func TestEachAttackEndsOnlyItsOwnCall(t *testing.T) {
	hostile := loadHostile(t, Limits{Memory: 64 << 20})
	for _, a := range attacks() {
		t.Run(a.name, func(t *testing.T) {
			timeout := time.Minute
			if strings.Contains(a.cause, "timed out") {
				timeout = time.Second
			}
			findings, err := a.run(t.Context(), hostile, timeout)
			if err == nil || !strings.Contains(err.Error(), a.cause) || len(err.Error()) > 2000 {
				t.Errorf("got %v, %.2100v; want an error with %q", findings, err, a.cause)
			}
			if findings, err := check(t.Context(), hostile, "fine", 0); err != nil || len(findings) > 0 {
				t.Errorf("the next call got %v, %v", findings, err)
			}
		})
	}
}

func TestAGuestSeesOnlyItsRequest(t *testing.T) {
	t.Setenv("SECRET", "x")
	hostile := loadHostile(t, Limits{})
	for range 2 {
		findings := must(check(t.Context(), hostile, "look", 0))
		if want := `calls=1 files=false socket=false env=0 year=2022 words=3 raw=""`; findings[0].Message != want || findings[0].Path != "" {
			t.Errorf("got %+v, want %s and no path", findings[0], want)
		}
	}
}

func TestNoBytesOutliveACall(t *testing.T) {
	h := newHost(t, Limits{})
	must(described(h, saying("a secret of one call")).Call(t.Context(), nil, 0))
	// This one writes the 20 bytes where that text lay, and has no data there itself.
	peek := assembly{start: "\x41\x01\x41\x00\x41\x01\x41\x00\x10\x00\x1a", data: "\x08\x00\x00\x00\x14\x00\x00\x00"}.bytes()
	if got := must(described(h, peek).Call(t.Context(), nil, 0)); string(got) != strings.Repeat("\x00", 20) {
		t.Errorf("it saw %q", got)
	}
}

func TestLimitsAtLoad(t *testing.T) {
	for cause, limits := range map[string]Limits{
		"past the size limit of 1 MiB": {ModuleSize: 1 << 20}, "compiling the module timed out": {CompileTime: time.Nanosecond},
	} {
		h := New(Options{Limits: limits})
		if _, err := h.Load(t.Context(), buildGo(t, "./testdata/hostile"), 0); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
		h.Close()
	}
}

func TestCancellingEndsACall(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(100*time.Millisecond, cancel)
	if _, err := check(ctx, described(newHost(t, Limits{}), recursion()), "only", time.Hour); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestReplyVectors(t *testing.T) {
	var vectors struct {
		Replies []struct{ Reply, Status string }
	}
	if err := json.Unmarshal(must(os.ReadFile("../guests/conformance/vectors.json")), &vectors); err != nil || len(vectors.Replies) == 0 {
		t.Fatal(err)
	}
	h := newHost(t, Limits{})
	for _, v := range vectors.Replies {
		findings, err := check(t.Context(), described(h, saying(v.Reply)), "only", 0)
		status := "pass"
		if err != nil {
			status = "incomplete"
		} else if len(findings) > 0 {
			status = "fail"
		}
		if status != v.Status {
			t.Errorf("%s is %s (%v), want %s", v.Reply, status, err, v.Status)
		}
	}
}

func TestArgsAreCheckedAtLoad(t *testing.T) {
	load := func(params string) (*Module, error) {
		return newHost(t, Limits{}).Load(t.Context(), saying(`{"abi":1,"checkers":[{"name":"c","params":`+params+`}]}`), 0)
	}
	m := must(load(`{"additionalProperties":false,"properties":{"limit":{"$ref":"#/$defs/n"}},"$defs":{"n":{"type":"integer"}}}`))
	for cause, args := range map[string]map[string]any{"": {"limit": 3}, `did you mean "limit"`: {"limt": 3}, "integer": {"limit": "3"}} {
		if _, err := m.Checker("c", args); (err == nil) != (cause == "") || err != nil && !strings.Contains(err.Error(), cause) {
			t.Errorf("%v: got %v, want %q", args, err, cause)
		}
	}
	for _, params := range []string{
		`{"$ref":"#"}`, `{"$ref":"#/$defs/a","$defs":{"a":{"not":{"$ref":"#/$defs/a"}}}}`, `{"$ref":"https://schema.invalid/s"}`, `{"type":7}`,
	} {
		if _, err := load(params); err == nil {
			t.Errorf("%s was accepted", params)
		}
	}
}

func TestADamagedCacheHeals(t *testing.T) {
	cache, wasm := t.TempDir(), saying(`{"abi":1,"checkers":[{"name":"c"}],"findings":[{"message":"m"}]}`)
	files := func(each func(string, []byte)) {
		_ = filepath.WalkDir(cache, func(name string, entry fs.DirEntry, _ error) error {
			if !entry.IsDir() {
				each(name, must(os.ReadFile(name)))
			}
			return nil
		})
	}
	use := func() (sizes int) {
		h := New(Options{CacheDir: cache})
		defer h.Close()
		if findings, err := check(t.Context(), must(h.Load(t.Context(), wasm, 0)), "c", 0); len(findings) != 1 || findings[0].Message != "m" {
			t.Fatalf("got %v, %v", findings, err)
		}
		files(func(_ string, data []byte) { sizes += len(data) })
		return sizes
	}
	whole := use()
	for _, damage := range []func([]byte) []byte{
		func(data []byte) []byte { return data[:len(data)/2] },
		func(data []byte) []byte { data[len(data)/2] ^= 0xff; return data },
	} {
		files(func(name string, data []byte) { _ = os.WriteFile(name, damage(data), 0o600) })
		if got := use(); got != whole || whole == 0 {
			t.Errorf("the cache holds %d bytes, want %d", got, whole)
		}
	}

	h := New(Options{CacheDir: cache})
	h.Close() // so that it can start no worker
	if _, err := h.Load(t.Context(), wasm, 0); err != nil {
		t.Errorf("the description was not cached: %v", err)
	}
}
