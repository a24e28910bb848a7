package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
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
		question = []string{"-c", "core.fileMode=false", "diff", "--no-ext-diff", "--no-renames", "--name-only", "--relative", "-z", strings.TrimSpace(base), "--"}
	} else if since != "HEAD" {
		return nil, fmt.Errorf("--changed=%s: git finds no commit that it shares with HEAD; check its name, and fetch the history if this clone is shallow", since)
	}
	tracked, err := w.git(ctx, question...)
	return slices.Compact(slices.Sorted(strings.FieldsFuncSeq(list+tracked, func(r rune) bool { return r == 0 }))), err
}

// Ignored returns the files and folders that git ignores, which no tracked file is among. It returns nil outside a repository, or without git.
func (w *Workspace) Ignored(ctx context.Context) map[string]bool {
	for dir := w.real; ; dir = filepath.Dir(dir) { // To look is much quicker than to start git.
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			break
		} else if dir == filepath.Dir(dir) {
			return nil
		}
	}
	list, err := w.git(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		return nil
	}
	ignored := map[string]bool{}
	for name := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == 0 }) {
		ignored[path.Clean(name)] = true
	}
	return ignored
}

// Lines are those from First to Last of a file, counted from 1.
type Lines struct{ First, Last int }

// ChangedLines returns the lines that [Workspace.Changed] would find added or changed in each tracked text file. In any other changed file, every line is new.
func (w *Workspace) ChangedLines(ctx context.Context, since string) (map[string][]Lines, error) {
	changed := map[string][]Lines{}
	base, err := w.git(ctx, "merge-base", "--end-of-options", since, "HEAD")
	if err != nil {
		return changed, nil //nolint:nilerr // There is no commit yet, or Changed reports the fault.
	}
	patch, err := w.git(ctx, "-c", "core.quotePath=false", "diff", "--no-ext-diff", "--no-textconv", "--find-renames", "--no-color", "--no-prefix", "--relative",
		"--unified=0", "--inter-hunk-context=0", "--output-indicator-new=>", strings.TrimSpace(base), "--")
	name := ""
	for line := range strings.Lines(patch) {
		if strings.HasPrefix(line, "diff ") {
			name = ""
		} else if strings.HasPrefix(line, "Binary files ") {
			delete(changed, name)
		} else if header, ok := cutAnyPrefix(line, "+++ ", "rename to "); ok {
			name = strings.TrimRight(header, "\t\n")
			if unquoted, err := strconv.Unquote(name); err == nil && name[0] == '"' {
				name = unquoted
			}
			changed[name] = []Lines{}
		} else if _, added, ok := strings.Cut(line, " +"); ok && strings.HasPrefix(line, "@@ ") {
			first, count := 0, 1
			_, _ = fmt.Sscanf(added, "%d,%d", &first, &count) // Git leaves out a count of one.
			if count > 0 {
				changed[name] = append(changed[name], Lines{first, first + count - 1})
			}
		}
	}
	return changed, err
}

func cutAnyPrefix(line string, prefixes ...string) (rest string, found bool) {
	for _, prefix := range prefixes {
		if rest, found = strings.CutPrefix(line, prefix); found {
			break
		}
	}
	return rest, found
}
