package workspace

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// Revision returns the git commit that is checked out, and the files that are
// as that commit has them. Outside a repository, or without git, both are empty.
func (w *Workspace) Revision(ctx context.Context) (commit string, committed map[string]bool) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	var answers []string
	for _, question := range []string{"rev-parse --verify HEAD", "ls-tree -r -z --name-only HEAD", "diff --no-ext-diff --no-renames --name-only --relative -z HEAD --"} {
		out, err := w.git(ctx, strings.Fields(question)...)
		if err != nil {
			return "", nil
		}
		answers = append(answers, out)
	}
	committed = map[string]bool{}
	for name := range strings.SplitSeq(answers[1], "\x00") {
		committed[name] = true
	}
	for name := range strings.SplitSeq(answers[2], "\x00") {
		delete(committed, name)
	}
	return strings.TrimSpace(answers[0]), committed
}

func (w *Workspace) git(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks", "-c", "core.fsmonitor=false"}, args...)...)
	cmd.Dir = w.root.Name()
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		line, _, _ := strings.Cut(string(exit.Stderr), "\n")
		err = errors.New(strings.TrimPrefix(line, "fatal: "))
	}
	return string(out), err
}

// Changed lists the files that git does not track, and those that differ from the last commit which HEAD and since have in common.
func (w *Workspace) Changed(ctx context.Context, since string) ([]string, error) {
	list, err := w.git(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return nil, fmt.Errorf("--changed needs git and a repository: %w", err)
	}
	question := []string{"ls-files", "-z"} // Before the first commit, every file is new.
	if base, err := w.git(ctx, "merge-base", "--end-of-options", since, "HEAD"); err == nil {
		question = []string{"diff", "--no-ext-diff", "--no-renames", "--name-only", "--relative", "-z", strings.TrimSpace(base), "--"}
	} else if since != "HEAD" {
		return nil, fmt.Errorf("--changed=%s: git finds no commit that it shares with HEAD; check its name, and fetch the history if this clone is shallow", since)
	}
	tracked, err := w.git(ctx, question...)
	return slices.Compact(slices.Sorted(strings.FieldsFuncSeq(list+tracked, func(r rune) bool { return r == 0 }))), err
}
