package mcp

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/report"
	"sluice.example/sluice/engine/internal/session"
	"sluice.example/sluice/engine/project"
)

// A client is connected to a server in this process.
type client struct {
	t        *testing.T
	dir      string
	session  *sdk.ClientSession
	progress chan struct{}
	close    func()
}

const modelDelay = 500 * time.Millisecond

// slowModel is an Ollama whose model finds no problem with any document.
func slowModel(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/api/chat" {
		time.Sleep(modelDelay)
	}
	fmt.Fprint(w, `{"models":[{"name":"tiny"}],"capabilities":["completion"],`+
		`"message":{"content":"{\"ok\":true,\"problems\":[]}"},"done":true,"done_reason":"stop"}`)
}

func (c *client) configure(settings string) {
	if err := os.WriteFile(filepath.Join(c.dir, "sluice.toml"), []byte(settings), 0o666); err != nil {
		c.t.Fatal(err)
	}
}

func connect(t *testing.T, dir, settings string) *client {
	c := &client{t: t, dir: dir, progress: make(chan struct{}, 1000)}
	c.configure(settings)
	model := httptest.NewServer(http.HandlerFunc(slowModel))
	t.Cleanup(model.Close)
	p, err := project.Open(t.Context(), dir, project.Options{CacheDir: t.TempDir(), Host: model.URL})
	if err != nil {
		t.Fatal(err)
	}
	job, err := p.Plan(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{Job: job}
	s.Plan = func(ctx context.Context) (session.Job, error) { return p.Plan(ctx) }

	s.Conclude = func(j *journal.Journal) string {
		return fmt.Sprint("outcome ", report.New(j.State, session.Standings(s.Job, j.State)).Outcome)
	}
	ours, theirs := sdk.NewInMemoryTransports()
	var serving sync.WaitGroup
	serving.Go(func() { _ = s.serve(t.Context(), ours) })
	options := &sdk.ClientOptions{ProgressNotificationHandler: func(context.Context, *sdk.ProgressNotificationClientRequest) {
		c.progress <- struct{}{}
	}}
	c.session, err = sdk.NewClient(&sdk.Implementation{Name: "test"}, options).Connect(t.Context(), theirs, nil)
	if err != nil {
		t.Fatal(err)
	}
	c.close = sync.OnceFunc(func() {
		_ = c.session.Close()
		serving.Wait()
		_ = p.Close()
	})
	t.Cleanup(c.close)
	return c
}

func (c *client) call(name string, args ...string) (text string, failed bool) {
	arguments := map[string]string{}
	for pair := range slices.Chunk(args, 2) {
		arguments[pair[0]] = pair[1]
	}
	result, err := c.session.CallTool(c.t.Context(), &sdk.CallToolParams{Name: name, Arguments: arguments})
	if err != nil {
		c.t.Fatal(err)
	}
	return result.Content[0].(*sdk.TextContent).Text, result.IsError
}

const stages = `stages = [
	{ name = "one", task = "Write.", outputs = ["a.md"], checks = ["words >= 2"] },
	{ name = "two", task = "Write.", for_each = ["x", "y"], outputs = ["{ITEM}.md"] },
]`

func expect(t *testing.T, want string, wantFailed bool) func(string, bool) {
	return func(text string, failed bool) {
		t.Helper()
		if !strings.Contains(text, want) || failed != wantFailed {
			t.Fatalf("want %q, got %q, failed %t", want, text, failed)
		}
	}
}

func TestAClientWorksEachStageAndItem(t *testing.T) {
	defer func(was time.Duration) { slow = was }(slow)
	slow = time.Hour // No gate is then taken for one that timed out, however busy the machine is.
	call := connect(t, t.TempDir(), stages).call
	expect(t, "Not done", false)(call("complete_stage"))
	for _, step := range [][2]string{{"a.md", "Stage two[x]"}, {"x.md", "Stage two[y]"}, {"y.md", "outcome finished"}} {
		expect(t, "Wrote", false)(call("write_file", "path", step[0], "content", "Two words."))
		expect(t, step[1], false)(call("complete_stage"))
	}
	expect(t, "outcome finished", true)(call("complete_stage"))
}

func TestAChangedConfigurationHoldsFromTheNextCall(t *testing.T) {
	c := connect(t, t.TempDir(), stages)
	call, configure := c.call, c.configure
	call("write_file", "path", "a.md", "content", "Two words.")
	configure("stages = [")
	expect(t, "sluice.toml:1", true)(call("complete_stage"))
	configure(strings.Replace(stages, ">= 2", ">= 3", 1))
	expect(t, "needs at least 3", false)(call("complete_stage"))
	call("write_file", "path", "a.md", "content", "Now three words.")
	expect(t, "Stage two[x]", false)(call("complete_stage"))

	// A call that was meant for one stage is not run on another, and what the earlier task left does not pass for the new one.
	configure(strings.Replace(stages, "Write.", "Write again.", 1))
	expect(t, "was not run", true)(call("complete_stage"))
	expect(t, "older task", false)(call("complete_stage"))
}

func TestOnlyTheToolsThatReadAreMarkedSo(t *testing.T) {
	var reading []string
	for tool := range connect(t, t.TempDir(), stages).session.Tools(t.Context(), nil) {
		if tool.Annotations.ReadOnlyHint {
			reading = append(reading, tool.Name)
		}
	}
	if slices.Sort(reading); !slices.Equal(reading, []string{"list_files", "read_file", "search_text"}) {
		t.Errorf("got %v", reading)
	}
}

func TestCallsThatAreSentTogetherRunInOrder(t *testing.T) {
	const edits = 200
	dir := t.TempDir()
	(&client{t: t, dir: dir}).configure(stages)
	p, err := project.Open(t.Context(), dir, project.Options{CacheDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	job, _ := p.Plan(t.Context())
	server := &Server{Job: job, Plan: func(context.Context) (session.Job, error) { return job, nil }}
	near, far := net.Pipe()
	served := make(chan error)
	go func() { served <- server.serve(t.Context(), &sdk.IOTransport{Reader: far, Writer: far}) }()
	go func() {
		const call = `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":{"path":"a.md",%s}}}` + "\n"
		fmt.Fprintln(near, `{"jsonrpc":"2.0","id":"i","method":"initialize","params":{"protocolVersion":"2025-06-18"}}`)
		fmt.Fprintf(near, call+call, -1, "no_such_tool", `"x":1`, 0, "write_file", `"content":"step 0."`)
		for i := range edits {
			fmt.Fprintf(near, call, i+1, "edit_file", fmt.Sprintf(`"old":"step %d.","new":"step %d."`, i, i+1))
		}
	}()
	answers := bufio.NewScanner(near)
	for range edits + 3 {
		answers.Scan()
	}
	near.Close()
	<-served
	if text, _ := os.ReadFile(filepath.Join(dir, "a.md")); !strings.Contains(string(text), fmt.Sprint("step ", edits)) {
		t.Errorf("got %s", text)
	}
}
