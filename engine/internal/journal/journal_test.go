package journal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"sluice.example/sluice/engine/internal/workspace"
	"sluice.example/sluice/rules"
)

// versionOne is a journal as that format wrote it. It must open for ever.
const versionOne = `{"sluice_journal":1}
{"time":"2026-12-25T09:00:00Z","run":{"limits":{},"stages":[{"name":"茶"}]}}
{"time":"2026-12-25T09:00:01Z","stage":"茶","start":{"task":"t",` +
	`"inputs":[{"path":"n.md","role":"reference","sha256":"aa","read_at":"2026-12-25T09:00:01Z"}]}}
{"time":"2026-12-25T09:00:02Z","stage":"茶","call":{"model":"m","purpose":"turn 1",` +
	`"prompt_tokens":7,"output_tokens":3,"took_ns":1000000000,"key":"k","reply":{"text":"x"}}}
{"time":"2026-12-25T09:00:03Z","stage":"茶","write":{"path":"a.md","before":"bb","after":"cc"}}
{"time":"2026-12-25T09:00:03Z","stage":"茶","tool":{"key":"j","name":"set_shared","result":"Saved","shared":{"n":1}}}
{"time":"2026-12-25T09:00:04Z","stage":"茶","answer":{"key":"q","value":{"a":1,"a":"\ud800"}}}
{"time":"2026-12-25T09:00:04Z","stage":"茶","gate":{"attempt":1,"results":[],"gating":0,"basis":"b"}}
{"time":"2026-12-25T09:00:05Z","stage":"茶","end":{"status":"waiting","gate":{"results":[{"rule":"r","path":"a.md","status":"pass"}],` +
	`"gating":1,"basis":"b","files":{"a.md":"cc"},"seen":{"file a.md":"cc"}}}}
{"time":"2026-12-25T09:00:06Z","stage":"茶","decision":{"approved":true,"files":{"a.md":"cc"}}}
`

func foldText(r io.Reader) (*State, error) {
	state := NewState()
	_, err := replay(r, fileName, false, state.apply)
	return state, err
}

func TestVersionOneOpens(t *testing.T) {
	state, err := foldText(strings.NewReader(versionOne))
	if err != nil {
		t.Fatal(err)
	}
	r := state.Stage("茶")
	got := fmt.Sprintln(state.Usage, r.End.Status, r.Attempts, r.Wrote, r.Shared, r.Start.Inputs[0].Role,
		r.End.Gate.Seen.Files(), state.Writes[0].Before, string(state.answers["q"]))
	if want := `{1 7 3 1} passed 1 [a.md] map[n:1] reference map[a.md:cc] bb {"a":1,"a":"\ud800"}` + "\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
	if _, err := foldText(strings.NewReader("{\"sluice_journal\":2}\n")); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("a later version gave %v", err)
	}
}

func TestACutAtAnyByteKeepsEveryWholeEvent(t *testing.T) {
	dir := t.TempDir()
	w, err := workspace.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	file := filepath.Join(dir, workspace.StateDir, fileName)
	_ = os.MkdirAll(filepath.Dir(file), 0o777)
	for cut := range len(versionOne) + 1 {
		_ = os.WriteFile(file, []byte(versionOne[:cut]), 0o666)
		whole := versionOne[:strings.LastIndexByte(versionOne[:cut], '\n')+1]
		want, _ := foldText(strings.NewReader(whole))
		j, err := Open(w, Options{})
		if err != nil || !reflect.DeepEqual(j.State, want) {
			t.Fatalf("cut at %d: %v", cut, err)
		}
		err = j.Append(Event{Call: &Call{}})
		j.Close()
		if after, readErr := Read(w); err != nil || readErr != nil || after.Usage.ModelCalls != want.Usage.ModelCalls+1 {
			t.Fatalf("cut at %d, and then appended to: %v, %v", cut, err, readErr)
		}
	}
}

// BenchmarkReplay folds 100,000 events, of 12,500 stages that each take two attempts.
func BenchmarkReplay(b *testing.B) {
	digest := rules.Digest(nil)
	inputs := []Input{{Path: "notes.md", Role: Reference, SHA256: digest}}
	gate := Gate{
		Attempt: 1, Results: []rules.Result{rules.NewResult("output", "a.md"), rules.NewResult("length", "a.md")},
		Rules: []Rule{{Name: "length", Test: "words > 100", SHA256: digest}},
		Basis: digest, Files: map[string]string{"a.md": digest},
		Seen: rules.Seen{"file a.md": digest, "kind a.md": "file", "glob a.md": digest}, Inputs: inputs,
	}
	call := Event{
		Call: &Call{Model: "m", Purpose: "write a.md", Key: digest, Reply: json.RawMessage(`{"text":"` + strings.Repeat("word ", 150) + `"}`)},
	}
	write := Event{Write: &Write{Path: "a.md", Before: digest, After: digest}}
	data := bytes.NewBufferString("{\"sluice_journal\":1}\n")
	for stage := range 12_500 {
		for _, e := range []Event{{Start: &Start{Task: digest, Inputs: inputs}}, call, write, {Gate: &gate},
			call, write, {Gate: &gate}, {End: &End{Status: Passed, Gate: gate}}} {
			e.Stage = fmt.Sprint(stage)
			_ = json.NewEncoder(data).Encode(e)
		}
	}
	b.SetBytes(int64(data.Len()))
	for b.Loop() {
		if state, err := foldText(bytes.NewReader(data.Bytes())); err != nil || state.Usage.ModelCalls != 25_000 {
			b.Fatal(err)
		}
	}
}
