package workspace

import (
	"context"
	"os/exec"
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
		cmd := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks", "-c", "core.fsmonitor=false"}, strings.Fields(question)...)...)
		cmd.Dir = w.root.Name()
		out, err := cmd.Output()
		if err != nil {
			return "", nil
		}
		answers = append(answers, string(out))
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
