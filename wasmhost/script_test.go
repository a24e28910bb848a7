package wasmhost

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"sluice.example/sluice/rules/api"
)

func loadScript(t testing.TB, h *Host, source string) (*Module, error) {
	interpreter, err := os.ReadFile("../engine/internal/modules/bundled/quickjs.wasm")
	if err != nil {
		t.Fatalf("%v; `make std` fetches it", err)
	}
	return h.LoadScript(t.Context(), interpreter, "x.js", source, 0)
}

func TestAScriptRemembersNothing(t *testing.T) {
	const source = `export const facts = ["raw"];
		let calls = 0;
		export const prepare = () => [];
		export default function ({ raw }, { prepared, args }) {
			const message = "calls=" + ++calls + " " + [prepared.length, args.seen, globalThis.seen, [].seen, Math.random(), Date.now()];
			args.seen = globalThis.seen = Array.prototype.seen = raw;
			prepared.push(new Uint8Array(raw.startsWith("grow much") ? 3e7 : 1e5).fill(1));
			if (raw.startsWith("crash")) throw 1;
			return [{ message }];
		}`
	sameAfterAnyCalls(t, must(loadScript(t, newHost(t, Limits{}), source)), ScriptChecker)
}

func TestAnUnrulyScriptEndsOnlyItsOwnCall(t *testing.T) {
	h := newHost(t, Limits{Memory: 64 << 20})
	fine := must(loadScript(t, h, "export default async () => []"))
	for body, cause := range map[string]string{
		"console.log('last words'); for (;;);":                             "timed out after 1s; its standard error ends:\nlast words",
		"/(a+)+$/.test('a'.repeat(99) + '!')":                              "timed out after 1s",
		"const again = () => Promise.resolve().then(again); await again()": "timed out after 1s",
		"const f = () => f() + 1; f()":                                     "x.js:2:",
		"JSON.parse('['.repeat(1e6))":                                      "x.js:2:",
		"for (const all = []; ; ) all.push(new Uint8Array(1e6))":           "ran out of memory at the limit of 64 MiB",
		"for (;;) console.log('x'.repeat(1e5))":                            "more than the limit of 4 MiB of output",
		"await new Promise(() => {})":                                      "nothing will settle",
		"await import('os')":                                               "a script is one file",
		"return [{ line: 1 }]":                                             "is no finding",
		"return [{ line: '3', message: 'm' }]":                             "is no whole number",
		"return true":                                                      "returned true",
		"return":                                                           "returned undefined",
		"return [{ message: document.words }]":                             `add "words" to`,
	} {
		timeout := time.Minute
		if strings.Contains(cause, "timed out") {
			timeout = time.Second
		}
		m := must(loadScript(t, h, "export const facts = []; export default async (document) => {\n"+body+"\n}"))
		if findings, err := check(t.Context(), m, ScriptChecker, timeout); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, %.300v; want an error with %q", body, findings, err, cause)
		}
		if findings, err := check(t.Context(), fine, ScriptChecker, 0); err != nil || len(findings) > 0 {
			t.Errorf("after %s, the next call got %v, %v", body, findings, err)
		}
	}
}

func TestAScriptPreparesOnceForEachContext(t *testing.T) {
	h := New(Options{CacheDir: scratch + "/cache", Workers: 1})
	defer h.Close()
	var log []string
	h.Log = func(_, text string) { log = append(log, text) }
	checker := must(must(loadScript(t, h, `export const facts = [];
		export function prepare({ context }) { console.log("prepared"); return context[0].raw; }
		export default (_, { prepared }) => [{ message: prepared }];`)).Checker(ScriptChecker, nil))
	// So many contexts make the worker let go of the earlier ones.
	const contexts = 70
	for i := range contexts * 3 {
		list := fmt.Sprint("list ", i/3)
		pass := &api.Pass{Documents: []*api.Document{{Path: "a.md"}}, Context: []*api.Document{{Path: "w.txt", Raw: list}}}
		findings := must(checker.Check(t.Context(), pass))
		if findings[0].Message != list {
			t.Fatalf("got %q, want %q", findings[0].Message, list)
		}
	}
	if len(log) != contexts {
		t.Errorf("it prepared %d times", len(log))
	}
}
