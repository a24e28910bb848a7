package wasmhost

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"sluice.example/sluice/rules/api"
)

// BenchmarkCall times a warm check of 10 KB of prose, beside the same call under wazero's defaults.
func BenchmarkCall(b *testing.B) {
	doc := &api.Document{Path: "a.md"}
	words := strings.Fields(string(must(os.ReadFile("../examples/calculator/Calculator/README.md"))))
	for len(must(json.Marshal(doc.Lines))) < 10_000 {
		n := len(doc.Lines)
		doc.Lines = append(doc.Lines, api.Span{Text: strings.Join(words[n*20:n*20+60], " "), Line: n + 1, Column: 1})
	}
	doc.Paragraphs = doc.Lines
	for _, guest := range []struct{ name, file, checker string }{
		{"go", "../guests/conformance/go", "find"},
		{"go-std", "../guests/std", "repetition"},
		{"rust", "../guests/conformance/rust/rust.wasm", "find"},
		{"assemblyscript", "../guests/conformance/assemblyscript/assemblyscript.wasm", "find"},
	} {
		wasm, err := os.ReadFile(guest.file)
		if !strings.HasSuffix(guest.file, ".wasm") {
			wasm = buildGo(b, guest.file)
		} else if err != nil {
			b.Logf("%s is not built; `make guests` builds it", guest.name)
			continue
		}
		pass := &api.Pass{Documents: []*api.Document{doc}}
		if guest.checker == "find" {
			pass.Args = map[string]any{"text": "no such text"}
		}
		checker := must(must(newHost(b, Limits{}).Load(b.Context(), wasm, 0)).Checker(guest.checker, pass.Args))
		b.Run(guest.name+"/sluice", func(b *testing.B) {
			must(checker.Check(b.Context(), pass))
			for b.Loop() {
				must(checker.Check(b.Context(), pass))
			}
		})
		b.Run(guest.name+"/wazero-defaults", func(b *testing.B) {
			benchmarkDefaults(b, wasm, request("check", guest.checker, pass, checker.Facts))
		})
	}
}

func benchmarkDefaults(b *testing.B, wasm []byte, request any) {
	runtime := wazero.NewRuntime(b.Context())
	defer runtime.Close(b.Context())
	wasi_snapshot_preview1.MustInstantiate(b.Context(), runtime)
	module := must(runtime.CompileModule(b.Context(), wasm))
	for b.Loop() {
		var reply bytes.Buffer
		config := wazero.NewModuleConfig().WithName("").WithStdin(bytes.NewReader(must(json.Marshal(request)))).WithStdout(&reply)
		_ = must(runtime.InstantiateModule(b.Context(), module, config)).Close(b.Context())
		if !bytes.Contains(reply.Bytes(), []byte(`"findings"`)) {
			b.Fatal(reply.String())
		}
	}
}

// BenchmarkAttack times each verdict under the default limits and a timeout of
// a second. Run it alone: the host's peak memory is the whole process's.
func BenchmarkAttack(b *testing.B) {
	hostile := loadHostile(b, Limits{})
	for _, a := range attacks() {
		b.Run(a.name, func(b *testing.B) {
			must(check(b.Context(), hostile, "fine", 0))
			for b.Loop() {
				if _, err := a.run(b.Context(), hostile, time.Second); err == nil {
					b.Fatal("it passed")
				}
			}
			var usage syscall.Rusage
			_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
			b.ReportMetric(float64(usage.Maxrss)/1024, "host-peak-MB")
		})
	}
}
