package mcp

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// slowStages has a first gate that waits for a slow model. Any call that fell on the second stage would fail the run.
const slowStages = `stages = [
	{ name = "one", task = "Write.", outputs = ["a.md"], checks = [{ ask = "Is it polite?" }] },
	{ name = "two", task = "Write.", outputs = ["b.md"], attempts = 1 },
]`

// giveUp sends a complete_stage, and cancels it once the first sign of progress has come.
func (c *client) giveUp() {
	ctx, cancel := context.WithCancel(c.t.Context())
	go func() {
		<-c.progress
		cancel()
	}()
	params := &sdk.CallToolParams{Name: "complete_stage"}
	params.SetProgressToken("p")
	if _, err := c.session.CallTool(ctx, params); err == nil {
		c.t.Fatal("the gate ended, and no progress came")
	}
}

func TestACallAfterATimeoutGetsTheFirstAnswer(t *testing.T) {
	for _, next := range []string{"complete_stage", "get_brief", "write_file"} {
		c := connect(t, t.TempDir(), slowStages)
		c.call("write_file", "path", "a.md", "content", "Two words.")
		c.giveUp()
		expect(t, "Stage two, attempt 1 of 1", next == "write_file")(c.call(next))
		expect(t, "Wrote", false)(c.call("write_file", "path", "b.md", "content", "Two words."))
		expect(t, "outcome finished", false)(c.call("complete_stage"))
	}
}

func TestASlowAnswerIsRepeatedOnceIfNoFileHasChanged(t *testing.T) {
	for _, edits := range []bool{false, true} {
		dir := t.TempDir()
		c := connect(t, dir, slowStages)
		c.call("write_file", "path", "a.md", "content", "Two words.")
		expect(t, "Stage two", false)(c.call("complete_stage"))
		if edits { // The client has file tools of its own.
			_ = os.WriteFile(filepath.Join(dir, "b.md"), []byte("Two words."), 0o666)
			expect(t, "outcome finished", false)(c.call("complete_stage"))
		} else {
			expect(t, "This repeats", false)(c.call("complete_stage"))
			expect(t, "outcome failed", true)(c.call("complete_stage"))
		}
	}
}

func TestARestartedServerJudgesNoStageThatItHasNotBriefed(t *testing.T) {
	dir := t.TempDir()
	c := connect(t, dir, slowStages)
	c.call("write_file", "path", "a.md", "content", "Two words.")
	c.call("complete_stage")
	c.close()
	expect(t, "Stage two, attempt 1 of 1", false)(connect(t, dir, slowStages).call("complete_stage"))
}

func init() { progressInterval, slow = 10*time.Millisecond, modelDelay }
