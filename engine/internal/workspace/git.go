package workspace

import (
	"context"
	"errors"
	"maps"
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
	commit, err := w.git(ctx, "rev-parse", "--verify", "HEAD")
	if err != nil {
		return "", nil
	}
	committed = w.paths(ctx, "ls-tree", "-r", "-z", "--name-only", "HEAD")
	changed := w.paths(ctx, "diff", "--no-ext-diff", "--no-renames", "--name-only", "--relative", "-z", "HEAD", "--")
	if committed == nil || changed == nil {
		return "", nil
	}
	maps.DeleteFunc(committed, func(name string, _ bool) bool { return changed[name] })
	return strings.TrimSpace(commit), committed
}

// paths returns the paths that git lists with -z, or nil if it fails.
func (w *Workspace) paths(ctx context.Context, args ...string) map[string]bool {
	list, err := w.git(ctx, args...)
	if err != nil {
		return nil
	}
	names := map[string]bool{}
	for name := range strings.FieldsFuncSeq(list, isNUL) {
		names[path.Clean(name)] = true
	}
	return names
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
			return w.paths(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
		} else if dir == filepath.Dir(dir) {
			return nil
		}
	}
}
