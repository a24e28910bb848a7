// Package command makes a checker or a tool of a program, which runs only if the user has allowed that.
//
// No shell reads its arguments, a model's value is never passed as an option, and a timeout kills its children too.
// No sandbox confines it.
package command

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

const mostOutput = 64 << 10

// A Runner runs programs in a workspace.
type Runner struct {
	Dir string
	// Allowed is the user's permission. Without it nothing runs.
	Allowed bool
}

// ErrNotAllowed means that the user has not let programs run.
var ErrNotAllowed = errors.New(
	"running programs needs your permission; pass --allow-commands, or set allow_commands = true in your own config.toml")

// capped keeps the start of an output, and lets the program write on.
type capped struct {
	kept    []byte
	dropped int
}

func (c *capped) Write(data []byte) (int, error) {
	room := min(mostOutput-len(c.kept), len(data))
	c.kept, c.dropped = append(c.kept, data[:room]...), c.dropped+len(data)-room
	return len(data), nil
}

func (c *capped) String() string {
	text := strings.TrimSpace(strings.ToValidUTF8(string(c.kept), ""))
	if c.dropped > 0 {
		text += fmt.Sprintf("\n[%d more bytes are not shown]", c.dropped)
	}
	return text
}

// run returns a program's output and exit status. An error means that it gave none.
func (r Runner) run(ctx context.Context, timeout time.Duration, argv []string, stdin string) (string, int, error) {
	if !r.Allowed {
		return "", 0, ErrNotAllowed
	}
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, timeout, fmt.Errorf("%s timed out after %v; raise its timeout", argv[0], timeout))
		defer cancel()
	}
	var output capped
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = r.Dir, strings.NewReader(stdin), &output, &output
	cmd.WaitDelay = 500 * time.Millisecond // A child may hold the pipes open.
	cmd.Cancel = func() error { return killGroup(cmd.Process) }
	setProcessGroup(cmd)
	if err := cmd.Start(); err != nil {
		return "", 0, fmt.Errorf("cannot start %s (%w); install it, or correct the command", argv[0], err)
	}
	_ = cmd.Wait() // The process's state has the outcome.
	endStragglers(cmd.Process)
	switch {
	case ctx.Err() != nil:
		return "", 0, context.Cause(ctx)
	case !cmd.ProcessState.Exited():
		return "", 0, fmt.Errorf("%s crashed (%v): %.1000s", argv[0], cmd.ProcessState, output.String())
	}
	return output.String(), cmd.ProcessState.ExitCode(), nil
}
