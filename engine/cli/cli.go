// Package cli is the sluice command: its flags, its printing and its exit codes.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/engine/project"
	"sluice.example/sluice/rules"
)

// An exitCode is an error that has been reported already.
type exitCode int

const (
	exitFailed      exitCode = 1
	exitUsage       exitCode = 2
	exitIncomplete  exitCode = 3
	exitWaiting     exitCode = 4
	exitInterrupted exitCode = 130
)

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

func isUnreported(err error) bool { return err != nil && !errors.As(err, new(exitCode)) }

func exitFor(verdict rules.Status) error {
	switch verdict {
	case rules.Fail:
		return exitFailed
	case rules.Incomplete:
		return exitIncomplete
	default:
		return nil
	}
}

// Main runs the command that os.Args names, and returns its exit code.
func Main() int { return int(execute()) }

func execute() exitCode {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second Ctrl-C is not kept waiting.
	a := &app{stdout: terminal.NewPrinter(os.Stdout), stderr: terminal.NewPrinter(os.Stderr)}
	a.stdinName = "stdin.md"
	err := a.rootCommand().ExecuteContext(ctx)
	if failed := cmp.Or(a.stdout.Err(), a.stderr.Err()); failed != nil && !isUnreported(err) {
		err = unwritten(failed)
	}
	code, reported := errors.AsType[exitCode](err)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		a.stderr.Notef("interrupted")
		return exitInterrupted
	case reported:
		return code
	}
	a.stderr.Notef("%v", err)
	if errors.Is(err, project.ErrIncomplete) {
		return exitIncomplete
	}
	return exitUsage
}
