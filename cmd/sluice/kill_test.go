package main

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

const killedProject = `
model.name = "tiny"

[[stages]]
name = "write"
task = "Write."
outputs = ["a.md"]
checks = ["words > 7"]

[[stages]]
name = "sections"
task = "Write."
references = ["notes.txt"]
outputs = ["b.md"]
checks = ['has_sections("One", "Two", "Three")']
observe = [{ ask = "Is it clear?" }]

[[stages]]
name = "tools"
task = "Edit."
mode = "tools"
outputs = ["c.md"]
checks = ['text contains shared.word']
`

// steadyReply depends on the request alone, so that every run of the project makes the same calls.
func steadyReply(body []byte) string {
	var request struct{ Messages []struct{ Content string } }
	_ = json.Unmarshal(body, &request)
	switch system, turn := request.Messages[0].Content, len(request.Messages)/2-1; {
	case strings.HasPrefix(system, "You review"):
		return `{"ok":true,"problems":[]}`
	case strings.HasPrefix(system, "You work"):
		return []string{
			`{"name":"write_file","arguments":{"path":"c.md","content":"start"}}`, `{"name":"set_shared","arguments":{"key":"word","value":"more"}}`,
			`{"name":"complete_stage"}`, `{"name":"edit_file","arguments":{"path":"c.md","old":"start","new":"start more"}}`,
			`{"name":"complete_stage"}`,
		}[min(turn, 4)]
	case strings.HasPrefix(system, "Say the sentence"):
		return "That is not what it says."
	case strings.HasPrefix(system, "Repeat"):
		return request.Messages[len(request.Messages)-1].Content
	case strings.Contains(request.Messages[1].Content, "rules must hold"):
		return "Too short."
	}
	return strings.ReplaceAll("aN bN cN dN eN fN gN hN.", "N", fmt.Sprint(crc32.ChecksumIEEE(body)))
}

func TestAKillLosesAtMostTheCallInFlight(t *testing.T) {
	var calls atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, err := io.ReadAll(r.Body); r.URL.Path == "/api/chat" && err == nil {
			calls.Add(1)
			_ = json.NewEncoder(w).Encode(map[string]any{
				"done": true, "done_reason": "stop", "message": map[string]string{"content": steadyReply(body)},
			})
		} else {
			fmt.Fprint(w, "{}")
		}
	}))
	defer server.Close()
	start := func(dir string) *exec.Cmd {
		cmd := exec.Command("sluice", "-C", dir, "run")
		cmd.Env = append(os.Environ(), "OLLAMA_HOST="+server.URL, "XDG_CONFIG_HOME="+dir)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		return cmd
	}
	project := func() string {
		dir := t.TempDir()
		_ = os.WriteFile(filepath.Join(dir, "sluice.toml"), []byte(killedProject), 0o666)
		_ = os.WriteFile(filepath.Join(dir, "notes.txt"),
			[]byte("One pot is on the stove.\n\nTwo cups are on the table.\n\nThree spoons are in the drawer.\n"), 0o666)
		calls.Store(0)
		return dir
	}
	outputs := func(dir string) (all string) {
		for _, name := range []string{"a.md", "b.md", "c.md"} {
			data, _ := os.ReadFile(filepath.Join(dir, name))
			all += string(data)
		}
		return all
	}

	dir, began := project(), time.Now()
	if err := start(dir).Wait(); err != nil {
		t.Fatal(err)
	}
	whole, needed, want := time.Since(began), calls.Load(), outputs(dir)
	random := rand.New(rand.NewPCG(1, 2))
	for kills := 0; kills < 200; {
		dir := project()
		cmd := start(dir)
		time.Sleep(time.Duration(random.Int64N(int64(whole))))
		if _ = cmd.Process.Kill(); cmd.Wait() == nil {
			whole = whole * 9 / 10 // it had finished
			continue
		}
		kills++
		if err := start(dir).Wait(); err != nil || outputs(dir) != want || calls.Load() > needed+1 {
			journal, _ := os.ReadFile(filepath.Join(dir, ".sluice/journal.jsonl"))
			t.Fatalf("after kill %d: %v; %d calls where a whole run makes %d; outputs:\n%s\njournal:\n%s",
				kills, err, calls.Load(), needed, outputs(dir), journal)
		}
	}
}

const rowsProject = `model.name = "tiny"

[[stages]]
name = "each"
for_each = "rows.csv"
task = "Repeat {item.code}."
gather = "results.jsonl"
`

// writeRows makes a project with so many rows, and returns its folder.
func writeRows(t testing.TB, count int) string {
	dir, rows := t.TempDir(), []byte("code\n")
	for i := range count {
		rows = fmt.Appendf(rows, "K%d\n", i)
	}
	_ = os.WriteFile(filepath.Join(dir, "sluice.toml"), []byte(rowsProject), 0o666)
	_ = os.WriteFile(filepath.Join(dir, "rows.csv"), rows, 0o666)
	return dir
}

// echoRows answers each row with its code, and first tells a function of the call.
func echoRows(called func()) *httptest.Server {
	code := regexp.MustCompile(`K\d+`)
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.URL.Path == "/api/chat" {
			called()
		}
		fmt.Fprintf(w, `{"done":true,"done_reason":"stop","message":{"content":%q}}`+"\n", code.Find(body))
	}))
}

func TestAKilledBatchLosesNoRowAndRepeatsNone(t *testing.T) {
	const rows, between = 200, 45
	var calls atomic.Int64
	var running atomic.Pointer[os.Process]
	server := echoRows(func() {
		if calls.Add(1)%between == 0 {
			_ = running.Load().Kill()
		}
	})
	defer server.Close()
	dir, kills := writeRows(t, rows), 0
	for ; kills <= rows/between+1; kills++ {
		cmd := exec.Command("sluice", "-C", dir, "run")
		cmd.Env = append(os.Environ(), "OLLAMA_HOST="+server.URL, "XDG_CONFIG_HOME="+dir)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		if running.Store(cmd.Process); cmd.Wait() == nil {
			break
		}
	}
	var want strings.Builder
	for i := range rows {
		fmt.Fprintf(&want, `{"item":"%d","verdict":"passed","problems":[],"input":{"code":"K%d"},"result":"K%[2]d"}`+"\n", i+1, i)
	}
	if got, _ := os.ReadFile(filepath.Join(dir, "results.jsonl")); string(got) != want.String() ||
		kills == 0 || int(calls.Load()) != rows+kills {
		t.Errorf("%d calls and %d kills gave\n%.600s", calls.Load(), kills, got)
	}
}
