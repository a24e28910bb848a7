package workspace

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path"
	"path/filepath"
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
	for _, question := range []string{
		"rev-parse --verify HEAD",
		"ls-tree -r -z --name-only HEAD",
		"diff --no-ext-diff --no-renames --name-only --relative -z HEAD --",
	} {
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
	return gitIn(ctx, w.root.Name(), "", args...)
}

// gitIn runs git in a folder. A hook's variables are left out, since GIT_DIR would make that folder the top of the hook's repository.
func gitIn(ctx context.Context, dir, input string, args ...string) (string, error) {
	settings := []string{"--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.fileMode=false", "-c", "diff.autoRefreshIndex=true"}
	cmd := exec.CommandContext(ctx, "git", append(settings, args...)...)
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(input)
	if os.Getenv("GIT_WORK_TREE") == "" {
		cmd.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool {
			return strings.HasPrefix(pair, "GIT_DIR=") || strings.HasPrefix(pair, "GIT_INDEX_FILE=")
		})
	}
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		line, _, _ := strings.Cut(string(exit.Stderr), "\n")
		err = errors.New(strings.TrimPrefix(line, "fatal: "))
	}
	return string(out), err
}

func isNUL(r rune) bool { return r == 0 }

// NotCheckedOut returns the tracked files that a sparse checkout leaves out.
func (w *Workspace) NotCheckedOut(ctx context.Context) map[string]bool {
	list, _ := w.git(ctx, "ls-files", "-t", "-z") // Outside a repository there are none.
	names := map[string]bool{}
	for entry := range strings.FieldsFuncSeq(list, isNUL) {
		if name, isSkipped := strings.CutPrefix(entry, "S "); isSkipped {
			names[name] = true
		}
	}
	return names
}

// Ignored returns the files and folders that git ignores, which no tracked file is among.
// It returns nil outside a repository, or without git.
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
	for name := range strings.FieldsFuncSeq(list, isNUL) {
		ignored[path.Clean(name)] = true
	}
	return ignored
}
